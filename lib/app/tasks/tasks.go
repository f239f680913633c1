// Package tasks owns a workspace's tasks and the rules for changing them. Every
// change is made under the file's lock, logged, and told to whom it concerns.
package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// The statuses. Files written by Termlings 0.3.19 may hold others.
const (
	Open       = "open"
	Claimed    = "claimed"
	InProgress = "in-progress"
	Completed  = "completed"
	Blocked    = "blocked"
)

// Statuses returns every status.
func Statuses() []string { return []string{Open, Claimed, InProgress, Completed, Blocked} }

// Priorities returns every priority, the lowest first.
func Priorities() []string { return []string{"low", "medium", "high"} }

// A Task is one record of tasks.json.
type Task struct {
	ID            string `json:"id"`
	Title         string `json:"title"`
	Description   string `json:"description"`
	Status        string `json:"status"`
	Priority      string `json:"priority"`
	CreatedAt     int64  `json:"createdAt" jsonx:"truncate"`
	CreatedBy     string `json:"createdBy,omitempty"`
	CreatedByName string `json:"createdByName,omitempty"`
	UpdatedAt     int64  `json:"updatedAt" jsonx:"truncate"`
	Version       int    `json:"version"`
	Notes         []Note `json:"notes"`
	// AssignedTo is a [Handle].
	AssignedTo string `json:"assignedTo,omitempty"`
	AssignedAt int64  `json:"assignedAt,omitempty" jsonx:"truncate"`
	DueDate    int64  `json:"dueDate,omitempty" jsonx:"truncate"`
	// BlockedOn is the reason given with the status blocked.
	BlockedOn string `json:"blockedOn,omitempty"`
	// BlockedBy is the ids of the tasks that must be completed first.
	BlockedBy []string `json:"blockedBy,omitempty"`
	// Commits are those that have landed for the task, the oldest first.
	Commits []string     `json:"commits,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

// A Note is one line of a task's history.
type Note struct {
	By      string       `json:"by"`
	ByName  string       `json:"byName"`
	Text    string       `json:"text"`
	At      int64        `json:"at" jsonx:"truncate"`
	Unknown jsonx.Object `json:",unknown"`
}

const operatorHandle = "OWNER"

// Handle returns how tasks name a member: an agent's slug, or OWNER.
func Handle(m roster.Member) string {
	if m.Kind == roster.Agent {
		return m.Slug
	}
	return operatorHandle
}

// HandleFor returns the [Handle] of the agent or operator that name stands for.
func HandleFor(ws workspace.Dir, name string) (string, error) {
	if roster.IsOperator(name) {
		return operatorHandle, nil
	}
	agent, err := roster.FindAgent(ws, name)
	return agent.Slug, err
}

func addressOf(name string) string {
	switch {
	case roster.IsOperator(name):
		return roster.OperatorAddress
	case name == "" || strings.HasPrefix(name, "agent:") || strings.HasPrefix(name, "human:"):
		return name
	}
	return "agent:" + name
}

// Creator returns the address of whoever made the task.
func (t *Task) Creator() string { return cmp.Or(addressOf(t.CreatedBy), roster.OperatorAddress) }

// Assignee returns the address of whoever has the task, or "".
func (t *Task) Assignee() string { return addressOf(t.AssignedTo) }

// Overdue reports whether the task is unfinished after its due date.
func (t *Task) Overdue(now time.Time) bool {
	return t.DueDate != 0 && t.Status != Completed && t.DueDate <= now.UnixMilli()
}

// A Board is the tasks at one moment.
type Board struct {
	// Tasks are those that are not archived, in order of creation.
	Tasks   []*Task
	Archive Archive

	ws      workspace.Dir
	byID    map[string]*Task
	unknown jsonx.Object // of the file

	inArchive   []*Task
	archiveRead bool
	recalled    []string // ids that the archive has yet to give up
}

func (b *Board) add(t *Task) {
	b.Tasks = append(b.Tasks, t)
	b.byID[t.ID] = cmp.Or(b.byID[t.ID], t)
}

// Get returns the task with exactly that id, or nil if there is none or it is archived.
func (b *Board) Get(id string) *Task { return b.byID[id] }

// Find returns the task that an id or an unambiguous prefix stands for. It looks in
// the archive only if it must.
func (b *Board) Find(typed string) (*Task, error) {
	t, err := find(b.Tasks, typed)
	// An id of ours is never the start of another, as t1 is of t10.
	if err == nil && (t.ID == typed || len(t.ID) == len(ids.Stamped("task", time.Now(), 6))) {
		return t, nil
	}
	all, err := b.All()
	if err != nil {
		return nil, err
	}
	return find(all, typed)
}

func find(all []*Task, typed string) (*Task, error) {
	i, err := ids.Match(all, func(t *Task) string { return t.ID }, typed, "task", "task list --all")
	if err != nil {
		return nil, err
	}
	return all[i], nil
}

// Unresolved returns the ids of t's dependencies that are missing or not completed.
// Those of a completed task may be archived, and so do not count as missing.
func (b *Board) Unresolved(t *Task) (waitingFor []string) {
	for _, id := range t.BlockedBy {
		if dependency := b.byID[id]; dependency == nil && t.Status != Completed || dependency != nil && dependency.Status != Completed {
			waitingFor = append(waitingFor, id)
		}
	}
	return waitingFor
}

// Ready reports whether t waits only for somebody to claim it.
func (b *Board) Ready(t *Task) bool { return t.Status == Open && b.Unresolved(t) == nil }

// best returns the ready task that the member with that handle should do next:
// their own before free ones, then by priority, due date and age.
func (b *Board) best(handle string) (best *Task) {
	const never = 1 << 62
	for _, t := range b.Tasks {
		if t.AssignedTo != "" && t.AssignedTo != handle || !b.Ready(t) {
			continue
		}
		if best == nil || cmp.Or(
			cmp.Compare(len(best.AssignedTo), len(t.AssignedTo)),
			cmp.Compare(slices.Index(Priorities(), best.Priority), slices.Index(Priorities(), t.Priority)),
			cmp.Compare(cmp.Or(t.DueDate, never), cmp.Or(best.DueDate, never))) < 0 {
			best = t
		}
	}
	return best
}

// chain returns the ids along the dependencies by which from waits for to, both
// included, or nil if it does not.
func (b *Board) chain(from, to string) []string {
	reachedFrom := map[string]string{from: ""}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == to {
			var chain []string
			for id := to; id != ""; id = reachedFrom[id] {
				chain = append(chain, id)
			}
			slices.Reverse(chain)
			return chain
		}
		if t := b.byID[queue[0]]; t != nil {
			for _, id := range t.BlockedBy {
				if _, seen := reachedFrom[id]; !seen {
					reachedFrom[id] = t.ID
					queue = append(queue, id)
				}
			}
		}
	}
	return nil
}

func (b *Board) checkResolved(t *Task) error {
	waitingFor := b.Unresolved(t)
	if waitingFor == nil {
		return nil
	}
	return diag.Hint(fmt.Errorf("%s waits for %s", t.ID, strings.Join(waitingFor, ", ")),
		"finish that first, or drop it with 'termlings task depends %s --remove %s'", t.ID, waitingFor[0])
}
