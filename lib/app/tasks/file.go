package tasks

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// A file is tasks.json: the unfinished tasks, those that they depend on, and the
// latest completed ones. The rest are in the archive.
type file struct {
	Version int          `json:"version"`
	Archive Archive      `json:"archive"`
	Tasks   []*Task      `json:"tasks"`
	Unknown jsonx.Object `json:",unknown"`
}

const fileVersion = 2

// Paths returns what to watch for changes to tasks.
func Paths(ws workspace.Dir) []string { return []string{path(ws)} }

func path(ws workspace.Dir) string { return ws.Path("store", "tasks", "tasks.json") }

// Load reads all tasks but the archived ones. A file from before there was an
// archive may hold years of tasks, so whoever first reads it moves them out.
func Load(ws workspace.Dir) (*Board, error) {
	b, err := read(ws)
	if err != nil || b.toArchive() == nil {
		return b, err
	}
	lock, err := disk.Acquire(path(ws))
	if err != nil {
		return b, nil // a workspace that is read-only can still be read
	}
	defer lock.Release()
	if b, err = read(ws); err != nil || b.toArchive() == nil {
		return b, err
	}
	if err := b.save(lock); err != nil {
		diag.Warnf("completed tasks were not archived: %v", err)
		return read(ws)
	}
	return b, nil
}

// read takes a bare list too, which is the file's form until it has an archive.
func read(ws workspace.Dir) (*Board, error) {
	var f file
	data, err := disk.Read(path(ws))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	case err != nil:
	case bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \t\r\n"), []byte("{")):
		if err = disk.DecodeJSON(path(ws), data, &f); err == nil && f.Version != fileVersion {
			err = diag.At(path(ws), 1, "expected a list of tasks, or an object with the version %d", fileVersion)
		}
	default:
		err = disk.DecodeJSON(path(ws), data, &f.Tasks)
	}
	if err != nil {
		return nil, err
	}
	b := &Board{Archive: f.Archive, ws: ws, unknown: f.Unknown, byID: make(map[string]*Task, len(f.Tasks))}
	for i, t := range f.Tasks {
		if t == nil || t.ID == "" {
			return nil, fmt.Errorf("%s: task number %d has no id", path(ws), i+1)
		}
		t.Status = cmp.Or(t.Status, Open)
		t.Priority = cmp.Or(t.Priority, "medium")
		t.Version = cmp.Or(t.Version, 1)
		b.add(t)
	}
	return b, nil
}

// save stores b, whose file is locked. Replacing that file is the one step that
// counts: a crash before it leaves only lines past the archive's stated end.
func (b *Board) save(lock *disk.Lock) error {
	if err := b.updateArchive(); err != nil {
		return err
	}
	var content any = file{fileVersion, b.Archive, b.Tasks, b.unknown}
	if b.Archive.Bytes == 0 {
		content = b.Tasks
	}
	data, err := jsonx.Indent(content)
	if err != nil {
		return err
	}
	return lock.Replace(data, disk.Durable)
}
