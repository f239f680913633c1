package trust

import (
	"path/filepath"
	"slices"

	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Vouches reports whether a project's file of settings, such as .mcp.json, may be
// obeyed because the operator has trusted its workspace as that now stands.
func Vouches(path string) bool {
	// A launcher has required trust, and its agent could run as much by itself.
	if Waived() || sandbox.Inside() && roster.CallerIsAgent() {
		return true
	}
	ws, err := workspace.FindFrom(filepath.Dir(path))
	if err != nil || !slices.Contains(gitdir.Upward(ws.Project()), filepath.Dir(path)) {
		return false
	}
	return Require(ws) == nil
}
