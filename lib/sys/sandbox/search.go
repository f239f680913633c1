package sandbox

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
)

// A search has the versions that git suggests at or below a scope, the newest first. It is
// saved, so that later guards walk only the commits that have come since.
type search struct {
	// Arrivals is how many of the ledger's it covers.
	Arrivals int
	Versions []version
	// isInherited means that it may lack some, as when a shallow clone has been deepened.
	isInherited bool
	// hasFailed keeps it from being saved.
	hasFailed bool
}

// A version is a blob that a commit brings under a name.
type version struct {
	Commit, Name, Blob string
	IsLink             bool
}

// mostVersions limits what is proven in advance and saved, since a link can make a scope of any directory.
const mostVersions = 8192

// mostLoaded versions at once stay within the limit on git's output.
const mostLoaded = 256

// mostScopes are searched in one walk, since git compares each name in a tree with each of them.
const mostScopes = 32

func (h *history) searchFile(scope string) string { return h.path("searches/" + digest(scope)) }

func (p *proofs) searchOf(scope string) search {
	s, isRead := p.searches[scope]
	if !isRead {
		s.isInherited, _ = disk.ReadJSON(p.history.searchFile(scope), &s)
		if s.Arrivals > len(p.ledger) { // it is of another ledger, or a later one
			s = search{}
		}
		p.searches[scope] = s
	}
	return s
}

// search brings scopes up to date in one walk, and marks the versions of the user's. Their
// searches must cover the same arrivals.
func (p *proofs) search(scopes ...string) {
	since := p.searchOf(scopes[0]).Arrivals
	walked := negated(p.ledger[:since].commits())
	found, err := p.history.suggest(slices.Concat(p.ledger[since:].commits(), walked), scopes)
	p.proveAll(found, walked)
	p.saveContents(found)
	os.MkdirAll(p.history.path("searches"), 0o700)
	for _, scope := range scopes {
		s := p.searchOf(scope)
		s.Arrivals = len(p.ledger)
		s.Versions = append(slices.DeleteFunc(slices.Clone(found), func(v version) bool { return !within(scope, v.Name) }), s.Versions...)
		s.hasFailed = s.hasFailed || err != nil
		p.searches[scope] = s
		if !s.hasFailed {
			s.Versions = s.Versions[:min(len(s.Versions), mostVersions)]
			disk.WriteJSON(p.history.searchFile(scope), s, disk.Disposable)
		}
	}
}

// searchFirst searches for the first path, and for others that the same walk can serve.
func (h *history) searchFirst(paths []string) {
	p, _, first := h.locate(paths[0])
	if p == nil {
		return
	}
	scopes := []string{first}
	for _, path := range paths {
		same, _, scope := h.locate(path)
		if same == p && p.searchOf(scope).Arrivals == p.searchOf(first).Arrivals && !slices.Contains(scopes, scope) {
			scopes = append(scopes, scope)
		}
		if len(scopes) == mostScopes {
			break
		}
	}
	p.search(scopes...)
}

// isSearched reports whether a search could find nothing more for a path.
func (h *history) isSearched(path string) bool {
	p, _, scope := h.locate(path)
	return p == nil || p.searchOf(scope).Arrivals == len(p.ledger)
}

// searchAfresh replaces a search that another guard has made, and reports whether it did.
func (h *history) searchAfresh(path string, f file) bool {
	p, _, scope := h.locate(path)
	if p == nil || !p.searchOf(scope).isInherited || !p.isStored(f) {
		return false
	}
	p.searches[scope] = search{}
	p.search(scope)
	return true
}

// suggest returns what git says that commits bring to the files at or below scopes.
func (h *history) suggest(from, scopes []string) (found []version, err error) {
	commits, listErr := h.commits(from, append([]string{"--full-history", "--"}, scopes...)...)
	if len(commits) == 0 {
		return nil, listErr
	}
	output, err := h.git(commits, append([]string{"diff-tree", "--stdin", "-r", "-m", "--root", "--no-abbrev", "--no-renames", "--diff-filter=d", "-z", "--"}, scopes...)...)
	var commit string
	for records := git.Records(output); len(records) >= 2; records = records[1:] {
		fields := strings.Fields(records[0])
		if len(fields) != 5 {
			commit = records[0]
			continue
		}
		records = records[1:]
		found = append(found, version{commit, records[0], fields[3], fields[1] == git.Link})
	}
	return found, cmp.Or(listErr, err)
}

// proveAll takes versions that none of the walked commits leads to.
func (p *proofs) proveAll(versions []version, walked []string) {
	versions = slices.DeleteFunc(slices.Clone(versions), p.history.isMarked)
	p.judgeCommits(versions, walked)
	users := slices.DeleteFunc(versions, func(v version) bool { return !p.verdicts[v.Commit] })
	for some := range slices.Chunk(users[:min(len(users), mostVersions)], mostLoaded) {
		some = slices.DeleteFunc(some, p.history.isMarked) // merges repeat versions
		p.loadTrees(some)
		for _, v := range some {
			p.prove(v)
		}
	}
}

// judgeCommits finds the user's among those of versions, in one walk.
func (p *proofs) judgeCommits(versions []version, walked []string) {
	const mostWalked = "--max-count=500000" // each is held in memory
	unjudged := map[string]bool{}
	for _, v := range versions {
		if !p.verdicts[v.Commit] {
			unjudged[v.Commit] = true
		}
	}
	if len(unjudged) == 0 {
		return
	}
	between, _ := p.history.commits(append(p.ledger.usersCommits(), walked...), mostWalked)
	for len(between) > 0 && !unjudged[between[len(between)-1]] {
		between = between[:len(between)-1]
	}
	maps.Copy(p.verdicts, p.ledger.usersAmong(between, p.objects))
}

// loadTrees reads all that [proofs.brings] needs.
func (p *proofs) loadTrees(versions []version) {
	names := map[string][]string{}
	for _, v := range versions {
		for _, commit := range append(p.objects.Parents(v.Commit), v.Commit) {
			names[commit] = append(names[commit], v.Name)
		}
	}
	p.objects.LoadTrees(names)
}
