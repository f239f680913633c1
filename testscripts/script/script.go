// Package script runs a shell script as a test.
package script

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// skipStatus is how a script says that a program it needs is missing.
const skipStatus = 77

// Run runs sh with the arguments, and fails the test with what it printed.
func Run(t *testing.T, limit time.Duration, args ...string) {
	// A file, not a pipe: a process that outlives the script must not hold up the test.
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 20 * time.Second
	err = cmd.Run()
	out, _ := os.ReadFile(log.Name())
	var exit *exec.ExitError
	if errors.As(err, &exit) && exit.ExitCode() == skipStatus && os.Getenv("CI") == "" {
		t.Skipf("%s", out)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
