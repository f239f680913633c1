package cli

import (
	"errors"
	"os"
	"os/exec"

	"termlings/lib/sys/libexec"
)

// RunTool runs another tool on this one's streams. If that fails it has said
// why, so the error is a silent [Exit].
func RunTool(name string, args ...string) error {
	path, err := libexec.Path(name)
	if err != nil {
		return err
	}
	cmd := exec.Command(path, args...)
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	if err = cmd.Run(); errors.As(err, new(*exec.ExitError)) {
		return Exit(1)
	}
	return err
}
