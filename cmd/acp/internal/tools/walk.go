package tools

import (
	"context"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/glob"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
)

// A walker visits what the policy shows and git does not ignore, in order of
// name. It follows no link, and never enters .git.
type walker struct {
	files       *sandbox.Policy
	withIgnored bool
	depth       int // how many levels to visit; 0 for all
}

// below yields the physical path and entry of everything below a folder.
func (w walker) below(ctx context.Context, dir string) (iter.Seq2[string, fs.DirEntry], error) {
	entries, err := w.readDir(dir)
	return func(yield func(string, fs.DirEntry) bool) {
		w.visit(dir, entries, w.inherited(dir), 1, func(path string, entry fs.DirEntry) bool { return ctx.Err() == nil && yield(path, entry) })
	}, err
}

func (w walker) visit(dir string, entries []fs.DirEntry, ignore glob.Ignore, level int, yield func(string, fs.DirEntry) bool) bool {
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".gitignore" }) {
		ignore = w.add(ignore, dir, filepath.Join(dir, ".gitignore"))
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() == ".git" || ignore.Has(path, entry.IsDir()) {
			continue
		}
		if !yield(path, entry) {
			return false
		}
		if entry.IsDir() && level != w.depth {
			if inner, err := w.readDir(path); err == nil && !w.visit(path, inner, ignore, level+1, yield) {
				return false
			}
		}
	}
	return true
}

func (w walker) readDir(dir string) ([]fs.DirEntry, error) {
	folder, err := w.files.OpenFile(dir, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	entries, err := folder.ReadDir(-1)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func (w walker) add(ignore glob.Ignore, dir, file string) glob.Ignore {
	if w.withIgnored {
		return nil
	}
	opened, err := w.files.OpenFile(file, os.O_RDONLY)
	if err != nil {
		return ignore // as for git, an unreadable file has no rules
	}
	defer opened.Close()
	rules, _ := disk.Settings.ReadOpen(opened)
	return ignore.With(dir, rules)
}

// inherited returns the rules that reach dir from above.
func (w walker) inherited(dir string) (ignore glob.Ignore) {
	repo, ok := gitdir.Find(dir)
	if !ok {
		return nil
	}
	ignore = w.add(ignore, repo.Top, filepath.Join(filepath.Dir(xdg.Config()), "git", "ignore"))
	ignore = w.add(ignore, repo.Top, filepath.Join(repo.Common, "info", "exclude"))
	above := repo.Top
	for name := range strings.FieldsFuncSeq(strings.TrimPrefix(dir, repo.Top), func(r rune) bool { return r == '/' }) {
		ignore = w.add(ignore, above, filepath.Join(above, ".gitignore"))
		above = filepath.Join(above, name)
		if ignore.Has(above, true) {
			return nil // whoever names an ignored folder wants what is in it
		}
	}
	return ignore
}
