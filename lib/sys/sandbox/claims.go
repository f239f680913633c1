package sandbox

import (
	"os"
	"path/filepath"

	"termlings/lib/sys/disk"
)

// claims tell the other guards of a tree which files this one's sandbox is changing, and
// what the user had there. One whose own sandbox is idle, or only starting, would take such
// a change for the user's, and let it come back. The guard's lock covers them.
type claims struct {
	// dir has a file for each of paths. Its lock says that the guard is alive.
	dir   string
	lock  *disk.Lock
	paths map[string]bool
	// doubts are the changes that this guard has seen under the claim of another.
	doubts map[string]*doubt
}

type doubt struct {
	seen, good file
	// isFinal means that it left its place before the other guard had passed it.
	isFinal bool
}

func (g *guard) claimsDir() string { return filepath.Join(g.policy.defaults.SetAside, ".claims") }

func (g *guard) claimFile(dir, path string) string {
	return filepath.Join(dir, filepath.Base(g.mark("", path)))
}

// vouch says in a claim, if there is one, what is good now.
func (g *guard) vouch(path string, good file) {
	if good.Partial {
		good = file{}
	}
	if g.claims.paths[path] {
		disk.WriteJSON(g.claimFile(g.claims.dir, path), good, disk.Disposable)
	}
}

// unclaim comes when all that the sandbox has done to a file, or could still do, has been judged.
func (g *guard) unclaim(path string) {
	if g.claims.paths[path] {
		delete(g.claims.paths, path)
		os.Remove(g.claimFile(g.claims.dir, path))
	}
}

func (g *guard) releaseClaims() {
	g.looking.Lock()
	defer g.looking.Unlock()
	if c := g.claims; c.lock != nil {
		os.RemoveAll(c.dir)
		c.lock.Release()
	}
}

// disputed reports whether another guard has a claim that does not vouch for a file. It
// removes the claims of guards that were killed.
func (g *guard) disputed(path string, is file) (good file, isDisputed bool) {
	others, _ := disk.Folders(g.claimsDir())
	for _, name := range others {
		dir := filepath.Join(g.claimsDir(), name)
		if dir == g.claims.dir {
			continue
		}
		if abandoned, err := disk.TryLock(dir); err == nil {
			os.RemoveAll(dir)
			abandoned.Release()
		}
		var claimed file
		if found, _ := disk.ReadJSON(g.claimFile(dir, path), &claimed); found && !claimed.equal(is) {
			return claimed, true
		}
	}
	return file{}, false
}

// doubt comes when a file is taken for the user's.
func (g *guard) doubt(path string, is file) {
	delete(g.claims.doubts, path)
	if !is.Exists {
		return
	}
	if good, isDisputed := g.disputed(path, is); isDisputed {
		g.claims.doubts[path] = &doubt{seen: is, good: good}
	}
}

// reviewDoubts drops those about files that the other guard has left in place.
func (g *guard) reviewDoubts() {
	for path, d := range g.claims.doubts {
		if d.isFinal {
			continue
		}
		_, isDisputed := g.disputed(path, d.seen)
		d.isFinal = !d.seen.isAt(path)
		if !isDisputed && !d.isFinal {
			delete(g.claims.doubts, path)
		}
	}
}
