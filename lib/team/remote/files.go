package remote

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// The frames that copy one file: a change, its content, and an end.
const (
	frameChange  frame.Kind = 'F'
	frameContent frame.Kind = 'C'
	frameWhole   frame.Kind = 'W'
)

// A Listing holds files and symbolic links, by their names within a place.
type Listing map[string]Entry

// An Entry is what tells one state of a file from another.
type Entry struct {
	Mode fs.FileMode `json:"mode"`
	Size int64       `json:"size"`
	// Changed is in microseconds.
	Changed int64  `json:"changed"`
	Link    string `json:"link"`
	// End is a checksum of a transcript's last bytes.
	End uint32 `json:"end"`
}

// Add lists what is at path as name, and all below that wanted takes. It follows no link.
func (l Listing) Add(path, name string, wanted func(below string) bool) {
	filepath.WalkDir(path, func(found string, entry fs.DirEntry, err error) error {
		within, _ := below(path, found)
		if err != nil || entry.IsDir() || !wanted(within) {
			return nil
		}
		info, err := entry.Info()
		if link, linkErr := os.Readlink(found); linkErr == nil {
			l[filepath.Join(name, within)] = Entry{Link: link}
		} else if err == nil && info.Mode().IsRegular() {
			l[filepath.Join(name, within)] = Entry{Mode: info.Mode(), Size: info.Size(), Changed: info.ModTime().UnixMicro()}
		}
		return nil
	})
}

// Anything is the filter that takes all.
func Anything(string) bool { return true }

// A change makes a file what its entry says, from Offset on.
type change struct {
	Name   string `json:"name"`
	Entry  Entry  `json:"entry"`
	Offset int64  `json:"offset"`
	Gone   bool   `json:"gone"`
}

func (c change) send(conn *frame.Conn, content io.Reader) error {
	if err := conn.SendJSON(frameChange, c); err != nil {
		return err
	}
	if content != nil {
		if _, err := io.Copy(conn.Writer(frameContent), content); err != nil {
			return err
		}
	}
	return conn.Send(frameWhole, nil)
}

// A Receiver writes the files that come on a connection. A new one appears whole.
type Receiver struct {
	Root *os.Root
	// Admit returns where in Root a file goes, or "" to refuse it.
	Admit func(name string, entry *Entry) string

	change change
	file   *os.File
	temp   string
}

// Take ignores a frame that is not one of a file's.
func (r *Receiver) Take(kind frame.Kind, payload []byte) (err error) {
	switch {
	case kind == frameChange:
		err = r.begin(payload)
	case kind == frameContent && r.file != nil:
		_, err = r.file.Write(payload)
	case kind == frameWhole && r.file != nil:
		err = r.finish()
	}
	if err != nil {
		r.file.Close()
		r.file = nil
		err = fmt.Errorf("copy %s: %w", text.Line(r.change.Name), err)
	}
	return err
}

func (r *Receiver) begin(payload []byte) (err error) {
	r.file.Close()
	r.file = nil
	r.change = change{}
	c := &r.change
	if err := jsonx.Unmarshal(payload, c); err != nil {
		return err
	}
	name := r.Admit(c.Name, &c.Entry)
	if name == "" {
		return fs.ErrPermission
	}
	c.Name = name
	if c.Gone {
		return r.Root.RemoveAll(name)
	}
	if err := r.makeFolder(filepath.Dir(name)); err != nil {
		return err
	}
	r.temp = ""
	switch {
	case c.Entry.Link != "":
		return errors.Join(r.Root.RemoveAll(name), r.Root.Symlink(c.Entry.Link, name))
	case c.Offset > 0:
		if r.file, err = r.Root.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
			_, err = r.file.Seek(c.Offset, io.SeekStart)
		}
	default:
		r.temp = filepath.Join(filepath.Dir(name), ".termlings-arriving")
		r.Root.RemoveAll(r.temp)
		r.file, err = r.Root.OpenFile(r.temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, c.Entry.Mode.Perm()|0o600)
	}
	return err
}

// makeFolder replaces a link or a file that is where a directory now is.
func (r *Receiver) makeFolder(name string) error {
	if name == "." {
		return nil
	}
	if err := r.makeFolder(filepath.Dir(name)); err != nil {
		return err
	}
	if info, err := r.Root.Lstat(name); err == nil && !info.IsDir() {
		r.Root.Remove(name)
	}
	return r.Root.MkdirAll(name, 0o700)
}

func (r *Receiver) finish() error {
	err := r.file.Close()
	r.file = nil
	if err != nil || r.temp == "" {
		return err
	}
	if changed := r.change.Entry.Changed; changed != 0 {
		r.Root.Chtimes(r.temp, time.Time{}, time.UnixMicro(changed))
	}
	if info, err := r.Root.Lstat(r.change.Name); err == nil && info.IsDir() {
		r.Root.RemoveAll(r.change.Name)
	}
	return r.Root.Rename(r.temp, r.change.Name)
}
