package due

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// SchedulerOwnerPath returns the file that the daemon holds with [disk.Own].
func SchedulerOwnerPath(ws workspace.Dir) string {
	return ws.Path("store", "scheduler", "daemon.owner")
}

// SchedulerLogPath returns the file that takes the output of a daemon begun by [StartScheduler].
func SchedulerLogPath(ws workspace.Dir) string { return ws.Path("store", "scheduler", "daemon.log") }

// SchedulerRunning reports whether the daemon runs, and its process id if that can be seen.
func SchedulerRunning(ws workspace.Dir) (pid int, running bool) {
	return disk.Owner(SchedulerOwnerPath(ws))
}

// SchedulerMarkPath returns the file that the daemon makes, and removes when it is stopped.
func SchedulerMarkPath(ws workspace.Dir) string {
	return ws.Path("store", "scheduler", "daemon.started")
}

// SchedulerHasDied reports whether the daemon has ended without being stopped.
func SchedulerHasDied(ws workspace.Dir) bool {
	if !disk.Exists(SchedulerMarkPath(ws)) {
		return false
	}
	_, running := SchedulerRunning(ws)
	return !running && disk.Exists(SchedulerMarkPath(ws)) // it may just have been stopped
}

// NoteIfStopped tells a user who has just planned something that nothing will
// carry it out yet.
func NoteIfStopped(ws workspace.Dir) {
	if _, running := SchedulerRunning(ws); !running {
		diag.Notef("no scheduler daemon is running; the operator starts one with 'termlings scheduler start'")
	}
}

// StartScheduler runs the daemon in the background, as the operator, unless one runs. It
// returns once one does.
func StartScheduler(ws workspace.Dir) (started bool, err error) {
	turn, err := disk.Acquire(SchedulerLogPath(ws))
	if err != nil {
		return false, err
	}
	defer turn.Release()
	running := func() bool { _, running := SchedulerRunning(ws); return running }
	if running() {
		return false, nil
	}
	tool, err := libexec.Path("scheduler")
	if err != nil {
		return false, err
	}
	log, err := os.OpenFile(SchedulerLogPath(ws), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o666)
	if err != nil {
		return false, err
	}
	defer log.Close()
	daemon := exec.Command(tool, "--daemon")
	daemon.Dir = ws.Project()
	daemon.Env = roster.Caller{}.Environ(ws, os.Environ())
	daemon.Stdout = log
	daemon.Stderr = log
	if err := proc.Detach(daemon); err != nil {
		return false, err
	}
	proc.Await(patience, func() bool { return running() || syscall.Kill(daemon.Process.Pid, 0) != nil })
	if !running() {
		return false, diag.Hint(errors.New("the scheduler did not start"), "see %s", SchedulerLogPath(ws))
	}
	return true, nil
}

const patience = 10 * time.Second

// StopScheduler ends the daemon and whatever it has started.
func StopScheduler(ws workspace.Dir) (wasRunning bool, err error) {
	os.Remove(SchedulerMarkPath(ws))
	pid, running := SchedulerRunning(ws)
	if !running {
		return false, nil
	}
	if err := proc.End(pid, patience, func() bool { now, running := SchedulerRunning(ws); return !running || now != pid }); err != nil {
		return true, fmt.Errorf("stop the scheduler: %w", err)
	}
	return true, nil
}
