package code

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/text"
)

func joined(rows []ui.Line) (all string) {
	for _, row := range rows {
		all += strings.TrimRight(row.String(), " ") + "\n"
	}
	return all
}

// styled returns the pieces of text whose style passes a test.
func styled(rows []ui.Line, test func(ui.Style) bool) (pieces []string) {
	for _, span := range slices.Concat(rows...) {
		if piece := (ui.Line{span}).String(); test(span.Style) && piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

func TestADiffShowsChangesAmongFewLines(t *testing.T) {
	old, new := "a\nb\nc\nd\ne\nf\ng\nh\ni\n", "A\nA\nb\nc\nd\ne\nf\ng\nh\n"
	for first, want := range map[int]string{
		0: "- a\n+ A\n+ A\n  b\n  c\n⋮\n  g\n  h\n- i\n",
		5: " 5 - a\n 5 + A\n 6 + A\n 7   b\n 8   c\n ⋮\n12   g\n13   h\n13 - i\n",
	} {
		if got := joined(Compare("f", old, new, first).Draw(40)); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestChangedWordsAreMarked(t *testing.T) {
	rows := Compare("f.go", "\treturn größe - b\nall of this\n", "\treturn weite - b\nsomething else\n", 1).Draw(60)
	if got := styled(rows, func(s ui.Style) bool { return s.Underline }); !slices.Equal(got, []string{"größe", "weite"}) {
		t.Errorf("got %q", got)
	}
}

func TestColours(t *testing.T) {
	line := []ui.Line{SyntaxOf("src/a.PY").Line(`if x.in_ == "a \" # if": return 42 # it's so`)}
	for color, want := range map[ui.Color][]string{ui.Accent: {"if", "return"}, ui.Code: {`"a \" # if"`, "42"}, ui.Muted: {"# it's so"}} {
		if got := styled(line, func(s ui.Style) bool { return s.Fg == color }); !slices.Equal(got, want) {
			t.Errorf("got %q, not %q", got, want)
		}
	}
}

const sample = `diff --git a/q.sql b/q.sql
--- a/q.sql
+++ b/q.sql
@@ -9,2 +9,2 @@
 kept
--- a comment
+++ its match
diff --git a/new b/new
new file mode 100644
--- /dev/null
+++ b/new
@@ -0,0 +1 @@
+one`

func TestPatch(t *testing.T) {
	for patch, want := range map[string]string{
		sample:              "q.sql +1 -1\n 9   kept\n10 - -- a comment\n10 + ++ its match\n\nnew +1  new file mode 100644\n1 + one\n",
		"-old\n+new\nplain": "- old\n+ new\n  plain\n",
	} {
		if got := joined(Patch(strings.Split(patch, "\n"), 40)); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func FuzzPatch(f *testing.F) {
	f.Add(sample)
	f.Add("--- a.go\n+++ a.go\n-x := \"\x1b[2J\\\n+x := '設\t計' // b")
	f.Fuzz(func(t *testing.T, patch string) {
		for _, row := range Patch(strings.Split(patch, "\n"), 40) {
			if strings.ContainsFunc(row.String(), text.IsControl) || !utf8.ValidString(row.String()) {
				t.Fatalf("the row is %q", row.String())
			}
		}
		if got, want := SyntaxOf("go").Line(patch).String(), ui.Plain(patch).String(); got != want {
			t.Fatalf("colouring made %q of %q", got, want)
		}
	})
}

func FuzzRowsFit(f *testing.F) {
	f.Add("a\nb\r\n\tc\x1b", "b\r\n漢漢漢漢漢漢\na\n")
	f.Fuzz(func(t *testing.T, old, new string) {
		for _, row := range Compare("a.go", old, new, 1).Draw(24) {
			if row.Width() > 24 || strings.ContainsFunc(row.String(), text.IsControl) {
				t.Fatalf("%q to %q gives the row %q", old, new, row.String())
			}
		}
	})
}
