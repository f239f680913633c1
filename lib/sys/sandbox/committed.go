package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
)

// proofs hold what has been found out about a repository since the user's last commits came.
// Confined code can forge anything in .git, so git only suggests which commit holds a
// file. The proof is a chain of hashes from a commit that the ledger gives to the user.
type proofs struct {
	history    *history
	ledger     ledger
	ledgerSize int64
	objects    *git.Objects
	searches   map[string]search
	// verdicts say which commits are the user's.
	verdicts map[string]bool
}

// currentProofs returns nil if the ledger has no commit.
func (h *history) currentProofs() *proofs {
	info, err := os.Stat(h.ledgerPath())
	if err != nil {
		return nil
	}
	if h.proofs != nil && h.proofs.ledgerSize == info.Size() {
		return h.proofs
	}
	l, _ := h.readLedger()
	if len(l.commits()) == 0 {
		return nil
	}
	isByUser := func(a arrival) bool { return a.ByUser }
	if p := h.proofs; p != nil && len(l) >= len(p.ledger) && !slices.ContainsFunc(l[len(p.ledger):], isByUser) {
		p.ledger = l
		p.ledgerSize = info.Size()
		return p
	}
	catFile := func(ids []string) string {
		output, _ := h.git(ids, "cat-file", "--batch")
		return output
	}
	h.proofs = &proofs{history: h, ledger: l, ledgerSize: info.Size(), objects: &git.Objects{CatFile: catFile}}
	h.proofs.searches = map[string]search{}
	h.proofs.verdicts = map[string]bool{}
	return h.proofs
}

// nameOf returns a file's name in the repository.
func (h *history) nameOf(path string) (name string, isBelow bool) {
	top := h.repo.Top
	if linked, found := gitdir.Find(filepath.Dir(path)); found && linked.Common == h.repo.Common {
		top = linked.Top
	}
	return strings.CutPrefix(path, top+"/")
}

// locate returns a file's name, and the scope whose search finds its versions. p is nil if
// it can have none.
func (h *history) locate(path string) (p *proofs, name, scope string) {
	name, isBelow := h.nameOf(path)
	if !isBelow {
		return nil, "", ""
	}
	if p = h.currentProofs(); p == nil {
		return nil, "", ""
	}
	for scope := name; scope != "."; scope = filepath.Dir(scope) {
		if p.searches[scope].Arrivals > 0 {
			return p, name, scope
		}
	}
	return p, name, h.scopeOf(path, name)
}

// scopeOf lets one search serve a directory of hooks.
func (h *history) scopeOf(path, name string) string {
	top := strings.TrimSuffix(path, "/"+name)
	for _, dir := range between(top, path) {
		scope := dir[len(top)+1:]
		found, _ := h.guard.policy.roleOf(dir, time.Now())
		if found == aSetting || slices.Contains(h.guard.paths, filepath.Join(h.repo.Top, scope)) {
			return scope
		}
	}
	return name
}

// isStored spares the search of a long history for a file that git has never had.
func (p *proofs) isStored(f file) bool {
	return !f.Partial && slices.ContainsFunc(p.blobsOf(f), func(blob string) bool {
		_, err := p.history.git(nil, "cat-file", "-e", blob)
		return err == nil
	})
}

// provenMark saves all guards the search for a version, whichever commit brings it.
func (h *history) provenMark(v version) string {
	return h.guard.mark(".proven", h.repo.Common, v.Name, v.Blob, v.IsLink)
}

func (h *history) isMarked(v version) bool { return disk.Exists(h.provenMark(v)) }

// isProven reports whether some guard has marked a file as committed.
func (h *history) isProven(path string, f file) bool {
	name, isBelow := h.nameOf(path)
	isMarked := func(blob string) bool { return h.isMarked(version{Name: name, Blob: blob, IsLink: f.isLink()}) }
	return isBelow && !f.Partial && slices.ContainsFunc(slices.Concat(blobsOf(f, git.NoSHA1), blobsOf(f, git.NoSHA256)), isMarked)
}

func (p *proofs) blobsOf(f file) []string {
	commits := p.ledger.commits()
	return blobsOf(f, commits[len(commits)-1]) // an earlier repository here may have had another kind of hash
}

// blobsOf returns the ids that a file can have, since git may change its line endings on the way out.
func blobsOf(f file, like string) []string {
	return slices.Compact([]string{git.BlobID(string(f.Content), like), git.BlobID(strings.ReplaceAll(string(f.Content), "\r\n", "\n"), like)})
}

// holds reports whether a file is as the user has committed it, by the searches so far.
func (h *history) holds(path string, f file) bool {
	p, name, scope := h.locate(path)
	if p == nil || f.Partial {
		return false
	}
	blobs := p.blobsOf(f)
	return slices.ContainsFunc(p.searchOf(scope).Versions, func(v version) bool {
		return v.Name == name && slices.Contains(blobs, v.Blob) && v.IsLink == f.isLink() && p.isUsers(v.Commit) && p.prove(v)
	})
}

// prove marks a version in a commit of the user's, if that brings it.
func (p *proofs) prove(v version) bool {
	isBrought := p.brings(v)
	if isBrought {
		setMark(p.history.provenMark(v))
	}
	return isBrought
}

// brings reports whether a commit has a version, and a parent has not. A commit of the
// user's that only carries on what a sandbox has committed does not vouch for it.
func (p *proofs) brings(v version) bool {
	entry, _ := p.objects.EntryAt(v.Commit, v.Name)
	if entry.ID != v.Blob || (entry.Mode == git.Link) != v.IsLink {
		return false
	}
	parents := p.objects.Parents(v.Commit)
	return len(parents) == 0 || slices.ContainsFunc(parents, func(parent string) bool {
		before, isRead := p.objects.EntryAt(parent, v.Name)
		if !isRead { // a shallow clone ends here, unless that commit has been seen
			return !slices.Contains(p.ledger.commits(), parent)
		}
		return before.ID != entry.ID || (before.Mode == git.Link) != v.IsLink
	})
}

// isUsers reports whether one of the user's arrivals leads to a commit, and not by way
// of one that a sandbox had brought by then.
func (p *proofs) isUsers(commit string) bool {
	if _, isJudged := p.verdicts[commit]; !isJudged {
		p.verdicts[commit] = false
		between, _ := p.history.commits(append(p.ledger.usersCommits(), "^"+commit), "--ancestry-path")
		maps.Copy(p.verdicts, p.ledger.usersAmong(append(between, commit), p.objects))
	}
	return p.verdicts[commit]
}

// usersAmong finds the user's commits among the ledger's, and those that git says are between.
func (l ledger) usersAmong(between []string, objects *git.Objects) (users map[string]bool) {
	const mostAtOnce = 50000 // within the limit on git's output
	for some := range slices.Chunk(slices.Concat(l.usersCommits(), between), mostAtOnce) {
		objects.Load(some...)
	}
	isOnTheWay := setOf(between)
	users = map[string]bool{}
	// The walk does not enter a commit twice, so to have seen one also bars it.
	seen := map[string]bool{}
	for _, a := range l {
		for ahead := slices.Clone(a.Commits); len(ahead) > 0; ahead = ahead[1:] {
			id := ahead[0]
			if seen[id] {
				continue
			}
			seen[id] = true
			if a.ByUser {
				users[id] = true
				ahead = append(ahead, slices.DeleteFunc(objects.Parents(id), func(parent string) bool { return !isOnTheWay[parent] })...)
			}
		}
	}
	return users
}
