package sandbox

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/pattern"
)

// A history tells the versions of a file that the user has committed, which git
// switch may put in place, from those that a sandbox has committed or fetched.
// The guard's lock covers it.
type history struct {
	guard *guard
	repo  gitdir.Repo
	// isSubmodule spares it all work until the sandbox writes there.
	isSubmodule bool
	// tips are the commits that the user's refs and their logs have named, up to readAt.
	tips   []string
	readAt time.Time
	// While the sandbox isWriting, the file open tells other guards the tips from before.
	// Its lock tells them that this one is alive.
	isWriting bool
	open      string
	lock      *disk.Lock
	// versions are the user's, by the path that was searched.
	versions map[string][]version
}

// A version is a blob under a name.
type version struct {
	name, blob string
	isLink     bool
}

func (g *guard) historyOf(tree string) *history {
	repo, found := gitdir.Find(tree)
	if !found || !slices.Contains(g.policy.repositories, repo.Top) {
		dotGit := filepath.Join(tree, ".git")
		repo = gitdir.Repo{Top: tree, Dir: dotGit, Common: dotGit}
	}
	return &history{guard: g, repo: repo}
}

// openDir holds the open files of all guards of the repository.
func (h *history) openDir() string { return h.guard.mark(".open", h.repo.Common) }

// listPath names the list of the commits that sandboxes have made or fetched there.
func (h *history) listPath() string { return h.guard.mark(".commits", h.repo.Common) }

// begin comes before the sandbox writes. The commits that have come until now are the user's.
func (h *history) begin() {
	if h.isWriting {
		return
	}
	h.isWriting = true
	h.readTips()
	h.open = filepath.Join(h.openDir(), ids.Hex(12))
	os.MkdirAll(h.openDir(), 0o700)
	h.lock, _ = disk.TryLock(h.open)
	encoded, _ := jsonx.Marshal(h.tips)
	os.WriteFile(h.open, encoded, 0o600)
}

// end comes when it has stopped. The commits that have come meanwhile are its own.
func (h *history) end() {
	if !h.isWriting {
		return
	}
	h.isWriting = false
	before := h.tips
	h.readTips()
	h.list(before, h.tips)
	os.Remove(h.open)
	if h.lock != nil {
		h.lock.Release()
	}
}

func (h *history) readTips() {
	if !h.readAt.IsZero() && !h.changedSince(h.readAt.Add(-clockTick)) {
		return
	}
	h.readAt = time.Now()
	var args []string
	for _, refs := range h.guard.policy.defaults.OthersRefs {
		args = append(args, "--exclude="+refs)
	}
	tips := slices.Concat(h.tips, h.commits(nil, append(args, "--no-walk", "--all")...), h.logged())
	slices.Sort(tips)
	h.tips = slices.Compact(tips)
	h.versions = map[string][]version{}
	h.listForOthers()
}

// logs name the older stashes, and the commits that were made here and are on no branch now.
func (h *history) logs() map[string]pattern.Regexp {
	const entry = `(?m)^[0-9a-f]+ ([0-9a-f]{40,64}) `
	return map[string]pattern.Regexp{
		filepath.Join(h.repo.Common, "logs", "refs", "stash"): entry,
		filepath.Join(h.repo.Dir, "logs", "HEAD"):             entry + `[^\t\n]*\tcommit`,
	}
}

func (h *history) logged() (commits []string) {
	for log, wanted := range h.logs() {
		entries, _ := disk.Read(log)
		for _, entry := range wanted.Compiled().FindAllSubmatch(entries, -1) {
			commits = append(commits, string(entry[1]))
		}
	}
	return commits
}

// changedSince asks the files that hold the refs, which is quicker than to ask git.
func (h *history) changedSince(since time.Time) (changed bool) {
	places, _ := filepath.Glob(filepath.Join(h.repo.Common, "worktrees", "*", "HEAD"))
	for _, name := range []string{"HEAD", "packed-refs", "refs", "reftable"} {
		places = append(places, filepath.Join(h.repo.Common, name))
	}
	for _, place := range slices.AppendSeq(places, maps.Keys(h.logs())) {
		filepath.WalkDir(place, func(path string, _ fs.DirEntry, _ error) error {
			at, err := changeOf(path)
			changed = changed || err == nil && at.After(since)
			return nil
		})
	}
	return changed
}

