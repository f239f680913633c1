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
