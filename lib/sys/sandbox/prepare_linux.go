package sandbox

import (
	"path/filepath"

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
			g.judgeAll() // or what git has just written would wait too
			g.await(func() { h.prepare(path) })
		}
	}
}

func (h *history) isPrepared(path string) bool {
	p, _, scope := h.locate(path)
	return p == nil || p.isSearched(scope) && !p.isStale
}

func (h *history) prepare(path string) {
	if p := h.currentProofs(); p != nil && p.isStale {
		h.proofs = nil
	}
	if p, _, scope := h.locate(path); p != nil {
		p.prepare(scope)
	}
}

// prepare does the part of a scope's proofs that takes longer as the history grows.
func (p *proofs) prepare(scope string) {
	const mostWalked = "--max-count=500000" // each is held in memory
	p.versions[scope] = p.search(scope)
	unproven := map[string]bool{}
	for _, v := range p.versions[scope] {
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
