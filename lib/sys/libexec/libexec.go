// Package libexec finds the other tools of this installation.
package libexec

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"termlings/lib/sys/diag"
)

// version is set by the Makefile, through the linker.
var version = "devel"

// Version returns the version of this build.
func Version() string { return version }

// Dir returns the folder that holds the tools: TERMLINGS_EXEC_PATH, or else the
// one found from the running binary, so that an installation can be moved.
func Dir() string {
	if dir := os.Getenv("TERMLINGS_EXEC_PATH"); dir != "" {
		if absolute, err := filepath.Abs(dir); err == nil {
			return absolute
		}
	}
	return installed()
}

// installed is found once, since an upgrade may rename the folder of a running binary.
var installed = sync.OnceValue(func() string {
	self, _ := os.Executable()
	if real, err := filepath.EvalSymlinks(self); err == nil {
		self = real
	}
	// bin/termlings is a link into the tools' folder, or a copy of that link's target.
	dir := filepath.Dir(self)
	if _, err := os.Stat(filepath.Join(dir, "help")); err != nil {
		return filepath.Join(dir, "..", "libexec", "termlings")
	}
	return dir
})

// Path returns the path of an installed tool.
func Path(tool string) (string, error) {
	dir := Dir()
	path := filepath.Join(dir, tool)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || strings.ContainsRune(tool, '/') {
		return "", diag.Hint(fmt.Errorf("the tool %q is not installed in %s", tool, dir),
			"install termlings again, or set TERMLINGS_EXEC_PATH to the folder of its tools")
	}
	return path, nil
}

// LinkInto makes a directory that puts termlings, and nothing else, on a PATH.
func LinkInto(bin string) error {
	if err := os.MkdirAll(bin, 0o700); err != nil {
		return err
	}
	if err := os.Symlink(filepath.Join(Dir(), "termlings"), filepath.Join(bin, "termlings")); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
