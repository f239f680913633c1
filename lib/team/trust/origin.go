package trust

import (
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/team/workspace"
)

// otherSystems mark the trees of version control whose history we cannot read.
var otherSystems = []string{".hg", ".jj", ".sl", ".svn", ".bzr", ".pijul", "_darcs", ".fslckout"}

// byHand returns the widenings that were made on this machine, and did not arrive
// through version control. Where that cannot be told, they did arrive.
func byHand(ws workspace.Dir, widened set) (own set) {
	var done []string
	for _, c := range widened {
		if !slices.Contains(done, c.File) {
			done = append(done, c.File)
			own = append(own, file{ws, c.File}.byHand(widened.inFile(c.File))...)
		}
	}
	return own
}

func (f file) byHand(widened set) set {
	path := disk.Resolve(f.path())
	// A pull can change a symbolic link, or its target, and leave the other alone.
	if !f.isPrivate() && (path != f.path() || underOtherSystem(path)) {
		return nil
	}
	repo, found := gitdir.Find(filepath.Dir(path))
	if !found {
		return widened
	}
	name, _ := filepath.Rel(repo.Top, path)
	if disk.Exists(filepath.Join(repo.Dir, "index.lock")) || strings.Contains(name, "\n") {
		return nil
	}
	h := history{file: f, repo: git.Repo{Dir: repo.Top}, pathInRepo: name, versions: map[string]version{}}
	if err := h.readMoves(); err != nil {
		return nil
	}
	widened = widened.only(func(c Capability) bool { return !h.cameWithHead(c) })
	if len(widened) == 0 {
		return nil
	}
	foreign, err := h.foreignWidenings()
	if err != nil {
		return nil
	}
	return widened.only(func(c Capability) bool { return !foreign[c] })
}

func underOtherSystem(path string) bool {
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		if slices.ContainsFunc(otherSystems, func(name string) bool { return disk.Exists(filepath.Join(dir, name)) }) {
			return true
		}
	}
	return false
}

// A history is what git knows of one file.
type history struct {
	file
	repo       git.Repo
	pathInRepo string
	// moves are those of HEAD, the latest first.
	moves    []move
	versions map[string]version
}

// A move is one entry of the reflog.
type move struct {
	commit string
	action string
	blob   string
}

// isOwn reports whether the operator wrote the commit here. One that a rebase picks
// counts, since the commit that it copies is judged by itself.
func (m move) isOwn() bool {
	return slices.Contains([]string{"commit", "commit (initial)", "commit (amend)"}, m.action) || strings.HasSuffix(m.action, "(pick)")
}

// A version is the file's content in one commit.
type version struct {
	capabilities set
	unreadable   bool
}

func (h *history) readMoves() error {
	head, err := h.repo.Run("rev-parse", "--quiet", "--verify", "HEAD")
	if git.SaidNo(err) { // there is no commit yet
		return nil
	}
	if err != nil {
		return err
	}
	reflog, err := h.repo.Run("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	if err != nil {
		return err
	}
	if !strings.HasPrefix(reflog, head) { // the reflog is off, or has expired
		reflog = head + " unknown\n" + reflog
	}
	var questions strings.Builder
	for line := range strings.Lines(reflog) {
		commit, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		action, _, _ := strings.Cut(subject, ": ")
		h.moves = append(h.moves, move{commit: commit, action: action})
		questions.WriteString(commit + ":" + h.pathInRepo + "\n")
	}
	answers, err := h.repo.Feed(questions.String(), "cat-file", "--batch-check=%(objectname)")
	for i, answer := range strings.SplitN(answers, "\n", len(h.moves)) {
		if !strings.HasSuffix(answer, " missing") {
			h.moves[i].blob = answer
		}
	}
	return err
}

// version reads a blob as git would write it, since attributes can change its text.
func (h *history) version(blob string) version {
	v, isKnown := h.versions[blob]
	if isKnown || strings.Trim(blob, "0") == "" {
		return v
	}
	data, _, err := disk.Document.Run(h.repo.Command("cat-file", "--filters", "--path="+h.pathInRepo, blob))
	if err == nil {
		v.capabilities, err = h.parse(data)
	}
	v.unreadable = err != nil
	h.versions[blob] = v
	return v
}

// cameWithHead reports whether HEAD has the widening through anything but a commit
// made here: a clone, a pull, a switch or a reset.
func (h *history) cameWithHead(c Capability) bool {
	for i, m := range h.moves {
		v := h.version(m.blob)
		isWide := v.unreadable || slices.Contains(v.capabilities, c) != c.Restricts
		if !isWide {
			return i > 0 && !h.moves[i-1].isOwn()
		}
	}
	if len(h.moves) == 0 {
		return false
	}
	if c.Restricts { // no commit had it, so git did not take it away
		return h.version(h.moves[0].blob).unreadable && !h.moves[0].isOwn()
	}
	return h.moves[len(h.moves)-1].action != "commit (initial)"
}

// foreignWidenings returns what the commits of others widen, on any branch. A squash,
// a conflict or a restored file brings that without moving HEAD.
func (h *history) foreignWidenings() (index, error) {
	args := []string{"log", "--all", "--reflog", "--full-history", "--no-follow", "--root", "--diff-merges=separate", "--raw",
		"--no-abbrev", "--no-renames", "--no-color", "--no-show-signature", "--format=%H"}
	if h.repo.Commit("FETCH_HEAD") != "" {
		args = append(args, "FETCH_HEAD")
	}
	log, err := h.repo.Run(append(args, "--", ":(icase,literal)"+h.pathInRepo)...)
	own := map[string]bool{}
	for _, m := range h.moves {
		own[m.commit] = own[m.commit] || m.isOwn()
	}
	var widened set
	var commit string
	for line := range strings.Lines(log) {
		switch fields := strings.Fields(line); {
		case len(fields) == 1:
			commit = fields[0]
		case len(fields) > 4 && !own[commit]: // :MODE MODE BLOB BLOB STATUS PATH
			widened = append(widened, widenings(h.version(fields[2]).capabilities, h.version(fields[3]).capabilities)...)
		}
	}
	return widened.index(), err
}
