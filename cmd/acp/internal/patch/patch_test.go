package patch

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func update(content, hunks string) string {
	files, err := Parse(begin + "\n*** Update File: f\n" + hunks + "\n" + end)
	if err == nil {
		content, err = files[0].Apply(content)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return content
}

func TestUpdates(t *testing.T) {
	const two = "def a():\n    x\n\ndef b():\n    x\n"
	for _, c := range [][3]string{
		{two, "@@ def b():\n-    x\n+    y", "def a():\n    x\n\ndef b():\n    y\n"},
		{two, "@@ def b\n def b():\n+    w", "def a():\n    x\n\ndef b():\n    w\n    x\n"},
		{two, "@@ def a():\n+    w", "def a():\n    w\n    x\n\ndef b():\n    x\n"},
		{two, "@@ -9,2 +9,2 @@\n-    x\n+    y\n\n def b():\n", "def a():\n    y\n\ndef b():\n    x\n"},
		{two, "-    x\n+    1\n@@\n-    x\n+    2", "def a():\n    1\n\ndef b():\n    2\n"},
		{two, "-    x\n+    y\n*** End of File", "def a():\n    x\n\ndef b():\n    y\n"},
		{two, "-    x\n+    y", "error: hunk 1 fits at line 2 and at line 5: add lines around it, or name its function after @@"},
		{two, " def a():\n-x\n+y", "error: hunk 1 does not occur"},
		{two, "@@ def c():\n+z", "error: hunk 1: the line after @@ does not occur: def c():"},
		{two, "oops", "error: line 3 of the patch: each line of a hunk starts with a space, - or +"},
		{"\ufeffa \r\nb\r\n", " a\n-b\n+c", "\ufeffa \r\nc\r\n"},
		{"a\r\nb", "@@\n+c", "a\r\nb\r\nc"},
		{"", "+a", "a\n"},
	} {
		if got := update(c[0], c[1]); got != c[2] {
			t.Errorf("%q on %q gave %q, not %q", c[1], c[0], got, c[2])
		}
	}
}

func TestAnyDiffGivesItsResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		ending := []string{"\n", "\r\n"}[random.IntN(2)]
		old := "top" + ending
		want := old
		hunks := " top"
		for i := range random.IntN(20) {
			text := fmt.Sprint([]string{"", "  ", "+", "*** ", "@@"}[random.IntN(5)], i)
			mark := " -+~"[random.IntN(4)]
			if mark != '+' {
				old += text + ending
			}
			if mark != '-' {
				want += text + ending
			}
			if mark == '~' { // a line between two hunks, and the context of the second
				old += text + "." + ending
				want += text + "." + ending
				hunks += "\n@@\n " + text + "."
			} else {
				hunks += "\n" + string(mark) + text
			}
		}
		if got := update(old, hunks); got != want {
			t.Fatalf("%q on %q gave %q, not %q", hunks, old, got, want)
		}
	}
}

func FuzzUpdate(f *testing.F) {
	f.Add("a\nb", "@@ a\n@@ b\n+c\n@@ a\n-b\n*** End of File\n*** Add File: g\n+x")
	f.Fuzz(func(t *testing.T, content, hunks string) {
		got := update(content, hunks)
		if !strings.HasPrefix(got, "error: ") && !strings.ContainsAny(hunks, "+-") && got != content {
			t.Errorf("a patch that only keeps lines made %q of %q", got, content)
		}
	})
}
