package tty

import (
	"math/rand/v2"
	"strings"
	"testing"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/screen"
)

func names(keys []Key) (out string) {
	for _, key := range keys {
		out += key.Name
		if key.Name == "paste" {
			out += "(" + key.Text + ")"
		}
		out += ","
	}
	return out
}

func TestKeysHoweverTheyAreSplit(t *testing.T) {
	for input, want := range map[string]string{
		"a世\r\n\t\x7f\x01\x1f":                       "a,世,enter,ctrl+j,tab,backspace,ctrl+a,ctrl+_,",
		"\x1b[A\x1bOB\x1b[1;5D\x1b[3~\x1b[Z":         "up,down,ctrl+left,delete,shift+tab,",
		"\x1bb\x1b\r\x1b\x1b":                        "alt+b,alt+enter,esc,esc,",
		"\x1b[13;2u\x1b[99;5u\x1b[27u\x1b[27;2;13~":  "shift+enter,ctrl+c,esc,shift+enter,",
		"\x1b[200~a\r\nb\x1b[A\x1b[201~c":            "paste(a\nb\x1b[A),c,",
		"\x1b[<64;1;1M\x1b[<0;3;1M\x1b[<0;3;1m":      "wheelup,click,",
		"\x1b]11;rgb:ffff/ffff/ffff\x1b\\\x1b[?1;2c": "background,",
	} {
		for cut := range len(input) {
			var d decoder
			if got := names(d.feed([]byte(input[:cut]), false)) + names(d.feed([]byte(input[cut:]), false)) + names(d.feed(nil, true)); got != want {
				t.Errorf("%q cut at %d: got %s", input, cut, got)
			}
		}
	}
	if !isLight("ffff/ffff/ffff") || isLight("1e1e/1e1e/2e2e") {
		t.Error("backgrounds are misjudged")
	}
}

func FuzzKeys(f *testing.F) {
	f.Add([]byte("a\x1b[1;5D\x1b[200~x\x1b[201~\x1b]11;rgb:f/f/f\a"))
	f.Fuzz(func(t *testing.T, input []byte) {
		var d decoder
		for _, key := range append(d.feed(input, false), d.feed(nil, true)...) {
			isLight(key.Text)
			if key.Name != "paste" && key.Name != background && strings.ContainsRune(key.Text, 0x1b) {
				t.Errorf("%q types an escape", input)
			}
		}
		if d.waiting() {
			t.Errorf("%q is not settled by a pause", input)
		}
	})
}

func TestUpdatesAddUpAndRepeatNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var terminal Terminal
	model, frame := screen.New(10, 4), ui.Frame{Lines: make([]ui.Line, 4)}
	model.Feed([]byte(enter))
	for range 500 {
		row := r.IntN(4)
		frame.Lines[row] = ui.Text(strings.Repeat([]string{"a", "設", "é"}[r.IntN(3)], r.IntN(14)), ui.Fg(ui.Color(r.IntN(4))))
		first := terminal.rows == nil
		update := terminal.update(frame, 10, 4)
		model.Feed(update)
		for y, line := range frame.Lines {
			if model.Line(y) != line.Cut(10).String() {
				t.Fatalf("row %d is %q, not %q", y, model.Line(y), line)
			}
		}
		if !first && strings.Count(string(update), "\x1b[K") > 1 || terminal.update(frame, 10, 4) != nil {
			t.Fatalf("too much was drawn: %q", update)
		}
	}
	model.Feed([]byte(leave))
	if string(model.Undo()) != string(screen.New(10, 4).Undo()) {
		t.Errorf("modes are left on: %q", model.Undo())
	}
}
