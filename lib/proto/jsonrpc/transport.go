package jsonrpc

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
)

// A Transport carries whole messages. A [Conn] calls each method from one
// goroutine at a time.
type Transport interface {
	// Read returns the next message. Any error but [ErrTooLong] is final.
	Read() ([]byte, error)
	Write(message []byte) error
}

// MaxMessage is the size of the largest message that is read.
const MaxMessage = 64 << 20

// ErrTooLong stands for one message that was skipped.
var ErrTooLong = fmt.Errorf("the message is longer than the limit of %d MiB", MaxMessage>>20)

// Lines returns the transport that has one message on each line.
func Lines(r io.Reader, w io.Writer) Transport {
	return &lines{in: bufio.NewReaderSize(r, 32<<10), out: w}
}

type lines struct {
	in       *bufio.Reader
	out      io.Writer
	skipping bool // the rest of a line that was refused
}

// Read refuses a line as soon as it is too long, since it may never end.
func (l *lines) Read() ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := l.in.ReadSlice('\n')
		unfinished := err == bufio.ErrBufferFull
		if l.skipping {
			piece, l.skipping = nil, unfinished
		}
		size += len(piece)
		if size > MaxMessage {
			l.skipping = unfinished
			return nil, ErrTooLong
		}
		if unfinished {
			if !l.skipping {
				pieces = append(pieces, bytes.Clone(piece))
			}
			continue
		}
		if line := bytes.TrimSpace(bytes.TrimPrefix(bytes.Join(append(pieces, piece), nil), []byte("\ufeff"))); len(line) > 0 {
			return line, nil
		}
		pieces, size = nil, 0
		if err != nil {
			return nil, err
		}
	}
}

func (l *lines) Write(message []byte) error {
	_, err := l.out.Write(append(message, '\n'))
	return err
}
