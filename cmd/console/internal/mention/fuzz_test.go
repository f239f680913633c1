package mention

import (
	"strings"
	"testing"
)

// What completion inserts for a file is read as that file, after any words.
func FuzzMentions(f *testing.F) {
	f.Add("see $skill and @a.go,", "my notes/é.txt")
	f.Fuzz(func(t *testing.T, before, path string) {
		if path == "" || strings.Contains(before+path, `"`) {
			return
		}
		if words := mentions(before + " " + fileChoice(path).Value); len(words) == 0 || words[len(words)-1] != "@"+path {
			t.Fatalf("%q after %q is read as %q", path, before, words)
		}
	})
}
