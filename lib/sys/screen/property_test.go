package screen

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// pieces are what random output is made of. # stands for a small number.
var pieces = strings.Split("a|hello |0123456789|q|設|計画|é|\u0301|\u200d|\ufe0f|❤|👩|💻|🏽|🇳|🇴|#|\xff|\xe8\xa8|\u009b|"+
	"\r|\n|\r\n|\b|\t|\x0e|\x0f|\x18|\x05|^|^[|^7|^8|^D|^E|^H|^M|^=|^>|^(0|^(B|^)0|^c|^[!p|"+
	"^[#A|^[#B|^[#C|^[#D|^[#E|^[#F|^[#G|^[#;#H|^[#d|^[#I|^[#Z|^[#J|^[#K|^[#@|^[#P|^[#X|^[#L|^[#M|^[#S|^[#T|^[#b|^[#g|"+
	"^[#;#r|^[r|^[s|^[u|^[#m|^[2#m|^[3#m|^[4#m|^[9#m|^[4:#m|^[38;5;1#m|^[48:2::#:#:#m|^[4h|^[4l|^[20h|^[20l|"+
	"^[?#h|^[?#l|^[?6h|^[?25l|^[?47h|^[?47l|^[?100#h|^[?100#l|^[?104#h|^[?1049h|^[?1049l|^[?2004;2048;2026h|"+
	"^[>#u|^[<#u|^[=#;#u|^[>4;#m|^[# q|^[6n|^[c|^[?u|^]2;t#\a|^]7501;state=idle^\\|^]7501;?\a|^]11;?|^P$q|^\\", "|")

func randomOutput(random *rand.Rand) (out []byte) {
	for range random.IntN(120) {
		for _, b := range bytesOf(pieces[random.IntN(len(pieces))]) {
			if b == '#' {
				b = '0' + byte(random.IntN(10))
			}
			out = append(out, b)
		}
	}
	return out
}

func describeModes(s *Screen) string {
	return fmt.Sprintf("%+v alternate %d tabs %v keys %v %v origin %v sets %v %d pen %v", s.settings, s.alternateMode, s.tabs[1:s.cols],
		s.main.keyboard, s.alternate.keyboard, s.cursor.origin, s.cursor.drawing, s.cursor.charset, s.cursor.pen)
}

// describe gives all the state that later output could reveal.
func describe(s *Screen) string {
	out := fmt.Appendf(nil, "%s\n%q %+v\n", describeModes(s), s.title, s.cursor)
	for _, p := range []*page{&s.main, s.page} {
		out = fmt.Appendf(out, "saved %+v\n", p.saved)
		for _, l := range p.lines {
			for _, c := range l.cells {
				out = append(s.characters.append(out, c.char), '|')
				if c.pen != (pen{}) {
					out = c.pen.append(out)
				}
			}
			out = append(out, '\n')
		}
	}
	return strings.ReplaceAll(string(out), "\x1b", "^")
}

func checkProperties(t *testing.T, input []byte, random *rand.Rand) {
	cols, rows := 1+random.IntN(14), 1+random.IntN(6)
	same := func(what, got, want string) {
		if got != want {
			t.Fatalf("%s, at %dx%d after %q:\n%s\nwant\n%s", what, cols, rows, input, got, want)
		}
	}
	s := New(cols, rows)
	want := s.Feed(input)

	split, got := New(cols, rows), Effects{}
	for piece := range slices.Chunk(input, 1+random.IntN(5)) {
		e := split.Feed(piece)
		got = Effects{append(got.Reply, e.Reply...), append(got.Forward, e.Forward...), append(got.Reports, e.Reports...), got.Drew || e.Drew}
	}
	same("split input", describe(split), describe(s))
	same("effects of split input", fmt.Sprint(got), fmt.Sprint(want))

	terminal := New(cols, rows)
	if e := terminal.Feed(want.Forward); len(e.Reply) > 0 || !bytes.Equal(e.Forward, want.Forward) || terminal.parser.state != ground {
		t.Fatalf("after %q, %q is not clean", input, want.Forward)
	}

	if random.IntN(2) == 0 {
		s.Resize(1+random.IntN(14), 1+random.IntN(6))
	}
	terminal = New(s.Size())
	terminal.Feed(s.Repaint())
	same("repaint", describe(terminal), describe(s))

	terminal.Feed(s.Undo())
	same("undo", describeModes(terminal), describeModes(New(s.Size())))
	s.Feed(input) // whatever the resize left must take more output
}

func TestProperties(t *testing.T) {
	for seed := range uint64(5000) {
		random := rand.New(rand.NewPCG(seed, 0))
		checkProperties(t, randomOutput(random), random)
	}
}

func FuzzFeed(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(randomOutput(rand.New(rand.NewPCG(seed, 1))), seed)
	}
	f.Fuzz(func(t *testing.T, input []byte, seed uint64) {
		checkProperties(t, input, rand.New(rand.NewPCG(seed, 0)))
	})
}

func TestARepeatIsAtMostALine(t *testing.T) {
	s := New(10, 5)
	s.Feed(bytesOf("a^[65535b"))
	if s.cursor.row != 1 || s.cursor.col != 1 {
		t.Errorf("the cursor is at %d,%d", s.cursor.col, s.cursor.row)
	}
}
