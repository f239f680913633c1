package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"termlings/lib/sys/gitdir"
)

// A destination is where a call puts a file.
type destination struct {
	path string
	// from is where it is now, if it is renamed, and isMoved means that its directory brings it.
	from    string
	isMoved bool
	// target is where a new symbolic link will lead.
	target string
}

// mostScopes are searched in one walk, since git compares each name in a tree with each of them.
const mostScopes = 32

// putOff keeps a call waiting until the guard can tell at once whether it writes a committed
// version. Meanwhile it does not count as a write, so the user can save other files. It reports
// whether the call must begin again.
func (w *writes) putOff(c *call, destinations []destination) bool {
	g := w.suspects.guard
	defer g.hold()()
	destinations = slices.DeleteFunc(destinations, func(d destination) bool { return !g.isWorthASearch(c, d) })
	destinations = destinations[:min(len(destinations), mostScopes)] // one walk for a directory
	if h, _ := g.unprepared(destinations); h == nil {
		return false
	}
	for _, d := range destinations { // git has removed the earlier version, which must not be forgotten
		if suspect := g.suspects.files[d.path]; suspect != nil {
			suspect.count++
		}
	}
	w.answered(func() bool { return false }, c.thread)
	w.settle()
	g.judgeAll() // or what has just been written would wait too
	// Other sandboxes can go on committing, so this must end by itself.
	for range 2 * len(destinations) {
		h, paths := g.unprepared(destinations)
		if h == nil {
			break
		}
		paths = append(paths, g.managedFiles()...)
		g.await(func() { h.prepare(paths) })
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
	return suspect == nil || !suspect.inNew || d.isMoved || c.isByGit()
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
		if paths := slices.DeleteFunc(slices.Clone(wanted), h.isPrepared); len(paths) > 0 {
			return h, paths
		}
	}
	return nil, nil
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

func (h *history) isPrepared(path string) bool {
	if repo, _ := gitdir.Find(filepath.Dir(path)); repo.Common != h.repo.Common {
		return true
	}
	p, _, scope := h.locate(path)
	return p == nil || p.searchOf(scope).Arrivals == len(p.ledger)
}

// prepare searches for the first path, and for others that the same walk can serve.
func (h *history) prepare(paths []string) {
	p, _, first := h.locate(paths[0])
	if p == nil {
		return
	}
	scopes := []string{first}
	for _, path := range paths {
		same, _, scope := h.locate(path)
		if same == p && p.searchOf(scope).Arrivals == p.searchOf(first).Arrivals && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
		if len(scopes) == mostScopes {
			break
		}
	}
	p.search(scopes...)
}
