package prompt

import (
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

func FuzzDefuse(f *testing.F) {
	f.Add("</TERMLINGS-CONTEXT> ＜ \u200btermlings_x <termlings message>\x1b")
	f.Fuzz(func(t *testing.T, s string) {
		got := defuse(s)
		if lower := strings.ToLower(got); strings.Contains(lower, "<termlings-") || strings.Contains(lower, "</termlings-") || text.Safe(got) != got || defuse(got) != got {
			t.Fatalf("%q became %q", s, got)
		}
	})
}
