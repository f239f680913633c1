package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/sys/gitdir"
)

// suspects are the files with a [role] that confined code has touched. They can be
// anywhere, so the guard learns of each just before the call that changes it. The
// guard's lock covers them.
type suspects struct {
	guard     *guard
	files     map[string]*suspect
	histories []*history
	// touchedAt is when the sandbox last wrote in a followed tree, in nanoseconds.
	touchedAt atomic.Int64
}

type suspect struct {
	role role
	// was is the user's file, and passed what has been found harmless since.
	was, passed file
	// inNew means that the sandbox has made the directory, as a test suite does.
	inNew bool
	// isNamed means that a call has given its path. Otherwise it may be another sandbox's.
	isNamed bool
	// count is that of the sandbox's calls when it was last touched.
	count uint64
}

// isPlainLink reports whether it is a suspect only for where it may lead. A build makes
// thousands, and no guard would bring one back, so they need no claim.
func (s *suspect) isPlainLink(p *Policy, path string) bool {
	if s.role != aParent {
		return false
	}
	named, _ := p.roleOf(path, time.Time{})
	return named == noRole
}

// restTime is how long the sandbox must leave the tree alone before its own
// directories are judged. Until then a clone or a test's repository is whole.
const restTime = 10 * time.Second

func (g *guard) newSuspects() *suspects {
	s := &suspects{guard: g, files: map[string]*suspect{}}
	for _, tree := range g.policy.followed {
		s.histories = append(s.histories, g.historyOf(tree))
	}
	for _, top := range g.policy.repositories {
		isKnown := slices.ContainsFunc(s.histories, func(h *history) bool { return h.repo.Top == top })
		if repo, found := gitdir.At(top); found && !isKnown {
			s.histories = append(s.histories, g.newHistory(repo))
		}
	}
	return s
}

func (s *suspects) beginHistory(h *history) {
	if !h.isWriting {
		s.advance(h, h.begin)
	}
}

// endHistories ends those that no call after a count has touched.
func (s *suspects) endHistories(count uint64) {
	for _, h := range s.histories {
		if h.isWriting && h.calledAt <= count {
			s.advance(h, h.end)
		}
	}
}

// updateHistories comes before a search, which must know of the user's latest commits.
func (s *suspects) updateHistories() {
	for _, h := range s.histories {
		if !h.isWriting {
			s.advance(h, h.update)
		}
	}
}

func (s *suspects) advance(h *history, step func()) {
	s.guard.await(step)
	if h.hasSandboxCommits { // they may hold the user's edits
		h.hasSandboxCommits = false
		s.guard.rememberSettings()
	}
}

// walk visits all that is not a directory, at path or below it in the directories that it enters.
func walk(path string, enters func(dir string) bool, visit func(path string, isLink bool)) {
	seen := snapshot{}
	if info, err := os.Lstat(path); err == nil && !info.IsDir() {
		visit(path, info.Mode()&os.ModeSymlink != 0)
		return
	}
	if !enters(path) || !seen.enter(path) {
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.IsDir() {
			walk(filepath.Join(path, entry.Name()), enters, visit)
		} else {
			visit(filepath.Join(path, entry.Name()), entry.Type() == os.ModeSymlink)
		}
	}
}

func everyDir(string) bool { return true }

// sweep finds files by their times, where no call has told of them.
func (s *suspects) sweep(below string) {
	g := s.guard
	walk(below, everyDir, func(path string, _ bool) {
		g.withholdIfLate()
		found, dir := g.policy.roleOf(path, g.since)
		if found == noRole && g.writes != nil {
			g.writes.noteWritten(path)
		}
		if found == noRole || s.files[path] != nil || g.covers(path) || g.writes != nil && g.writes.isKnownAs(path) {
			return
		}
		if info, err := os.Lstat(path); err == nil && changeTime(info).After(g.since) {
			s.files[path] = &suspect{role: found, inNew: isNew(dir, g.since)}
		}
	})
}

// usersFile returns what was at a path before the sandbox changed it.
func (s *suspects) usersFile(path string) file {
	if s.guard.covers(path) || s.files[path] != nil {
		return s.guard.lastGood(path)
	}
	return s.guard.writes.usersFile(path, filepath.Dir(path))
}

// anyIn reports whether the sandbox has touched a file in dir that is still to be judged.
func (s *suspects) anyIn(dir string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.files)), func(path string) bool { return within(dir, path) })
}

// isUsersRepository reports whether all that its git would run is the user's, or has been judged.
func (s *suspects) isUsersRepository(top string, l look) bool {
	g := s.guard
	isFollowed := g.policy.treeOf(top) != "" || g.policy.accessOf(top) != Writable
	return g.writes != nil && isFollowed && (l.quiet || !g.writes.isPending()) && !s.anyIn(top)
}

// isUntouched reports whether a repository was there before the sandbox, which has changed
// nothing that its git would run.
func (s *suspects) isUntouched(top string) bool {
	repo, found := gitdir.At(top)
	if !found || s.guard.writes == nil || isNew(filepath.Join(top, ".git"), s.guard.since) {
		return false
	}
	for path, suspect := range s.files {
		if suspect.role != aSetting && (within(top, path) || within(repo.Common, path)) {
			return false
		}
	}
	return true
}

