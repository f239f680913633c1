// Package landings owns the records of landings: requests to put an agent's
// commits on the operator's branch. The land tool works through them.
package landings

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// A State is where a landing stands.
type State string

const (
	Queued   State = "queued"
	Checking State = "checking"
	InReview State = "review"
	Waiting  State = "waiting" // for the operator's work to be out of the way
	Moving   State = "moving"

	Landed     State = "landed"
	Passed     State = "passed" // a dry run
	Conflict   State = "conflict"
	Failed     State = "failed"
	Rejected   State = "rejected"
	Superseded State = "superseded"
)

// Final reports whether a landing in that state is decided.
func (s State) Final() bool {
	return !slices.Contains([]State{Queued, Checking, InReview, Waiting, Moving}, s)
}

// A Landing is one request. termlings-land(1) describes the fields.
type Landing struct {
	ID    string `json:"id"`
	Agent string `json:"agent"`
	// By is the address of whoever asked.
	By     string `json:"by"`
	Task   string `json:"task,omitempty"`
	Target string `json:"target"`
	DryRun bool   `json:"dryRun,omitempty"`
	// Undoes is the id of the landing that this one reverts.
	Undoes string `json:"undoes,omitempty"`
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Files are those that conflict, or are in the way.
	Files []string `json:"files,omitempty"`
	// Output is the end of what a failed check printed.
	Output string `json:"output,omitempty"`

	// Head is the last commit as its author made it. It never changes, so an
	// approval is of exactly that change.
	Head string `json:"head"`
	// Commits are the rebased commits, the oldest first, and Onto is their base.
	Onto      string   `json:"onto,omitempty"`
	Commits   []Commit `json:"commits"`
	RebasedAt int64    `json:"rebasedAt,omitempty"`
	Checked   Checked  `json:"checked,omitzero"`

	// Guarded are the changed paths that only the operator can approve.
	Guarded []string `json:"guarded,omitempty"`
	// Reviewer is the address of whoever must approve next, and Request the id
	// of the question if that is the operator.
	Reviewer  string     `json:"reviewer,omitempty"`
	Request   string     `json:"request,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	// AfterFailed means that settings.land.after did.
	AfterFailed bool `json:"afterFailed,omitempty"`

	CreatedAt int64        `json:"createdAt"`
	UpdatedAt int64        `json:"updatedAt"`
	Unknown   jsonx.Object `json:",unknown"`
}

// A Commit is one that lands.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// Checked says which check has passed on which commit.
type Checked struct {
	Commit  string `json:"commit"`
	Command string `json:"command"`
}

// An Approval is one reviewer's yes.
type Approval struct {
	By string `json:"by"`
	At int64  `json:"at"`
	// Guarded is what the landing's field held at that time.
	Guarded []string `json:"guarded,omitempty"`
}

// Tip returns the commit that the branch moves to, once there is one.
func (l Landing) Tip() string {
	if len(l.Commits) == 0 {
		return l.Onto
	}
	return l.Commits[len(l.Commits)-1].ID
}

// Author returns the address of the agent.
func (l Landing) Author() string { return "agent:" + l.Agent }

// OpenFolder returns the directory of the landings that are not over. Each has
// a file there, until it becomes a line of the log of past ones.
func OpenFolder(ws workspace.Dir) string { return ws.Path("store", "landings", "open") }

func pastPath(ws workspace.Dir) string { return ws.Path("store", "landings", "past.jsonl") }

func openPath(ws workspace.Dir, id string) (string, error) {
	return disk.Child(OpenFolder(ws), id, ".json")
}

// Open returns the landings that are not over, the oldest first.
func Open(ws workspace.Dir) (open []Landing, err error) {
	names, err := disk.Files(OpenFolder(ws), ".json")
	for _, id := range names {
		var l Landing
		path, _ := openPath(ws, id)
		if found, err := disk.ReadJSON(path, &l); err != nil {
			diag.Warnf("skipped a landing: %v", err)
		} else if found {
			open = append(open, l)
		}
	}
	return open, err
}

// Past yields the landings that are over, the newest first.
func Past(ws workspace.Dir) iter.Seq2[Landing, error] {
	return disk.ReadLogBackward[Landing](pastPath(ws))
}

// Get returns the landing with exactly that id, and whether it is still open.
func Get(ws workspace.Dir, id string) (l Landing, open bool, err error) {
	path, err := openPath(ws, id)
	if err != nil {
		return l, false, err
	}
	if open, err = disk.ReadJSON(path, &l); err != nil || open {
		return l, open, err
	}
	for l, err := range Past(ws) {
		if err != nil || l.ID == id {
			return l, false, err
		}
	}
	return l, false, fmt.Errorf("the landing %s: %w", id, fs.ErrNotExist)
}

// Find returns the landing that an id or an unambiguous prefix stands for.
func Find(ws workspace.Dir, typed string) (Landing, error) {
	if l, _, err := Get(ws, typed); !errors.Is(err, fs.ErrNotExist) {
		return l, err
	}
	all, err := Open(ws)
	if err != nil {
		return Landing{}, err
	}
	for l, err := range Past(ws) {
		if err != nil {
			return l, err
		}
		all = append(all, l)
	}
	i, err := ids.Match(all, func(l Landing) string { return l.ID }, typed, "landing", "land list")
	if err != nil {
		return Landing{}, err
	}
	return all[i], nil
}

// NewID returns an id that sorts after those made before it.
func NewID() string { return ids.Stamped("land", time.Now(), 6) }

// Add puts a landing at the end of the queue.
func Add(ws workspace.Dir, l *Landing) error {
	l.State = Queued
	l.CreatedAt = time.Now().UnixMilli()
	l.UpdatedAt = l.CreatedAt
	path, err := openPath(ws, l.ID)
	if err != nil {
		return err
	}
	return disk.WriteJSON(path, l, disk.Durable)
}

// ErrDecided is wrapped by the error for a change to a landing that is decided.
var ErrDecided = errors.New("is already decided")

// Update changes a landing that is not decided yet, and returns it.
func Update(ws workspace.Dir, id string, change func(*Landing) error) (updated Landing, err error) {
	path, err := openPath(ws, id)
	if err != nil {
		return updated, err
	}
	err = disk.UpdateJSON(path, disk.Durable, func(l *Landing, found bool) error {
		if !found || l.State.Final() {
			return fmt.Errorf("%s %w", id, ErrDecided)
		}
		l.UpdatedAt = time.Now().UnixMilli()
		err := change(l)
		updated = *l
		return err
	})
	return updated, err
}

// Close moves a decided landing to the past. After a crash it can be repeated.
func Close(ws workspace.Dir, l Landing) error {
	logged := false
	for last := range Past(ws) {
		logged = last.ID == l.ID
		break
	}
	if !logged {
		if err := disk.Append(pastPath(ws), l); err != nil {
			return err
		}
	}
	path, err := openPath(ws, l.ID)
	if err != nil {
		return err
	}
	return disk.Remove(path)
}
