package sandbox

import (
	"path/filepath"
	"slices"

	"termlings/lib/sys/gitdir"
)

// prepareFor keeps git waiting until the version that it is about to write at path can be
// judged within the guard's patience. For a symbolic link, target is where it will lead.
func (g *guard) prepareFor(c *call, path, target string) {
	defer g.hold()()
	suspect := g.suspects.files[path]
	isManaged := g.policy.isLoose(path) || suspect != nil && suspect.role == aSetting
	if !isManaged || !c.isByGit() {
		return
	}
	g.prepare(path)
	if target != "" {
		for _, step := range g.policy.stepsOfLink(path, target) {
			g.prepare(step)
		}
	}
}

func (g *guard) prepare(path string) {
	repo, _ := gitdir.Find(filepath.Dir(path))
	for _, h := range g.suspects.histories {
		if h.repo.Common == repo.Common && !g.ask(func() bool { return h.isPrepared(path) }) {
			g.judgeAll()                                         // or what git has just written would wait too
			paths := append([]string{path}, g.managedFiles()...) // git may write those next
			g.await(func() { h.prepare(paths) })
		}
	}
}

// managedFiles are the protected files in the tree that git may change.
func (g *guard) managedFiles() (paths []string) {
	for path, f := range g.good {
		if f.Exists && g.policy.isLoose(path) {
			paths = append(paths, path)
		}
	}
	return append(paths, g.writes.settings()...)
}

func (h *history) isPrepared(path string) bool {
	p, _, scope := h.locate(path)
	return p == nil || p.isSearched(scope) && !p.isStale
}

// prepare takes the path that is needed first.
func (h *history) prepare(paths []string) {
	const mostScopes = 32 // git compares each name in a tree with each of them
	if p := h.currentProofs(); p != nil && p.isStale {
		h.proofs = nil
	}
	var scopes []string
	for _, path := range paths {
		if p, _, scope := h.locate(path); p != nil && !p.isSearched(scope) && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
		if len(scopes) == mostScopes {
			break
		}
	}
	if len(scopes) > 0 {
		h.proofs.prepare(scopes)
	}
}

// prepare does the part of the proofs that takes longer as the history grows.
func (p *proofs) prepare(scopes []string) {
	const mostWalked = "--max-count=500000" // each is held in memory
	unproven := map[string]bool{}
	for _, v := range p.search(scopes...) {
		if !p.isProven(v.commit) {
			unproven[v.commit] = true
		}
	}
	if len(unproven) == 0 {
		return
	}
	between, _ := p.history.commits(p.ledger.usersCommits(), mostWalked)
	for len(between) > 0 && !unproven[between[len(between)-1]] {
		between = between[:len(between)-1]
	}
	p.follow(between)
	for commit := range unproven {
		if p.verdicts[commit] {
			setMark(p.provenMark(commit))
		}
	}
}
