package sandbox

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// A hold keeps the command from starting once bwrap has built the sandbox. That leaves
// time to prepare the rest, and tells bwrap's own calls from the command's.
type hold struct {
	reader, writer *os.File
	// listening says whether writes are reported, and writes then takes the command's.
	listening bool
	writes    *writes
	// mu is held while the byte is written, after which released is set. started is
	// set once the command may run.
	mu                sync.Mutex
	released, started bool
}

func newHold() (h *hold, err error) {
	h = new(hold)
	h.reader, h.writer, err = os.Pipe()
	return h, err
}

func (h *hold) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.writer.Write([]byte{1})
	h.released = true
}

func (h *hold) close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.writer.Close()
	h.reader.Close()
}

// handle lets bwrap's own calls go on unseen. They are over once it has read the byte.
func (h *hold) handle(c *call) {
	h.mu.Lock()
	if h.released && !h.started {
		unread, err := unix.IoctlGetInt(int(h.reader.Fd()), unix.TIOCINQ)
		h.started = err != nil || unread == 0
	}
	started := h.started
	h.mu.Unlock()
	if started {
		h.writes.during(c, func() reply { return proceed })
	} else {
		c.answer(proceed)
	}
}
