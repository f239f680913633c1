package trust

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/workspace"
)

// ranBeforeTrust reports whether a release that knew nothing of trust has run
// agents in ws. The evidence is a directory that it made outside the project.
func ranBeforeTrust(ws workspace.Dir) bool {
	launched, _ := disk.Files(ws.Path(workspace.Store, "launchers"), ".json")
	var traces []string
	for _, slug := range launched {
		traces = append(traces,
			traceOf(xdg.State(), "agents", ws.Path(slug)),
			traceOf(xdg.Cache(), "sandbox", ws.Project()),
			traceOf(xdg.Cache(), "sandbox", ws.Path("worktrees", slug)))
	}
	return slices.ContainsFunc(traces, func(trace string) bool {
		info, err := os.Stat(trace)
		isOfThisRelease := disk.Exists(filepath.Join(trace, "home"))
		return err == nil && !isOfThisRelease && existedAt(ws, info.ModTime().UnixNano())
	}) && !slices.Contains(ws.Tracked(), workspace.Store)
}

func traceOf(root, kind, path string) string {
	hash := fnv.New64a()
	hash.Write([]byte(path))
	return filepath.Join(root, kind, fmt.Sprintf("%016x", hash.Sum64()))
}

// existedAt tells ws from a later clone at its path. It goes by the times of inode
// changes, which no archive can set.
func existedAt(ws workspace.Dir, nanoseconds int64) bool {
	entries, _ := os.ReadDir(string(ws))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		var info unix.Stat_t
		return unix.Lstat(ws.Path(entry.Name()), &info) == nil && info.Ctim.Nano() <= nanoseconds
	})
}
