package requests

import (
	"cmp"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// A Follower lists the pending requests again and again. It does not open a
// request a second time once it has seen it closed.
type Follower struct{ closed map[string]bool }

// Pending returns the requests that wait for an answer, the oldest first.
func (f *Follower) Pending(ws workspace.Dir) (pending []Request, err error) {
	if f.closed == nil {
		f.closed = map[string]bool{}
	}
	names, err := disk.Files(folder(ws), ".json")
	for _, id := range names {
		if f.closed[id] {
			continue
		}
		switch r, err := read(ws, id); {
		case err != nil: // List warns of it
		case r.Status == Pending:
			pending = append(pending, r)
		default:
			f.closed[id] = true
		}
	}
	slices.SortStableFunc(pending, func(a, b Request) int { return cmp.Compare(a.TS, b.TS) })
	return pending, err
}
