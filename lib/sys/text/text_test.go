package text

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func randomText(r *rand.Rand) string {
	parts := []string{"a", " ", "'", `"`, `\`, "$", "\n", "\r", "\x1b[2J", "\u009b", "\xff", "設", "é", "e\u0301", "👩‍👩‍👧", "🇩🇪", "\u202e"}
	var b strings.Builder
	for range r.IntN(12) {
		b.WriteString(parts[r.IntN(len(parts))])
	}
	return b.String()
}

func TestSafe(t *testing.T) {
	if got, want := Safe("a\x1b[2J\r\n\tb\r\u009b世"), "a␛[2J\n\tb␍\ufffd世"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		in := randomText(r)
		if out := Safe(in); strings.ContainsAny(out, "\x1b\r\u009b\u202e") || !utf8.ValidString(out) || Safe(out) != out {
			t.Fatalf("Safe(%q) = %q", in, out)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, in := range []string{"é’\nb", "\ufeffé’\r\nb", "é’\rb", "\xff\xfe\xe9\x00\x19\x20\n\x00b\x00", "\xfe\xff\x00\xe9\x20\x19\x00\n\x00b"} {
		if got, err := Decode("f", []byte(in)); got != "é’\nb" || err != nil {
			t.Errorf("Decode(%q) = %q, %v", in, got, err)
		}
	}
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for in, line := range map[string]string{
		"caf\xe9":                       "1", // Windows-1252
		"a\r\nb\r\xc4\xe3\xba\xc3":      "3", // GBK
		"a\x00\n\x00":                   "1", // UTF-16 without its mark
		"\xff\xfe\x00\x00a\x00\x00\x00": "1", // UTF-32
		"\xff\xfe\n\x00\x3d\xd8a\x00":   "2", // half of a surrogate pair
		"\xfe\xff\x00\n\x00":            "2", // cut short
	} {
		got, err := Decode("my file", []byte(in))
		if got != "" || err == nil || !strings.HasPrefix(err.Error(), "my file:"+line+": ") || !strings.Contains(err.Error(), "iconv -f ENCODING -t UTF-8 'my file'") {
			t.Errorf("Decode(%q) = %q, %v", in, got, err)
		}
	}
}

func TestWidth(t *testing.T) {
	for in, want := range map[string]int{"abc": 3, "2 設計": 6, "e\u0301": 1, "👩‍👩‍👧": 2, "🇩🇪🇫🇷": 4, "👍🏽": 2, "❤️": 2, "❯": 1, "1️⃣": 2, "\u1112\u1161\u11ab": 2} {
		if got := Width(in); got != want {
			t.Errorf("Width(%q) = %d, want %d", in, got, want)
		}
	}
}

func TestCutFitsAndKeepsCharactersWhole(t *testing.T) {
	if got := Cut("2 設計レビュー担当", 6); got != "2 設…" {
		t.Errorf("got %q", got)
	}
	r := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		in, width := Line(randomText(r)), r.IntN(10)+1
		out := Cut(in, width)
		kept := strings.TrimSuffix(out, "…")
		if Width(out) > width || Width(kept)+Width(in[len(kept):]) != Width(in) || (out == in) != (Width(in) <= width) {
			t.Fatalf("Cut(%q, %d) = %q", in, width, out)
		}
	}
}

func TestFieldsUndoesQuote(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 2000 {
		words := []string{strings.ToValidUTF8(randomText(r), ""), strings.ToValidUTF8(randomText(r), "")}
		if got, err := Fields(Quote(words[0]) + " " + Quote(words[1])); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%q came back as %q, %v", words, got, err)
		}
	}
	if _, err := Fields(`say "hi`); err == nil {
		t.Error("an open quote was accepted")
	}
}

func TestSlugAndNearest(t *testing.T) {
	if got := Slug(" Müller & Co_1 ", ""); got != "m-ller-co-1" {
		t.Errorf("Slug = %q", got)
	}
	for word, want := range map[string]string{"tsak": "task", "Tasks": "task", "crm": "", "x": ""} {
		if got := Nearest(word, []string{"task", "calendar"}); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
