package sandbox

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/sys/watch"
)

// A guard undoes what confined code does to files that run outside, wherever the
// backend could not prevent it: a mount needs a file that exists, and is lost when
// the user's git or editor replaces that file, and Landlock protects nothing within
// a writable directory. The user's own changes stay.
type guard struct {
	policy *Policy
	job    *job
	// writes is nil if the backend cannot tell when the sandbox is idle.
	writes writeCounter
	// prevents reports whether the backend still keeps confined code from a path, or need not.
	prevents func(path string) bool

	looking sync.Mutex
	since   time.Time
	paths   []string
	good    snapshot
	// The effects of all calls up to settled have been looked at. Those up to explained had also rested.
	settled, explained uint64
	// named has the count of the last call that named a guarded path, or a directory above one.
	// Its keys are in lower case.
	named    map[string]uint64
	nested   *nestedRepositories
	suspects *suspects
	ownClaim ownClaim
	// otherClaims are as they were last read, by the names of their directories.
	otherClaims map[string]otherClaim
	doubts      map[string]*doubt
	absences    map[string]*absence
	// absentDir takes their copies.
	absentDir string
	moved     []*movedDir
	// remembered are the latest contents that [guard.remember] was given for each path.
	remembered map[string][]string
	undoneAt   []time.Time
	// withheld and untold are empty whenever the lock is free.
	withheld     map[string]*withheldFile
	untold       []string
	patientUntil time.Time
	// mergesAt is when [guard.spareMerges] is due, or zero once it has run.
	mergesAt time.Time
	// spared have been passed since the lock was taken, and are not withheld.
	spared snapshot
	// waitedInVain is when [guard.written] last did.
	waitedInVain time.Time
	// exited is set once the command has, and ended once no look is older than that.
	exited, ended atomic.Bool
	// attending is held for each call, since one can outlast a caller that is killed.
	attending sync.Mutex
}

// A writeCounter follows the calls with which confined code changes files.
type writeCounter interface {
	state() progress
	// lulls gets a value when calls have had time to take effect, or have made a search due.
	lulls() <-chan struct{}
	// review adds the suspects that no call has named, and awaitsSearch says that it has more
	// to do. isPending says so of hidden calls.
	review(look)
	awaitsSearch() bool
	isPending() bool
	// count takes a file that has been judged for the user's.
	count(path string, found role, good file)
	// usersFile returns what was at a path before the sandbox changed it.
	usersFile(path, dir string) file
	isKnownAs(path string) bool
	// roleOf finds a role that a file does not have by its name. follow is told of the
	// sandbox's links, addLead of the user's, and noteWritten of the files with no role.
	roleOf(path string) (role, string)
	follow(link, target string)
	addLead(link string)
	noteWritten(path string)
	// knownFiles returns all those that the user has, and unsearchedBursts when others may have come.
	knownFiles() snapshot
	unsearchedBursts() unsearched
	hasMovedSince(time.Time) bool
	// settings returns the paths of those that the user has, beside the guard's own.
	settings() []string
	// rename moves a directory as if the sandbox did.
	rename(from, to string) error
}

// A progress counts the calls that concern the guard.
type progress struct {
	// All up to done have had their effect. Those up to rested had it a while ago, so
	// that a program which removes a file has had time to write it again.
	count, done, rested uint64
	// hiddenAt is the last that was hidden.
	hiddenAt uint64
}

func (p progress) isLull() bool { return p.rested == p.count }

// A look says how the sandbox's calls stood while the guard looked. It has done and rested as
// they were at its beginning.
type look struct {
	progress
	// quiet means that there has been no call since the last lull, and mayHide that a hidden one
	// is still to be settled.
	quiet, mayHide bool
	// last is the look after the command's end.
	last bool
}

// lastCallAt returns the count of the last call that can have changed a guarded path.
func (g *guard) lastCallAt(path string, hiddenAt uint64) uint64 {
	last := hiddenAt
	for path = strings.ToLower(path); path != "/"; path = filepath.Dir(path) {
		last = max(last, g.named[path])
	}
	return last
}

// isByUser reports whether the sandbox cannot have made a change.
func (g *guard) isByUser(l look, path string, was, is file) bool {
	last := g.lastCallAt(path, l.hiddenAt)
	// It could have opened the file at any time, and written only now.
	couldBeOpen := os.SameFile(was.info, is.info) && was.seenAt < last
	return g.writes != nil && last <= g.settled && !couldBeOpen && (is.Exists || !was.isAway)
}

// settleTime is how long a burst of writes is given to end.
const settleTime = 50 * time.Millisecond

func (p *Policy) needsGuard(j *job) bool { return j.breach != nil && len(p.executed) > 0 }

