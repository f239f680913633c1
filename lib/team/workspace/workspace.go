// Package workspace finds a team's .termlings folder and owns its top-level
// files: workspace.json, .env and GOAL.md.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/text"
)

// Name is the name of a workspace's folder.
const Name = disk.Anchor

// CallsFolder is where a sandboxed agent's view of the workspace has its socket.
const CallsFolder = ".launcher"

// HiddenVariable names the workspace whose records a sandbox hides, where no
// launcher serves calls.
const HiddenVariable = "TERMLINGS_HIDDEN"

// TrustVariable, if it is 1, trusts every workspace. It is never read from .env.
const TrustVariable = "TERMLINGS_TRUST"

// ErrNotFound is what [Find] wraps when there is no workspace.
var ErrNotFound = errors.New("no workspace")

// A Dir is the absolute path of a .termlings folder.
type Dir string

// Path joins fixed names to the workspace's path. Ids go through disk.Child.
func (d Dir) Path(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}

// Project returns the folder that holds the workspace.
func (d Dir) Project() string { return filepath.Dir(string(d)) }

// Find returns the workspace that TERMLINGS_IPC_DIR names, or else the one that
// the current folder belongs to. It never creates one.
func Find() (Dir, error) {
	if named := os.Getenv("TERMLINGS_IPC_DIR"); named != "" {
		dir, err := disk.Physical(named)
		if err != nil || !isWorkspace(dir) {
			return "", diag.Hint(fmt.Errorf("%w at %s, which TERMLINGS_IPC_DIR names", ErrNotFound, named),
				"point it at a %s folder, or unset it", Name)
		}
		return Dir(dir), nil
	}
	here, err := disk.Physical(".")
	if err != nil {
		return "", err
	}
	return FindFrom(here)
}

// FindFrom returns the nearest workspace at or above the physical path start.
// A linked worktree uses its main tree's. Of several in one repository the
// outermost wins, because an agent can plant one and Termlings leaves strays.
//
// An agent's checkout belongs to the operator's workspace, whatever it holds.
func FindFrom(start string) (Dir, error) {
	if ws, inClone := ownerAbove(start); inClone {
		if isWorkspace(string(ws)) {
			return ws, nil
		}
		return "", diag.Hint(fmt.Errorf("%w for the checkout %s", ErrNotFound, start), "if the project has moved, run 'termlings checkout list' there")
	}
	return findFrom(start, 8)
}

// findFrom follows at most hops worktrees, which may lie within one another.
func findFrom(start string, hops int) (Dir, error) {
	var found []string
	for dir := start; ; dir = filepath.Dir(dir) {
		if candidate := filepath.Join(dir, Name); isWorkspace(candidate) && !plantedByStranger(candidate) {
			found = append(found, candidate)
		}
		repo, isTop := gitdir.At(dir)
		if main, linked := repo.MainTop(); isTop && linked && hops > 0 && !strings.HasPrefix(main+"/", dir+"/") {
			if ws, err := findFrom(filepath.Join(main, start[len(dir):]), hops-1); err == nil {
				return ws, nil
			}
		}
		switch {
		case isTop && len(found) > 0:
			outer := found[len(found)-1]
			for _, inner := range found[:len(found)-1] {
				diag.Warnf("ignoring %s: this repository's workspace is %s", inner, outer)
			}
			return Dir(outer), nil
		case filepath.Dir(dir) != dir:
		case len(found) > 0:
			return Dir(found[0]), nil
		default:
			return "", diag.Hint(fmt.Errorf("%w in %s or above it", ErrNotFound, start), "make one with 'termlings init'")
		}
	}
}

// isWorkspace tells a workspace from the caches in ~/.termlings.
func isWorkspace(dir string) bool {
	return disk.Exists(dir) && slices.ContainsFunc([]string{"agents", "workspace.json", "humans", "spawn.json", "store"},
		func(name string) bool { return disk.Exists(filepath.Join(dir, name)) })
}

// plantedByStranger guards against another user's /tmp/.termlings, whose
// spawn.json would choose the commands that we run.
func plantedByStranger(dir string) bool {
	parent, parentErr := os.Stat(filepath.Dir(dir))
	info, err := os.Lstat(dir)
	return parentErr == nil && err == nil && parent.Mode()&fs.ModeSticky != 0 &&
		int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()
}

// GoalPath returns the path of GOAL.md.
func (d Dir) GoalPath() string { return d.Path("GOAL.md") }

// Goal returns the trimmed text of GOAL.md, or "". One that is not UTF-8 still
// opens, with a warning, because init used to store --goal unchecked.
func (d Dir) Goal() (string, error) {
	data, err := disk.Settings.Read(d.GoalPath())
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	goal, err := text.Decode(d.GoalPath(), data)
	if err != nil {
		diag.Warnf("%v", err)
		goal = text.Lossy(string(data))
	}
	return strings.TrimSpace(goal), nil
}

// EnvPath returns the path of the workspace's .env.
func (d Dir) EnvPath() string { return d.Path(Dotenv) }

// Variables returns those of the workspace's .env. If git tracks the file, there
// are none, and a warning.
func (d Dir) Variables() ([]environ.Variable, error) {
	if !disk.Exists(d.EnvPath()) {
		return nil, nil
	}
	if err := d.CheckUntracked(Dotenv); err != nil {
		diag.Warnf("%v; %s", err, diag.HintOf(err))
		return nil, nil
	}
	variables, err := environ.Read(d.EnvPath())
	return slices.DeleteFunc(variables, func(v environ.Variable) bool { return v.Key == TrustVariable }), err
}

// Environ returns the process's environment plus the variables of the
// workspace's .env that it leaves unset or empty. The project's own .env, which
// agents can write, is never read.
func (d Dir) Environ() (environ.Env, error) {
	variables, err := d.Variables()
	env := environ.Env(os.Environ())
	added := map[string]bool{}
	var entries []string
	for _, v := range variables {
		if env.Get(v.Key) == "" {
			entries = append(entries, v.Key+"="+v.Value)
			added[v.Key] = true
		}
	}
	return append(env.Without(func(key string) bool { return added[key] }), entries...), err
}
