package disk

import (
	"fmt"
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
	const mostLinks = 40
	done, links := "/", 0
	for todo := strings.Split(path, "/"); len(todo) > 0; {
		next := filepath.Join(done, todo[0])
		todo = todo[1:]
		if next == done {
			continue
		}
		target, err := os.Readlink(next)
		if err != nil || links == mostLinks {
			done = next
			continue
		}
		links++
		if filepath.IsAbs(target) {
			done = "/"
		}
		todo = append(strings.Split(target, "/"), todo...)
	}
	return done
}
