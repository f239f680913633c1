package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A census finds the suspects that no call has named. A program can change a path while
// its call waits, or write through mounts of its own, but it cannot write with no call at
// all. So what changes during its calls is taken for its work, as at the top of the tree.
// The guard's lock covers a census.
type census struct {
	suspects *suspects
	// known are the files with a role, as the user has them. It is nil until the first write.
	known map[string]counted
	// earlier are those that the user has changed or moved since the last search.
	earlier []file
	// began is when the latest burst of writes did, and bursts are those since the last search.
	began  time.Time
	bursts []burst
	// searchedAt is when the trees were last searched, and nextSearch when that is due.
	searchedAt, nextSearch time.Time
	// hasPackages is set once a search has been through them. The first leaves them out.
	hasPackages bool
	// movedAt is when a call last gave a file another name, in nanoseconds.
	movedAt atomic.Int64
}

type counted struct {
	file
	role role
}

type burst struct {
	began, ended time.Time
	// moved means that one of its calls gave a file another name.
	moved bool
}

// begin comes before the first call of each burst.
func (c *census) begin() {
	g := c.suspects.guard
	defer g.hold()()
	if c.known == nil {
		c.known = map[string]counted{}
		c.search(false, func(path string, found role, _ string) { c.count(path, found) })
	} else if !c.isPending() && time.Now().After(c.nextSearch) { // all that has come meanwhile is the user's
		c.findNew(look{})
	}
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // the clock by which files are stamped
	c.began = time.Unix(now.Unix())
}

// noteCall comes before each call. Its paths can deceive, but its kind cannot.
func (c *census) noteCall(does effect) {
	if does == moves || does == linksHard {
		c.movedAt.Store(time.Now().UnixNano())
	}
}

func (c *census) count(path string, found role) {
	if is := c.suspects.guard.fileAt(path); is.Exists && c.known != nil {
		c.known[path] = counted{is, found}
		if found != aParent { // links are many, and wait for [census.usersFile]
			c.suspects.guard.doubt(path, is)
		}
	} else {
		delete(c.known, path)
	}
}

// usersFile is asked during a call. What a hidden one has left at path must not pass for
// the user's.
func (c *census) usersFile(path string) file {
	is := c.suspects.guard.fileAt(path)
	was, isKnown := c.known[path]
	if isKnown && was.role != aParent {
		return was.file
	}
	c.extendBurst()
	if is.Exists && !(isKnown && was.isAt(path)) && c.cameInBurst(path, is, c.searchedAt) {
		return file{}
	}
	c.suspects.guard.doubt(path, is)
	return is
}

func (c *census) settings() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(c.known)), func(path string) bool { return c.known[path].role != aSetting })
}

func (c *census) extendBurst() {
	if last := len(c.bursts) - 1; last >= 0 && c.bursts[last].began.Equal(c.began) {
		c.bursts = c.bursts[:last]
	}
	c.bursts = append(c.bursts, burst{c.began, time.Now(), c.movedAt.Load() >= c.began.UnixNano()})
}

// search visits each file that has a role, or is a link that could give one, and that the
// guard does not look at already.
func (c *census) search(inPackages bool, visit func(path string, found role, dir string)) {
	g := c.suspects.guard
	started := time.Now()
	consider := func(path, seenAs string, isLink bool) (named bool) {
		found, dir := g.policy.roleOf(seenAs, g.since)
		named = found != noRole
		if !named && isLink && g.policy.wouldGuard(path) {
			found = aParent
			dir = filepath.Dir(path)
		}
		if _, isKnown := c.known[path]; found != noRole && !isKnown && c.suspects.files[path] == nil && !g.covers(path) {
			visit(path, found, dir)
		}
		return named
	}
	enters := func(dir string) bool { return inPackages || g.policy.wouldGuard(dir) }
	for _, tree := range g.policy.followed {
		var plainDir string // the last that was found to give no role
		walk(tree, enters, func(path string, isLink bool) {
			g.withholdIfLate()
			dir, name := filepath.Split(path)
			if dir != plainDir && g.policy.namesArePlain(dir[len(tree):]) {
				plainDir = dir
			}
			if dir == plainDir && !isLink && g.policy.namesArePlain(name) {
				return
			}
			if !consider(path, path, isLink) || !isLink {
				return
			}
			if target, err := filepath.EvalSymlinks(path); err == nil && g.policy.treeOf(target) != "" { // it gives its role to what it leads to
				walk(target, everyDir, func(below string, _ bool) { consider(below, path+below[len(target):], false) })
			}
		})
	}
	const mostShare = 20 // of the time, in a large tree
	c.searchedAt = started
	c.nextSearch = time.Now().Add(max(restTime, mostShare*time.Since(started)))
}

