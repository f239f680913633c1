package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
)

// A history tells the versions of a file that the user has committed, which git
// switch may put in place, from those that a sandbox has committed or fetched.
type history struct {
	guard *guard
	repo  gitdir.Repo
	// tips are the commits that the user's refs named before the sandbox's first write.
	tips []string
	// record is the file that tells later guards those tips, for as long as lock is held.
	record string
	lock   *disk.Lock
	// before holds the versions that the tips reach, by the path within the repository.
	before map[string][]version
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
	return &history{guard: g, repo: repo, before: map[string][]version{}}
}

// begin comes before the sandbox's first write. What other sandboxes have committed,
// that still run or were killed, is not marked yet.
func (h *history) begin() {
	h.tips = h.commits(nil, append([]string{"--no-walk"}, h.usersRefs()...)...)
	dir := h.guard.mark(".running", h.repo.Common)
	if os.MkdirAll(dir, 0o700) != nil {
		return
	}
	others, _ := disk.Files(dir, "")
	for _, name := range others {
		record := filepath.Join(dir, name)
		abandoned, lockErr := disk.TryLock(record)
		var tips []string
		if found, err := disk.ReadJSON(record, &tips); found && err == nil && !slices.Equal(tips, h.tips) {
			h.markSince(tips)
		}
		if lockErr == nil {
			abandoned.Remove()
		}
	}
	record := filepath.Join(dir, ids.Hex(12))
	if lock, err := disk.TryLock(record); err == nil {
		h.record = record
		h.lock = lock
		encoded, _ := jsonx.Marshal(h.tips)
		os.WriteFile(record, encoded, 0o600)
	}
}

// end marks what this run has committed, since to the next it is history.
func (h *history) end() {
	if h.lock != nil {
		h.markSince(h.tips)
		os.Remove(h.record)
		h.lock.Release()
	}
}

// usersRefs returns arguments for git rev-list.
func (h *history) usersRefs() (args []string) {
	for _, pattern := range h.guard.policy.defaults.OthersRefs {
		args = append(args, "--exclude="+pattern)
	}
	return append(args, "--all")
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

// versions returns what commits bring to the named files, or to any.
func (h *history) versions(commits []string, names ...string) (found []version) {
	if len(commits) == 0 {
		return nil
	}
	records := h.git(commits, append([]string{"diff-tree", "--stdin", "-r", "-m", "--root", "--no-commit-id", "--no-abbrev", "--no-renames", "--diff-filter=d", "-z", "--"}, names...)...)
	for ; len(records) >= 2; records = records[2:] {
		if fields := strings.Fields(records[0]); len(fields) == 5 {
			found = append(found, version{records[1], fields[3], fields[1] == git.Link})
		}
	}
	return found
}

// wasThere reports whether the tips reach a version.
func (h *history) wasThere(v version) bool {
	if _, known := h.before[v.name]; !known {
		h.before[v.name] = h.reachedFrom(h.tips, v.name)
	}
	return slices.Contains(h.before[v.name], v)
}

func (h *history) reachedFrom(tips []string, name string) []version {
	if len(tips) == 0 {
		return nil
	}
	return h.versions(h.commits(tips, "--full-history", "--", name), name)
}

// holds reports whether git had a file's version before this run, and whether it was the
// user who committed it.
func (h *history) holds(path string, f file) (held, isUsers bool) {
	name, isBelow := strings.CutPrefix(path, h.repo.Top+"/")
	if !isBelow || f.Partial {
		return false, false
	}
	// Git may have changed the line endings on the way out.
	for _, content := range slices.Compact([]string{string(f.Content), strings.ReplaceAll(string(f.Content), "\r\n", "\n")}) {
		id, _ := h.guard.policy.hostGit(h.repo.Top, []byte(content), "hash-object", "--no-filters", "--stdin")
		v := version{name, strings.TrimSpace(strings.Join(id, "")), f.Mode&fs.ModeSymlink != 0}
		// The search of a long history is slow, and a plant must not wait for it.
		if _, err := h.guard.policy.hostGit(h.repo.Top, nil, "cat-file", "-e", v.blob); err == nil && h.wasThere(v) {
			return true, !disk.Exists(h.markOf(v))
		}
	}
	return false, false
}

// markSince records the versions that have come since the refs named tips.
func (h *history) markSince(tips []string) {
	g := h.guard
	var old []string
	for _, tip := range tips {
		old = append(old, "^"+tip)
	}
	for _, v := range h.versions(h.commits(old, h.usersRefs()...)) {
		path := filepath.Join(h.repo.Top, v.name)
		found, _ := g.policy.roleOf(path, g.since)
		if (found != noRole || g.covers(path)) && !slices.Contains(h.reachedFrom(tips, v.name), v) {
			setMark(h.markOf(v))
		}
	}
}

func (h *history) markOf(v version) string {
	return h.guard.mark(".committed", h.repo.Common, v.name, v.blob)
}

// mark returns the name of a file that stands for facts, and lasts between runs.
func (g *guard) mark(kind string, facts ...any) string {
	sum := sha256.New()
	for _, fact := range facts {
		fmt.Fprintf(sum, "%#v\x00", fact)
	}
	return filepath.Join(g.policy.defaults.SetAside, kind, hex.EncodeToString(sum.Sum(nil)))
}

func setMark(name string) {
	if os.MkdirAll(filepath.Dir(name), 0o700) == nil {
		os.WriteFile(name, nil, 0o600)
	}
}
