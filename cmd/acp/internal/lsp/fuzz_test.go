package lsp

import (
	"bufio"
	"bytes"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

// Messages survive framing, a banner and any size of read.
func FuzzFrames(f *testing.F) {
	f.Add("starting\r\n\n", []byte("{}\r\n\r\nContent-Length: 1"))
	f.Add("Content-Length: 99999999999\n\n", []byte{})
	f.Fuzz(func(t *testing.T, banner string, message []byte) {
		stream := bytes.NewBufferString(banner)
		transport := frames{bufio.NewReader(iotest.OneByteReader(stream)), stream}
		transport.Write(message)
		transport.Write(message)
		for range 2 {
			if got, err := transport.Read(); !strings.Contains(strings.ToLower(banner), "content-length:") && (err != nil || !bytes.Equal(got, message)) {
				t.Fatalf("after %q, %q is read as %q, %v", banner, message, got, err)
			}
		}
	})
}

func FuzzColumns(f *testing.F) {
	f.Add("a😀é\xff漢")
	f.Fuzz(func(t *testing.T, line string) {
		for _, e := range []encoding{"utf-8", "utf-16", "utf-32"} {
			for column := 1; column <= min(utf8.RuneCountInString(line)+1, 50); column++ {
				if got := e.column(line, e.units(line, column)); got != column {
					t.Fatalf("%s: column %d of %q comes back as %d", e, column, line, got)
				}
			}
		}
	})
}
