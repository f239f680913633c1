package main

import (
	"bufio"
	"strings"
	"testing"

	"termlings/lib/sys/libexec"
)

// Whatever a shell prints, the words of it that reach a message are safe on a terminal.
func FuzzOpening(f *testing.F) {
	f.Add("Welcome\n" + versionMark + "termlings " + libexec.Version() + "\n" + factsMark + `{"home": "/h"}` + "\n")
	f.Add(versionMark + "termlings \x1b[2J\n")
	f.Fuzz(func(t *testing.T, output string) {
		_, err := readOpening(bufio.NewReader(strings.NewReader(output)))
		if err == nil && !strings.Contains(output, factsMark) || err != nil && strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%q gives %q", output, err)
		}
	})
}
