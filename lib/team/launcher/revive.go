package launcher

import (
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// ReviverName, in place of the program's own, makes spawn start a crashed agent again.
const ReviverName = "termlings-reviver"

// Reviver returns the path of the program that does so, and then its arguments.
func Reviver(slug string) []string {
	return []string{filepath.Join(libexec.Dir(), "spawn"), ReviverName, slug}
}

// HandOverTime is how long after [End.RestartAt] a reviver may take to start the launcher.
const HandOverTime = 10 * time.Second

// Revive starts a reviver. Of two for one agent, one leaves.
func Revive(ws workspace.Dir, slug string) error {
	argv := Reviver(slug)
	return proc.Detach(&exec.Cmd{Path: argv[0], Args: argv[1:], Dir: "/", Env: roster.Caller{}.Environ(ws, os.Environ())})
}

// SetInline notes whether an agent runs in somebody's terminal, and so is theirs to start.
func SetInline(ws workspace.Dir, slug string, inline bool) error {
	path, err := disk.Child(Folder(ws), slug, ".inline")
	if err != nil {
		return err
	}
	if inline {
		return disk.Write(path, nil, disk.Disposable)
	}
	os.Remove(path)
	return nil
}

// IsInline returns what [SetInline] has noted.
func IsInline(ws workspace.Dir, slug string) bool {
	path, err := disk.Child(Folder(ws), slug, ".inline")
	return err == nil && disk.Exists(path)
}
