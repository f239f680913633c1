package xdg

import (
	"cmp"
	"path/filepath"
	"strings"
)

// Absolute returns a path from the command line, in which ~ is the home folder.
func Absolute(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(Home(), path[1:])
	}
	absolute, _ := filepath.Abs(path)
	return cmp.Or(absolute, path)
}

// From takes ~ as the home folder, and a relative path as below dir. It does not
// clean the path, since what .. means depends on symbolic links.
func From(dir, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return Home() + path[1:]
	}
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}
