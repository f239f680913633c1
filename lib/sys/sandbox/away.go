package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
)

// A movedDir holds guarded files, and the sandbox has renamed it.
type movedDir struct {
	origin string
	info   fs.FileInfo
	// places are where it can be now, the older first.
	places []string
}

func (d *movedDir) isAt(place string) bool {
	info, err := os.Lstat(place)
	return err == nil && os.SameFile(d.info, info)
}

// hasTaken reports whether a file is missing because the directory is elsewhere, or
// was until a moment ago.
func (d *movedDir) hasTaken(path string) bool {
	return within(d.origin, path) && slices.ContainsFunc(d.places, d.isAt) && (!disk.Exists(d.origin) || disk.Exists(path))
}

// isAway reports whether a missing file has gone with its directory or its repository.
// Nothing runs from there meanwhile, and if the file were put back, a command that had
// moved the directory aside would move it back into the new one.
func (g *guard) isAway(path string) bool {
	if slices.ContainsFunc(g.moved, func(dir *movedDir) bool { return dir.hasTaken(path) }) {
		return true
	}
	if filepath.Base(path) == ".git" {
		return !disk.Exists(filepath.Dir(path))
	}
	top, _, isInGit := strings.Cut(path, "/.git/")
	return isInGit && !disk.Exists(top+"/.git")
}
