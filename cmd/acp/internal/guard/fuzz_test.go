package guard

import (
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

// Any text that is quoted is one word and no command, and no script hides a
// command that comes before it.
func FuzzCheck(f *testing.F) {
	f.Add("a=1 sudo -u x sh -c 'ls \"$(pwd)\"' <<EOF | tee 2>&1 `id`\nrm -rf /\nEOF\n")
	f.Add(strings.Repeat("$(", 20))
	f.Fuzz(func(t *testing.T, script string) {
		quoted := "echo " + text.Quote(script)
		if commands, ok := parse(quoted); !ok || len(commands) != 1 || !slices.Equal(commands[0].words, []string{"echo", script}) || Check(quoted) != "" {
			t.Fatalf("%q is not taken as two words", quoted)
		}
		if Check("git reset --hard\n"+script) == "" {
			t.Fatalf("%q hides the line before it", script)
		}
		if inner := Check(script); inner != "" && Check("sh -c "+text.Quote(script)) == "" {
			t.Fatalf("sh -c hides %q: %s", script, inner)
		}
	})
}