// listForOthers lists the commits of sandboxes that are writing, or were killed then.
func (h *history) listForOthers() {
	names, _ := disk.Files(h.openDir(), "")
	for _, name := range names {
		open := filepath.Join(h.openDir(), name)
		if open == h.open {
			continue
		}
		abandoned, lockErr := disk.TryLock(open)
		var theirs []string
		if found, err := disk.ReadJSON(open, &theirs); found && err == nil {
			h.list(theirs, h.tips)
		}
		if lockErr == nil {
			abandoned.Remove()
		}
	}
}

// list takes the commits between two sets of tips for a sandbox's.
func (h *history) list(before, after []string) {
	if slices.Equal(before, after) {
		return
	}
	between := slices.Clone(after)
	for _, tip := range before {
		between = append(between, "^"+tip)
	}
	os.MkdirAll(filepath.Dir(h.listPath()), 0o700)
	if list, err := os.OpenFile(h.listPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		list.WriteString(strings.Join(h.commits(between), "\n") + "\n")
		list.Close()
	}
}

func (h *history) git(input []string, args ...string) []string {
	var lines []byte
	for _, line := range input {
		lines = append(lines, line+"\n"...)
	}
	records, _ := h.guard.policy.hostGit(h.repo.Top, lines, append([]string{"--literal-pathspecs"}, args...)...)
	return records
}

func (h *history) commits(from []string, args ...string) []string {
	return strings.Fields(strings.Join(h.git(from, append([]string{"rev-list", "--ignore-missing", "--stdin"}, args...)...), ""))
}

// search returns what the user's commits bring to the files at or below name.
func (h *history) search(name string) (found []version) {
	listed := map[string]bool{}
	list, _ := os.ReadFile(h.listPath())
	for commit := range strings.FieldsSeq(string(list)) {
		listed[commit] = true
	}
	commits := slices.DeleteFunc(h.commits(h.tips, "--full-history", "--", name), func(commit string) bool { return listed[commit] })
	records := h.git(commits, "diff-tree", "--stdin", "-r", "-m", "--root", "--no-commit-id", "--no-abbrev", "--no-renames", "--diff-filter=d", "-z", "--", name)
	for ; len(records) >= 2; records = records[2:] {
		if fields := strings.Fields(records[0]); len(fields) == 5 {
			found = append(found, version{records[1], fields[3], fields[1] == git.Link})
		}
	}
	return found
}

// holds reports whether a file is as the user has committed it.
func (h *history) holds(path string, f file) bool {
	top := h.repo.Top
	if linked, found := gitdir.Find(filepath.Dir(path)); found && linked.Common == h.repo.Common {
		top = linked.Top
	}
	name, isBelow := strings.CutPrefix(path, top+"/")
	if !isBelow || f.Partial || len(h.tips) == 0 {
		return false
	}
	scope := name
	for _, guarded := range h.guard.paths { // one search serves a directory of hooks
		if dir, isBelow := strings.CutPrefix(guarded, h.repo.Top+"/"); isBelow && within(dir, scope) {
			scope = dir
		}
	}
	// Git may have changed the line endings on the way out.
	for _, content := range slices.Compact([]string{string(f.Content), strings.ReplaceAll(string(f.Content), "\r\n", "\n")}) {
		v := version{name, h.blobOf(content), f.Mode&fs.ModeSymlink != 0}
		// The search of a long history is slow, and a plant must not wait for it.
		if _, isSearched := h.versions[scope]; !isSearched && len(h.git(nil, "cat-file", "-t", v.blob)) > 0 {
			h.versions[scope] = h.search(scope)
		}
		if slices.Contains(h.versions[scope], v) {
			return true
		}
	}
	return false
}

// blobOf returns git's name for a content.
func (h *history) blobOf(content string) string {
	sum := sha1.New()
	if len(h.tips[0]) == hex.EncodedLen(sha256.Size) {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00%s", len(content), content)
	return hex.EncodeToString(sum.Sum(nil))
}
