package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
)

// What a checkpoint holds at most.
const (
	largestFile = disk.Limit(16 << 20)
	mostEntries = 300_000
	mostBytes   = 1 << 30
	deepest     = 128
)

// ErrTooLarge is wrapped by the error for a work tree that is beyond those limits.
var ErrTooLarge = errors.New("too large for checkpoints")

// A Tree is a work tree and its checkpoints. One goroutine may use it at a time.
type Tree struct {
	dir   string
	store store
	last  *node
	// also are held even if git ignores them, with the folders above them.
	also map[string]bool
}

// Open returns the tree at the physical path dir, whose checkpoints are in a folder
// of their own. It touches neither.
func Open(dir, storeDir string) *Tree {
	return &Tree{dir: dir, store: store(storeDir), last: new(node), also: map[string]bool{}}
}

// Include has later checkpoints hold a physical path even if git ignores it. It
// reports whether the latest one skipped it.
func (t *Tree) Include(path string) (skipped bool) {
	relative, inside := t.Relative(path)
	if !inside {
		return false
	}
	t.include(relative)
	return t.last.find(relative).Kind == Skipped
}

// Relative returns the name that changes have for an absolute path.
func (t *Tree) Relative(path string) (relative string, inside bool) {
	return strings.CutPrefix(path, t.dir+"/")
}

func (t *Tree) include(relative string) {
	for ; relative != "." && !t.also[relative]; relative = filepath.Dir(relative) {
		t.also[relative] = true
	}
}

// find returns an entry of a checkpoint that is all in memory.
func (n *node) find(relative string) *node {
	for name := range strings.SplitSeq(relative, "/") {
		n = n.child(name)
	}
	return n
}

// Take records the tree as it is, and returns the checkpoint's id. It reads only
// the files that have changed since the last one.
func (t *Tree) Take(ctx context.Context) (string, error) {
	if t.dir == "/" || t.dir == disk.Resolve(xdg.Home()) {
		return "", fmt.Errorf("all of %s is %w", t.dir, ErrTooLarge)
	}
	old := t.last
	if old.Kind == Absent {
		old = t.store.latest()
	}
	if !t.store.renew(old) {
		old = new(node)
	}
	folder, err := openFolder(unix.AT_FDCWD, t.dir)
	if err != nil {
		return "", &fs.PathError{Op: "open", Path: t.dir, Err: err}
	}
	defer folder.Close()
	s := newScan(ctx, t)
	top := &node{State: State{Kind: Folder}}
	s.look(folder, top, old, place{ignore: s.inherited})
	if err := s.failure(); err != nil {
		return "", err
	}
	if top.unsaved {
		s.save(folder, top)
		if err := s.failure(); err != nil {
			return "", err
		}
		if err := t.store.keep(top); err != nil {
			return "", err
		}
	}
	t.last = top
	return top.sum.String(), nil
}

func openFolder(parent int, name string) (*os.File, error) {
	return openAt(parent, name, unix.O_RDONLY|unix.O_DIRECTORY)
}

func openAt(parent int, name string, flags int) (*os.File, error) {
	fd, err := unix.Openat(parent, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func readAt(parent int, name string) ([]byte, error) {
	file, err := openAt(parent, name, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return largestFile.ReadOpen(file)
}
