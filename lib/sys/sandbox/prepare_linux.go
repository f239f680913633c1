package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"termlings/lib/sys/gitdir"
)

// A destination is where a call puts a file.
type destination struct {
	path string
	// from is where it is now, if it is renamed.
	from string
	// target is where a new symbolic link will lead.
	target string
}

// putOff keeps a call waiting until the guard can tell at once whether it writes a committed
// version. Meanwhile it does not count as a write, so the user can save other files. It reports
// whether the call must begin again.
func (w *writes) putOff(c *call, destinations []destination) bool {
	g := w.suspects.guard
	defer g.hold()()
	destinations = slices.DeleteFunc(destinations, func(d destination) bool { return !g.isWorthASearch(c, d) })
	if len(destinations) > 0 {
		g.suspects.updateHistories()
	}
	if h, _ := g.unprepared(destinations); h == nil {
		return false
	}
	for _, d := range destinations { // git has removed the earlier version, which must not be forgotten
		if suspect := g.suspects.files[d.path]; suspect != nil {
			suspect.count++
		}
	}
	w.answered(c.thread, nil)
	w.rest()
	g.judgeAll() // or what has just been written would wait too
	// Other sandboxes can go on committing, so this must end by itself.
	for range 2 * len(destinations) {
		h, paths := g.unprepared(destinations)
		if h == nil {
			break
		}
		paths = append(paths, g.managedFiles()...)
		g.await(func() { h.searchFirst(paths) })
	}
	return true
}

func (g *guard) isWorthASearch(c *call, d destination) bool {
	if !g.isManaged(d.path) || g.prevents(d.path) {
		return false
	}
	if info, err := os.Lstat(d.path); err == nil && info.IsDir() {
		return false
	}
	comes := g.coming(d)
	if comes.Exists && !comes.isLink() && (comes.alike(g.onDisk(d.path)) || g.isOnRecord(d.path, comes)) {
		return false
	}
	// A test suite would wait for one search after another.
	suspect := g.suspects.files[d.path]
	return suspect == nil || !suspect.inNew || c.isByGit()
}

// coming returns the file, if the call says what it is.
func (g *guard) coming(d destination) file {
	if d.from != "" {
		return g.onDisk(d.from)
	}
	if d.target != "" {
		return file{Exists: true, Mode: os.ModeSymlink, Content: []byte(d.target)}
	}
	return file{}
}

// unprepared returns the paths whose history is still to be searched, in one repository.
func (g *guard) unprepared(destinations []destination) (h *history, paths []string) {
	var wanted []string
	for _, d := range destinations {
		wanted = append(wanted, d.path)
		if comes := g.coming(d); comes.isLink() && g.isOnRecord(d.path, comes) {
			wanted = append(wanted, g.policy.stepsOfLink(d.path, string(comes.Content))...)
		}
	}
	for _, h := range g.suspects.histories {
		isPrepared := func(path string) bool { return !h.owns(path) || h.isSearched(path) }
		if paths := slices.DeleteFunc(slices.Clone(wanted), isPrepared); len(paths) > 0 {
			return h, paths
		}
	}
	return nil, nil
}

func (h *history) owns(path string) bool {
	repo, _ := gitdir.Find(filepath.Dir(path))
	return repo.Common == h.repo.Common
}

// judgeBeforeChange passes a version that has only just come, so that to undo the next change
// does not take back a switch or a merge too.
func (g *guard) judgeBeforeChange(path string) {
	defer g.hold()()
	if !g.isManaged(path) {
		return
	}
	is := g.onDisk(path)
	if is.isBlank() || g.lastGood(path).alike(is) {
		return
	}
	isMerged := func() bool { return g.isMerged(path, is, time.Now().Add(gitTimeout), anyMerge) }
	if !g.isOnRecord(path, is) && !g.ask(isMerged) {
		return
	}
	if suspect := g.suspects.files[path]; suspect == nil {
		g.judgeAll()
	} else if !is.isLink() { // its target may be still to come
		g.suspects.judgeFile(path, suspect)
	}
}

// managedFiles are the protected files in the tree that git may change next.
func (g *guard) managedFiles() (paths []string) {
	for path, f := range g.good {
		if f.Exists && g.policy.isLoose(path) {
			paths = append(paths, path)
		}
	}
	return append(paths, g.writes.settings()...)
}
