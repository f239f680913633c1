package host

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// A draft grows by at most a character a byte, and a paste never submits it.
func FuzzCountDraft(f *testing.F) {
	f.Add([]byte("aé\x7f\x1b[13;2u\x1b[I\x1b[<0;1;1M\x1bOA\r\x1b["), uint8(2))
	f.Fuzz(func(t *testing.T, keys []byte, draft uint8) {
		before := int(draft)
		if after, pressed := countDraft(before, keys); after < 0 || after > before+len(keys) || !pressed && after != before {
			t.Fatalf("%q takes a draft from %d to %d, pressed %v", keys, before, after, pressed)
		}
		pasted := strings.ReplaceAll(string(keys), "\x1b", "")
		if after, _ := countDraft(before, []byte("\x1b[200~"+pasted+"\x1b[201~")); after != before+utf8.RuneCountInString(pasted) {
			t.Fatalf("pasting %q takes a draft from %d to %d", pasted, before, after)
		}
	})
}
