package host

import "testing"

func TestADraftIsFollowedOnAnyLayout(t *testing.T) {
	for keys, want := range map[string]int{
		"ab\x1b[99;5u":                 0,
		"ab\x1b[1089::99;69u":          0, // Ctrl-C in Russian, with Caps Lock
		"ab\x1b[27;5;117~":             0,
		"ab\x1b[1092::97;5u":           2,
		"\x1b[1092::97u\x1b[1092;1:3u": 1, // pressed and released
		"ab\x1b[13;2u":                 3,
		"ab\x1b[13;129u":               0,
	} {
		if got, _ := countDraft(0, []byte(keys)); got != want {
			t.Errorf("%q leaves %d characters, want %d", keys, got, want)
		}
	}
}
