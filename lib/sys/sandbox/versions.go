package sandbox

import (
	"maps"
	"slices"
	"time"

	"termlings/lib/sys/disk"
)

// isOnRecord reports whether some guard has found a file to be the user's. It asks git nothing.
func (g *guard) isOnRecord(path string, f file) bool {
	isProven := func(h *history) bool { return h.isProven(path, f) }
	return !f.Partial && (disk.Exists(g.yoursMark(path, f)) || slices.ContainsFunc(g.suspects.histories, isProven))
}

func (g *guard) isOnRecordWithTargets(path string, f file) bool {
	for target, is := range g.targetsOf(path, f) {
		if !is.isBlank() && !g.isOnRecord(target, is) {
			return false
		}
	}
	return g.isOnRecord(path, f)
}

// isVersion reports whether a file is a version of the user's, or a merge of those.
func (g *guard) isVersion(path string, f file) bool {
	isFound := func() bool {
		return g.isOnRecord(path, f) || g.isCommitted(path, f) || g.isMerged(path, f, time.Now().Add(gitTimeout), anyMerge)
	}
	searchAfresh := func(h *history) bool { return h.searchAfresh(path, f) }
	isUsers := g.searchUntil(path, f, isFound)
	if !isUsers && !f.isBlank() { // every file is blank until git has written it
		isUsers = g.ask(func() bool { return slices.ContainsFunc(g.suspects.histories, searchAfresh) && isFound() })
	}
	if isUsers && !g.isOnRecord(path, f) {
		g.remember(path, f) // a rebase goes on from a merge
	}
	return isUsers
}

// searchUntil asks a question about a file again after a search. That also serves the other
// files that wait to be judged.
func (g *guard) searchUntil(path string, f file, isFound func() bool) bool {
	if g.ask(isFound) {
		return true
	}
	g.suspects.updateHistories()
	isSearched := false
	for _, h := range g.suspects.histories {
		if g.ask(func() bool { return !h.isSearched(path) && h.proofs.isStored(f) }) {
			paths := append([]string{path}, g.unknownVersions()...)
			g.await(func() { h.searchFirst(paths) })
			isSearched = true
		}
	}
	return isSearched && g.ask(isFound)
}

// unknownVersions returns the changed files that may prove to be the user's.
func (g *guard) unknownVersions() []string {
	paths := slices.Concat(slices.Sorted(maps.Keys(g.unjudged())), slices.Sorted(maps.Keys(g.withheld)))
	return slices.DeleteFunc(paths, func(path string) bool {
		is := g.fileAt(path)
		return !is.Exists || g.lastGood(path).alike(is) || !g.isManaged(path) || g.isOnRecord(path, is)
	})
}

// lastGood returns the file that a change would be undone to.
func (g *guard) lastGood(path string) file {
	if suspect := g.suspects.files[path]; suspect != nil {
		return suspect.was
	}
	return g.good[path]
}

// checkVersion is [guard.isVersion] for a link's targets too.
func (g *guard) checkVersion(path string, f file) (targets snapshot, isUsers bool) {
	if !g.isVersion(path, f) {
		return nil, false
	}
	targets = g.targetsOf(path, f)
	for target, is := range targets {
		if g.covers(target) && g.corrected(target, g.good[target]).equal(is) {
			continue
		}
		is = g.written(target, is) // git may have made the link first
		targets[target] = is
		if is.Exists && (isOpenForWriting(target) || !g.isVersion(target, is)) {
			return nil, false
		}
	}
	return targets, true
}

func (g *guard) isCommitted(path string, f file) bool {
	return slices.ContainsFunc(g.suspects.histories, func(h *history) bool { return h.isProven(path, f) || h.holds(path, f) })
}
