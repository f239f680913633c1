package tty

import (
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
)

// Keys are the same however their bytes are split into reads.
func FuzzSplitKeys(f *testing.F) {
	f.Add([]byte("é\x1b[1;5D\x1b[200~a\r\n\x1b[201\x1b[201~\x1b\x1bb\x1b]11;rgb:f/f/f\x1b\\\x1b[<0;1;1M"), uint8(0))
	f.Fuzz(func(t *testing.T, input []byte, size uint8) {
		read := func(size int) (keys []Key) {
			var d decoder
			for piece := range slices.Chunk(input, size) {
				keys = append(keys, d.feed(piece, false)...)
			}
			return append(keys, d.feed(nil, true)...)
		}
		if whole, pieces := read(len(input)+1), read(int(size)+1); len(input) < longestSequence && !slices.Equal(whole, pieces) {
			t.Fatalf("%q gives %v, or in pieces %v", input, whole, pieces)
		}
	})
}

func TestAPasteIsNeverCutShort(t *testing.T) {
	var said string
	diag.Divert(func(line string) { said = line })
	defer diag.Divert(nil)
	for extra, keys := range []int{2, 1} {
		got := new(decoder).feed([]byte("\x1b[200~"+strings.Repeat("x", longestPaste+extra)+"\x1b[201~a"), false)
		if len(got) != keys || strings.Contains(said, "limit of 16 MiB") != (keys == 1) {
			t.Errorf("%d over the limit: %d keys, and %q", extra, len(got), said)
		}
	}
}
