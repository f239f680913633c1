package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/pattern"
)

// A history tells the commits that the user has made or fetched from those of a sandbox,
// by when they arrived. All guards of a repository keep one ledger of that, outside it.
// The guard's lock covers it.
type history struct {
	guard *guard
	repo  gitdir.Repo
	// gitDirs are the physical paths at which a sandbox would change it.
	gitDirs []string
	// While the sandbox isWriting, the file writer says so to other guards.
	// Its lock tells them that this one is alive.
	isWriting bool
	writer    string
	lock      *disk.Lock
	// calledAt is the count of the last call that can have changed the repository.
	calledAt uint64
	// hasSandboxCommits is set when some have been entered.
	hasSandboxCommits bool
	// proofs is nil until a file is looked for.
	proofs *proofs
	// stuckAt is when git last ran out of time.
	stuckAt time.Time
}

// An arrival is a record of the ledger: commits that no earlier one names.
type arrival struct {
	ByUser  bool     `json:"byUser"`
	Commits []string `json:"commits"`
}

// A ledger has the oldest arrival first.
type ledger []arrival

func (l ledger) commits() (all []string) {
	for _, a := range l {
		all = append(all, a.Commits...)
	}
	return all
}

func (l ledger) usersCommits() []string {
	return slices.DeleteFunc(slices.Clone(l), func(a arrival) bool { return !a.ByUser }).commits()
}

func (g *guard) historyOf(tree string) *history {
	repo, found := gitdir.Find(tree)
	if !found || !slices.Contains(g.policy.repositories, repo.Top) {
		dotGit := filepath.Join(tree, ".git")
		repo = gitdir.Repo{Top: tree, Dir: dotGit, Common: dotGit}
	}
	return g.newHistory(repo)
}

func (g *guard) newHistory(repo gitdir.Repo) *history {
	return &history{guard: g, repo: repo, gitDirs: []string{disk.Resolve(repo.Common), filepath.Join(repo.Top, ".git")}}
}

// path names one of the files that the guards of the repository share.
func (h *history) path(name string) string {
	return filepath.Join(h.guard.mark(".history", h.repo.Common), name)
}

func (h *history) ledgerPath() string { return h.path("ledger.jsonl") }

func (h *history) readLedger() (l ledger, err error) {
	for a, err := range disk.ReadLog[arrival](h.ledgerPath()) {
		if err != nil {
			return nil, err
		}
		l = append(l, a)
	}
	return l, nil
}

// takeTurn keeps other sandboxes from beginning or ending their writes.
func (h *history) takeTurn() (release func()) {
	os.MkdirAll(h.path("writers"), 0o700)
	turn, err := disk.Acquire(h.path("turn"))
	if err != nil { // then nothing can be entered either
		return func() {}
	}
	return turn.Release
}

// canChangeAt is false of the index, which git status writes.
func (h *history) canChangeAt(path string) bool {
	isIndex := strings.TrimSuffix(path, ".lock") == filepath.Join(h.repo.Dir, "index")
	return !isIndex && overlapsInAnyCase(h.gitDirs, path)
}

// update enters the commits that have come while the sandbox left the repository alone.
func (h *history) update() {
	defer h.takeTurn()()
	h.catchUp(h.refFiles(), true)
}

// begin comes before the sandbox can change the repository. The commits that have come until now are the user's.
func (h *history) begin() {
	defer h.takeTurn()()
	h.catchUp(h.refFiles(), true)
	h.isWriting = true
	h.writer = filepath.Join(h.path("writers"), ids.Hex(12))
	h.lock, _ = disk.TryLock(h.writer)
	setMark(h.writer)
}

// end comes when it has stopped. The commits that have come meanwhile are its own.
func (h *history) end() {
	defer h.takeTurn()()
	files := h.refFiles()
	if !h.guard.ended.Load() && files.mayChangeUnseen() {
		return
	}
	h.isWriting = false
	if h.lock != nil {
		h.lock.Release()
	}
	// Its file is now as that of a killed guard, and stays until the refs have been read.
	if h.catchUp(files, false) != nil {
		os.Rename(h.writer, filepath.Join(h.path("writers"), "unread"))
	}
}

