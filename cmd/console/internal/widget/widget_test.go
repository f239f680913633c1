package widget

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
)

// press takes key names; one in quotes is typed.
func press(e *Editor, keys ...string) {
	for _, name := range keys {
		e.Draw(nil, 12, 5)
		if typed, ok := strings.CutPrefix(name, "'"); !ok {
			e.Key(tty.Key{Name: name})
		} else {
			for _, r := range typed {
				e.Key(tty.Key{Name: string(r), Text: string(r)})
			}
		}
	}
}

func TestEditing(t *testing.T) {
	for want, keys := range map[string][]string{
		"a":             {"'a👩‍👩‍👧e\u0301", "backspace", "backspace"},
		"two one ":      {"'one two", "ctrl+w", "ctrl+a", "ctrl+y", "' "},
		"a/ c":          {"'a/b c", "alt+b", "left", "alt+backspace"},
		"設x計\nabcd":     {"'設計", "ctrl+j", "'abcd", "left", "up", "'x"},
		"keep":          {"'keep", "ctrl+c", "ctrl+_"},
		"":              {"'a", "alt+enter", "'b", "ctrl+u", "ctrl+u", "ctrl+u"},
		"wr!aps around": {"'wraps around", "ctrl+a", "down", "right", "right", "up", "'!"},
	} {
		var e Editor
		press(&e, keys...)
		if e.Value() != want {
			t.Errorf("%q gave %q, not %q", keys, e.Value(), want)
		}
	}
}

func TestLongPasteIsFoldedAndWhole(t *testing.T) {
	var e Editor
	long := strings.Repeat("line\n", 100)
	e.Key(tty.Key{Name: "paste", Text: long})
	if shown := e.Draw(nil, 40, 5).Lines; len(shown) != 1 || e.Value() != long {
		t.Errorf("shown as %q", shown)
	}
	press(&e, "backspace")
	if !e.Empty() {
		t.Errorf("left %q", e.Value())
	}
}

func TestHistoryOutlastsTheRunAndKeepsNoSecret(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for _, sent := range []string{"first", "second", "key"} {
		e := Editor{History: NewHistory("x"), Secret: sent == "key"}
		press(&e, "'"+sent)
		if e.Secret && e.Draw(nil, 20, 1).Lines[0].String() != "•••" || e.Take() != sent {
			t.Errorf("%s was shown or lost", sent)
		}
	}
	for want, keys := range map[string][]string{"second": {"up"}, "draft": {"'draft", "up", "up", "up", "down", "down"}, "first": {"'IRS", "ctrl+r"}} {
		e := Editor{History: NewHistory("x")}
		press(&e, keys...)
		if e.Value() != want {
			t.Errorf("%q gave %q", keys, e.Value())
		}
	}
}

func TestCompletion(t *testing.T) {
	e := Editor{Complete: func(before string) (int, []Choice) {
		return 0, Filter([]Choice{{Value: "/status "}, {Value: "/sandbox "}, {Value: "/help"}}, before)
	}}
	press(&e, "'/s", "down", "enter")
	if e.Value() != "/sandbox " {
		t.Errorf("got %q", e.Value())
	}
	press(&e, "ctrl+c", "'/help")
	if e.Key(tty.Key{Name: "enter"}) {
		t.Error("Enter on a whole command does not reach the owner")
	}
}

func TestAnyKeysLeaveTheCursorInView(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	keys := strings.Fields("'a '設 '👍🏽 'word ctrl+j left right up down home end backspace delete ctrl+w alt+d ctrl+k ctrl+y ctrl+_ alt+b alt+f")
	var e Editor
	for range 5000 {
		press(&e, append(keys, "' ")[r.IntN(len(keys)+1)])
		width, height := r.IntN(20)+6, r.IntN(4)+1
		frame := e.Draw(ui.Plain("> "), width, height)
		if len(frame.Lines) > height || frame.Cursor.Row >= len(frame.Lines) || frame.Cursor.Col >= width || !utf8.ValidString(e.text) ||
			slices.ContainsFunc(frame.Lines, func(l ui.Line) bool { return l.Width() > width }) {
			t.Fatalf("%q at %dx%d: %q, cursor %v", e.text, width, height, frame.Lines, frame.Cursor)
		}
		if len(e.text) > 300 {
			e.Take()
		}
	}
}

func TestScrollIsAWindowOnAllRows(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	const height = 5
	var s Scroll
	var items [][]ui.Line
	var all []string
	for top, step := 0, 0; step < 2000; step++ {
		following := top >= len(all)-height
		if r.IntN(3) == 0 {
			var rows []ui.Line
			for range r.IntN(8) {
				all = append(all, fmt.Sprint(len(all)))
				rows = append(rows, ui.Plain(all[len(all)-1]))
			}
			items = append(items, rows)
		}
		if following {
			top = max(len(all)-height, 0)
		}
		by, asked := r.IntN(15)-5, 0
		s.By(by)
		top = max(min(top+by, len(all)-height), 0)
		var got []string
		for _, line := range s.Draw(len(items), height, func(i int) []ui.Line { asked++; return items[i] }) {
			got = append(got, line.String())
		}
		if want := all[top:min(top+height, len(all))]; !slices.Equal(got, want) || asked > 60 {
			t.Fatalf("step %d: got %v, want %v, after %d calls", step, got, want, asked)
		}
	}
}
