package sandbox

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// writes counts the calls with which confined code may change a file that the guard judges.
// The kernel does not say who changed one, but if no such call can have, it was the user.
type writes struct {
	lull chan struct{}

	// census has the suspects, which are told the paths of each call.
	*census
	// refused is covered by the guard's lock.
	refused refusedMove
	// mounts is nil under Landlock.
	mounts *mounts
	deputy *deputy
	judged judgedFiles
	// hasMounted is set once the sandbox has tried to.
	hasMounted bool

	mu              sync.Mutex
	calls, hiddenAt uint64
	// unfinished has the last call of each thread, while it may be running.
	unfinished map[uint32]unfinishedCall
	// timer is set until all calls have rested. Those up to resting will have when it goes off.
	timer           *time.Timer
	resting, rested uint64
}

type unfinishedCall struct {
	count uint64
	// isRunning is nil until the call has been answered.
	isRunning func() bool
}

func (g *guard) followWrites() *writes {
	c := &census{suspects: g.suspects, leads: map[string][]string{}, writtenAt: map[string]time.Time{}, sharedWrittenAt: map[inode]time.Time{}}
	w := &writes{census: c, lull: make(chan struct{}, 1), unfinished: map[uint32]unfinishedCall{}}
	g.writes = w
	return w
}

// isNothingHidden reports whether the guard has looked since the last hidden call.
func (g *guard) isNothingHidden() bool { return g.writes.state().hiddenAt <= g.settled }

// isNothingHiddenNow is for a caller without the lock.
func (g *guard) isNothingHiddenNow() bool {
	g.looking.Lock()
	defer g.looking.Unlock()
	return g.isNothingHidden()
}

// hasUsersChange reports whether a guarded file at or below path has changed unseen.
func (g *guard) hasUsersChange(path string) bool {
	g.looking.Lock()
	isUsers := g.covers(path) && g.lastCallAt(path, g.writes.state().hiddenAt) <= g.settled
	g.looking.Unlock()
	return isUsers && !g.isAsSeen(path)
}

// begin counts a call. First the guard takes in the user's changes, if it could not tell them
// apart afterwards.
func (w *writes) begin(thread uint32, isHidden bool, paths ...string) {
	g := w.suspects.guard
	if isHidden {
		w.refresh() // before the look, since the user may save a file meanwhile
	}
	if w.state().isLull() || isHidden && g.isNothingHiddenNow() || slices.ContainsFunc(paths, g.hasUsersChange) {
		g.look()
	}
	w.enter(thread, isHidden, paths...)
}

func (w *writes) enter(thread uint32, isHidden bool, paths ...string) {
	g := w.suspects.guard
	defer g.hold()()
	if isHidden {
		w.beginBurst(coarseNow())
	}
	count := w.add(thread, isHidden)
	widensClaim := isHidden
	for _, path := range paths {
		if name := strings.ToLower(path); overlapsInAnyCase(g.paths, path) {
			widensClaim = widensClaim || g.named[name] <= g.explained
			g.named[name] = count
		}
	}
	if widensClaim {
		g.widenClaim()
	}
	for _, h := range w.suspects.histories {
		if isHidden || slices.ContainsFunc(paths, h.canChangeAt) {
			h.calledAt = count
			w.suspects.beginHistory(h)
		}
	}
}

// widenClaim comes before a call that the claim may not cover.
func (g *guard) widenClaim() {
	if !g.ownClaim.IsWriting {
		g.updateClaim()
	}
}

// hideSince counts a call as hidden that has already been made. It needs the guard's lock.
func (w *writes) hideSince(thread uint32, began time.Time) {
	w.beginBurst(began)
	w.add(thread, true)
}

func (w *writes) add(thread uint32, isHidden bool) (count uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls++
	if isHidden {
		w.hiddenAt = w.calls
	}
	w.unfinished[thread] = unfinishedCall{count: w.calls}
	return w.calls
}

// answered takes nil for a call that has had its effect.
func (w *writes) answered(thread uint32, isRunning func() bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	last, isCounted := w.unfinished[thread]
	if !isCounted {
		return
	}
	w.unfinished[thread] = unfinishedCall{last.count, isRunning}
	if isRunning == nil {
		delete(w.unfinished, thread)
	}
	if w.timer == nil {
		w.startTimer()
	}
}

func (w *writes) startTimer() {
	w.resting = w.done()
	w.timer = time.AfterFunc(settleTime, w.settle)
}

// forget comes with a thread's next call, which proves that its last is over.
func (w *writes) forget(thread uint32) { w.answered(thread, nil) }

func (w *writes) settle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dropFinished()
	w.rested = max(w.rested, w.resting)
	w.timer = nil
	if w.rested < w.calls {
		w.startTimer()
	}
	w.wake()
}

// wake has the guard look.
func (w *writes) wake() {
	select {
	case w.lull <- struct{}{}:
	default:
	}
}

// rest ends a burst at once, for a caller that holds back the sandbox's next call.
func (w *writes) rest() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dropFinished()
	w.rested = w.done()
}

func (w *writes) dropFinished() {
	maps.DeleteFunc(w.unfinished, func(_ uint32, last unfinishedCall) bool { return last.isRunning != nil && !last.isRunning() })
}

func (w *writes) lulls() <-chan struct{} { return w.lull }

func (w *writes) state() progress {
	w.mu.Lock()
	defer w.mu.Unlock()
	return progress{count: w.calls, done: w.done(), rested: w.rested, hiddenAt: w.hiddenAt}
}

func (w *writes) done() uint64 {
	done := w.calls
	for _, last := range w.unfinished {
		done = min(done, last.count-1)
	}
	return done
}
