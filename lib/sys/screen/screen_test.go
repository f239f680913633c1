package screen

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// bytesOf lets tests write ^ for ESC.
func bytesOf(s string) []byte { return []byte(strings.ReplaceAll(s, "^", "\x1b")) }

func fed(cols, rows int, input string) *Screen {
	s := New(cols, rows)
	s.Feed(bytesOf(input))
	return s
}

// shown gives the rows joined by bars, and the cursor.
func shown(s *Screen) string {
	col, row, _ := s.Cursor()
	return fmt.Sprintf("%s@%d,%d", strings.ReplaceAll(s.Text(), "\n", "|"), col, row)
}

func TestDrawing(t *testing.T) {
	const four = "a\r\nb\r\nc\r\nd"
	for input, want := range map[string]string{
		"":                          "@0,0",
		"0123456789":                "0123456789|@9,0",
		"0123456789\r\nx":           "0123456789|x|@1,1",
		"0123456789^[K^[1mx":        "0123456789|x|@1,1",
		"^[?7l0123456789xy":         "012345678y|@9,0",
		four + "\r\ne":              "b|c|d|e|@1,3",
		four + "^[2;3r^[3H\nx":      "a|c|x|d|@1,2",
		four + "^[2;3r^[2H^Mx":      "a|x|b|d|@1,1",
		four + "^[2;3r^[?6h^[9;2Hx": "a|b|cx|d|@2,2",
		four + "^[2;2H^[2L":         "a|||b|@0,1",
		four + "^[2H^[2M":           "a|d|@0,1",
		four + "^[3S":               "d|@1,3",
		four + "^[T":                "|a|b|c|@1,3",
		four + "^[2H^[J":            "a|@0,1",
		four + "^[2H^[1J":           "||c|d|@0,1",
		four + "^[3J":               "a|b|c|d|@1,3",
		four + "^c":                 "@0,0",
		"abcdef^[3G^[2@":            "ab  cdef|@2,0",
		"abcdef^[3G^[2P":            "abef|@2,0",
		"abcdef^[3G^[2X":            "ab  ef|@2,0",
		"abc\r^[4hxy":               "xyabc|@2,0",
		"a^[3b":                     "aaaa|@4,0",
		"a\tb\tc":                   "a       bc|@9,0",
		"^[3g^[4G^H\r\tx^[Zy":       "   y|@4,0",
		"ab^7^[3;3Hx^8y":            "aby||  x|@3,0",
		"ab^[?1049hxy":              "  xy|@4,0",
		"ab^[?1049h^[3Hxy^[?1049lc": "abc|@3,0",
		"^(0lqk^(Bq^)0\x0ex\x0fx":   "┌─┐q│x|@6,0",
		"012345678設":                "012345678|設|@2,1",
		"設計^[2Gx":                   " x計|@2,0",
		"設計\rx":                     "x 計|@1,0",
		"01234567設\r^[@":            " 01234567|@0,0",
		"e\u0301x":                  "e\u0301x|@2,0",
		"012345678e\u0301":          "012345678e\u0301|@9,0",
		"👩\u200d💻👍🏽🇳🇴❤\ufe0fx":             "👩\u200d💻👍🏽🇳🇴❤\ufe0fx|@9,0",
		"a\xffb\xe8\xa8c":                  "a\ufffdb\ufffdc|@5,0",
		"a^[3\x18b^P1$qm^\\c^_G^\\d^[1;éf": "abcdéf|@6,0",
		"^[99999999999999999999;5Hx":       "|||    x|@5,3",
	} {
		if got := shown(fed(10, 4, input)); got != want {
			t.Errorf("%q: got %q, want %q", input, got, want)
		}
	}
}

