package tasks

import (
	"cmp"
	"slices"
	"time"

	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// AddCommits records commits that have landed for a task, with a note. It does
// nothing if the task has them already.
func AddCommits(ws workspace.Dir, actor roster.Caller, id string, commits []string, note string) error {
	_, err := updateOne(ws, actor, id, func(c *change, t *Task) error {
		if !slices.Contains(t.Commits, commits[0]) {
			t.Commits = append(t.Commits, commits...)
			c.note(t, note)
		}
		return nil
	})
	return err
}

// Started returns the tasks that the member with that [Handle] is working on.
func (b *Board) Started(handle string) (started []*Task) {
	for _, t := range b.Tasks {
		if t.AssignedTo == handle && (t.Status == Claimed || t.Status == InProgress) {
			started = append(started, t)
		}
	}
	return started
}

// Current returns the id of the task that an agent took up last and has not finished, or "".
func Current(ws workspace.Dir, slug string) string {
	board, err := Load(ws)
	if err != nil || len(board.Started(slug)) == 0 {
		return ""
	}
	return slices.MaxFunc(board.Started(slug), func(a, b *Task) int { return cmp.Compare(a.UpdatedAt, b.UpdatedAt) }).ID
}

// LastCompleted returns when a task was last completed, if that was since then, or 0.
func LastCompleted(ws workspace.Dir, since time.Time) (at int64) {
	board, err := Load(ws)
	if err != nil {
		return 0
	}
	all, _ := board.All()
	for _, t := range all {
		if t.Status == Completed && t.UpdatedAt >= since.UnixMilli() {
			at = max(at, t.UpdatedAt)
		}
	}
	return at
}
