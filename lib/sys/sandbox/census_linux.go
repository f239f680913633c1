package sandbox

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A census knows the files that have a role, and finds the suspects that a hidden call has made.
// What changes during such calls is taken for the sandbox's work, as at the top of the tree.
// The guard's lock covers a census.
type census struct {
	suspects *suspects
	// known are the files with a role, as the user has them. It is nil until the first write.
	known map[string]counted
	// leads has the steps of each link that has a role.
	leads map[string][]string
	// writtenAt says when the deputy last opened or changed each file with no role, since the
	// last search. sharedWrittenAt does so for those that had a second name then.
	writtenAt       map[string]time.Time
	sharedWrittenAt map[inode]time.Time
	unsearched
	// began is when the latest burst did, and nextSearch when that is due.
	began, nextSearch time.Time
	// movedAt is when a call last gave a file another name, in nanoseconds.
	movedAt atomic.Int64
}

type counted struct {
	file
	role role
}

// refresh comes before each call in a tree, and each hidden one.
func (c *census) refresh() {
	g := c.suspects.guard
	defer g.hold()()
	if c.known == nil {
		c.known = map[string]counted{}
		c.search(false, func(path string, found role, _ string, is file) { c.count(path, found, is) })
		g.doubt(c.knownFiles())
	} else if time.Now().After(c.nextSearch) && !c.isPending() && g.isNothingHidden() { // all that has come is the user's
		c.findNew(look{})
	}
}

// beginBurst comes before each hidden call is counted.
func (c *census) beginBurst(now time.Time) {
	if c.suspects.guard.isNothingHidden() {
		c.began = now
	}
}

// coarseNow goes by the clock by which files are stamped.
func coarseNow() time.Time {
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now)
	return time.Unix(now.Unix())
}

// noteCall comes before each call. Its paths can deceive, but its kind cannot.
func (c *census) noteCall(does effect) {
	if does == moves || does == linksHard {
		c.movedAt.Store(time.Now().UnixNano())
	}
}

func (c *census) hasMovedSince(then time.Time) bool { return c.movedAt.Load() >= then.UnixNano() }

func (c *census) count(path string, found role, good file) {
	if good.Exists && c.known != nil {
		c.known[path] = counted{good, found}
	} else {
		delete(c.known, path)
	}
}

func (c *census) knownFiles() snapshot {
	files := make(snapshot, len(c.known))
	for path, known := range c.known {
		files[path] = known.file
	}
	return files
}

// usersFile is asked during a call. What a hidden one has left at path must not pass for
// the user's.
func (c *census) usersFile(path, dir string) file {
	g := c.suspects.guard
	is := g.fileAt(path)
	was, isKnown := c.known[path]
	mayBeHidden := !g.isNothingHidden()
	if isKnown && (was.isAt(path) || mayBeHidden && was.role != aParent) {
		return was.file
	}
	if mayBeHidden {
		c.extendBurst()
	}
	isWatched := isKnown && was.role != aParent // each look has seen it
	if !is.Exists || !isWatched && c.mayHaveBrought(g.policy, path, is) {
		return file{}
	}
	is.isLent = !isKnown && c.isLent(path, dir)
	g.doubt(snapshot{path: is})
	return is
}

// isKnownAs reports whether the user's file is at path, as it was counted.
func (c *census) isKnownAs(path string) bool {
	was, isKnown := c.known[path]
	return isKnown && was.isAt(path)
}

func (c *census) settings() []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(c.known)), func(path string) bool { return c.known[path].role != aSetting })
}

func (c *census) extendBurst() {
	earlier := slices.DeleteFunc(slices.Clone(c.Bursts), func(b burst) bool { return b.Began.Equal(c.began) })
	c.Bursts = append(earlier, burst{c.began, time.Now(), c.hasMovedSince(c.began)})
}

func (c *census) unsearchedBursts() unsearched {
	u := c.unsearched
	u.earlier = nil
	return u
}

