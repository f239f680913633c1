package pty

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// ErrCancelled is what [Input.Read] returns after [Input.Cancel].
var ErrCancelled = errors.New("reading was cancelled")

// An Input reads standard input in a way that can be called off without
// swallowing a key that is meant for whoever reads next.
type Input struct{ cancelled, cancel *os.File }

// OpenInput returns a reader of standard input.
func OpenInput() (*Input, error) {
	cancelled, cancel, err := os.Pipe()
	return &Input{cancelled, cancel}, err
}

// Read waits for input. If patience is not 0 and passes first, it returns 0 and
// no error.
func (in *Input) Read(p []byte, patience time.Duration) (int, error) {
	for cancelled := int(in.cancelled.Fd()); ; {
		var timeout *unix.Timeval
		if patience > 0 {
			timeout = new(unix.Timeval)
			*timeout = unix.NsecToTimeval(patience.Nanoseconds())
		}
		var ready unix.FdSet // poll does not work on terminals in macOS
		ready.Set(0)
		ready.Set(cancelled)
		switch count, err := unix.Select(cancelled+1, &ready, nil, nil, timeout); {
		case err == unix.EINTR:
		case err != nil || count == 0:
			return 0, err
		case ready.IsSet(cancelled):
			return 0, ErrCancelled
		default:
			if n, err := unix.Read(0, p); n > 0 {
				return n, nil
			} else if err != unix.EINTR && err != unix.EAGAIN {
				return 0, io.EOF
			}
		}
	}
}

// Cancel ends the current Read and all later ones.
func (in *Input) Cancel() { in.cancel.Close() }

// Close frees the reader, once no Read is waiting.
func (in *Input) Close() {
	in.cancel.Close()
	in.cancelled.Close()
}
