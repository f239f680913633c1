package frame

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"os"
	"testing"
	"testing/iotest"
)

// The frames that are taken from a stream, sent again, are the start of it.
func FuzzFrames(f *testing.F) {
	f.Add([]byte("a\x00\x00\x00\x02hib\x00\x00\x00\x00c\x00\x00\x00\x09cut"))
	f.Add([]byte("a\xff\xff\xff\xff"))
	sink, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		f.Fatal(err)
	}
	defer sink.Close()
	f.Fuzz(func(t *testing.T, stream []byte) {
		c := &Conn{file: sink, reader: bufio.NewReader(iotest.OneByteReader(bytes.NewReader(stream)))}
		for {
			kind, payload, err := c.Receive()
			if whole := len(stream) >= 5 && int64(binary.BigEndian.Uint32(stream[1:])) <= int64(len(stream)-5); whole != (err == nil) {
				t.Fatalf("%q: %v", stream, err)
			} else if !whole {
				return
			}
			if err := c.Send(kind, payload); err != nil || !bytes.HasPrefix(stream, c.frame) {
				t.Fatalf("%q is sent as %q, %v", stream, c.frame, err)
			}
			stream = stream[len(c.frame):]
		}
	})
}

func TestAFrameThatCouldNotBeReceivedIsNotSent(t *testing.T) {
	if err := new(Conn).Send('a', make([]byte, maxFrame+1)); err != errTooLarge {
		t.Fatal(err)
	}
}
