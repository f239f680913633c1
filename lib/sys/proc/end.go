package proc

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"termlings/lib/sys/diag"
)

// End asks a process that is not our child to end, and after patience kills it.
// An id of 0 stands for one that cannot be seen from here.
func End(pid int, patience time.Duration, ended func() bool) error {
	if pid == 0 {
		return diag.Hint(errors.New("it runs on another machine or in another container"), "stop it there")
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if ended() {
			return nil
		}
		if err := syscall.Kill(pid, signal); err != nil && err != syscall.ESRCH {
			return fmt.Errorf("process %d: %w", pid, err)
		}
		syscall.Kill(pid, syscall.SIGCONT)
		Await(patience, ended)
	}
	if !ended() {
		return fmt.Errorf("process %d does not end", pid)
	}
	return nil
}

// Await returns when done does, or after patience. It is for the short wait on
// another process's lock, whose change no event announces.
func Await(patience time.Duration, done func() bool) {
	for deadline := time.Now().Add(patience); !done() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}
