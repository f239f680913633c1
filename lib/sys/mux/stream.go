package mux

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"sync"

	"termlings/lib/sys/frame"
)

const (
	// window is how many bytes of a stream may be sent and not yet read.
	window = 1 << 20
	// longestPiece keeps a keystroke from waiting long behind a download.
	longestPiece = 32 << 10
)

// A Stream is one of a session's. Only one goroutine at a time may write to it.
type Stream struct {
	// Label is what its opener has said of it.
	Label string

	session *Session
	id      uint32

	mu      sync.Mutex
	changed sync.Cond
	unread  bytes.Buffer
	// owed is what has been read and not yet credited, and credit what may still be sent.
	owed, credit int
	// ended means that the other end writes no more, and deaf that it reads no more.
	ended, deaf bool
	closed      bool
	broken      error
}

func (s *Stream) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Broadcast()
}

func (s *Stream) take(kind frame.Kind, payload []byte) (err error) {
	s.update(func() {
		switch {
		case kind == frameData && s.unread.Len()+len(payload) <= window:
			s.unread.Write(payload)
		case kind == frameCredit && len(payload) == 4:
			s.credit = min(s.credit+int(binary.BigEndian.Uint32(payload)%(2*window)), window)
		case kind == frameEnd:
			s.ended = true
		case kind == frameClose:
			s.ended = true
			s.deaf = true
		default:
			err = errProtocol
		}
	})
	return err
}

// Read gives [io.EOF] only for a stream that was ended on purpose.
func (s *Stream) Read(p []byte) (int, error) {
	n, credit, err := s.read(p)
	if credit > 0 {
		s.session.send(frameCredit, s.id, binary.BigEndian.AppendUint32(nil, uint32(credit)))
	}
	return n, err
}

func (s *Stream) read(p []byte) (n, credit int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.unread.Len() == 0 && !s.ended && !s.closed && s.broken == nil {
		s.changed.Wait()
	}
	switch {
	case s.closed:
		return 0, 0, io.ErrClosedPipe
	case s.unread.Len() == 0 && s.ended:
		return 0, 0, io.EOF
	case s.unread.Len() == 0:
		return 0, 0, s.broken
	}
	n, _ = s.unread.Read(p)
	s.owed += n
	if s.owed >= window/4 {
		credit = s.owed
		s.owed = 0
	}
	return n, credit, nil
}

// Write waits while the other end has a window's worth unread.
func (s *Stream) Write(p []byte) (written int, err error) {
	for written < len(p) {
		size, err := s.reserve(min(len(p)-written, longestPiece))
		if err == nil {
			err = s.session.send(frameData, s.id, p[written:written+size])
		}
		if err != nil {
			return written, err
		}
		written += size
	}
	return written, nil
}

func (s *Stream) reserve(wanted int) (size int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.credit == 0 && !s.deaf && !s.closed && s.broken == nil {
		s.changed.Wait()
	}
	if s.deaf || s.closed || s.broken != nil {
		return 0, cmp.Or(s.broken, io.ErrClosedPipe)
	}
	size = min(wanted, s.credit)
	s.credit -= size
	return size, nil
}

// Done is closed when its session ends.
func (s *Stream) Done() <-chan struct{} { return s.session.done }

// CloseWrite makes the other end read [io.EOF] after what has been written.
func (s *Stream) CloseWrite() error { return s.session.send(frameEnd, s.id, nil) }

// Close also ends any Read or Write that waits.
func (s *Stream) Close() error {
	var already bool
	s.update(func() {
		already = s.closed
		s.closed = true
	})
	if already {
		return nil
	}
	s.session.forget(s.id)
	return s.session.send(frameClose, s.id, nil)
}
