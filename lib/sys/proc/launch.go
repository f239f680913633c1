package proc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// launch starts the program as a child of the calling thread.
func launch(spec Spec) (pid int, err error) {
	if len(spec.Argv) == 0 {
		return 0, fmt.Errorf("no program to run: %w", syscall.EINVAL)
	}
	// Checked apart, or a missing folder would read as a missing program.
	if err := unix.Access(cmp.Or(spec.Dir, ".")+"/.", unix.X_OK); err != nil {
		return 0, &fs.PathError{Op: "enter", Path: spec.Dir, Err: err}
	}
	streams, release, err := spec.streams()
	if err != nil {
		return 0, err
	}
	defer release()
	attributes := &syscall.ProcAttr{
		Dir:   spec.Dir,
		Env:   (&exec.Cmd{Env: append([]string{}, spec.Env...)}).Environ(), // drops repeated names
		Files: []uintptr{streams[0].Fd(), streams[1].Fd(), streams[2].Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: spec.Terminal},
	}
	if err := errors.Join(keepDescriptors(), prepareParent(attributes.Sys)); err != nil {
		return 0, err
	}
	path, err := lookPath(spec)
	if err == nil {
		pid, err = syscall.ForkExec(path, spec.Argv, attributes)
	}
	if err != nil {
		return 0, fmt.Errorf("run %q: %w", spec.Argv[0], err)
	}
	return pid, nil
}

// lookPath searches as a shell in spec.Dir would, and returns a path for use there.
func lookPath(spec Spec) (string, error) {
	name, folders := spec.Argv[0], defaultPath
	if strings.Contains(name, "/") {
		return name, nil
	}
	for _, variable := range spec.Env {
		if value, found := strings.CutPrefix(variable, "PATH="); found {
			folders = value
		}
	}
	failure := syscall.ENOENT
	for folder := range strings.SplitSeq(folders, ":") {
		path := cmp.Or(folder, ".") + "/" + name
		fromHere := path
		if !filepath.IsAbs(path) {
			fromHere = cmp.Or(spec.Dir, ".") + "/" + path
		}
		if info, err := os.Stat(fromHere); err == nil && !info.IsDir() {
			if unix.Access(fromHere, unix.X_OK) == nil {
				return path, nil
			}
			failure = syscall.EACCES
		}
	}
	return "", failure
}
