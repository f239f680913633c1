package records

import (
	"termlings/lib/sys/disk"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A replacement is one line of an app's replaced.jsonl.
type replacement struct {
	TS  int64  `json:"ts"`
	By  string `json:"by"`
	Was any    `json:"was"`
}

// Keep saves records that actor is about to change or delete, in the log beside the
// app's other files in store. Call it first: a change must not outrun its copy.
func Keep[T any](ws workspace.Dir, actor roster.Caller, store string, old ...T) error {
	if len(old) == 0 {
		return nil
	}
	lines := make([]replacement, len(old))
	for i, was := range old {
		lines[i] = replacement{Now(), actor.Address(), was}
	}
	return disk.Append(ws.Path("store", store, "replaced.jsonl"), lines...)
}
