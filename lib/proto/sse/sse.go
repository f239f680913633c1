// Package sse reads server-sent events.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

// maxEvent is the most bytes that a line, or the data of an event, may take.
const maxEvent = 32 << 20

// ErrTooLong is the error for more than maxEvent. It ends the stream.
var ErrTooLong = errors.New("a server-sent event is larger than the limit of 32 MiB")

// An Event has a name, which may be empty, and data, which is not.
type Event struct {
	Name string
	Data []byte
}

// A Reader takes lines that end in LF, CRLF or CR, a byte order mark, comments,
// unknown fields, several data lines, and no space after the colon.
type Reader struct {
	LastID string        // of the last whole event, with or without data
	Retry  time.Duration // the wait that the server wants before a reconnection

	in             *bufio.Reader
	line           []byte
	begun, afterCR bool
}

// NewReader returns a reader of the events in r.
func NewReader(r io.Reader) *Reader { return &Reader{in: bufio.NewReader(r)} }

// Next returns the next event that has data, as soon as it is whole. At the end
// the error is io.EOF, or io.ErrUnexpectedEOF inside a line. A last event counts
// without its blank line, which some servers leave out.
func (r *Reader) Next() (Event, error) {
	var event Event
	id := r.LastID
	for {
		line, err := r.readLine()
		if err != nil && err != io.EOF {
			return Event{}, err
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case len(line) == 0:
			if len(bytes.TrimSpace(event.Data)) > 0 {
				r.LastID = id
				event.Data = event.Data[:len(event.Data)-1]
				return event, nil
			} else if err != nil {
				return Event{}, err
			}
			r.LastID, event = id, Event{}
		case string(name) == "data":
			if len(event.Data)+len(value) > maxEvent {
				return Event{}, ErrTooLong
			}
			event.Data = append(append(event.Data, value...), '\n')
		case string(name) == "event":
			event.Name = string(value)
		case string(name) == "id" && bytes.IndexByte(value, 0) < 0:
			id = string(value)
		case string(name) == "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 32); err == nil {
				r.Retry = time.Duration(ms) * time.Millisecond
			}
		}
	}
}

// readLine never waits for what follows a CR.
func (r *Reader) readLine() ([]byte, error) {
	r.line = r.line[:0]
	for len(r.line) <= maxEvent {
		b, err := r.in.ReadByte()
		if err == io.EOF && len(r.line) > 0 {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
		secondHalf := r.afterCR && b == '\n'
		r.afterCR = b == '\r'
		if secondHalf {
			continue
		}
		if b != '\n' && b != '\r' {
			r.line = append(r.line, b)
			continue
		}
		if !r.begun {
			r.begun = true
			r.line = bytes.TrimPrefix(r.line, []byte("\ufeff"))
		}
		return r.line, nil
	}
	return nil, ErrTooLong
}
