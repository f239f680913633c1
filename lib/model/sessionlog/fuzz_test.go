package sessionlog

import (
	"bytes"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// An event that is read is written so that it reads back the same, as a fork needs.
func FuzzEvent(f *testing.F) {
	f.Add([]byte(`{"kind":"session","ts":1e3,"session":{"version":1,"id":"a","cwd":"/","new":[1]},"settings":{"mode":"plan"},"later":{}}`))
	f.Add([]byte(`{"kind":"message","message":{"role":"user","parts":[{"text":"\ud83d a\n\u001b"}]},"view":{"diff":{"old":""}},"plan":[]}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		event, _, err := disk.DecodeLine[Event](line)
		if err != nil || !utf8.Valid(line) {
			return
		}
		written, err := jsonx.Marshal(event)
		again, _, readErr := disk.DecodeLine[Event](written)
		if rewritten, _ := jsonx.Marshal(again); err != nil || readErr != nil || !bytes.Equal(rewritten, written) || bytes.ContainsAny(written, "\r\n") {
			t.Fatalf("%s is written as %s and then %s: %v, %v", line, written, rewritten, err, readErr)
		}
		if event.Message != nil {
			if title := event.Title(); text.Width(title) > 80 || strings.ContainsFunc(title, unicode.IsControl) {
				t.Fatalf("the title is %q", title)
			}
		}
	})
}