// search visits each file that has a role, or is a link that could give one, and that the
// guard does not look at already.
func (c *census) search(inPackages bool, visit func(path string, found role, dir string, is file)) {
	g := c.suspects.guard
	started := time.Now()
	consider := func(path, seenAs string, isLink bool) (named bool) {
		found, dir := g.policy.roleOf(seenAs, g.since)
		named = found != noRole
		if !named && isLink && g.policy.wouldGuard(path) {
			found = aParent
			dir = filepath.Dir(path)
		}
		if named && seenAs != path {
			c.promote(path, found)
		}
		if _, isKnown := c.known[path]; found != noRole && !isKnown && c.suspects.files[path] == nil && !g.covers(path) {
			if is := g.fileAt(path); is.Exists {
				visit(path, found, dir, is)
			}
		}
		return named
	}
	maps.DeleteFunc(c.leads, func(link string, _ []string) bool { return c.suspects.files[link] == nil })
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
			if !consider(path, path, isLink) || !isLink || g.covers(path) && !g.good[path].alike(g.onDisk(path)) {
				return
			}
			c.walkBehind(path, map[string]bool{path: true}, func(below, seenAs string) bool { return consider(below, seenAs, false) })
		})
	}
	const mostShare = 20 // of the time, in a large tree
	c.SearchedAt = started
	c.nextSearch = time.Now().Add(max(restTime, mostShare*time.Since(started)))
}

// review is part of each of the guard's looks.
func (c *census) review(l look) {
	if c.known == nil {
		return
	}
	c.reviewKnown(l)
	if l.mayHide {
		c.extendBurst()
	}
	if c.awaitsSearch() && (l.last || time.Now().After(c.nextSearch)) {
		c.findNew(l)
	}
}

func (c *census) reviewKnown(l look) {
	g := c.suspects.guard
	users := snapshot{}
	for path, was := range c.known {
		if was.role == aParent || c.suspects.files[path] != nil { // links are many, and wait for a search
			continue
		}
		// A file that is open can be written when the calls are over.
		isOpen := l.mayHide && l.done >= l.hiddenAt && isOpenForWriting(path)
		// It may have been moved away and back.
		isBack := l.mayHide && g.doubts[path] != nil && g.doubts[path].isFinal
		if was.isAt(path) && !isOpen && !isBack {
			continue
		}
		if l.mayHide {
			c.suspects.files[path] = &suspect{role: was.role, was: was.file, count: l.count}
			continue
		}
		users[path] = g.fileAt(path)
		c.earlier = append(c.earlier, was.file)
		c.count(path, was.role, users[path])
		if !users[path].Exists { // the claim must say where it has gone
			c.nextSearch = time.Time{}
		}
	}
	g.doubt(users)
}

func (c *census) findNew(l look) {
	g := c.suspects.guard
	maps.DeleteFunc(c.known, func(path string, was counted) bool { return was.role == aParent && !was.isAt(path) })
	started := time.Now()
	users := snapshot{}
	c.search(true, func(path string, found role, dir string, is file) {
		if c.mayHaveBrought(g.policy, path, is) || c.isWrittenThroughLink(path, is) {
			c.suspects.files[path] = &suspect{role: found, inNew: isNew(dir, g.since), count: l.count}
		} else if isHeldBySandbox(path) { // since before it had a role
			is.isLent = c.isLent(path, dir)
			c.suspects.files[path] = &suspect{role: found, was: is, count: l.count}
		} else if changeTime(is.info).Before(started) && !c.isLent(path, dir) { // a later one is for the next search
			c.count(path, found, is)
			users[path] = is
		}
	})
	g.doubt(users)
	c.unsearched = unsearched{SearchedAt: c.SearchedAt, HasPackages: true}
	clear(c.writtenAt)
	clear(c.sharedWrittenAt)
}

func (c *census) isPending() bool { return len(c.Bursts) > 0 }

func (c *census) awaitsSearch() bool { return c.isPending() || len(c.writtenAt) > 0 }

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
