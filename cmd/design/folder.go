package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"termlings/cmd/design/internal/source"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

const (
	suffix = ".design.tsx"
	// The limits of the walk through the design folder.
	maxFolderDepth = 8
	maxEntries     = 10000
)

// A folder is the workspace's designs, as a caller may reach them. Agents write
// there and this tool runs outside their sandboxes, so nothing in it is opened
// but through its two kinds of files.
type folder struct {
	ws workspace.Dir
	// own is for what the caller typed, and shared for what the folder holds.
	own, shared confine.Files
}

// A design is a parsed file.
type design struct {
	*source.Design
	file string // absolute
}

func openFolder(c *gate.Call) (f folder, err error) {
	f.ws = c.WS
	if f.own, err = confine.CallerFiles(c.WS, c.Caller); err == nil {
		f.shared, err = f.own.Shared(c.WS)
	}
	return f, err
}

func (f folder) dir() string { return f.ws.Path("design") }

// shown returns a path from the project's folder, if it is in there.
func (f folder) shown(file string) string {
	if inside, ok := strings.CutPrefix(file, f.ws.Project()+"/"); ok {
		return inside
	}
	return file
}

func isDesign(file string) bool {
	return strings.EqualFold(file[max(0, len(file)-len(suffix)):], suffix)
}

// nameOf returns the name of a file for which isDesign holds.
func nameOf(file string) string {
	name := filepath.Base(file)
	return name[:len(name)-len(suffix)]
}

// files returns the paths of all designs, sorted.
func (f folder) files() ([]string, error) {
	if !disk.Exists(f.dir()) {
		return nil, nil
	}
	w := walk{files: f.shared, left: maxEntries}
	if err := w.enter(f.dir(), 0); err != nil {
		return nil, err
	}
	slices.Sort(w.found)
	return w.found, nil
}

type walk struct {
	files confine.Files
	left  int
	found []string
}

func (w *walk) enter(dir string, depth int) error {
	entries, err := w.entries(dir)
	for _, entry := range entries {
		switch name, path := entry.Name(), filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(name, "."):
		case !entry.IsDir():
			if isDesign(name) {
				w.found = append(w.found, path)
			}
		case name == "components" && depth > 0:
		case depth == maxFolderDepth:
			diag.Warnf("%s is not searched, being more than %d folders deep", path, maxFolderDepth)
		default:
			if err := w.enter(path, depth+1); err != nil {
				diag.Warnf("%v", err)
			}
		}
	}
	return err
}

func (w *walk) entries(dir string) ([]fs.DirEntry, error) {
	open, err := w.files.Open(dir)
	if err != nil {
		return nil, err
	}
	defer open.Close()
	var entries []fs.DirEntry
	for err == nil && w.left > 0 {
		var some []fs.DirEntry
		some, err = open.ReadDir(w.left)
		entries = append(entries, some...)
		w.left = w.left - len(some)
	}
	if err == nil {
		diag.Warnf("the design folder has more than %d entries, and the rest are not searched", maxEntries)
	} else if err != io.EOF {
		return entries, err
	}
	return entries, nil
}

// readAtMost reads one byte more than most, so that too much can be told.
func readAtMost(files confine.Files, path string, most int64) ([]byte, error) {
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most+1))
}

func (f folder) read(files confine.Files, file string) (design, error) {
	data, err := readAtMost(files, file, source.MaxBytes)
	if err != nil {
		return design{}, err
	}
	return design{source.Parse(f.shown(file), nameOf(file), data), file}, nil
}

// find returns the design that a path, a file's name or a meta.id stands for.
func (f folder) find(typed string) (design, error) {
	if isDesign(typed) {
		return f.findPath(typed)
	}
	files, err := f.files()
	if err != nil {
		return design{}, err
	}
	matches := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return nameOf(file) != typed })
	var known []string
	if len(matches) == 0 {
		for _, file := range files {
			d, err := f.read(f.shared, file)
			known = append(known, nameOf(file))
			if err == nil && d.ID == typed {
				matches = append(matches, file)
			}
		}
	}
	switch len(matches) {
	case 0:
		return design{}, diag.Unknown("design", typed, known, "list designs with 'termlings design list', or start one with 'termlings design init'")
	case 1:
		return f.read(f.shared, matches[0])
	}
	return design{}, diag.Hint(fmt.Errorf("%q could be %s or %s", typed, f.shown(matches[0]), f.shown(matches[1])), "give the path")
}

// findPath looks in the caller's folder, their work tree, and the design folder.
func (f folder) findPath(typed string) (d design, err error) {
	places := []string{f.own.Abs(typed), under(f.own.Tree(f.ws), typed), under(f.dir(), typed)}
	if strings.HasPrefix(typed, f.shown(f.dir())+"/") { // not a worktree's stale copy
		places = []string{under(f.ws.Project(), typed)}
	}
	for _, file := range places {
		files := f.own
		if strings.HasPrefix(file, f.dir()+"/") {
			files = f.shared
			if !disk.Exists(f.dir()) {
				continue
			}
		}
		if d, err = f.read(files, file); !errors.Is(err, fs.ErrNotExist) {
			return d, err
		}
	}
	return d, diag.Hint(fmt.Errorf("there is no file %s", typed), "list designs with 'termlings design list'")
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
