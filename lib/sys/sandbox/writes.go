package sandbox

import (
	"maps"
	"sync"
	"time"
)

// writes follows whether confined code is changing any file. The kernel does not
// say who changed one, but while the sandbox changes none, it was the user.
type writes struct {
	// lull gets a value when the calls so far have all had their effect.
	lull chan struct{}

	// resuming is called before the first call after a lull goes on.
	resuming func()

	mu    sync.Mutex
	count uint64
	// waiting counts the calls that are not answered yet.
	waiting int
	// unfinished says, for each thread, whether its last call may be running.
	unfinished map[uint32]func() bool
	timer      *time.Timer
}

func newWrites(resuming func()) *writes {
	return &writes{resuming: resuming, lull: make(chan struct{}, 1), unfinished: map[uint32]func() bool{}}
}

func (w *writes) begin() {
	if _, over := w.state(); over {
		w.resuming()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.count++
	w.waiting++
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

const settleTime = 50 * time.Millisecond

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

// state returns how many calls there have been, and whether all are over.
func (w *writes) state() (count uint64, over bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.count, w.waiting == 0 && len(w.unfinished) == 0
}
