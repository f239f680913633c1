package lsp

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
)

func TestBannerIsBounded(t *testing.T) {
	for _, piece := range []string{"x", "starting\n"} {
		for size, want := range map[int]string{maxHeaders - 100: "{} <nil>", maxHeaders + 100: " what it printed before a message is longer than the limit of 1 MiB"} {
			stream := strings.Repeat(piece, size/len(piece)) + "\nContent-Length: 2\r\n\r\n{}"
			message, err := frames{in: bufio.NewReader(strings.NewReader(stream))}.Read()
			if got := fmt.Sprintf("%s %v", message, err); got != want {
				t.Errorf("%d bytes of %q: got %q, want %q", size, piece, got, want)
			}
		}
	}
}
