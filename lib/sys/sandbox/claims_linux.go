package sandbox

import (
	"os"
	"path/filepath"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
)

// claimIfWatched comes before the sandbox changes a file.
func (g *guard) claimIfWatched(path string) {
	defer g.hold()()
	if suspect := g.suspects.files[path]; suspect != nil {
		g.claim(path, suspect.was)
	} else if g.covers(path) {
		g.claim(path, g.good[path])
	}
}

func (g *guard) claim(path string, good file) {
	c := &g.claims
	if c.paths[path] {
		return
	}
	if c.dir == "" {
		c.dir = filepath.Join(g.claimsDir(), ids.Hex(12))
		os.MkdirAll(g.claimsDir(), 0o700)
		c.lock, _ = disk.TryLock(c.dir)
		os.Mkdir(c.dir, 0o700)
	}
	g.reviewDoubts()
	if d := c.doubts[path]; d != nil { // the other guard may take long to get to it
		if _, isUsers := g.checkVersion(path, d.seen); isUsers {
			delete(c.doubts, path)
		}
	}
	c.paths[path] = true
	g.vouch(path, g.corrected(path, good))
}
