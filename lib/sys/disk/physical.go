package disk

import (
	"fmt"
	"path/filepath"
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