// catchUp enters the commits that are new. They are the user's only if no sandbox has
// written since the last time.
func (h *history) catchUp(files refFiles, wasIdle bool) error {
	writers, err := disk.Files(h.path("writers"), "")
	if err != nil {
		return err
	}
	state := files.state()
	entered, _ := os.ReadFile(h.path("entered"))
	isNew := len(files) > 0 && (state == "" || state != string(entered))
	if isNew {
		if err := h.enterTips(wasIdle && len(writers) == 0 && !h.hasLooseLink(files)); err != nil {
			return err
		}
	}
	othersWrite := false
	for _, name := range writers {
		writer := filepath.Join(h.path("writers"), name)
		if abandoned, err := disk.TryLock(writer); err == nil {
			os.Remove(writer)
			abandoned.Release()
		} else {
			othersWrite = true
		}
	}
	if isNew && !othersWrite { // a write through a mapping need not change a file's times
		os.WriteFile(h.path("entered"), []byte(state), 0o600)
	}
	return nil
}

func (h *history) enterTips(byUser bool) error {
	tips, err := h.tips(byUser)
	if err != nil {
		return err
	}
	l, err := h.readLedger()
	if err != nil {
		return err
	}
	earlier := l.commits()
	isEarlier := setOf(earlier)
	arrived := slices.DeleteFunc(tips, func(tip string) bool { return isEarlier[tip] })
	if len(arrived) == 0 {
		return nil
	}
	if !byUser { // the user may amend such a tip, and so build on what is behind it
		h.hasSandboxCommits = true
		behind, err := h.commits(slices.Concat(arrived, negated(earlier)), "--max-count=10000")
		if err != nil {
			return err
		}
		arrived = append(arrived, behind...)
	}
	return disk.Append(h.ledgerPath(), arrival{byUser, slices.Sorted(maps.Keys(setOf(arrived)))})
}

// negated has rev-list leave out commits, and all that they lead to.
func negated(commits []string) (revisions []string) {
	for _, commit := range commits {
		revisions = append(revisions, "^"+commit)
	}
	return revisions
}

func setOf(list []string) map[string]bool {
	set := map[string]bool{}
	for _, element := range list {
		set[element] = true
	}
	return set
}

// tips returns the commits that refs and their logs name. One that is missing counts too,
// since it can be supplied later.
func (h *history) tips(byUser bool) (tips []string, err error) {
	refs, err := h.git(nil, "for-each-ref", "--format=%(objectname) %(refname) %(symref) %(HEAD)")
	for line := range strings.Lines(refs) {
		commit, rest, _ := strings.Cut(line, " ")
		ref, rest, _ := strings.Cut(rest, " ")
		target, mark, _ := strings.Cut(rest, " ")
		// A symbolic ref can lead to any file, and no other work tree's guard sees a local one.
		canVouch := target == "" && !localRef.Compiled().MatchString(ref) && !h.isOthers(ref)
		isNextParent := strings.HasPrefix(mark, "*")
		if canVouch || isNextParent && !byUser {
			tips = append(tips, commit)
		}
	}
	for log, wanted := range h.logs() {
		if !disk.Exists(log) || byUser && h.isOthersLog(log) {
			continue
		}
		entries, err := disk.Read(log)
		if err != nil {
			return nil, err
		}
		for _, entry := range wanted.Compiled().FindAllSubmatch(entries, -1) {
			tips = append(tips, string(entry[1]))
		}
	}
	return tips, err
}

// localRef matches the refs that each work tree has for itself.
const localRef pattern.Regexp = `^refs/(bisect|rewritten|worktree)/`

func (h *history) isOthers(ref string) bool {
	others := h.guard.policy.defaults.OthersRefs
	return others != "" && others.Compiled().MatchString(ref)
}

