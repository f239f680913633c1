package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
)

// Physical returns path as an absolute path without links.
func Physical(path string) (string, error) {
	if !filepath.IsAbs(path) {
		here, err := syscall.Getwd()
		if err != nil {
			return "", diag.Hint(fmt.Errorf("find the current folder: %w", err), "change to a folder that exists")
		}
		if path == "." {
			return here, nil
		}
		path = filepath.Join(here, path)
	}
	return filepath.EvalSymlinks(path)
}

// Resolve resolves every link in an absolute path, also where the path or a
// link's target does not exist.
func Resolve(path string) string {
	_, target := Trail(path)
	return target
}

// Trail is [Resolve], and also returns the physical path of each link on the way.
func Trail(path string) (links []string, target string) { return Links(nil).Trail(path) }

// Links remembers where each path leads, or "" for one that is no link. It is for
// resolving many paths at one moment. A nil one remembers nothing.
type Links map[string]string

func (l Links) read(path string) string {
	return strings.TrimPrefix(l.lookUp(path), missing)
}

// missing is what Links remember of a path that is not there. No link can hold it.
const missing = "\x00"

func (l Links) lookUp(path string) string {
	target, known := l[path]
	if known {
		return target
	}
	if l[filepath.Dir(path)] == missing {
		target = missing
	} else if read, err := os.Readlink(path); errors.Is(err, fs.ErrNotExist) {
		target = missing
	} else {
		target = read
	}
	if l != nil {
		l[path] = target
	}
	return target
}

// IsMissing reports whether nothing is at a physical path, by what l remembers.
func (l Links) IsMissing(path string) bool { return l.lookUp(path) == missing }

// Resolve is [Resolve] by what l remembers.
func (l Links) Resolve(path string) string {
	_, target := l.Trail(path)
	return target
}

// Trail is [Trail] by what l remembers.
func (l Links) Trail(path string) (links []string, target string) {
	const mostLinks = 40
	done := "/"
	for todo := strings.Split(path, "/"); len(todo) > 0; {
		name := todo[0]
		todo = todo[1:]
		if name == ".." {
			done = filepath.Dir(done)
		}
		if name == "" || name == "." || name == ".." {
			continue
		}
		next := strings.TrimSuffix(done, "/") + "/" + name
		target := l.read(next)
		if target == "" || len(links) == mostLinks {
			done = next
			continue
		}
		links = append(links, next)
		if filepath.IsAbs(target) {
			done = "/"
		}
		todo = append(strings.Split(target, "/"), todo...)
	}
	return links, done
}

// WithLinks returns dir, and each of its entries that is a symbolic link.
func WithLinks(dir string) []string {
	paths := []string{dir}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == os.ModeSymlink {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
