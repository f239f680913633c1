// Package scheduler finds, starts and stops a workspace's one scheduler daemon.
// The work itself is in the scheduler tool.
package scheduler

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"termlings/lib/diag"
	"termlings/lib/disk"
	"termlings/lib/libexec"
	"termlings/lib/proc"
	"termlings/lib/team"
	"termlings/lib/workspace"
)

// OwnerPath returns the file that the daemon holds with [disk.Own].
func OwnerPath(ws workspace.Dir) string { return ws.Path("store", "scheduler", "daemon.owner") }

// LogPath returns the file that takes the output of a daemon begun by [Start].
func LogPath(ws workspace.Dir) string { return ws.Path("store", "scheduler", "daemon.log") }

// Running reports whether the daemon runs, and its process id if that can be seen.
func Running(ws workspace.Dir) (pid int, running bool) { return disk.Owner(OwnerPath(ws)) }

// NoteIfStopped tells a user who has just planned something that nothing will
// carry it out yet.
func NoteIfStopped(ws workspace.Dir) {
	if _, running := Running(ws); !running {
		diag.Notef("no scheduler daemon is running; the operator starts one with 'termlings scheduler start'")
	}
}

// Start runs the daemon in the background, as the operator, unless one runs. It
// returns once one does.
func Start(ws workspace.Dir) (started bool, err error) {
	turn, err := disk.Acquire(LogPath(ws))
	if err != nil {
		return false, err
	}
	defer turn.Release()
	running := func() bool { _, running := Running(ws); return running }
	if running() {
		return false, nil
	}
	tool, err := libexec.Path("scheduler")
	if err != nil {
		return false, err
	}
	log, err := os.OpenFile(LogPath(ws), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
	if err != nil {
		return false, err
	}
	defer log.Close()
	daemon := exec.Command(tool, "--daemon")
	daemon.Dir, daemon.Env, daemon.Stdout, daemon.Stderr = ws.Project(), team.Caller{}.Environ(ws, os.Environ()), log, log
	if err := proc.Detach(daemon); err != nil {
		return false, err
	}
	proc.Await(patience, func() bool { return running() || syscall.Kill(daemon.Process.Pid, 0) != nil })
	if !running() {
		return false, diag.Hint(errors.New("the scheduler did not start"), "see %s", LogPath(ws))
	}
	return true, nil
}

const patience = 10 * time.Second

// Stop ends the daemon and whatever it has started.
func Stop(ws workspace.Dir) (wasRunning bool, err error) {
	pid, running := Running(ws)
	if !running {
		return false, nil
	}
	if err := proc.End(pid, patience, func() bool { now, running := Running(ws); return !running || now != pid }); err != nil {
		return true, fmt.Errorf("stop the scheduler: %w", err)
	}
	return true, nil
}
