package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
)

// A movedDir holds guarded files, and the sandbox has renamed it.
type movedDir struct {
	origin string
	info   fs.FileInfo
	// places are where it can be now, the older first.
	places []string
	at     time.Time
}

func (d *movedDir) isAt(place string) bool {
	info, err := os.Lstat(place)
	return err == nil && os.SameFile(d.info, info)
}

// hasTaken reports whether a file is missing because the directory is elsewhere, or
// was until a moment ago.
func (d *movedDir) hasTaken(path string) bool {
	holds := func(place string) bool {
		info, err := os.Lstat(place + path[len(d.origin):])
		return err == nil && !info.IsDir() && d.isAt(place)
	}
	return within(d.origin, path) && slices.ContainsFunc(d.places, holds) && (!disk.Exists(d.origin) || disk.Exists(path))
}

// forgetOldMoves ends the wait for a directory, since the user's own tools meanwhile
// run without its settings.
func (g *guard) forgetOldMoves() {
	g.moved = slices.DeleteFunc(g.moved, func(dir *movedDir) bool { return time.Since(dir.at) > restTime })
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
