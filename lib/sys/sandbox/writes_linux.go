package sandbox

import (
	"maps"
	"sync"
	"time"
)

// writes follows whether confined code is changing any file. The kernel does not
// say who changed one, but while the sandbox changes none, it was the user.
type writes struct {
	lull chan struct{}

	// resuming is called before the first call after a lull goes on.
	resuming func()
	// census has the suspects, which are told the paths of each call.
	*census
	// refused is covered by the guard's lock.
	refused refusedMove
	// mounts is nil under Landlock.
	mounts *mounts

	mu    sync.Mutex
	calls uint64
	// waiting counts the calls that are not answered yet.
	waiting int
	// unfinished says, for each thread, whether its last call may be running.
	unfinished map[uint32]func() bool
	timer      *time.Timer
}

func newWrites(resuming func()) *writes {
	return &writes{census: &census{}, resuming: resuming, lull: make(chan struct{}, 1), unfinished: map[uint32]func() bool{}}
}

// followWrites has the guard take in the user's changes before each burst of the
// sandbox's, after which it could not tell them apart.
func (g *guard) followWrites() *writes {
	c := &census{suspects: g.suspects}
	w := newWrites(func() {
		if count, _ := g.writes.state(); count == 0 {
			c.takeFirst() // before the look, since the user may save a file meanwhile
			g.prime()
		}
		if time.Since(g.since) > settleTime {
			g.look()
		}
		c.begin()
	})
	w.census = c
	g.writes = w
	return w
}

func (w *writes) begin() {
	if _, over := w.state(); over {
		w.resuming()
	}
	w.mu.Lock()
	w.calls++
	w.waiting++
	w.mu.Unlock()
	w.suspects.guard.beforeWrite()
}

func (w *writes) answered(running func() bool, thread uint32) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waiting--
	w.unfinished[thread] = running
	if w.timer == nil {
		w.timer = time.AfterFunc(settleTime, w.settle)
	}
}

func (w *writes) settle() {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.unfinished, func(_ uint32, running func() bool) bool { return !running() })
	w.timer = nil
	if len(w.unfinished) > 0 {
		w.timer = time.AfterFunc(settleTime, w.settle)
	}
	select {
	case w.lull <- struct{}{}:
	default:
	}
}

func (w *writes) lulls() <-chan struct{} { return w.lull }

func (w *writes) state() (count uint64, over bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.calls, w.waiting == 0 && len(w.unfinished) == 0
}