// newGuard takes the files as they are now. It returns nil if there are none to guard.
func (p *Policy) newGuard(j *job, prevents func(string) bool) *guard {
	if !p.needsGuard(j) {
		return nil
	}
	g := &guard{policy: p, job: j, paths: slices.Clone(p.executed), since: time.Now()}
	g.prevents = func(path string) bool { return p.staysOpen(path) || prevents(path) }
	g.nested = p.watchNested(g.await)
	g.good, _ = g.takeFromDisk()
	g.named = map[string]uint64{}
	g.doubts = map[string]*doubt{}
	g.spared = snapshot{}
	g.withheld = map[string]*withheldFile{}
	g.absences = map[string]*absence{}
	g.remembered = map[string][]string{}
	g.suspects = g.newSuspects()
	g.doubt(g.good)
	return g
}

// assumeWrites stands in for [guard.followWrites] on a backend that reports none.
func (g *guard) assumeWrites() {
	if g != nil {
		defer g.hold()()
		for _, h := range g.suspects.histories {
			g.suspects.beginHistory(h)
		}
	}
}

// covers reports whether path is among those that are looked at every time.
func (g *guard) covers(path string) bool { return overlaps(g.paths, path) }

// overlaps reports whether path is above, at or below one of others.
func overlaps(others []string, path string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return within(other, path) || within(path, other) })
}

// overlapsInAnyCase allows for a file system that ignores it.
func overlapsInAnyCase(others []string, path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc(others, func(other string) bool {
		other = strings.ToLower(other)
		return within(other, path) || within(path, other)
	})
}

// fileAt returns what is at path, or is withheld from there.
func (g *guard) fileAt(path string) file {
	if held := g.withheld[path]; held != nil {
		return held.file
	}
	return g.onDisk(path)
}

// onDisk returns what is at path, unless that is a directory.
func (g *guard) onDisk(path string) file {
	taken := snapshot{}
	if taken.reach(g.top(path), path) {
		taken.enter(path)
	}
	return taken[path]
}

// whole waits a moment for a file that is being written in parts.
func (g *guard) whole(path string, seen file) file {
	if seen.isBlank() {
		return seen
	}
	return g.written(path, seen)
}

// written waits a moment for a file's writer to close it.
func (g *guard) written(path string, seen file) file {
	// Otherwise a plant that is held open would get that moment again and again.
	if time.Since(g.waitedInVain) < restTime {
		return seen
	}
	for began := time.Now(); isOpenForWriting(path); time.Sleep(time.Millisecond) {
		if time.Since(began) > time.Second {
			g.waitedInVain = time.Now()
			break
		}
		g.withholdIfLate()
	}
	is := g.fileAt(path)
	is.seenAt = seen.seenAt
	return is
}

// takeFromDisk returns the guarded files, and how the sandbox's writes stood meanwhile.
func (g *guard) takeFromDisk() (taken snapshot, l look) {
	var before progress
	if g.writes != nil {
		before = g.writes.state()
	}
	taken = snapshot{}
	for _, path := range g.paths {
		taken.add(g.top(path), path)
	}
	if g.writes != nil {
		l.progress = g.writes.state()
	}
	l.done = before.done
	l.rested = before.rested
	l.quiet = g.writes != nil && l.count == g.explained
	l.mayHide = l.hiddenAt > g.settled
	return taken, l
}

// top returns the outermost writable directory above path.
func (g *guard) top(path string) string {
	for _, r := range g.policy.rules {
		if r.access == Writable && r.path != path && within(r.path, path) {
			return r.path
		}
	}
	return filepath.Dir(path)
}

// start looks after each change, and stop once more. Kill ends the command.
func (g *guard) start(kill func()) (stop func()) {
	if g == nil {
		return func() {}
	}
	done, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		// A short command pays only for one look at its end.
		var changed, lull <-chan struct{}
		var again <-chan time.Time
		begin := time.After(settleTime)
		for {
			select {
			case <-begin:
				if watcher, err := watch.New(g.watched()...); err == nil {
					defer watcher.Close()
					changed = watcher.Changed()
				}
				if g.writes != nil {
					lull = g.writes.lulls()
				}
			case <-changed:
			case <-lull:
			case <-again:
			case <-done:
				return
			}
			g.returnDirs()
			g.look()
			if g.persists() {
				kill()
			}
			again = g.nextLook()
		}
	}()
	return func() {
		g.exited.Store(true)
		close(done)
		<-ended
		g.attending.Lock()
		g.ended.Store(true)
		g.attending.Unlock()
		g.returnDirs()
		defer g.releaseClaim()
		defer g.hold()()
		if g.writes == nil {
			for _, tree := range g.policy.followed {
				g.suspects.sweep(tree)
			}
		}
		g.judgeAll()
		if g.writes != nil {
			g.writes.review(look{quiet: true, last: true})
		}
		g.suspects.judge(true)
		g.suspects.endHistories(math.MaxUint64)
	}
}

// nextLook is nil unless some file is still to be judged.
func (g *guard) nextLook() <-chan time.Time {
	g.looking.Lock()
	defer g.looking.Unlock()
	if len(g.suspects.files) == 0 && len(g.absences) == 0 && (g.writes == nil || !g.writes.awaitsSearch()) {
		return nil
	}
	return time.After(time.Second)
}

func (g *guard) watched() []string {
	g.looking.Lock()
	defer g.looking.Unlock()
	return slices.Concat(g.paths, g.nested.indexes())
}

