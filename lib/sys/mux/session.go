// Package mux carries many streams of bytes over one connection. A stream that
// nobody reads holds up no other, and opening one costs no round trip.
package mux

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/sys/frame"
)

// Each frame starts with the four bytes of its stream's number.
const (
	frameOpen   frame.Kind = 'o' // then the stream's label
	frameData   frame.Kind = 'd'
	frameCredit frame.Kind = 'w' // then how many more bytes may be sent
	frameEnd    frame.Kind = 'e' // the sender writes no more
	frameClose  frame.Kind = 'c' // nor does it read
	framePing   frame.Kind = 'p'
)

// mostStreams and [window] bound the memory that the other end can make us use.
const mostStreams = 1024

var (
	errProtocol = errors.New("the other end does not follow the protocol")
	errEnded    = errors.New("the connection has ended")
)

// A Session is one end of a connection.
type Session struct {
	conn     *frame.Conn
	handle   func(*Stream)
	heard    atomic.Bool
	refusing atomic.Int32
	done     chan struct{}

	mu      sync.Mutex
	streams map[uint32]*Stream
	next    uint32
	err     error
}

// The two ends of a connection must take different sides.
type Side uint32

const (
	Near Side = 1
	Far  Side = 2
)

// Start calls handle on a new goroutine for each stream that the other end opens, and
// closes the stream afterwards.
func Start(conn *frame.Conn, side Side, handle func(*Stream)) *Session {
	s := &Session{conn: conn, handle: handle, done: make(chan struct{}), streams: map[uint32]*Stream{}, next: uint32(side)}
	go func() { s.fail(s.receive()) }()
	return s
}

// Open returns a new stream. If the session has ended, so has the stream.
func (s *Session) Open(label string) *Stream {
	s.mu.Lock()
	stream := s.add(s.next, label)
	s.next += 2
	s.mu.Unlock()
	s.send(frameOpen, stream.id, []byte(label))
	return stream
}

func (s *Session) add(id uint32, label string) *Stream {
	stream := &Stream{Label: label, session: s, id: id, credit: window, broken: s.err}
	stream.changed.L = &stream.mu
	s.streams[id] = stream
	return stream
}

// send does not wait on an ended session, where an earlier write may be stuck for good.
func (s *Session) send(kind frame.Kind, id uint32, rest []byte) error {
	if err := s.Err(); err != nil {
		return err
	}
	payload := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(rest)), id)
	return s.conn.Send(kind, append(payload, rest...))
}

// receive never writes, so that two ends which both write much cannot block each other.
func (s *Session) receive() error {
	for {
		kind, payload, err := s.conn.Receive()
		if err != nil {
			return errEnded
		}
		s.heard.Store(true)
		if len(payload) < 4 {
			return errProtocol
		}
		id := binary.BigEndian.Uint32(payload)
		if kind == frameOpen {
			err = s.accept(id, string(payload[4:]))
		} else if stream := s.find(id); stream != nil {
			err = stream.take(kind, payload[4:])
		}
		if err != nil {
			return err
		}
	}
}

func (s *Session) accept(id uint32, label string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams[id] != nil || id%2 == s.next%2 {
		return errProtocol
	}
	if len(s.streams) >= mostStreams {
		return s.refuse(id)
	}
	stream := s.add(id, label)
	go func() {
		defer stream.Close()
		s.handle(stream)
	}()
	return nil
}

func (s *Session) refuse(id uint32) error {
	if s.refusing.Add(1) > mostStreams { // it opens and opens, and does not read
		return errProtocol
	}
	go func() {
		defer s.refusing.Add(-1)
		s.send(frameClose, id, nil)
	}()
	return nil
}

func (s *Session) find(id uint32) *Stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.streams[id]
}

func (s *Session) forget(id uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.streams, id)
}

func (s *Session) fail(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return
	}
	s.err = cause
	for _, stream := range s.streams {
		stream.update(func() { stream.broken = cause })
	}
	close(s.done)
	go s.conn.Close() // which can wait for a read of a file that is not polled
}

// Close ends the session and its streams.
func (s *Session) Close() { s.fail(errEnded) }

// Done is closed when the session ends.
func (s *Session) Done() <-chan struct{} { return s.done }

// Err returns why the session has ended, or nil.
func (s *Session) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Wait returns why the session has ended, once it has.
func (s *Session) Wait() error {
	<-s.done
	return s.err
}

// ErrSilent is wrapped by the end of a session whose other end has stopped answering.
var ErrSilent = errors.New("nothing came")

// KeepAlive sends a sign of life at each beat, and ends the session after that many beats
// with none from the other end. It counts beats, so a stall of our own is not blamed on that.
func (s *Session) KeepAlive(beat time.Duration, missable int) {
	var sending atomic.Bool
	for missed := 0; missed < missable; missed++ {
		select {
		case <-s.done:
			return
		case <-time.After(beat):
		}
		if s.heard.Swap(false) {
			missed = -1
		}
		if sending.CompareAndSwap(false, true) {
			go func() {
				defer sending.Store(false)
				s.send(framePing, 0, nil)
			}()
		}
	}
	s.fail(fmt.Errorf("%w for %v", ErrSilent, beat*time.Duration(missable)))
}
