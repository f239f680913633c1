package sandbox

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
)

// A doubt is about a file that a guard has seen under the [claim] of another.
type doubt struct {
	seen, good file
	// isFinal means that it may have left its place before the other guard had passed it.
	isFinal bool
}

// An otherClaim has the good files of one edition.
type otherClaim struct {
	claim
	good snapshot
}

// readClaims also removes those of guards that were killed.
func (g *guard) readClaims() {
	earlier := g.otherClaims
	g.otherClaims = map[string]otherClaim{}
	names, _ := disk.Folders(g.claimsDir())
	for _, name := range names {
		dir := filepath.Join(g.claimsDir(), name)
		if dir == g.ownClaim.dir {
			continue
		}
		if abandoned, err := disk.TryLock(dir); err == nil {
			os.RemoveAll(dir)
			abandoned.Release()
		}
		other := otherClaim{good: earlier[name].good}
		readWhole(filepath.Join(dir, claimName), &other.claim)
		if !g.sharesFilesWith(other.claim) {
			continue
		}
		if other.Edition != earlier[name].Edition {
			other.good = nil
			readWhole(filepath.Join(dir, goodName), &other.good)
		}
		g.otherClaims[name] = other
	}
}

// readWhole has no limit, since a sandbox decides how long its guard's claim is.
func readWhole(path string, v any) {
	data, _ := os.ReadFile(path)
	json.Unmarshal(data, v)
}

func (g *guard) sharesFilesWith(other claim) bool {
	theirs := slices.Concat(other.Trees, other.Guarded)
	return slices.ContainsFunc(slices.Concat(g.policy.followed, g.paths), func(ours string) bool { return overlaps(theirs, asInJSON(ours)) })
}

// asInJSON replaces the bytes of a path that are not UTF-8.
func asInJSON(path string) string { return string([]rune(path)) }

// disputed reports whether another guard's sandbox may have made a file. The claims must
// have been read after it was.
func (g *guard) disputed(path string, is file) (good file, isDisputed bool) {
	// Then the claim under which it came may have gone too.
	isGone := !is.isAt(path) && !g.fileAt(path).equal(is)
	name := asInJSON(path)
	for _, other := range g.otherClaims {
		good, isKnown := other.good[name]
		if good.equal(is) {
			continue
		}
		isGuarded := overlaps(other.Guarded, name)
		_, isUnjudged := slices.BinarySearch(other.Unjudged, name)
		if isGone || isUnjudged || overlaps(other.Named, strings.ToLower(name)) || other.IsWriting && (isKnown || isGuarded) {
			return good, true
		}
		// A change to any other file is found at its next look.
		if !isGuarded && (!isKnown || is.isLink()) && g.awaitsSearch(other, path, is) {
			return good, true
		}
	}
	return file{}, isGone && changedSince(g.claimsDir(), is.readAt)
}

// awaitsSearch reports whether the other guard's next search will find a file, and suspect it.
func (g *guard) awaitsSearch(other otherClaim, path string, is file) bool {
	if !overlaps(other.Trees, asInJSON(path)) || !other.Unsearched.mayHaveBrought(g.policy, path, is) {
		return false
	}
	if found, _ := g.policy.roleOf(path, g.since); found == noRole && g.covers(path) { // only this guard protects it
		return false
	}
	for old, good := range other.good { // anybody may move the user's file with its directory
		if good.equal(is) && filepath.Base(old) == filepath.Base(path) && !disk.Exists(old) {
			return false
		}
	}
	return true
}

// changedSince reports whether a directory has been renamed, or has gained or lost an entry.
func changedSince(dir string, then time.Time) bool {
	info, err := os.Lstat(dir)
	return err == nil && changeTime(info).After(then.Add(-clockTick))
}

// doubt comes when files have been taken for the user's.
func (g *guard) doubt(files snapshot) {
	if len(files) == 0 {
		return
	}
	g.readClaims()
	for path, is := range files {
		delete(g.doubts, path)
		if !is.Exists || is.Partial { // it is never put back
			continue
		}
		if good, isDisputed := g.disputed(path, is); isDisputed && !g.isOnRecordWithTargets(path, is) {
			g.doubts[path] = &doubt{seen: is, good: good}
		}
	}
}

func (g *guard) isReservedByOthers(path string) bool {
	for name := range g.otherClaims {
		if disk.Exists(reservation(filepath.Join(g.claimsDir(), name), path)) {
			return true
		}
	}
	return false
}

// isLeftToOthers reports whether a doubted file is untouched, and so for its own guard to judge.
func (g *guard) isLeftToOthers(path string) bool {
	d := g.doubts[path]
	return d != nil && !d.isFinal && d.seen.isAt(path)
}

// isUnchanged is false for a doubted file that has come again.
func (g *guard) isUnchanged(path string, was, is file) bool {
	d := g.doubts[path]
	return was.equal(is) && (d == nil || !d.seen.equal(is) || g.isLeftToOthers(path))
}

// reviewDoubts drops those about files that the other guard has left in place.
func (g *guard) reviewDoubts() {
	if len(g.doubts) == 0 {
		return
	}
	g.readClaims()
	for path, d := range g.doubts {
		_, isDisputed := g.disputed(path, d.seen)
		if !d.seen.isAt(path) || !isDisputed && g.mayHaveBeenMissed(path, d.seen) {
			d.isFinal = true
		}
		if !isDisputed && !d.isFinal || g.isOnRecordWithTargets(path, d.seen) {
			delete(g.doubts, path)
		}
	}
}

// mayHaveBeenMissed reports whether this guard's sandbox could have had a file away, with
// its directory, while the other guard looked.
func (g *guard) mayHaveBeenMissed(path string, seen file) bool {
	if g.writes != nil && !g.writes.hasMovedSince(seen.readAt.Add(-settleTime)) {
		return false
	}
	for _, other := range g.otherClaims {
		if other.good[asInJSON(path)].equal(seen) {
			return false
		}
	}
	return slices.ContainsFunc(between(g.top(path), path), func(dir string) bool { return changedSince(dir, seen.readAt) })
}