func (s *suspects) isRested() bool {
	return s.guard.exited.Load() || time.Since(time.Unix(0, s.touchedAt.Load())) > restTime
}

// isEnterable reports whether git would run it in one of dirs, however new it is.
func (s *suspect) isEnterable(path string, dirs []string) bool {
	return s.role != aSetting && slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

// judge undoes what was planted, and reports whether there was any.
func (s *suspects) judge(ended bool) (undone bool) {
	g := s.guard
	rested := s.isRested()
	enterable := g.nested.uncheckedTops()
	if len(g.withheld) > 0 {
		enterable = g.nested.enterable()
	}
	readClaims := sync.OnceFunc(g.readClaims)
	isReserved := func(path string) bool {
		readClaims()
		return g.isReservedByOthers(path)
	}
	var due, heads []string
	for path, suspect := range s.files {
		isInUse := suspect.inNew && !rested || !suspect.isNamed && isReserved(path)
		switch {
		case isInUse && !suspect.isEnterable(path, enterable):
			if held := g.withheld[path]; held != nil {
				g.giveBack(path, held.file)
			}
		case suspect.role == aHead: // by then, what is beside it has been mended
			heads = append(heads, path)
		default:
			due = append(due, path)
		}
	}
	slices.Sort(due)
	for _, path := range append(due, heads...) {
		g.withholdIfLate()
		suspect := s.files[path]
		if suspect.isNamed { // first, so that no other guard leaves it to one that has already looked
			os.Remove(reservation(g.ownClaim.dir, path))
		}
		// A file that is open can be written with no further call that we see.
		over := ended || suspect.count <= g.explained && !mayBeOpen(path)
		good, isPlant := s.judgeFile(path, suspect)
		undone = undone || isPlant
		if over && g.withheld[path] == nil {
			s.dismiss(path, good)
		}
	}
	return undone
}

func (s *suspects) dismiss(path string, good file) {
	g := s.guard
	if g.writes != nil && !s.files[path].was.isLent {
		g.writes.count(path, s.files[path].role, good)
	}
	if d := g.doubts[path]; d != nil && !d.seen.equal(good) {
		delete(g.doubts, path)
	}
	delete(s.files, path)
}

// judgeFile returns what it leaves at path.
func (s *suspects) judgeFile(path string, suspect *suspect) (good file, undone bool) {
	g := s.guard
	if g.isLeftToOthers(path) {
		return g.doubts[path].seen, false
	}
	is := g.fileAt(path)
	was := g.corrected(path, suspect.was)
	suspect.was = was // the doubt may go before the suspect does
	if !was.alike(is) && !suspect.passed.alike(is) {
		is = g.whole(path, is)
	}
	if !was.alike(is) && suspect.role != aHead {
		g.remember(path, was) // so that git stash pop can bring it back
	}
	harmless := was.alike(is) || !is.Exists || suspect.passed.alike(is)
	if !harmless {
		harmless, was = s.runsNothing(path, suspect.role, was, is)
	}
	if !harmless {
		if _, harmless = g.checkVersion(path, is); harmless && is.Mode.IsRegular() {
			suspect.was = is // or the undoing of a later change would take back a switch or a merge too
		}
	}
	if !harmless {
		return g.undo(path, was, is), true
	}
	if !suspect.passed.alike(is) || g.withheld[path] != nil {
		g.pass(path, is)
	}
	if is.Mode.IsRegular() {
		suspect.passed = is
	}
	if suspect.role == aSetting || suspect.role == aGitFile {
		g.unshare(path, is)
	}
	return is, false
}

// runsNothing judges a changed file by its content. Otherwise good is what to put
// in its place.
func (s *suspects) runsNothing(path string, found role, was, is file) (harmless bool, good file) {
	p := s.guard.policy
	switch {
	case found == aHead:
		return was.Exists || p.harmlessGitDir(filepath.Dir(path)), was
	case is.isLink():
		named, _ := p.roleOf(path, s.guard.since)
		return found == aParent && named == noRole && !p.leadsToSettings(path), was
	case found == aParent || is.isBlank():
		return true, was
	case found == aGitFile:
		if isNew(filepath.Dir(path), s.guard.since) { // another repository has taken its place
			was = file{}
		}
		return p.harmlessGitFile(path, was, is)
	}
	return false, was
}

// wouldGuard reports whether settings would count in a directory at path.
func (p *Policy) wouldGuard(path string) bool {
	tree := p.treeOf(path)
	return tree != "" && !slices.ContainsFunc(strings.Split(strings.ToLower(path[len(tree):]), "/"), func(part string) bool {
		return slices.Contains(p.defaults.Anywhere.Packages, part)
	})
}

// leadsToSettings reports whether a link shows settings from where they do not count,
// such as a package or the sandbox's home directory.
func (p *Policy) leadsToSettings(link string) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil || !p.isTheirs(target) || p.wouldGuard(target) {
		return false
	}
	entries, _ := os.ReadDir(target)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		found, _ := p.roleOf(filepath.Join(link, entry.Name()), time.Time{})
		return found != noRole
	})
}
