package sandbox

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A file is one that is not a directory, as the guard has seen it.
type file struct {
	info fs.FileInfo
	// content is that of a regular file, or where a symbolic link leads.
	content []byte
	// partial means that it is too large to keep.
	partial bool
	// seenAt is the count of the sandbox's writes when this inode was first seen.
	seenAt uint64
}

func (f file) equal(other file) bool {
	return f.info.Mode() == other.info.Mode() && f.info.Size() == other.info.Size() && bytes.Equal(f.content, other.content) &&
		(!f.partial || os.SameFile(f.info, other.info) && f.info.ModTime().Equal(other.info.ModTime()))
}

// A snapshot holds files by their physical paths.
type snapshot map[string]file

// add takes in path and all that is below it. In place of a directory above path,
// up to top, it takes whatever else is there, since that decides where path leads.
func (s snapshot) add(top, path string) {
	for _, dir := range between(top, path) {
		if info, err := os.Lstat(dir); err != nil {
			return
		} else if !info.IsDir() {
			s.addFile(dir, info)
			return
		}
	}
	filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(path, ".sample") {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			s.addFile(path, info)
		}
		return nil
	})
}

func (s snapshot) addFile(path string, info fs.FileInfo) {
	const largest = 1 << 20
	f := file{info: info, partial: info.Size() > largest}
	if target, err := os.Readlink(path); err == nil {
		f.content = []byte(target)
	} else if info.Mode().IsRegular() && !f.partial {
		if opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0); err == nil {
			f.content, _ = io.ReadAll(io.LimitReader(opened, largest))
			opened.Close()
		}
	}
	s[path] = f
}

// writeTo makes the file again at name, in place of whatever is there.
func (f file) writeTo(root *os.Root, name string) error {
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	if f.info.Mode()&fs.ModeSymlink != 0 {
		return root.Symlink(string(f.content), name)
	}
	written, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = written.Write(f.content)
	return errors.Join(err, written.Chmod(f.info.Mode().Perm()), written.Close())
}
