package sandbox

import (
	"slices"

	"termlings/lib/sys/git"
)

// glancedCommits take git a fraction of the guard's [patience].
const glancedCommits = "10000"

// needsGlance reports whether a search for a path would have to walk the whole history.
func (h *history) needsGlance(path string) bool {
	p, name, scope := h.locate(path)
	return p != nil && p.searchOf(scope).Arrivals == 0 && !p.glanced[name]
}

// glance proves the versions that people check out, in a time that does not grow with the
// history from before the first sandbox. It is for files that have come with no call to put off.
func (h *history) glance(paths []string) {
	var names []string
	for _, path := range paths {
		if name, _ := h.nameOf(path); len(names) < mostScopes && h.needsGlance(path) {
			names = append(names, name)
			h.proofs.glanced[name] = true
		}
	}
	if len(names) == 0 {
		return
	}
	p := h.proofs
	atTips := p.proveOriginals("--no-walk", names)
	originals := negated(p.ledger[:1].commits())
	since, _ := h.suggest(slices.Concat(p.ledger[1:].commits(), originals), names)
	p.proveAll(since, originals)
	latest := p.proveOriginals("--max-count="+glancedCommits, names)
	p.saveContents(slices.Concat(since, latest, atTips))
}

// proveOriginals marks the versions in some commits of the first arrival. No sandbox's commit
// is behind those, so it does not matter which one has brought a version.
func (p *proofs) proveOriginals(which string, names []string) (proven []version) {
	h, first := p.history, p.ledger[:1]
	commits, _ := h.commits(first.usersCommits(), which)
	if len(commits) == 0 {
		return nil
	}
	var found []version
	for _, name := range names {
		found = append(found, version{Commit: commits[0], Name: name})
	}
	var pairs []string
	for i, commit := range commits[1:] {
		pairs = append(pairs, commit+" "+commits[i])
	}
	changed, _ := h.changes(pairs, names)
	found = append(found, distinct(changed)...)
	isOriginal := first.usersAmong(commits, p.objects)
	found = slices.DeleteFunc(found, func(v version) bool { return !isOriginal[v.Commit] })
	for some := range slices.Chunk(found[:min(len(found), mostVersions)], mostLoaded) {
		p.loadTrees(some)
		for _, v := range some {
			if entry, _ := p.objects.EntryAt(v.Commit, v.Name); entry.ID != "" {
				v.Blob = entry.ID
				v.IsLink = entry.Mode == git.Link
				setMark(h.provenMark(v))
				proven = append(proven, v)
			}
		}
	}
	return proven
}

// distinct keeps the first commit of each version.
func distinct(versions []version) []version {
	seen := map[version]bool{}
	return slices.DeleteFunc(slices.Clone(versions), func(v version) bool {
		v.Commit = ""
		isSeen := seen[v]
		seen[v] = true
		return isSeen
	})
}