// persists reports whether changes are coming so fast that one might get to run.
func (g *guard) persists() bool {
	const most, period = 10, 2 * time.Second
	defer g.hold()()
	g.undoneAt = slices.DeleteFunc(g.undoneAt, func(at time.Time) bool { return time.Since(at) > period })
	if len(g.undoneAt) < most {
		return false
	}
	g.undoneAt = nil
	g.tell("the command keeps changing files that run outside the sandbox, so it is stopped")
	return true
}

// look reports whether it had to undo anything.
func (g *guard) look() (undone bool) {
	defer g.hold()()
	return g.judgeAll()
}

func (g *guard) judgeAll() (undone bool) {
	now, l := g.takeFromDisk()
	g.reviewDoubts()
	for path, held := range g.withheld {
		if !held.isUndisturbed(path) { // what has come since must be judged in its place
			g.giveUp(path)
		} else if g.covers(path) {
			now[path] = held.file
		}
	}
	paths := slices.Concat(slices.Collect(maps.Keys(now)), slices.Collect(maps.Keys(g.good)))
	slices.Sort(paths) // a link in place of a directory goes before its files come back
	for _, path := range slices.Compact(paths) {
		g.withholdIfLate()
		was := g.good[path]
		is := now[path]
		is.seenAt = g.settled
		if os.SameFile(was.info, is.info) {
			is.seenAt = was.seenAt
		}
		if g.isByUser(l, path, was, is) || g.prevents(path) {
			g.takeAsUsers(path, was, is)
		} else {
			undone = g.judgeChange(path, was, is) || undone
		}
		g.noteClosed(path, l)
	}
	if g.writes != nil {
		g.writes.review(l)
	}
	reports, adopted := g.nested.unlinkUnsafe(func(top string) bool { return g.suspects.isUsersRepository(top, l) }, g.suspects.isUntouched)
	for _, path := range adopted {
		g.paths = append(g.paths, path)
		files := snapshot{}
		files.add(g.top(path), path)
		maps.Copy(g.good, files)
		g.doubt(files)
	}
	for _, what := range reports {
		g.tell(what)
		undone = true
	}
	g.settled = max(g.settled, l.done)
	g.explained = max(g.explained, l.rested)
	if g.writes != nil {
		defer g.suspects.endHistories(g.explained) // it asks git, so it comes after the plants
	}
	if undone = g.suspects.judge(false) || undone; undone {
		g.undoneAt = append(g.undoneAt, time.Now())
	}
	g.updateClaim()
	g.judgeAbsences(g.writes != nil && l.isLull() || g.ended.Load())
	return undone
}

func (g *guard) takeAsUsers(path string, was, is file) {
	g.giveBack(path, is)
	g.good[path] = is
	isChanged := !was.equal(is)
	if isChanged && is.isLink() && g.writes != nil {
		g.writes.addLead(path)
	}
	if d := g.doubts[path]; isChanged || d != nil && !d.seen.isAt(path) {
		g.doubt(snapshot{path: is})
	}
	if a := g.absences[path]; a != nil && isChanged {
		a.isSuperseded = true
	}
}

// noteClosed finds a file that the sandbox cannot write without a further call, so that
// the user can save it in place.
func (g *guard) noteClosed(path string, l look) {
	good := g.good[path]
	if !good.Exists {
		return
	}
	last := g.lastCallAt(path, l.hiddenAt)
	if good.seenAt < last && last <= l.done && !g.prevents(path) && !mayBeOpen(path) && good.equal(g.fileAt(path)) {
		good.seenAt = l.done
		g.good[path] = good
	}
}

// judgeChange takes a file that the sandbox may have changed, and reports whether it had
// to undo that.
func (g *guard) judgeChange(path string, was, is file) (undone bool) {
	if g.isUnchanged(path, was, is) {
		g.giveBack(path, is)
		g.keep(path, was, is)
		return false
	}
	is = g.whole(path, is)
	if !is.Exists && !g.ended.Load() && isAway(path) {
		was.isAway = true
		g.good[path] = was
		return false
	}
	was = g.corrected(path, was)
	harmless, kept := g.policy.compareConfig(path, was.Content, is)
	if was.equal(is) || harmless || g.allows(path, was, is) {
		g.pass(path, is)
		g.keep(path, was, is)
		return false
	}
	was.Content = kept
	g.good[path] = g.undo(path, g.standingFor(path, was), is)
	return true
}

// pass comes when a change has been found harmless.
func (g *guard) pass(path string, is file) {
	g.giveBack(path, is)
	g.spared[path] = is
	if !is.isBlank() {
		delete(g.doubts, path)
	}
}

// keep leaves a file of the sandbox's in place, but not a second name that it has given it.
func (g *guard) keep(path string, was, is file) {
	g.good[path] = is
	hasUsersNames := is.names() > 1 && is.names() <= was.names() && os.SameFile(was.info, is.info)
	if !hasUsersNames {
		g.unshare(path, is)
	}
}
