package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// maxFile bounds a file that is read whole, and one line of a log.
const maxFile = 256 << 20

// ErrUnchanged, returned by the function given to [UpdateJSON], ends the update
// with no write and no error.
var ErrUnchanged = errors.New("nothing to change")

// Read returns the content of a regular file of reasonable size. A pipe or
// device in its place is an error, not a wait.
func Read(path string) ([]byte, error) {
	// Not os.Open, whose attempt to poll the file doubles the system calls.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	for err == syscall.EINTR {
		fd, err = syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, pathError("open", path, err)
	}
	defer syscall.Close(fd)
	return readWhole(fd, path)
}

// ReadOpen is [Read] for a file that is already open.
func ReadOpen(file *os.File) ([]byte, error) {
	defer runtime.KeepAlive(file)
	return readWhole(int(file.Fd()), file.Name())
}

func readWhole(fd int, path string) ([]byte, error) {
	var info syscall.Stat_t
	if err := syscall.Fstat(fd, &info); err != nil {
		return nil, pathError("read", path, err)
	}
	if info.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	for data := make([]byte, 0, min(info.Size, maxFile)+1); info.Size <= maxFile && len(data) <= maxFile; {
		data = slices.Grow(data, 1)
		switch n, err := syscall.Read(fd, data[len(data):cap(data)]); {
		case err == syscall.EINTR:
		case err != nil || n == 0:
			return data, pathError("read", path, err)
		default:
			data = data[:len(data)+n]
		}
	}
	return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFile>>20)
}

// errUnreadable refuses a write that could not be read back.
func errUnreadable(path string) error {
	return diag.Hint(fmt.Errorf("%s would pass the limit of %d MiB", path, maxFile>>20), "it was left as it is; delete some records, or store less in them")
}

// Write replaces the content of path.
func Write(path string, data []byte, mode Mode) error {
	lock, err := Acquire(path)
	if err != nil {
		return err
	}
	return lock.Replace(data, mode)
}

// Create writes a new file. If path exists, the error wraps [fs.ErrExist].
func Create(path string, data []byte, mode Mode) error {
	lock, err := Acquire(path)
	if err != nil {
		return err
	}
	defer lock.Release()
	if Exists(path) {
		return pathError("create", path, fs.ErrExist)
	}
	return lock.Replace(data, mode)
}

// Remove deletes path, if it exists, between the changes of other writers.
func Remove(path string) error {
	lock, err := Acquire(path)
	if err != nil {
		return err
	}
	return lock.Remove()
}

// Rename moves a file or folder to a new name in the same folder, durably.
func Rename(old, path string) error {
	if err := os.Rename(old, path); err != nil {
		return pathError("create", path, err)
	}
	return syncFolder(filepath.Dir(path))
}

// Exists reports whether anything, even a dangling link, is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// ReadJSON decodes the file at path into v. A missing file leaves v as it is.
// A damaged or empty one is an error that names the file and line.
func ReadJSON(path string, v any) (found bool, err error) {
	data, err := Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, DecodeJSON(path, data, v)
}

// DecodeJSON is [ReadJSON] for content that has been read from path.
func DecodeJSON(path string, data []byte, v any) error {
	data, err := text.UTF8(path, data)
	if err != nil {
		return err
	}
	if content := bytes.TrimSpace(data); len(content) == 0 || string(content) == "null" {
		return diag.At(path, 1, "the file is empty")
	}
	var bad *jsonx.Error
	if errors.As(jsonx.Unmarshal(data, v), &bad) {
		return diag.At(path, bad.Line, "%s", bad.Reason)
	}
	return nil
}

// WriteJSON replaces the file at path with v.
func WriteJSON(path string, v any, mode Mode) error {
	data, err := jsonx.Indent(v)
	if err != nil {
		return err
	}
	return Write(path, data, mode)
}

// UpdateJSON reads the file at path under its lock, lets change edit the value
// and writes it back. A missing file starts as the zero value. If the file is
// damaged or change fails, nothing is written.
func UpdateJSON[T any](path string, mode Mode, change func(v *T, found bool) error) error {
	lock, err := Acquire(path)
	if err != nil {
		return err
	}
	defer lock.Release()
	var v T
	found, err := ReadJSON(path, &v)
	if err != nil {
		return err
	}
	if err := change(&v, found); errors.Is(err, ErrUnchanged) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := jsonx.Indent(v)
	if err != nil {
		return err
	}
	return lock.Replace(data, mode)
}

// Child returns the path of id+suffix directly inside dir. Every id that comes
// from a user, an agent, a service or a record becomes a path through it.
func Child(dir, id, suffix string) (string, error) {
	const maxName = 240 // 255, less the additions of a lock's name
	if id == "" || id[0] == '.' || len(id+suffix) > maxName || strings.ContainsAny(id, "/\x00\n") {
		return "", diag.Hint(fmt.Errorf("%q cannot be a name", text.Cut(id, 60)),
			"a name has 1 to %d bytes, no slash and no leading dot", maxName-len(suffix))
	}
	return filepath.Join(dir, id+suffix), nil
}

// Files returns the sorted names, less suffix, of the visible files in dir that
// end in suffix. A missing folder has none.
func Files(dir, suffix string) ([]string, error) { return list(dir, suffix, false) }

// Folders returns the sorted names of the visible folders in dir, links to
// folders included. A missing folder has none.
func Folders(dir string) ([]string, error) { return list(dir, "", true) }

func list(dir, suffix string, folders bool) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name, matches := strings.CutSuffix(entry.Name(), suffix)
		if !matches || entry.Name()[0] == '.' {
			continue
		}
		isFolder := entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			target, err := os.Stat(filepath.Join(dir, entry.Name()))
			isFolder = err == nil && target.IsDir()
		}
		if isFolder == folders {
			names = append(names, name)
		}
	}
	return names, nil
}
