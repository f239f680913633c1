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
	"termlings/lib/sys/sandbox"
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
		w.visit(dir, entries, glob.Inherited(dir, w.rules), 1, func(path string, entry fs.DirEntry) bool { return ctx.Err() == nil && yield(path, entry) })
	}, err
}

func (w walker) visit(dir string, entries []fs.DirEntry, ignore glob.Ignore, level int, yield func(string, fs.DirEntry) bool) bool {
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".gitignore" }) {
		ignore = ignore.With(dir, w.rules(filepath.Join(dir, ".gitignore")))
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

// rules returns the content of a file of patterns to ignore.
func (w walker) rules(file string) []byte {
	if w.withIgnored {
		return nil
	}
	opened, err := w.files.OpenFile(file, os.O_RDONLY)
	if err != nil {
		return nil // as for git, an unreadable file has no rules
	}
	defer opened.Close()
	rules, _ := disk.Settings.ReadOpen(opened)
	return rules
}
