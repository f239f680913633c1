package glob

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"termlings/lib/sys/text"
)

// A name, escaped, matches itself and nothing longer; braces are alternatives.
func FuzzCompile(f *testing.F) {
	f.Add("src/**/[!a]*.go", "a[1]*{x,y}.go")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if p, err := Compile(pattern); err == nil && !strings.ContainsAny(pattern, `{,}\[`) {
			if either, err := Compile("{" + pattern + ",\x00}"); len(pattern) < 4000 && !strings.Contains(name, "\x00") && (err != nil || either.Match(name) != p.Match(name)) {
				t.Fatalf("%q on %q differs in braces: %v", pattern, name, err)
			}
		}
		if name == "" || len(name) > 255 || strings.Contains(name, "/") || !utf8.ValidString(name) {
			return
		}
		escaped := `\` + strings.Join(strings.Split(name, ""), `\`)
		if p, err := Compile(escaped); err != nil || !p.Match("dir/"+name) || p.Match(name+"x") {
			t.Fatalf("%q on %q: %v", escaped, name, err)
		}
	})
}

// FuzzIgnore compares with git itself, on a tree of awkward names.
func FuzzIgnore(f *testing.F) {
	for _, rules := range []string{
		"*.c\n!b.c\n/a/b/\n", "a/**\n!a/b", "**/b/*", "a/**/", "***/b", "a/***/c", "./a", "a//b", "/", "!", "a\\ ", "a\\\\ ", "\\#a\n\\!a", "a\\",
		"[[:digit:]]", "[[:alpha:]-]", "[[:nope:]]", "[]a]", "[a-]", "[!]]", "[b-a]", "[a", "\\[!a]", "[[!]a", "a[/]b", "a\\/b", "{a,b}", "*a*a*a*b",
	} {
		f.Add(rules)
	}
	top := f.TempDir()
	git := func(input string, args ...string) ([]byte, error) {
		cmd := exec.Command("git", args...)
		cmd.Dir = top
		cmd.Stdin = strings.NewReader(input)
		cmd.Env = []string{"HOME=" + top, "GIT_CONFIG_NOSYSTEM=1"}
		return cmd.Output()
	}
	if _, err := git("", "init", "-q"); err != nil {
		f.Skip("needs git: ", err)
	}
	var paths []string
	for _, dir := range []string{"a", "a/b", "a/b/a", "b", "b/ab", ""} {
		os.MkdirAll(filepath.Join(top, dir), 0o700)
		for _, name := range []string{dir, "c", "b.c", "a.c", "1", "-", "]", "a ", `a\`, "#a", "!a", "[!a]", "[a", "*", "aaab"} {
			if name != dir {
				name = filepath.Join(dir, name)
				os.WriteFile(filepath.Join(top, name), nil, 0o600)
			}
			if name != "" {
				paths = append(paths, name)
			}
		}
	}
	f.Fuzz(func(t *testing.T, rules string) {
		if text.Safe(rules) != rules || text.Lossy(rules) != rules {
			return // we read more encodings than git
		}
		if regexp.MustCompile(`[^/*\n]\*\*|\*\*\\/`).MatchString(rules) {
			return // git 2.39 lets a**/b span folders, against its manual
		}
		os.WriteFile(filepath.Join(top, ".gitignore"), []byte(rules), 0o600)
		out, _ := git(strings.Join(paths, "\x00"), "-c", "core.ignoreCase=false", "check-ignore", "--no-index", "-z", "--stdin")
		theirs, ignore := strings.Split(string(out), "\x00"), Ignore{}.With(top, []byte(rules))
		for _, name := range paths {
			ours := false
			for at := filepath.Join(top, name); at != top; at = filepath.Dir(at) {
				info, err := os.Stat(at)
				ours = ours || ignore.Has(at, err == nil && info.IsDir())
			}
			if ours != slices.Contains(theirs, name) {
				t.Fatalf("%q on %q: git says %v", rules, name, !ours)
			}
		}
	})
}
