package sandbox

import (
	"math"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// during tells the guard of a call that can change a file, and answers it.
func (w *writes) during(c *call, decide func() reply) {
	if w == nil {
		c.answer(decide())
		return
	}
	g := w.suspects.guard
	g.attending.Lock()
	defer g.attending.Unlock()
	w.forget(c.thread)
	switch {
	case g.ended.Load(): // the last look may be over
		c.answer(replyOf(unix.ESRCH))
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
	g := w.suspects.guard
	defer g.hold()()
	began := time.Now()
	awaitedSearch := w.awaitsSearch()
	result := w.deputy.perform(e)
	if result.hasStrayed {
		w.hideSince(e.thread, began.Add(-clockTick))
	}
	if result.err == nil && e.effect != unlinks {
		w.noteWritten(e.operands[len(e.operands)-1].path)
	}
	if result.err == nil && e.changesShared() {
		w.sharedWrittenAt[inodeOf(&e.operands[0].found)] = coarseNow()
	}
	if result.err == nil && e.effect == moves {
		w.suspects.afterMove(e.operands[1].path)
	}
	if result.err == nil && e.exchanges() {
		w.suspects.afterMove(e.operands[0].path)
	}
	if !awaitedSearch && w.awaitsSearch() { // so that it looks again when that is due
		w.wake()
	}
	return result
}
