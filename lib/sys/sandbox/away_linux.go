package sandbox

import (
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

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
		g.moved = append(g.moved, &movedDir{origin: from, info: info, places: []string{to}, at: time.Now()})
	}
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
	g.looking.Lock()
	defer g.looking.Unlock()
	leaves := g.policy.treeOf(from) != g.policy.treeOf(to)
	for path, f := range g.good {
		if !f.Exists || path == from || !within(from, path) || !leaves && !g.prevents(path) {
			continue
		}
		if leaves && w.refused.dir != from {
			g.job.breach(from + " holds files that run outside the sandbox, so it cannot be moved out of the work tree")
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
