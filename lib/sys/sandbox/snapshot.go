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
	"time"
)

// A file is one that is not a directory, as the guard has seen it. The zero file
// stands for none.
type file struct {
	Exists bool
	Mode   fs.FileMode
	// Content is that of a regular file, or where a symbolic link leads.
	Content []byte
	// Partial means that it is too large to keep, or cannot be read.
	Partial bool

	info   fs.FileInfo
	readAt time.Time
	// seenAt is the count of the sandbox's calls, none of which can have left this inode open.
	seenAt uint64
	// isAway means that it is missing, and that [isAway] has let it be.
	isAway bool
	// isLent means that it was there before its role, so it need not be the user's.
	isLent bool
}

func (f file) equal(other file) bool {
	sameLarge := !f.Partial || os.SameFile(f.info, other.info) && f.info.Size() == other.info.Size() && f.info.ModTime().Equal(other.info.ModTime())
	return f.Exists == other.Exists && f.Mode == other.Mode && f.Partial == other.Partial && bytes.Equal(f.Content, other.Content) && sameLarge
}

// isAt reports whether this very file is still at path, unchanged.
func (f file) isAt(path string) bool {
	now, err := os.Lstat(path)
	return err == nil && os.SameFile(f.info, now) && changeTime(now).Equal(changeTime(f.info)) && now.Size() == f.info.Size()
}

// names returns how many hard links a file had.
func (f file) names() uint64 {
	if f.info == nil {
		return 0
	}
	return uint64(f.info.Sys().(*syscall.Stat_t).Nlink)
}

func (f file) isLink() bool { return f.Mode&fs.ModeSymlink != 0 }

// kind is the part of the mode that decides whether a file runs.
func (f file) kind() fs.FileMode { return f.Mode & (fs.ModeType | 0o100) }

// alike is equal, but for who may read and write.
func (f file) alike(other file) bool {
	f.Mode = f.kind()
	other.Mode = other.kind()
	return f.equal(other)
}

// neverRun ends the names of the hooks that git ships switched off.
const neverRun = ".sample"

// A snapshot holds files by their physical paths.
type snapshot map[string]file

// add takes in path and all that is below it. In place of a directory above path,
// up to top, it takes whatever else is there, since that decides where path leads.
func (s snapshot) add(top, path string) {
	if s.reach(top, path) {
		s.addBelow(path)
	}
}

// reach reports whether there are only directories between top and path.
func (s snapshot) reach(top, path string) bool {
	for _, dir := range between(top, path) {
		if !s.enter(dir) {
			return false
		}
	}
	return true
}

func (s snapshot) addBelow(path string) {
	if !s.enter(path) {
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), neverRun) {
			s.addBelow(filepath.Join(path, entry.Name()))
		}
	}
}

// enter reports whether path is a directory, and takes in anything else. Git can
// run a hook from a directory that nobody may list, so such a mode is undone.
func (s snapshot) enter(path string) bool {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return false
	case !info.IsDir():
		s.addFile(path, info)
		return false
	case info.Mode().Perm()&0o500 != 0o500:
		os.Chmod(path, info.Mode().Perm()|0o500)
	}
	return true
}

// largestKept is the size beyond which a file is [file.Partial].
const largestKept = 1 << 20

func (s snapshot) addFile(path string, info fs.FileInfo) {
	f := file{Exists: true, Mode: info.Mode(), info: info, readAt: time.Now(), Partial: info.Size() > largestKept}
	if target, err := os.Readlink(path); err == nil {
		f.Content = []byte(target)
	} else if info.Mode().IsRegular() && !f.Partial {
		opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
		if errors.Is(err, fs.ErrNotExist) {
			return
		}
		if f.Partial = err != nil; !f.Partial {
			f.Content, _ = io.ReadAll(io.LimitReader(opened, largestKept))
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
	if f.isLink() {
		return root.Symlink(string(f.Content), name)
	}
	written, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = written.Write(f.Content)
	return errors.Join(err, written.Chmod(f.Mode.Perm()), written.Close())
}
