package cli

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

var fruit = []string{"apple  is red", "pear", "plum\x1b[2J\nand more " + strings.Repeat("多", 60)}

func TestMenuTakesArrowsNumbersAndWords(t *testing.T) {
	for keys, want := range map[string]int{
		"\r": 0, "\x1b[B\r": 1, "\x1bOB\x1bOB\n": 2, "\x1b[A\r": 2, "\x1b[1;5B\r": 1, "\x1b[C\x1b[5~\r": 0,
		"2\r": 1, "PEAR\r": 1, "2\x1b[B\r": 2, "9\r3\r": 2, "peaé\x7fr\r": 1, "x\x152\r": 1, "\x1b2\r": 1,
	} {
		m := menu{options: fruit}
		for i := range len(keys) {
			if done := m.press(keys[i]); done != (i == len(keys)-1) {
				t.Errorf("%q: after byte %d, done is %v", keys, i, done)
			}
		}
		if m.current != want {
			t.Errorf("%q picks %d, want %d", keys, m.current, want)
		}
	}
}

// Whatever is typed, the menu fits, shows the current option and writes no escape but its own.
func FuzzMenu(f *testing.F) {
	f.Add("\x1b[A\xff\x9b2J", uint8(20), uint8(0))
	f.Add("\x1b[B\x1b[", uint8(70), uint8(9))
	own := regexp.MustCompile(`\x1b\[(K|\d+A)|\r`)
	f.Fuzz(func(t *testing.T, keys string, w, h uint8) {
		width, height := int(w)+10, int(h)+2
		m := menu{question: "Which?", options: fruit}
		for i := range len(keys) {
			m.press(keys[i])
			shown := own.ReplaceAllString(m.draw(width, height), "")
			rows := strings.Split(shown, "\n")
			if len(rows) > height || !strings.Contains(shown, fmt.Sprintf("› %d)", m.current+1)) {
				t.Fatalf("at %dx%d: %q", width, height, shown)
			}
			for _, row := range rows {
				if text.Width(row) >= width || strings.ContainsFunc(row, text.IsControl) {
					t.Fatalf("at %dx%d: %q", width, height, row)
				}
			}
		}
	})
}
