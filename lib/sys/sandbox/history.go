package sandbox

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
)

// A history tells the versions of a file that the user has committed, which git
// switch may put in place, from those that a sandbox has committed or fetched.
type history struct {
	guard *guard
	repo  gitdir.Repo
	// tips returns the commits that the refs named before the sandbox moved any.
	tips func() []string
	// moved means that it may have.
	moved atomic.Bool
	// before holds the versions that the tips reach, by the path within the repository.
	before map[string][]version
}

// A version is a blob under a name.
type version struct{ name, blob string }

func (g *guard) historyOf(tree string) *history {
	repo, found := gitdir.Find(tree)
	if !found || !slices.Contains(g.policy.repositories, repo.Top) {
		dotGit := filepath.Join(tree, ".git")
		repo = gitdir.Repo{Top: tree, Dir: dotGit, Common: dotGit}
	}
	h := &history{guard: g, repo: repo, before: map[string][]version{}}
	h.tips = sync.OnceValue(func() []string { return h.commits(nil, "--no-walk", "--all") })
	return h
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
			found = append(found, version{records[1], fields[3]})
		}
	}
	return found
}

// wasThere reports whether the tips reach a version.
func (h *history) wasThere(v version) bool {
	if _, known := h.before[v.name]; !known && len(h.tips()) > 0 {
		h.before[v.name] = h.versions(h.commits(h.tips(), "--full-history", "--", v.name), v.name)
	}
	return slices.Contains(h.before[v.name], v)
}

// holds reports whether a file is as the user has committed it.
func (h *history) holds(path string, f file) bool {
	name, isBelow := strings.CutPrefix(path, h.repo.Top+"/")
	if !isBelow || f.Partial {
		return false
	}
	// Git may have changed the line endings on the way out.
	for _, content := range slices.Compact([]string{string(f.Content), strings.ReplaceAll(string(f.Content), "\r\n", "\n")}) {
		id, _ := h.guard.policy.hostGit(h.repo.Top, []byte(content), "hash-object", "--no-filters", "--stdin")
		v := version{name, strings.TrimSpace(strings.Join(id, ""))}
		if h.wasThere(v) && !disk.Exists(h.markOf(v)) {
			return true
		}
	}
	return false
}

// markNew records what this run has committed, since to the next it is history.
func (h *history) markNew() {
	if !h.moved.Load() {
		return
	}
	var old []string
	for _, tip := range h.tips() {
		old = append(old, "^"+tip)
	}
	for _, v := range h.versions(h.commits(old, "--all")) {
		if found, _ := h.guard.policy.roleOf(filepath.Join(h.repo.Top, v.name), h.guard.since); found != noRole && !h.wasThere(v) {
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
	if !disk.Exists(name) && os.MkdirAll(filepath.Dir(name), 0o700) == nil {
		os.WriteFile(name, nil, 0o600)
	}
}

// remember records that a file was the user's, so that it may come back.
func (g *guard) remember(path string, f file) {
	if f.Exists && !f.Partial {
		setMark(g.mark(".yours", path, f.kind(), string(f.Content)))
	}
}

func (g *guard) remembers(path string, f file) bool {
	return !f.Partial && disk.Exists(g.mark(".yours", path, f.kind(), string(f.Content)))
}
