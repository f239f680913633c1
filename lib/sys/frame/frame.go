// Package frame carries frames over Unix sockets and other streams: one byte for the
// kind, four for the length, then the payload. It passes no descriptors, so a stream
// can be relayed to another machine. It does without package net, which every tool
// would otherwise have to link.
package frame

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"termlings/lib/sys/jsonx"
)

const maxFrame = 16 << 20

var errTooLarge = errors.New("a frame is larger than the limit of 16 MiB")

// A Kind says what a frame holds. Each protocol defines its own.
type Kind byte

// A Conn is one connection. Any goroutine may send; only one may receive.
type Conn struct {
	file    io.ReadWriteCloser
	reader  *bufio.Reader
	payload []byte

	sending sync.Mutex
	frame   []byte
}

// Over returns a connection that takes over a stream of bytes.
func Over(stream io.ReadWriteCloser) *Conn {
	return &Conn{file: stream, reader: bufio.NewReader(stream)}
}

// Send writes one frame.
func (c *Conn) Send(kind Kind, payload []byte) error {
	if len(payload) > maxFrame {
		return errTooLarge
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	c.frame = binary.BigEndian.AppendUint32(append(c.frame[:0], byte(kind)), uint32(len(payload)))
	c.frame = append(c.frame, payload...)
	_, err := c.file.Write(c.frame)
	return err
}

// SendJSON writes one frame that holds v.
func (c *Conn) SendJSON(kind Kind, v any) error {
	payload, err := jsonx.Marshal(v)
	if err != nil {
		return err
	}
	return c.Send(kind, payload)
}

// Receive returns the next frame, which is valid until the next call.
func (c *Conn) Receive() (Kind, []byte, error) {
	var head [5]byte
	if _, err := io.ReadFull(c.reader, head[:]); err != nil {
		return 0, nil, err
	}
	size := int(binary.BigEndian.Uint32(head[1:]))
	if uint(size) > maxFrame {
		return 0, nil, errTooLarge
	}
	if size > cap(c.payload) {
		c.payload = make([]byte, size)
	}
	_, err := io.ReadFull(c.reader, c.payload[:size])
	return Kind(head[0]), c.payload[:size], err
}

// ReceiveJSON reads the next frame into v, whatever its kind.
func (c *Conn) ReceiveJSON(v any) error {
	_, payload, err := c.Receive()
	if err != nil {
		return err
	}
	return jsonx.Unmarshal(payload, v)
}

// Close ends the connection and any Send or Receive that is waiting.
func (c *Conn) Close() error { return c.file.Close() }
