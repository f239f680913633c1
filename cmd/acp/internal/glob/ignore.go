package glob

import (
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
)

// Ignore holds the rules of .gitignore files, the weakest first.
type Ignore []rule

type rule struct {
	below       string // the file's folder, with a slash at its end
	parts       []string
	keep        bool
	foldersOnly bool
}

// Every path is tried against every rule, so later ones are passed over.
const mostRules = 50_000

// With returns the rules with those of a file in the absolute folder dir added.
func (ignore Ignore) With(dir string, file []byte) Ignore {
	ignore = slices.Clip(ignore)
	for line := range strings.SplitSeq(text.Lossy(string(file)), "\n") {
		trimmed := strings.TrimRight(line, " ")
		if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
			trimmed += " "
		}
		if trimmed == "" || trimmed[0] == '#' || len(trimmed) > longest || len(ignore) == mostRules {
			continue
		}
		r := rule{below: strings.TrimSuffix(dir, "/") + "/"}
		trimmed, r.keep = strings.CutPrefix(trimmed, "!")
		trimmed, r.foldersOnly = strings.CutSuffix(trimmed, "/")
		if parts, ok := segments(trimmed); ok {
			r.parts = parts
			ignore = append(ignore, r)
		}
	}
	return ignore
}

// Has reports whether git would ignore an absolute path in a folder that it
// does not ignore.
func (ignore Ignore) Has(path string, isDir bool) bool {
	if len(ignore) == 0 {
		return false
	}
	names := strings.Split(path, "/")
	for _, r := range slices.Backward(ignore) {
		if (isDir || !r.foldersOnly) && strings.HasPrefix(path, r.below) && match(r.parts, names[strings.Count(r.below, "/"):]) {
			return !r.keep
		}
	}
	return false
}

// Inherited returns the rules that reach the absolute folder dir from above.
func Inherited(dir string, read func(path string) []byte) (ignore Ignore) {
	repo, ok := gitdir.Find(dir)
	if !ok {
		return nil
	}
	ignore = ignore.With(repo.Top, read(filepath.Join(filepath.Dir(xdg.Config()), "git", "ignore")))
	ignore = ignore.With(repo.Top, read(repo.ExcludePath()))
	above := repo.Top
	for name := range strings.FieldsFuncSeq(strings.TrimPrefix(dir, repo.Top), func(r rune) bool { return r == '/' }) {
		ignore = ignore.With(above, read(filepath.Join(above, ".gitignore")))
		above = filepath.Join(above, name)
		if ignore.Has(above, true) {
			return nil // whoever names an ignored folder wants what is in it
		}
	}
	return ignore
}
