package sandbox

import (
	"slices"
	"time"

	"termlings/lib/sys/disk"
)

// prime searches each history that a glance would not cover, once, before the sandbox's first
// write. Afterwards the user's checkouts have to be told from the sandbox's work, and cannot wait.
func (g *guard) prime() {
	defer g.hold()()
	for _, h := range g.suspects.histories {
		if disk.Exists(h.path("primed")) {
			continue
		}
		paths := slices.DeleteFunc(g.managedFiles(), func(path string) bool { return !h.owns(path) })
		if len(paths) == 0 {
			continue
		}
		var isLong, isKnown bool
		g.await(func() { isLong, isKnown = h.measure() })
		if isLong {
			g.tell("the command waits, this once, while the long history of " + h.repo.Top + " is searched for your versions of protected files")
			g.searchAll(h, paths)
		}
		if isKnown && !g.exited.Load() {
			setMark(h.path("primed"))
		}
	}
}

// measure makes the first arrival, if there is none yet.
func (h *history) measure() (isLong, isKnown bool) {
	release := h.takeTurn()
	h.catchUp(h.refFiles(), true)
	release()
	p := h.currentProofs()
	if p == nil {
		return false, false
	}
	beyond, err := h.commits(p.ledger[0].Commits, "--skip="+glancedCommits, "--max-count=1")
	return len(beyond) > 0, err == nil
}

// searchAll leaves what it has no time for to later searches.
func (g *guard) searchAll(h *history, paths []string) {
	for began := time.Now(); time.Since(began) < gitTimeout && !g.exited.Load(); {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !h.needsGlance(path) })
		if len(paths) == 0 {
			return
		}
		g.await(func() { h.searchFirst(paths) })
	}
}
