package checkout

import (
	"path"
	"strings"
	"testing"
)

func FuzzParseStatus(f *testing.F) {
	f.Add("termlings/ada", "", false)
	f.Add("(detached)", "# branch.head main", true)
	f.Add("main", "# stash 1", false)
	f.Fuzz(func(t *testing.T, head, untracked string, stashed bool) {
		parseStatus(untracked) // the agent can make git say anything
		if head != strings.TrimSpace(head) || strings.Contains(head+untracked, "\n") {
			return // git prints no such line
		}
		output := "# branch.oid 0\n# branch.head " + head + "\n"
		if stashed {
			output += "# stash 2\n"
		}
		if untracked != "" {
			output += "? " + untracked + "\n"
		}
		if got, wanted := parseStatus(output), (Status{head, untracked != "", stashed}); got != wanted {
			t.Fatalf("%q gives %+v, not %+v", output, got, wanted)
		}
	})
}

// Whatever a directory is called, its patterns match only below it.
func FuzzExcludeOptions(f *testing.F) {
	f.Add("app", ".env\n!/keep\n# note\n./build/\n\n")
	f.Add("[id]", "a/b")
	f.Add(`a*\?`, "/")
	f.Fuzz(func(t *testing.T, dir, patterns string) {
		if dir == "" || strings.Contains(dir, "/") {
			return
		}
		for _, option := range excludeOptions(dir, strings.Split(patterns, "\n")) {
			pattern := strings.TrimPrefix(strings.TrimPrefix(option, "--exclude="), "!")
			parts := strings.Split(pattern, "/")
			if len(parts) < 3 || parts[0] != "" {
				t.Fatalf("%q is not anchored", option)
			}
			own, _ := path.Match(parts[1], dir)
			other, _ := path.Match(parts[1], dir+"x")
			if !own || other {
				t.Fatalf("%q does not name just the directory %q", option, dir)
			}
		}
	})
}

func FuzzWithoutUser(f *testing.F) {
	f.Add("me:p@ss", "example.invalid:8", "a@b/c.git")
	f.Fuzz(func(t *testing.T, user, host, rest string) {
		if strings.Contains(user+host, "/") || strings.Contains(host, "@") {
			return
		}
		if got := withoutUser("https://" + user + "@" + host + "/" + rest); got != "https://"+host+"/"+rest {
			t.Fatalf("got %q", got)
		}
	})
}
