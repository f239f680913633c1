// Package disk changes files so that concurrent writers lose nothing, readers
// never see half a file, and success means that the data is on disk.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrLocked is what [TryLock] returns when another process holds the lock.
var ErrLocked = errors.New("held by another process")

// A Lock is the exclusive right to change one path, which need not exist.
//
// It is an flock on a hidden sibling that also serves as the temporary file of
// [Lock.Replace]. So a crash frees the lock, and the next writer reuses
// whatever the crash left.
type Lock struct {
	path string
	file *os.File
}

// Acquire waits for the lock on path, making its folder if need be.
func Acquire(path string) (*Lock, error) { return acquire(path, syscall.LOCK_EX) }

// TryLock is [Acquire] without the wait.
func TryLock(path string) (*Lock, error) { return acquire(path, syscall.LOCK_EX|syscall.LOCK_NB) }

func acquire(path string, how int) (*Lock, error) {
	name := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock")
	for {
		file, err := create(name, os.O_RDWR|syscall.O_NOFOLLOW)
		if err != nil {
			return nil, pathError("write", path, err)
		}
		if err := flock(file, how); err != nil {
			file.Close()
			return nil, pathError("lock", path, err)
		}
		// The last holder removed or renamed the file that we waited for.
		if info, current := stillAt(file, name); current {
			lock := &Lock{path, file}
			if info.Size() > 0 {
				lock.undoTornAppend()
			}
			return lock, nil
		}
		file.Close()
	}
}

func flock(file *os.File, how int) error {
	for {
		switch err := syscall.Flock(int(file.Fd()), how); err {
		case syscall.EINTR:
		case syscall.EWOULDBLOCK:
			return ErrLocked
		default:
			return err
		}
	}
}

func stillAt(file *os.File, name string) (fs.FileInfo, bool) {
	held, heldErr := file.Stat()
	named, namedErr := os.Lstat(name)
	return held, heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func isAt(file *os.File, name string) bool {
	_, current := stillAt(file, name)
	return current
}

// Held reports whether the lock still guards its path: it does not once
// somebody has deleted its folder.
func (l *Lock) Held() bool { return l.file != nil && isAt(l.file, l.file.Name()) }

// Release gives up the lock. It may be called again, and after Replace.
func (l *Lock) Release() {
	if l.file == nil {
		return
	}
	if l.Held() {
		os.Remove(l.file.Name())
	}
	l.file.Close()
	l.file = nil
}

// A Mode says how a file is written.
type Mode int

const (
	Durable    Mode = iota // synced; an existing file keeps its permissions
	Secret                 // synced, and readable by its owner alone
	Disposable             // whole for every reader, but not synced
)

// Replace makes data the content of the locked path and releases the lock.
func (l *Lock) Replace(data []byte, mode Mode) error {
	defer l.Release()
	if len(data) > maxFile {
		return errUnreadable(l.path)
	}
	if mode == Secret {
		return pathError("write", l.path, l.replaceSecret(data))
	}
	return pathError("write", l.path, install(l.file, l.path, data, mode))
}

// replaceSecret does not reuse the lock file, which others could have opened
// while it was still readable.
func (l *Lock) replaceSecret(data []byte) error {
	name := l.file.Name() + "-secret"
	os.Remove(name)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(name)
	defer file.Close()
	return install(file, l.path, data, Secret)
}

func install(temp *os.File, path string, data []byte, mode Mode) error {
	if old, err := os.Stat(path); err == nil && mode == Durable {
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if _, err := temp.WriteAt(data, 0); err != nil {
		return err
	}
	if err := temp.Truncate(int64(len(data))); err != nil {
		return err
	}
	if mode == Disposable {
		return os.Rename(temp.Name(), path)
	}
	if err := temp.Sync(); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// Remove deletes the locked path, if it exists, and releases the lock.
func (l *Lock) Remove() error {
	defer l.Release()
	if err := os.Remove(l.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return syncFolder(filepath.Dir(l.path))
}

// create opens name, making it and its folders if need be.
func create(name string, flags int) (*os.File, error) {
	file, err := os.OpenFile(name, flags|os.O_CREATE, 0o666)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := makeFolder(filepath.Dir(name)); err != nil {
		return nil, err
	}
	return os.OpenFile(name, flags|os.O_CREATE, 0o666)
}

// Anchor is the name of a directory that no write makes by itself. So a process whose
// project has been moved or deleted does not make it again.
const Anchor = ".termlings"

// MakeFolder makes a directory and its parents, but for an [Anchor].
func MakeFolder(dir string) error {
	if Exists(dir) {
		return nil
	}
	return makeFolder(dir)
}

// makeFolder syncs each parent, or a power cut could take a new folder away
// with the synced files in it.
func makeFolder(dir string) error {
	if filepath.Base(dir) == Anchor && !Exists(dir) {
		return &fs.PathError{Op: "open", Path: dir, Err: fs.ErrNotExist}
	}
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		if err = makeFolder(filepath.Dir(dir)); err == nil {
			err = os.Mkdir(dir, 0o777)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(filepath.Dir(dir))
}

func syncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	// Some network and virtual file systems cannot sync a folder.
	if err := folder.Sync(); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// pathError names the user's file in place of our temporary one.
func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	var errno syscall.Errno
	if errors.As(err, &errno) {
		err = errno
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// OpenLocked waits for a lock that a child process can inherit, and returns its
// file, emptied. The lock lasts until all who have that file have closed it.
func OpenLocked(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != syscall.EINTR {
			break
		}
	}
	if err = errors.Join(err, file.Truncate(0)); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