// isOthersLog reports whether a log is that of a linked work tree on another's branch.
func (h *history) isOthersLog(log string) bool {
	dir, isOfHead := strings.CutSuffix(log, "/logs/HEAD")
	if !isOfHead || dir == h.repo.Common {
		return false
	}
	head, _ := disk.Read(filepath.Join(dir, "HEAD"))
	return h.isOthers(strings.TrimPrefix(string(head), "ref: "))
}

// logs name the older stashes, and the commits that were made here and are on no branch now.
func (h *history) logs() map[string]pattern.Regexp {
	const entry = `(?m)^[0-9a-f]+ ([0-9a-f]{40,64}) `
	logs := map[string]pattern.Regexp{filepath.Join(h.repo.Common, "logs", "refs", "stash"): entry}
	dirs := []string{h.repo.Common}
	linked, _ := disk.Folders(filepath.Join(h.repo.Common, "worktrees"))
	for _, name := range linked {
		dirs = append(dirs, filepath.Join(h.repo.Common, "worktrees", name))
	}
	for _, dir := range dirs {
		logs[filepath.Join(dir, "HEAD")] = `^([0-9a-f]{40,64})\b`
		logs[filepath.Join(dir, "logs", "HEAD")] = entry + `[^\t\n]*\tcommit`
	}
	return logs
}

// refFiles hold the tips. To look at them is quicker than to ask git.
type refFiles map[string]fs.FileInfo

func (h *history) refFiles() refFiles {
	places := slices.Collect(maps.Keys(h.logs()))
	for _, name := range []string{"packed-refs", "refs", "reftable"} {
		places = append(places, filepath.Join(h.repo.Common, name))
	}
	files := refFiles{}
	for _, place := range places {
		filepath.Walk(place, func(path string, info fs.FileInfo, _ error) error {
			if info != nil {
				files[path] = info
			}
			return nil
		})
	}
	return files
}

// state changes with the tips. It is "" if they could change while it stays the same.
func (files refFiles) state() string {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		info := files[path]
		if info.Mode()&fs.ModeSymlink != 0 || time.Since(changeTime(info)) < clockTick {
			return ""
		}
		fmt.Fprintln(sum, path, info.Sys().(*syscall.Stat_t).Ino, changeTime(info).UnixNano())
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// mayChangeUnseen reports whether the sandbox could move a ref with no call that the guard sees.
func (files refFiles) mayChangeUnseen() bool {
	for path, info := range files {
		if info.Mode()&fs.ModeSymlink != 0 || mayBeOpen(path) {
			return true
		}
	}
	return false
}

// hasLooseLink reports whether a link lets a sandbox move a ref with a call that does not count for the history.
func (h *history) hasLooseLink(files refFiles) bool {
	paths := slices.Collect(maps.Keys(h.logs()))
	for path, info := range files {
		if info.Mode()&fs.ModeSymlink != 0 {
			paths = append(paths, path)
		}
	}
	isLoose := func(step string) bool {
		info, err := os.Lstat(step)
		return !h.canChangeAt(step) || err == nil && info.IsDir() // which could hold more links
	}
	return slices.ContainsFunc(paths, func(path string) bool { return slices.ContainsFunc(h.guard.policy.changeableSteps(path), isLoose) })
}

func (h *history) git(input []string, args ...string) (string, error) {
	// Otherwise the sandbox would be held up for the sum of the waits.
	if time.Since(h.stuckAt) < gitTimeout {
		return "", context.DeadlineExceeded
	}
	var lines []byte
	for _, line := range input {
		lines = append(lines, line+"\n"...)
	}
	began := time.Now()
	output, err := h.guard.policy.hostGitOutput(h.repo.Top, lines, append([]string{"--literal-pathspecs"}, args...)...)
	if time.Since(began) >= gitTimeout {
		h.stuckAt = time.Now()
	}
	return output, err
}

func (h *history) commits(from []string, args ...string) ([]string, error) {
	listed, err := h.git(from, append([]string{"rev-list", "--ignore-missing", "--stdin"}, args...)...)
	return strings.Fields(listed), err
}
