package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
)

// stageFlag makes sandbox-exec the last step before the command.
const stageFlag = "--last-stage"

// A stage is what a process must do to itself before it becomes the command.
type stage struct {
	Terminal bool // take standard input as the controlling terminal

	ABI                        int // of Landlock, or 0
	Write, Read, Hide, Connect []string
	NoNetwork, NoUnixSockets   bool
}

func stageCommand(s stage) ([]string, error) {
	self, err := libexec.Path("sandbox-exec")
	if err != nil {
		return nil, err
	}
	encoded, err := jsonx.Marshal(s)
	return []string{self, stageFlag, string(encoded)}, err
}

// LastStage must begin sandbox-exec's main. If the process was started to become
// a confined command, it does not return.
func LastStage() {
	if len(os.Args) < 4 || os.Args[1] != stageFlag {
		return
	}
	// Restrictions bind only this thread, and exec discards the others.
	runtime.LockOSThread()
	diag.SetProgram("termlings sandbox-exec")
	if err := prepare(os.Args[2]); err != nil {
		diag.Report(err)
		os.Exit(StatusFailed)
	}
	argv := os.Args[3:]
	path, err := exec.LookPath(argv[0])
	if err == nil || errors.Is(err, exec.ErrDot) {
		if err = syscall.Exec(path, argv, os.Environ()); err == syscall.ENOEXEC { // as execvp does
			err = syscall.Exec("/bin/sh", append([]string{"sh", path}, argv[1:]...), os.Environ())
		}
	}
	diag.Report(fmt.Errorf("run %q: %w", argv[0], err))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
		os.Exit(statusNotFound)
	}
	os.Exit(statusNotExecutable)
}

func prepare(encoded string) error {
	var s stage
	if err := jsonx.Unmarshal([]byte(encoded), &s); err != nil {
		return err
	}
	if !s.Terminal {
		return s.restrict()
	}
	if _, err := unix.Setsid(); err != nil {
		return fmt.Errorf("start a session: %w", err)
	}
	if err := unix.IoctlSetInt(0, unix.TIOCSCTTY, 0); err != nil {
		return fmt.Errorf("take the terminal: %w", err)
	}
	return nil
}
