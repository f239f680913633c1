// Package gitdir locates a git repository's folders without running git.
package gitdir

import (
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
)

// A Repo is one working tree of a repository.
type Repo struct {
	Top    string // the top of the working tree
	Dir    string // its own git folder: the index and HEAD
	Common string // the shared git folder: objects, refs, hooks and config
}

// Find returns the working tree that holds the absolute path dir.
func Find(dir string) (Repo, bool) {
	for {
		if repo, ok := At(dir); ok {
			return repo, true
		}
		if filepath.Dir(dir) == dir {
			return Repo{}, false
		}
		dir = filepath.Dir(dir)
	}
}

// At returns the working tree whose top is dir.
func At(dir string) (Repo, bool) {
	repo := Repo{Top: dir, Dir: filepath.Join(dir, ".git")}
	info, err := os.Stat(repo.Dir)
	if err != nil {
		return Repo{}, false
	}
	if info.IsDir() {
		repo.Common = repo.Dir
		return repo, disk.Exists(filepath.Join(repo.Dir, "HEAD")) // as for git, a stray directory is none
	}
	repo.Dir = pointer(repo.Dir, "gitdir:")
	if repo.Dir == "" {
		return Repo{}, false
	}
	repo.Common = pointer(filepath.Join(repo.Dir, "commondir"), "")
	if repo.Common == "" {
		repo.Common = repo.Dir
	}
	return repo, true
}

// ExcludePath returns the file of patterns that git ignores on every branch.
func (r Repo) ExcludePath() string { return filepath.Join(r.Common, "info", "exclude") }

// MainTop returns the top of the main tree, if r is a linked worktree of one.
// The repository must point back at r, since anyone can write a .git file.
func (r Repo) MainTop() (string, bool) {
	if r.Dir == r.Common || filepath.Base(r.Common) != ".git" {
		return "", false
	}
	return filepath.Dir(r.Common), r.Genuine()
}

// pointer reads a file that names another path, relative to the file's folder.
func pointer(file, prefix string) string {
	data, err := disk.Settings.Read(file)
	target, ok := strings.CutPrefix(string(data), prefix)
	target = strings.TrimSpace(target)
	if err != nil || !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	real, _ := filepath.EvalSymlinks(target)
	return real
}

// Genuine reports whether r's git folders are really its own. A .git file or
// link can be written to point at any repository.
func (r Repo) Genuine() bool {
	info, err := os.Lstat(filepath.Join(r.Top, ".git"))
	switch {
	case err != nil || info.Mode()&os.ModeSymlink != 0:
		return false
	case info.IsDir():
		return true
	case r.Dir != r.Common:
		return filepath.Dir(r.Dir) == filepath.Join(r.Common, "worktrees") && pointer(filepath.Join(r.Dir, "gitdir"), "") == filepath.Join(r.Top, ".git")
	}
	outer, isSubmodule := Find(filepath.Dir(r.Top))
	return isSubmodule && strings.HasPrefix(r.Dir, filepath.Join(outer.Dir, "modules")+"/")
}

// Upward returns dir and each folder above it, as far as the top of its working
// tree if it is in one.
func Upward(dir string) []string {
	dirs := []string{dir}
	for repo, inRepo := Find(dir); inRepo && len(dir) > len(repo.Top); dirs = append(dirs, dir) {
		dir = filepath.Dir(dir)
	}
	return dirs
}
