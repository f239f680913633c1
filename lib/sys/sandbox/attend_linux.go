package sandbox

import (
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// during tells the guard of a call that can change a file, and answers it.
func (w *writes) during(c *call, decide func() reply) {
	if w == nil {
		c.answer(decide())
		return
	}
	w.forget(c.thread)
	switch {
	case c.number == unix.SYS_LANDLOCK_RESTRICT_SELF:
		c.answer(w.deputy.release(c))
	case slices.Contains(mountCalls, c.number):
		w.hasMounted = true
		c.answer(proceed)
	case c.setsAttributes() && !w.hasMounted:
		c.answer(proceed)
	default:
		w.attend(c, decide)
	}
}

// attend leaves a call to decide if the deputy cannot make it.
func (w *writes) attend(c *call, decide func() reply) {
	e := c.errand()
	defer e.close()
	if w.deputy.canMake(e) && !w.reachesByOtherName(e) && w.delegate(e) {
		return
	}
	if err := w.admit(e, !e.changesNoFile()); err != nil {
		c.answer(replyOf(err))
	} else {
		c.answer(decide())
	}
	w.answered(c.thread, mayBeInCall(c.thread))
}

// mayBeInCall returns a question about a thread that was let go on. Its call may not have had
// its effect until it has gone to sleep again, has ended, or has run its own code for a while.
func mayBeInCall(thread uint32) func() bool {
	const state, userTime, enoughTicks = 0, 11, 4
	ticksAtFirst := math.MaxInt
	return func() bool {
		fields := statFields(thread)
		if len(fields) <= userTime {
			return false
		}
		ticks, _ := strconv.Atoi(fields[userTime])
		ticksAtFirst = min(ticksAtFirst, ticks)
		return (fields[state] == "R" || fields[state] == "D") && ticks-ticksAtFirst < enoughTicks
	}
}

// reachesByOtherName reports whether a call changes a file that the guard knows under another.
func (w *writes) reachesByOtherName(e *errand) bool {
	if !e.changesShared() {
		return false
	}
	w.refresh()
	g := w.suspects.guard
	defer g.hold()()
	watched := slices.Collect(maps.Keys(w.suspects.files))
	for _, files := range []snapshot{w.knownFiles(), g.good} {
		for path, f := range files {
			if f.Exists && !f.isLink() {
				watched = append(watched, path)
			}
		}
	}
	for _, h := range w.suspects.histories {
		g.await(func() { watched = slices.AppendSeq(watched, maps.Keys(h.refFiles())) })
	}
	return slices.ContainsFunc(watched, func(path string) bool {
		info, _ := os.Lstat(path)
		return isInode(info, &e.operands[0].found)
	})
}

// delegate reports whether it has answered the call.
func (w *writes) delegate(e *errand) bool {
	defer w.answered(e.thread, nil)
	err := w.admit(e, false)
	if err == nil && e.effect == opens {
		err = e.stillWaiting()
	} else if err == nil {
		err = e.holdFast(w.deputy.null)
	}
	if err != nil {
		e.answer(replyOf(err))
		return true
	}
	result := w.perform(e)
	if result.err != errLeft {
		e.answer(result.reply())
	}
	return result.err != errLeft
}

// perform holds the guard's lock, so that no look comes between a stray change and the news of it.
func (w *writes) perform(e *errand) outcome {
	defer w.suspects.guard.hold()()
	began := time.Now()
	awaitedSearch := w.awaitsSearch()
	result := w.deputy.perform(e)
	if result.hasStrayed {
		w.hideSince(e.thread, began.Add(-clockTick))
	}
	if result.err == nil && e.effect != unlinks {
		w.noteWritten(e.operands[len(e.operands)-1].path)
	}
	if !awaitedSearch && w.awaitsSearch() {
		w.wake()
	}
	if result.err == nil && e.effect == moves {
		w.suspects.afterMove(e.operands[1].path)
	}
	if result.err == nil && e.exchanges() {
		w.suspects.afterMove(e.operands[0].path)
	}
	return result
}

// admit readies the guard for a call. With an error, the call must not run.
func (w *writes) admit(e *errand, isHidden bool) error {
	destinations, err := w.announce(e, isHidden)
	if err == nil && len(destinations) > 0 && w.putOff(e.call, destinations) {
		_, err = w.announce(e, isHidden)
	}
	return err
}

// announce tells the guard which files a call is about to change, as far as its paths say.
// For a hidden call, the [census] finds the rest.
func (w *writes) announce(e *errand, isHidden bool) ([]destination, error) {
	s := w.suspects
	var paths []string
	for _, o := range e.operands {
		paths = append(paths, o.path)
	}
	if slices.ContainsFunc(paths, func(path string) bool { return s.guard.policy.treeOf(path) != "" }) {
		s.touchedAt.Store(time.Now().UnixNano())
		w.refresh()
	}
	w.noteCall(e.effect)
	if isHidden || w.concerns(e) {
		w.begin(e.thread, isHidden, paths...)
		for _, o := range e.operands {
			s.guard.judgeBeforeChange(o.path)
			s.touch(o.path, o.given)
		}
	}
	if len(paths) == 0 {
		return nil, nil
	}
	switch e.effect {
	case makesDir:
		w.beforeCreation(e.call, paths[0])
		return nil, nil
	case linksSoft:
		w.beforeCreation(e.call, paths[0])
		s.touchLink(paths[0], e.target)
		return []destination{{path: paths[0], target: e.target}}, nil
	case linksHard:
		if target, err := os.Readlink(paths[0]); err == nil {
			s.touchLink(paths[1], target)
		}
		return []destination{{path: paths[1]}}, nil
	case unlinks, removesDir, makesNode:
		if err := w.checkRemoval(e.thread, paths[0]); err != nil {
			return nil, err
		}
		return nil, w.beforeRemoval(e.call, paths[0], "")
	case moves:
		there, err := w.beforeMove(e.call, paths[0], paths[1])
		if err != nil || !e.exchanges() {
			return there, err
		}
		back, err := w.beforeMove(e.call, paths[1], paths[0])
		return append(there, back...), err
	}
	w.beforeCreation(e.call, paths[0])
	return []destination{{path: paths[0]}}, nil
}

// concerns reports whether a call that is not hidden can change anything that the guard judges.
// Most cannot, and to the guard the sandbox is then idle.
func (w *writes) concerns(e *errand) bool {
	if e.changesNoFile() || e.opensUnnamed() {
		return false
	}
	g := w.suspects.guard
	g.looking.Lock()
	defer g.looking.Unlock()
	// A link or a directory brings more than its own name.
	bringsMore := e.effect == linksSoft || len(e.operands) > 1 && slices.ContainsFunc(e.operands, func(o operand) bool {
		return o.is(unix.S_IFDIR) || o.is(unix.S_IFLNK)
	})
	return slices.ContainsFunc(e.operands, func(o operand) bool {
		found, _ := w.suspects.roleOf(o.path, o.given)
		isGits := isInGitDir(strings.ToLower(o.path)) ||
			slices.ContainsFunc(w.suspects.histories, func(h *history) bool { return overlapsInAnyCase(h.gitDirs, o.path) })
		return found != noRole || isGits || bringsMore && g.policy.treeOf(o.path) != "" || overlapsInAnyCase(g.paths, o.path)
	})
}

func (w *writes) beforeMove(c *call, from, to string) ([]destination, error) {
	if err := w.checkMove(c.thread, from, to); err != nil {
		return nil, err
	}
	if err := w.beforeRemoval(c, from, to); err != nil {
		return nil, err
	}
	return w.suspects.move(from, to), nil
}
