// Package faults kills the tools at random moments and at chosen events, and
// checks what is left. KILLS is how many times, and SEED picks the moments.
package faults

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"termlings/testscripts/scratch"
)

// A trial is a series of kills of one kind of process, in one project.
type trial struct {
	*testing.T
	*scratch.Project
	random *rand.Rand
	serial int
	landed int // kills that found their victim at work
}

func TestKills(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it finds processes and locks in /proc")
	}
	build := scratch.Must(filepath.Abs("../../build"))
	if os.Getenv("MAKELEVEL") == "" {
		t.Skip("run by 'make test' and 'make bench'")
	}
	kills, seed := scratch.Must(strconv.Atoi(cmp.Or(os.Getenv("KILLS"), "100"))), scratch.Must(strconv.ParseUint(cmp.Or(os.Getenv("SEED"), "1"), 10, 64))
	victims := []struct {
		name    string
		prepare func(*trial) (round func())
	}{{"senders", senders}, {"launchers", launchers}, {"scheduler", scheduler}, {"acp", acp}, {"landings", landings}, {"archiving", archiving}}
	for i, victim := range victims {
		t.Run(victim.name, func(t *testing.T) {
			tr := &trial{T: t, random: rand.New(rand.NewPCG(seed, uint64(i)))}
			tr.Project = scratch.New(cmp.Or(os.Getenv("TERMLINGS_TEST_BIN"), build+"/bin"), build+"/standin")
			defer tr.Close()
			if tr.Command("termlings", "sandbox-exec", "--", "true").Run() != nil {
				tr.Env = append(tr.Env, "TERMLINGS_SPAWN_SANDBOX=off")
			}
			round, rounds := victim.prepare(tr), 0
			for ; tr.landed < kills/len(victims) && !t.Failed(); rounds++ {
				if rounds > 10*kills {
					t.Fatalf("only %d of %d kills came in time", tr.landed, rounds)
				}
				round()
			}
			t.Logf("%d kills in %d rounds, seed %d", tr.landed, rounds, seed)
		})
	}
}

// token returns a word that is found nowhere else.
func (t *trial) token() string {
	t.serial++
	return fmt.Sprintf("token%dx", t.serial)
}

// pause sleeps for some part of limit. Go's own timers are too coarse.
func (t *trial) pause(limit time.Duration) {
	moment := unix.NsecToTimeval(t.random.Int64N(int64(limit)))
	unix.Select(0, nil, nil, nil, &moment)
}

// aimed reports whether this kill waits for an event, as every second one does,
// and how many have before it. A random moment seldom falls between two calls.
func (t *trial) aimed() (earlier int, aimed bool) { return t.landed / 2, t.landed%2 == 1 }

// A tripwire is an event on a file, or on any file in a folder.
type tripwire struct {
	path  string
	event event
}

type event uint32

// inFolder returns a tripwire on a folder of the store, which it makes if need be.
func (t *trial) inFolder(name string, e event) tripwire {
	path := filepath.Join(t.Dir, store, name)
	scratch.Check(os.MkdirAll(path, 0o777))
	return tripwire{path, e}
}

// start runs a command with that standard input.
func (t *trial) start(input string, argv ...string) *exec.Cmd {
	cmd := t.Command(argv...)
	cmd.Stdin = strings.NewReader(input)
	scratch.Check(cmd.Start())
	return cmd
}

// startArmed is start for a command that must not get ahead of its tripwire.
func (t *trial) startArmed(wire tripwire, input string, argv ...string) (cmd *exec.Cmd, disarm func()) {
	gate, opener, err := os.Pipe()
	scratch.Check(err)
	defer gate.Close()
	defer opener.Close()
	cmd = t.Command(append([]string{"sh", "-c", `read -r _ <&3; exec "$@" 3<&-`, "sh"}, argv...)...)
	cmd.Stdin = strings.NewReader(input)
	cmd.ExtraFiles = []*os.File{gate}
	scratch.Check(cmd.Start())
	return cmd, wire.arm(cmd.Process.Pid)
}

// succeeded waits for a command that may have been killed, but must not fail.
func (t *trial) succeeded(cmd *exec.Cmd) bool {
	err := cmd.Wait()
	if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL {
		t.landed++
	} else if err != nil {
		t.Fatalf("%q: %v", cmd.Args, err)
	}
	return err == nil
}

func (t *trial) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(t.Dir, name))
	return string(content)
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}
