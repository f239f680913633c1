package page

import "testing"

func TestChords(t *testing.T) {
	for chord, want := range map[string]key{
		"enter": {"Enter", "\r", 13, 0}, "Shift+Tab": {"Tab", "", 9, shift}, "Ctrl+K": {"k", "", 'K', control},
		"Meta+Shift+p": {"P", "", 'P', meta | shift}, "?": {"?", "?", 0, 0}, "Control++": {"+", "", 0, control},
	} {
		if got, err := parseChord(chord); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", chord, got, err)
		}
	}
}

// No spelling of a chord pastes.
func FuzzChord(f *testing.F) {
	for _, chord := range []string{"Control+v", "cmd+shift+V", "Shift+Insert", "Control+", ""} {
		f.Add(chord)
	}
	f.Fuzz(func(t *testing.T, chord string) {
		const insert = 45
		if k, err := parseChord(chord); err == nil && (k.name == "" || k.code == insert || k.code == 'V' && k.modifiers&(control|meta) != 0) {
			t.Errorf("%q is taken as %+v", chord, k)
		}
	})
}
