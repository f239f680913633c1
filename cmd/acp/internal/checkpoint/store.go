package checkpoint

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"termlings/lib/sys/disk"
)

// A store is the folder that holds one work tree's checkpoints: content by its
// sum in objects, an empty file for each checkpoint in taken, and the id of the latest.
//
// Nothing in it is synced. Content is checked against its sum before it is used.
type store string

var (
	errDamaged = errors.New("a checkpoint is damaged")
	errGone    = fmt.Errorf("the checkpoint is gone; they are kept for %d days", keptDays)
)

const keptDays = 30

func (s store) path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

func (s sum) String() string { return hex.EncodeToString(s[:]) }

func (s store) object(id sum) string {
	name := id.String()
	return s.path("objects", name[:2], name[2:])
}

func touch(path string) error {
	now := time.Now()
	return os.Chtimes(path, now, now)
}

func (s store) put(content []byte) (sum, error) {
	id := sum(sha256.Sum256(content))
	path := s.object(id)
	if info, err := os.Stat(path); err == nil && info.Size() == int64(len(content)) {
		return id, touch(path) // which keeps it from being pruned just now
	}
	// Whoever else writes this file writes the same bytes.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	}
	if err != nil {
		return id, err
	}
	_, err = file.Write(content)
	return id, cmp.Or(err, file.Close())
}

func (s store) get(id sum) ([]byte, error) {
	content, err := disk.Read(s.object(id))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errGone
	case err == nil && sha256.Sum256(content) != id:
		os.Remove(s.object(id)) // so that it is stored afresh
		os.Remove(s.path("latest"))
		return nil, errDamaged
	}
	return content, err
}

// load gives a folder its children.
func (s store) load(n *node) error {
	if n.Kind != Folder || n.children != nil {
		return nil
	}
	data, err := s.get(n.sum)
	if err == nil {
		n.children, err = decode(data)
	}
	return err
}

// root returns the top folder of a checkpoint, not yet loaded.
func root(id string) (*node, error) {
	decoded, err := hex.DecodeString(id)
	if err != nil || len(decoded) != sha256.Size {
		return nil, errDamaged
	}
	return &node{State: State{Kind: Folder, sum: sum(decoded)}}, nil
}

// latest returns the last checkpoint of any session, or an absent one.
func (s store) latest() *node {
	id, _ := disk.Read(s.path("latest"))
	top, err := root(string(id))
	if err != nil {
		return new(node)
	}
	return top
}

// renew reports whether a checkpoint is still kept, and keeps it from now on.
func (s store) renew(top *node) bool { return touch(s.path("taken", top.sum.String())) == nil }

func (s store) keep(top *node) error {
	id := top.sum.String()
	if err := os.MkdirAll(s.path("taken"), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(s.path("taken", id), nil, 0o600); err != nil {
		return err
	}
	return disk.Write(s.path("latest"), []byte(id), disk.Disposable)
}

func olderThan(path string, days int) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > time.Duration(days)*24*time.Hour
}

// Prune removes the checkpoints of any work tree that are too old, at most once a day.
func Prune(stores string) {
	mark := filepath.Join(stores, "pruned")
	if disk.Exists(mark) && !olderThan(mark, 1) || os.WriteFile(mark, []byte("\n"), 0o600) != nil {
		return
	}
	names, _ := disk.Folders(stores)
	for _, name := range names {
		store(filepath.Join(stores, name)).prune()
	}
}

func (s store) prune() {
	ids, _ := disk.Files(s.path("taken"), "")
	var kept []string
	for _, id := range ids {
		if olderThan(s.path("taken", id), keptDays) {
			os.Remove(s.path("taken", id))
		} else {
			kept = append(kept, id)
		}
	}
	switch {
	case len(kept) == 0 && olderThan(string(s), 1):
		os.RemoveAll(string(s))
	case len(kept) < len(ids):
		s.sweep(kept)
	}
}

// sweep removes the content that none of these checkpoints has. What is new may
// belong to one that is being taken.
func (s store) sweep(ids []string) {
	used, visited := map[string]bool{}, map[sum]bool{}
	var visit func(*node)
	visit = func(n *node) {
		used[s.object(n.sum)] = true
		if n.Kind == Folder && !visited[n.sum] && s.load(n) == nil {
			visited[n.sum] = true
			for _, child := range n.children {
				visit(&child)
			}
		}
	}
	for _, id := range ids {
		if top, err := root(id); err == nil {
			visit(top)
		}
	}
	filepath.WalkDir(s.path("objects"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !used[path] && olderThan(path, 1) {
			os.Remove(path)
		}
		return nil
	})
}
