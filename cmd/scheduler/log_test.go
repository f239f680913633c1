package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"termlings/lib/sys/disk"
	"termlings/lib/team/due"
	"termlings/lib/team/workspace"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestARunningDaemonBoundsItsLog(t *testing.T) {
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", os.Getenv("TERMLINGS_EXEC_PATH"), ".", "../schedule").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("HOME", t.TempDir())
	ws := workspace.Dir(filepath.Join(t.TempDir(), workspace.Name))
	check(t, os.Mkdir(string(ws), 0o700))
	check(t, disk.Write(ws.Path("agents", "pm", "SOUL.md"), []byte("---\n---\n"), disk.Disposable))
	_, err := due.StartScheduler(ws)
	check(t, err)
	defer due.StopScheduler(ws)

	const log, schedules = "store/scheduler/daemon.log", "store/message-schedules/schedules.json"
	const due = `[{"id": "overdue", "target": "agent:pm", "text": "hello", "recurrence": "once", "time": "00:15", "timezone": "UTC", "nextRunAt": 1700000100000}]`
	for _, step := range []struct{ stored, logged string }{{due, "overdue"}, {"damaged", "schedules.json:1"}} {
		check(t, os.Truncate(ws.Path(log), logLimit))
		check(t, disk.Write(ws.Path(schedules), []byte(step.stored), disk.Disposable))
		eventually(t, "a new log, and the line "+step.logged, func() bool {
			latest, older := content(ws, log), content(ws, log+".1")
			return disk.Exists(ws.Path(log)) && len(latest) < logLimit && len(older) >= logLimit && strings.Contains(older+latest, step.logged)
		})
	}
}

func TestOutputThatGoesElsewhereIsLeftAlone(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	check(t, disk.Write(ws.Path("store", "scheduler", "daemon.log"), nil, disk.Disposable))
	own, err := os.Create(ws.Path("own.log"))
	check(t, err)
	defer own.Close()
	check(t, own.Truncate(logLimit))
	logOf(ws, own).makeRoom()
	if disk.Exists(ws.Path("store", "scheduler", "daemon.log.1")) {
		t.Error("the log was moved for output that does not go to it")
	}
}
