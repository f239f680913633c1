package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/proc"
	"termlings/lib/team/apps"
	"termlings/lib/team/workspace"
)

// standIn is an app's tool. Its first word says how it behaves, and the file of
// that name holds when it is due.
const standIn = `#!/bin/sh
file=$TERMLINGS_IPC_DIR/$1
case $1:$2 in
*:next-due) echo "{\"nextDueAt\": $(cat "$file" 2>/dev/null || echo null)}" ;;
slow:run-due) echo $$ >"$file.pid"; exec sleep 600 ;;
failing:run-due) echo run >>"$file.runs"; echo 'no webhook' >&2; exit 1 ;;
partly:run-due) echo '{"sent": [{"id": "a", "dueAt": 1}, {"id": "b"}]}'; echo 'a queue is full' >&2; exit 1 ;;
*:run-due) rm "$file"; echo "run$TERMLINGS_AGENT_SLUG" >>"$file.runs"; echo '["posted"]' ;;
esac
`

func TestMain(m *testing.M) {
	tools, err := os.MkdirTemp("", "tools")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(tools)
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", tools, "termlings/cmd/supervise").CombinedOutput(); err != nil {
		panic(string(out))
	}
	if err := os.WriteFile(filepath.Join(tools, "standin"), []byte(standIn), 0o755); err != nil {
		panic(err)
	}
	os.Setenv("TERMLINGS_EXEC_PATH", tools)
	os.Setenv(workspace.TrustVariable, "1")
	os.Setenv("TERMLINGS_AGENT_SLUG", "nobody") // which no command may inherit
	diag.Divert(func(string) {})
	m.Run()
}

// standIns gives apps one behaviour each.
func standIns(ws workspace.Dir, behaviours ...string) []source {
	var manifests []apps.Manifest
	for i, behaviour := range behaviours {
		manifests = append(manifests, apps.Manifest{ID: []string{"social", "cms", "ads"}[i],
			Due: &apps.DueWork{Command: []string{"standin", behaviour}, Watch: []string{behaviour}}})
	}
	return sources(ws, manifests)
}

func setDue(t *testing.T, ws workspace.Dir, behaviour string, at time.Time) {
	if err := disk.Write(ws.Path(behaviour), fmt.Append(nil, at.UnixMilli()), disk.Disposable); err != nil {
		t.Fatal(err)
	}
}

func content(ws workspace.Dir, name string) string {
	data, _ := os.ReadFile(ws.Path(name))
	return string(data)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	proc.Await(time.Minute, done)
	if !done() {
		t.Fatal("never happened: " + what)
	}
}

func TestParallelPassesRunAnAppOnce(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	setDue(t, ws, "good", time.Now())
	setDue(t, ws, "later", time.Now().Add(time.Hour))
	var passes sync.WaitGroup
	for range 4 {
		passes.Go(func() {
			if _, err := pass(context.Background(), standIns(ws, "good", "later")); err != nil {
				t.Error(err)
			}
		})
	}
	passes.Wait()
	if content(ws, "good.runs") != "run\n" || content(ws, "later.runs") != "" {
		t.Errorf("the runs are %q and %q", content(ws, "good.runs"), content(ws, "later.runs"))
	}
}

func TestAPassReportsAFailureAndGoesOn(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	setDue(t, ws, "failing", time.Now())
	setDue(t, ws, "good", time.Now())
	fired, err := pass(context.Background(), standIns(ws, "failing", "good"))
	if len(fired) != 1 || string(fired[0].Result) != `["posted"]` || fmt.Sprint(err) != "standin failing run-due: exit status 1: no webhook" {
		t.Errorf("got %+v and %v", fired, err)
	}
}

func TestMailThatWentOutIsReportedBesideAFailure(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	setDue(t, ws, "partly", time.Now())
	fired, err := pass(context.Background(), standIns(ws, "partly"))
	if len(fired) != 2 || fired[0].DueAt != 1 || fired[1].ID != "b" || !strings.Contains(fmt.Sprint(err), "a queue is full") {
		t.Errorf("got %+v and %v", fired, err)
	}
}

func TestACommandIsStoppedAtItsLimit(t *testing.T) {
	command := standIns(workspace.Dir(t.TempDir()), "slow")[0]
	if _, err := command.call(context.Background(), "run-due", 50*time.Millisecond); !strings.Contains(fmt.Sprint(err), "stopped after 50ms") {
		t.Errorf("got %v", err)
	}
}

func TestSlowAndFailingAppsHoldUpNoOther(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	setDue(t, ws, "slow", time.Now())
	setDue(t, ws, "failing", time.Now())
	ended, fired := make(chan error), make(chan firing, 10)
	go func() { ended <- serve(ws, standIns(ws, "slow", "failing", "good"), func(f firing) { fired <- f }) }()
	eventually(t, "the slow run and a second try", func() bool {
		return content(ws, "slow.pid") != "" && strings.Count(content(ws, "failing.runs"), "run") > 1
	})
	due := time.Now().Add(200 * time.Millisecond)
	setDue(t, ws, "good", due)
	eventually(t, "the good run", func() bool { return len(fired) > 0 })
	if f := <-fired; f.App != "ads" || f.FiredAt < due.UnixMilli() {
		t.Errorf("got %+v for %v", f, due)
	}
	syscall.Kill(os.Getpid(), syscall.SIGTERM)
	err := <-ended
	if pid, _ := strconv.Atoi(strings.TrimSpace(content(ws, "slow.pid"))); err != nil || syscall.Kill(pid, 0) == nil {
		t.Errorf("the daemon ended with %v, or left process %d", err, pid)
	}
}
