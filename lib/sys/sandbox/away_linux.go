package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/disk"
)

func (c *call) isByGit() bool {
	name, _ := os.ReadFile(c.proc("comm"))
	return string(name) == "git\n"
}

func (c *call) remover() remover {
	group, _ := unix.Getpgid(int(c.thread))
	return remover{stays: c.isByGit(), group: group}
}

// beforeRemoval comes before a call that unlinks path, or renames it to newPath. With an
// error, the call must not run.
func (w *writes) beforeRemoval(c *call, path, newPath string) error {
	g := w.suspects.guard
	renames := newPath != ""
	if r := g.policy.ruleFor(path); r.view && r.path != path && c.isByGit() { // git clean -x, under Landlock
		return unix.EROFS
	}
	if g.isUnjudged(path) && c.isByGit() { // it may be about to merge this version with another
		g.look()
	}
	if !g.holds(path) || isInGitDir(path) || !renames && isFullDir(path) {
		return nil
	}
	if !g.isAsSeen(path) || w.mounts.liftsAny(path) { // until now, a change under a mount was the user's
		g.look()
	}
	defer g.hold()()
	caller := c.remover()
	if renames && g.covers(newPath) { // it will not stay there
		caller.stays = false
	}
	for held, f := range g.good {
		if !f.Exists || !within(path, held) || isInGitDir(held) {
			continue
		}
		isLoose := g.policy.isLoose(held)
		if !isLoose && (!renames || held == path) {
			continue
		}
		var by remover // any other waits only for restTime
		if isLoose {
			by = caller
		}
		if err := g.beginAbsence(held, by); err != nil {
			g.tell(fmt.Sprintf("%s runs outside the sandbox, and cannot be removed, since no copy can be kept: %v", held, err))
			return unix.EBUSY
		}
	}
	w.mounts.lift(path)
	return nil
}

// holds is [guard.covers] for a caller without the lock.
func (g *guard) holds(path string) bool {
	g.looking.Lock()
	defer g.looking.Unlock()
	return g.covers(path)
}

// isUnjudged reports whether the sandbox has changed a suspect since the guard last looked.
func (g *guard) isUnjudged(path string) bool {
	g.looking.Lock()
	defer g.looking.Unlock()
	suspect := g.suspects.files[path]
	if suspect == nil || suspect.role != aSetting || suspect.inNew {
		return false
	}
	is := g.fileAt(path)
	return !suspect.was.alike(is) && !suspect.passed.alike(is)
}

// isAsSeen reports whether the guard has judged all that is at path now.
func (g *guard) isAsSeen(path string) bool {
	g.looking.Lock()
	defer g.looking.Unlock()
	now := snapshot{}
	for _, guarded := range g.paths {
		if within(guarded, path) {
			now.add(g.top(path), path)
		} else if within(path, guarded) {
			now.add(g.top(guarded), guarded)
		}
	}
	for held, is := range now {
		if !g.good[held].equal(is) {
			return false
		}
	}
	return true
}

func isFullDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && !isEmptyDir(path)
}

// beforeCreation lets git add a file to a directory that is mounted read-only.
func (w *writes) beforeCreation(c *call, path string) {
	g := w.suspects.guard
	if !w.mounts.liftsAny(path) || disk.Exists(path) || !c.isByGit() {
		return
	}
	g.look()
	g.looking.Lock()
	defer g.looking.Unlock()
	w.mounts.lift(path)
}

// followMove comes before a rename, which may fail.
func (g *guard) followMove(from, to string) {
	g.looking.Lock()
	defer g.looking.Unlock()
	for _, dir := range g.moved {
		if slices.Contains(dir.places, from) && dir.isAt(from) {
			dir.places = []string{from, to}
			return
		}
	}
	if !g.covers(from) {
		return
	}
	if info, err := os.Lstat(from); err == nil && info.IsDir() {
		g.moved = slices.DeleteFunc(g.moved, func(dir *movedDir) bool { return dir.origin == from })
		g.moved = append(g.moved, &movedDir{origin: from, info: info, places: []string{to}})
	}
}

// rename counts as a call of the sandbox's, since what it moves has been in its hands.
func (w *writes) rename(from, to string) error {
	p := w.suspects.guard.policy
	source, err := p.openFolder(filepath.Dir(from), false)
	if err != nil {
		return err
	}
	defer unix.Close(source)
	target, err := p.openFolder(filepath.Dir(to), false)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	w.begin(0, true)
	defer w.answered(0, nil)
	w.noteCall(moves)
	w.suspects.move(from, to)
	return unix.Renameat(source, filepath.Base(from), target, filepath.Base(to))
}

// A refusedMove is the last one that [writes.checkMove] has refused.
type refusedMove struct {
	thread uint32
	dir    string
}

// checkMove refuses a rename of a directory with guarded files, if it would or could
// fail as one across mounts. mv would then copy the directory and delete all but those
// files, and the only whole copy might go with the sandbox's temporary directory.
func (w *writes) checkMove(thread uint32, from, to string) error {
	g := w.suspects.guard
	defer g.hold()()
	leaves := g.policy.treeOf(from) != g.policy.treeOf(to)
	for path, f := range g.good {
		isPinned := func() bool { return g.prevents(path) && !g.policy.isLoose(path) }
		if !f.Exists || path == from || !within(from, path) || !leaves && !isPinned() {
			continue
		}
		if leaves && w.refused.dir != from {
			g.tell(from + " holds files that run outside the sandbox, so it cannot be moved out of the work tree")
		}
		w.refused = refusedMove{thread, from}
		return unix.EBUSY
	}
	return nil
}

// checkRemoval stops a program that copies and deletes after any failure of its rename,
// as Python's shutil.move does.
func (w *writes) checkRemoval(thread uint32, path string) error {
	g := w.suspects.guard
	g.looking.Lock()
	defer g.looking.Unlock()
	if thread == w.refused.thread && within(w.refused.dir, path) {
		return unix.EBUSY
	}
	return nil
}
