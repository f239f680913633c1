package sse

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func eventsOf(r io.Reader) (all []string) {
	for reader := NewReader(r); ; {
		event, err := reader.Next()
		all = append(all, fmt.Sprintf("%q %q %q %v %v", event.Name, event.Data, reader.LastID, reader.Retry, err))
		if err != nil {
			return all
		}
	}
}

// Neither the size of reads nor the kind of line end changes the events.
func FuzzNext(f *testing.F) {
	f.Add("\ufeffevent: a\r\ndata: 1\rdata:2\n\n: note\nid: 7\nretry: 10\ndata\n\ndata: cut")
	f.Fuzz(func(t *testing.T, stream string) {
		want := eventsOf(strings.NewReader(stream))
		lf := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(stream)
		for _, same := range []string{stream, lf, strings.ReplaceAll(lf, "\n", "\r\n"), strings.ReplaceAll(lf, "\n", "\r")} {
			if got := eventsOf(iotest.OneByteReader(strings.NewReader(same))); !slices.Equal(got, want) {
				t.Fatalf("%q gives %v, and %q gives %v", stream, want, same, got)
			}
		}
	})
}
