package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
)

// A claim tells the other guards which files this one's sandbox may have changed. They
// would otherwise take such a change for the user's, and let it come back.
type claim struct {
	// IsWriting covers all that is Guarded or good, as during hidden calls. Unjudged are
	// covered at any time, and so is all at or below Named, which are in lower case.
	IsWriting                bool
	Guarded, Unjudged, Named []string
	// Unsearched covers the new files in Trees.
	Unsearched unsearched
	Trees      []string
	// Edition counts the changes to the good files. Those are many, and are written apart.
	Edition int
}

// An ownClaim is what a guard has written to dir. The lock says that it is alive.
type ownClaim struct {
	claim
	good         snapshot
	dir          string
	lock         *disk.Lock
	writingSince time.Time
}

const claimName, goodName = "claim.json", "good.json"

func (g *guard) claimsDir() string { return filepath.Join(g.policy.defaults.SetAside, ".claims") }

// reservation names a file in a claim's directory. It says that the guard is still to judge
// path, once its sandbox has done with a new directory.
func reservation(dir, path string) string {
	return filepath.Join(dir, digest(path))
}

// mostListed paths are added to a claim one by one. Beyond that, a claim of all is cheaper.
const mostListed = 200

// updateClaim comes after each look, and before a call that widens the claim.
func (g *guard) updateClaim() {
	if g.writes == nil {
		return
	}
	calls := g.writes.state()
	if calls.count == 0 {
		return
	}
	own := &g.ownClaim
	if own.dir == "" {
		own.dir = filepath.Join(g.claimsDir(), ids.Hex(12))
		os.MkdirAll(g.claimsDir(), 0o700)
		own.lock, _ = disk.TryLock(own.dir)
		os.Mkdir(own.dir, 0o700)
	}
	now := claim{Guarded: g.paths, Unjudged: g.unjudgedPaths(calls.hiddenAt), Trees: g.policy.followed, Edition: own.Edition}
	for name, count := range g.named {
		if count > g.explained {
			now.Named = append(now.Named, asInJSON(name))
		}
	}
	slices.Sort(now.Named)
	isLong := len(now.Unjudged)+len(now.Named) > mostListed
	now.IsWriting = calls.hiddenAt > g.explained || isLong && calls.count > g.explained
	if now.IsWriting && !own.IsWriting {
		own.writingSince = time.Now().Add(-clockTick)
	}
	now.Unsearched = g.writes.unsearchedBursts()
	if now.IsWriting {
		now.Unsearched = now.Unsearched.goingOnSince(own.writingSince)
	}
	write := func(name string, v any) bool {
		return disk.WriteJSON(filepath.Join(own.dir, name), v, disk.Disposable) == nil
	}
	if good := g.goodFiles(); !maps.EqualFunc(good, own.good, file.equal) && write(goodName, good) {
		own.good = good
		now.Edition++
	}
	if !reflect.DeepEqual(now, own.claim) && write(claimName, now) {
		own.claim = now
	}
}

// unjudgedPaths are the suspects, and the files that the sandbox may hold open.
func (g *guard) unjudgedPaths(hiddenAt uint64) []string {
	var paths []string
	for path, suspect := range g.suspects.files {
		if !suspect.isPlainLink(g.policy, path) {
			paths = append(paths, path)
		}
	}
	for path, good := range g.good {
		if good.Exists && good.seenAt < g.lastCallAt(path, hiddenAt) && !g.prevents(path) {
			paths = append(paths, path)
		}
	}
	for i, path := range paths {
		paths[i] = asInJSON(path)
	}
	slices.Sort(paths)
	return paths
}

// goodFiles are those that the user has, or that have been found harmless since.
func (g *guard) goodFiles() snapshot {
	good := g.writes.knownFiles()
	for path, suspect := range g.suspects.files {
		good[path] = suspect.was
		if !suspect.passed.isBlank() {
			good[path] = suspect.passed
		}
	}
	for path, f := range g.good {
		good[path] = g.standingFor(path, f)
	}
	for path, d := range g.doubts {
		if d.seen.equal(good[path]) {
			good[path] = d.good
		}
	}
	maps.DeleteFunc(good, func(_ string, f file) bool { return !f.Exists || f.Partial })
	return good
}

func (g *guard) releaseClaim() {
	g.looking.Lock()
	defer g.looking.Unlock()
	if own := g.ownClaim; own.lock != nil {
		os.RemoveAll(own.dir)
		own.lock.Release()
	}
}
