package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
)

// prepareFor keeps a call waiting until the guard can tell at once whether what it puts at
// path is a committed version. For a symbolic link, target is where it will lead.
func (g *guard) prepareFor(c *call, path, target string) {
	defer g.hold()()
	if !g.isManaged(path) || g.prevents(path) {
		return
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return
	}
	// A test suite would wait for one search after another.
	if suspect := g.suspects.files[path]; suspect != nil && suspect.inNew && !c.isByGit() {
		return
	}
	g.prepare(path)
	if target != "" && g.isOnRecord(path, file{Exists: true, Mode: fs.ModeSymlink, Content: []byte(target)}) {
		for _, step := range g.policy.stepsOfLink(path, target) {
			g.prepare(step)
		}
	}
}

func (g *guard) prepare(path string) {
	repo, _ := gitdir.Find(filepath.Dir(path))
	for _, h := range g.suspects.histories {
		if h.repo.Common == repo.Common && !g.ask(func() bool { return h.isPrepared(path) }) {
			g.judgeAll() // or what has just been written would wait too
			paths := append([]string{path}, g.managedFiles()...)
			g.await(func() { h.prepare(paths) })
		}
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

// prepare marks the versions of the user's at or below scopes, the newest first.
func (p *proofs) prepare(scopes []string) {
	unproven := slices.DeleteFunc(p.search(scopes...), p.isMarked)
	p.judgeCommits(unproven)
	unproven = slices.DeleteFunc(unproven, func(v version) bool { return !p.verdicts[v.commit] })
	const mostMarked = 8192 // a link can make a scope of any directory
	const mostAtOnce = 256  // within the limit on git's output
	for some := range slices.Chunk(unproven[:min(len(unproven), mostMarked)], mostAtOnce) {
		some = slices.DeleteFunc(some, p.isMarked) // merges repeat versions
		p.loadTrees(some)
		for _, v := range some {
			p.prove(v)
		}
	}
}

func (p *proofs) isMarked(v version) bool { return disk.Exists(p.history.provenMark(v)) }

// judgeCommits finds the user's among those of versions, in one walk.
func (p *proofs) judgeCommits(versions []version) {
	const mostWalked = "--max-count=500000" // each is held in memory
	unjudged := map[string]bool{}
	for _, v := range versions {
		if !p.verdicts[v.commit] {
			unjudged[v.commit] = true
		}
	}
	if len(unjudged) == 0 {
		return
	}
	between, _ := p.history.commits(p.ledger.usersCommits(), mostWalked)
	for len(between) > 0 && !unjudged[between[len(between)-1]] {
		between = between[:len(between)-1]
	}
	p.follow(between)
}

// loadTrees reads all that [proofs.brings] needs.
func (p *proofs) loadTrees(versions []version) {
	names := map[string][]string{}
	for _, v := range versions {
		for _, commit := range append(p.objects.Parents(v.commit), v.commit) {
			names[commit] = append(names[commit], v.name)
		}
	}
	p.objects.LoadTrees(names)
}
