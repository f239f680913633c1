package workspace

import (
	"fmt"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
)

// privatePatterns match what git must never take from a workspace. Directories
// start with a slash, or they would hide an agent named browser.
var privatePatterns = []string{"/store/", "/browser/", "/worktrees/", ".env", ".*.lock*"}

// Ignore adds the private files to the workspace's own .gitignore.
func (d Dir) Ignore() error { return git.Ignore(d.Path(".gitignore"), privatePatterns) }

// Exclude adds the private files to the repository's info/exclude, if there is a
// repository. Unlike a .gitignore, that holds on a branch from before the
// workspace. A failure is only a warning, since .git may be read-only.
func (d Dir) Exclude() {
	repo, found := gitdir.Find(d.Project())
	if !found {
		return
	}
	if err := d.excludeFrom(repo); err != nil {
		diag.Warnf("on a branch without %s/.gitignore, git could commit its keys and records: %v", Name, err)
	}
}

func (d Dir) excludeFrom(repo gitdir.Repo) error {
	below, err := filepath.Rel(repo.Top, string(d))
	if err != nil {
		return err
	}
	if strings.Contains(below, "\n") {
		return fmt.Errorf("no pattern can name %q", below)
	}
	literal := "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(below)
	var patterns []string
	for _, pattern := range privatePatterns {
		if !strings.HasPrefix(pattern, "/") {
			pattern = "/**/" + pattern
		}
		patterns = append(patterns, literal+pattern)
	}
	return git.Ignore(repo.ExcludePath(), patterns)
}