func TestStyles(t *testing.T) {
	for sgr, want := range map[string]Style{
		"1;2;3;4;5;7;8;9":            {Bold: true, Dim: true, Italic: true, Underline: true, Blink: true, Inverse: true, Hidden: true, Strike: true},
		"1;2;7;22":                   {Inverse: true},
		"1;31;;102":                  {Background: paletteColor(10)},
		"38;5;200;48;2;1;2;3;1":      {Foreground: paletteColor(200), Background: directColor(1, 2, 3), Bold: true},
		"38:2::1:2:3;48:2:4:5:6;4:3": {Foreground: directColor(1, 2, 3), Background: directColor(4, 5, 6), Underline: true},
		"4;4:0;58;5;1;58:2::1:2:3":   {},
		"38;2;1":                     {},
		">4;2":                       {},
	} {
		if got := fed(4, 1, "^["+sgr+"mx").Cell(0, 0); got != (Cell{"x", want}) {
			t.Errorf("%s: got %+v", sgr, got)
		}
	}
	s := fed(4, 1, "設^[1;44m^[K")
	got := []Cell{s.Cell(1, 0), s.Cell(3, 0), s.Cell(4, 0)}
	if want := []Cell{{}, {" ", Style{Background: paletteColor(4)}}, {}}; !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestQueriesAreAnsweredAndNeverForwarded(t *testing.T) {
	answers := map[string]string{
		"^]7501;?^\\^[c": "^]7501;?^\\^[?62;22c", "^]7501;?\a": "^]7501;?\a", "^[>c": "^[>1;10;0c",
		"^[5n": "^[0n", "^[6n": "^[1;2R", "^[?6n": "^[?1;2R", "^[18t": "^[8;24;80t",
		"^[?7$p": "^[?7;1$y", "^[?2026$p": "^[?2026;2$y", "^[?2048$p": "^[?2048;0$y", "^[4$p": "^[4;2$y",
	}
	for _, query := range []string{
		"^[?u", "^[>q", "^[=c", "^Z", "\x05", "^[14t", "^[21t", "^[?996n", "^[?4m", "^[x", "^[?2048h", "^[?1;1S",
		"^]10;?\a", "^]4;1;?^\\", "^]52;c;?\a", "^]1337;ReportCellSize\a", "^]99;i=1:p=?;\a", "^P$qm^\\", "^P+q544e^\\",
		"^_Ga=q;AAAA^\\", "^Ptmux;^^]11;?\a^\\", "\u009b", "^]2;x\u009c\u009bc\a",
	} {
		answers[query] = ""
	}
	for query, want := range answers {
		e := New(80, 24).Feed(bytesOf("a" + query + "b"))
		if string(e.Reply) != string(bytesOf(want)) || string(e.Forward) != "ab" {
			t.Errorf("%q: replied %q, forwarded %q", query, e.Reply, e.Forward)
		}
	}
}

func TestForward(t *testing.T) {
	plain := bytesOf("é\a\r\n^[1;38:5:9m^[?1049;2004h^[>1u^[>4;2m^[2 q^]0;why?\a^]8;;http://a/?b^\\^]52;c;aGk=\a^[22t^=")
	if got := New(80, 24).Feed(plain).Forward; string(got) != string(plain) {
		t.Errorf("got %q", got)
	}
	if got := New(80, 24).Feed(bytesOf("^[?2048;2004h^[1")).Forward; string(got) != "\x1b[?2004h" {
		t.Errorf("got %q", got)
	}
}

func TestReportsAndDrew(t *testing.T) {
	s := New(80, 24)
	e := s.Feed(bytesOf("^]7501;state=working\a^]7501;x\a ^[2J^]2;tîtle\a^]7501;id=a/b:state=blocked:kind=permission:msg=aMOpPw==^\\"))
	want := []Report{{State: "working"}, {"blocked", "permission", "a/b", "hé?"}}
	if !slices.Equal(e.Reports, want) || e.Drew || s.Title() != "tîtle" {
		t.Errorf("got %+v and the title %q", e, s.Title())
	}
	for _, input := range []string{" x", "é"} {
		if e := s.Feed([]byte(input)); !e.Drew || len(e.Reports) > 0 {
			t.Errorf("%q: %+v", input, e)
		}
	}
}

func TestResize(t *testing.T) {
	s := fed(6, 4, "a\r\nb\r\nc設計\r\nd^[?1049h^[Hx")
	s.Resize(4, 2)
	s.Feed(bytesOf("^[?1049l"))
	if got := shown(s); got != "c設|d|@1,1" {
		t.Errorf("got %q", got)
	}
	s.Resize(-1, 1<<30)
	if cols, rows := s.Size(); cols != 1 || rows != maxSize {
		t.Errorf("resized to %dx%d", cols, rows)
	}
}

func TestUndo(t *testing.T) {
	s := fed(10, 4, "ab^[?1049h^[?1000;1006;2004h^[>5u^[2;3r")
	before := string(s.Undo())
	if want := bytesOf("^[<1u^[?1049l^7^[r^8^[?1000l^[?25h^[?1006l^[?2004l^[0m"); before != string(want) {
		t.Errorf("got %q", before)
	}
	s.Feed(bytesOf("^[31mtext\r\n^[?25l"))
	if string(s.Undo()) != before {
		t.Errorf("drawing changed it to %q", s.Undo())
	}
	s.Feed(s.Undo())
	if shown(s) != "ab|@2,0" || string(s.Undo()) != "\x1b[?25h\x1b[0m" {
		t.Errorf("left %q and %q", shown(s), s.Undo())
	}
}

func TestRepaintSparesTheMainScreen(t *testing.T) {
	terminal, s := fed(10, 4, "$ attach\r\n"), fed(10, 4, "^[?1049hagent")
	terminal.Feed(s.Repaint())
	terminal.Feed(s.Undo())
	if shown(terminal) != "$ attach|@0,1" {
		t.Errorf("got %q", shown(terminal))
	}
}

func TestMemoryIsBounded(t *testing.T) {
	s := fed(10, 4, "e\u0301\r\n^]2;"+strings.Repeat("x", 3*maxString))
	if len(s.parser.sequence) > maxString {
		t.Errorf("holds %d bytes of a string", len(s.parser.sequence))
	}
	if e := s.Feed(bytesOf("\a^[" + strings.Repeat("1", 9999) + "m")); len(e.Forward) > 0 || s.Title() != "" {
		t.Error("an overlong sequence was used")
	}
	for r := rune(0x4e00); r < 0x9000; r++ {
		s.Feed([]byte("\r" + string(r) + "\u0301"))
	}
	if n := len(s.characters.clusters); n > 5000 || s.Text() != "e\u0301\n\u8fff\u0301\n" {
		t.Errorf("%d clusters for %q", n, s.Text())
	}
	if got := fed(4, 1, "e"+strings.Repeat("\u0301", 999)).Line(0); len(got) > maxCluster {
		t.Errorf("a cell holds %d bytes", len(got))
	}
}

var workloads = map[string]string{
	"ascii":   "The quick brown fox jumps over the lazy dog, again and again and again.\r\n",
	"short":   "y\r\n",
	"unicode": "設計レビュー担当 ─────── naïve cafe\u0301 🙂 привет\r\n",
	"styled":  "^[?2026h^[5;3H^[1;38;2;10;200;30mok^[0m some ^[2mdim^[22m text^[K\r\n^[?2026l",
}

func TestFeedDoesNotAllocate(t *testing.T) {
	for name, line := range workloads {
		s, input := New(120, 40), bytesOf(strings.Repeat(line, 100))
		if n := testing.AllocsPerRun(5, func() { s.Feed(input) }); n > 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func BenchmarkFeed(b *testing.B) {
	for name, line := range workloads {
		b.Run(name, func(b *testing.B) {
			s, input := New(120, 40), bytesOf(strings.Repeat(line, 32<<10/len(line)))
			b.SetBytes(int64(len(input)))
			b.ReportAllocs()
			for b.Loop() {
				s.Feed(input)
			}
		})
	}
}

func BenchmarkUndo(b *testing.B) {
	s := fed(120, 40, "^[?1049h^[?1000;1002;1003;1006;1004;2004h^[>5u")
	for b.Loop() {
		s.Undo()
	}
}