// review is part of each of the guard's looks.
func (c *census) review(l look) {
	if c.known == nil {
		return
	}
	for path, was := range c.known {
		c.reviewFile(path, was, l)
	}
	if !l.quiet {
		c.extendBurst()
	}
	if len(c.bursts) > 0 && (l.last || time.Now().After(c.nextSearch)) {
		c.findNew(l)
	}
}

func (c *census) reviewFile(path string, was counted, l look) {
	if was.role == aParent || c.suspects.files[path] != nil { // links are many, and wait for a search
		return
	}
	// A file that is open can be written when the calls are over.
	isOpen := !l.quiet && l.over && isOpenForWriting(path)
	switch {
	case was.isAt(path) && !isOpen:
	case !l.quiet:
		c.suspects.files[path] = &suspect{role: was.role, was: was.file, count: l.count}
	default:
		c.earlier = append(c.earlier, was.file)
		c.count(path, was.role)
	}
}

func (c *census) findNew(l look) {
	g := c.suspects.guard
	maps.DeleteFunc(c.known, func(path string, was counted) bool { return was.role == aParent && !was.isAt(path) })
	searchedAt := c.searchedAt
	started := time.Now()
	c.search(true, func(path string, found role, dir string) {
		switch is := g.fileAt(path); {
		case !is.Exists:
		case c.cameInBurst(path, is, searchedAt):
			c.suspects.files[path] = &suspect{role: found, inNew: isNew(dir, g.since), count: l.count}
		case changeTime(is.info).Before(started): // a later one is for the next search
			c.count(path, found)
		}
	})
	c.hasPackages = true
	c.bursts = nil
	c.earlier = nil
}

// cameInBurst judges a file that was not in its place at the last search.
func (c *census) cameInBurst(path string, is file, searchedAt time.Time) bool {
	g := c.suspects.guard
	if !c.isPending() {
		return false
	}
	if !c.hasPackages && !g.policy.wouldGuard(path) {
		return !changeTime(is.info).Before(c.bursts[0].began)
	}
	born, _ := birthOf(path)
	if c.during(born) || c.during(changeTime(is.info)) {
		return true
	}
	wasTheUsers := func(other file) bool {
		return os.SameFile(other.info, is.info) && other.info.Name() == is.info.Name() && other.equal(is)
	}
	first := slices.IndexFunc(c.bursts, func(b burst) bool { return b.moved })
	if first < 0 || born.After(searchedAt) || slices.ContainsFunc(c.earlier, wasTheUsers) {
		return false
	}
	// One of these may have been renamed. Calls that we do not see, such as mkdir, can have
	// made its time later since.
	return slices.ContainsFunc(append(between(g.policy.treeOf(path), path), path), func(step string) bool {
		info, err := os.Lstat(step)
		return err == nil && !changeTime(info).Before(c.bursts[first].began)
	})
}

func (c *census) during(t time.Time) bool {
	return slices.ContainsFunc(c.bursts, func(b burst) bool { return !t.Before(b.began) && t.Before(b.ended) })
}

func (c *census) isPending() bool { return len(c.bursts) > 0 }

// namesArePlain spares most files the work of [Policy.roleOf]: a role needs some name
// in the path that could begin it.
func (p *Policy) namesArePlain(path string) bool {
	names := p.defaults.Anywhere
	for name := range strings.SplitSeq(strings.ToLower(path), "/") {
		alone := []string{name}
		if name == ".git" || name == "head" || slices.Contains(executedByGit, name) || matchAny(names.Settings, alone) != noRole || matchAny(names.OfRepository, alone) != noRole {
			return false
		}
	}
	return true
}
