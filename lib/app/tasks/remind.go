package tasks

import (
	"cmp"
	"errors"
	"maps"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/when"
	"termlings/lib/team/due"
	"termlings/lib/team/workspace"
)

const dayMS = 24 * 60 * 60 * 1000

// reminders is scheduler-state.json.
type reminders struct {
	Version int                 `json:"version"`
	ByTask  map[string]reminder `json:"reminders"`
	Unknown jsonx.Object        `json:",unknown"`
}

// A reminder says what has been sent about one due date.
type reminder struct {
	DueDate        int64        `json:"dueDate" jsonx:"truncate"`
	UpcomingSentAt int64        `json:"upcomingSentAt,omitempty" jsonx:"truncate"`
	DueSentAt      int64        `json:"dueSentAt,omitempty" jsonx:"truncate"`
	OverdueSentAt  int64        `json:"overdueSentAt,omitempty" jsonx:"truncate"`
	Unknown        jsonx.Object `json:",unknown"`
}

func remindersPath(ws workspace.Dir) string { return ws.Path("store", "tasks", "scheduler-state.json") }

func (r reminder) next() int64 {
	switch {
	case r.DueSentAt != 0:
		return max(r.DueSentAt, r.OverdueSentAt) + dayMS
	case r.UpcomingSentAt != 0:
		return r.DueDate
	}
	return r.DueDate - dayMS
}

// prune forgets what was sent about due dates that no longer apply.
func (s *reminders) prune(b *Board) (changed bool) {
	before := len(s.ByTask)
	maps.DeleteFunc(s.ByTask, func(id string, r reminder) bool {
		t := b.Get(id)
		return t == nil || !t.wantsReminders() || t.DueDate != r.DueDate
	})
	return len(s.ByTask) != before
}

func (t *Task) wantsReminders() bool { return t.DueDate != 0 && t.Status != Completed }

func (s *reminders) of(t *Task) reminder {
	r := s.ByTask[t.ID]
	r.DueDate = t.DueDate
	return r
}

// NextDue returns when [RunDue] next has work, or the zero time.
func NextDue(ws workspace.Dir) (next time.Time, err error) {
	var state reminders
	b, err := Load(ws)
	if err == nil {
		_, err = disk.ReadJSON(remindersPath(ws), &state)
	}
	if err != nil {
		return next, err
	}
	if state.prune(b) {
		next = time.Now()
	}
	for _, t := range b.Tasks {
		if t.wantsReminders() {
			next = when.Earliest(next, time.UnixMilli(state.of(t).next()))
		}
	}
	return next, nil
}

// RunDue reminds the assignee, or else the creator, of each unfinished task: a
// day before it is due, when it is, and daily after that.
func RunDue(ws workspace.Dir, now time.Time) (fired []due.Message, err error) {
	var failed error
	err = disk.UpdateJSON(remindersPath(ws), disk.Durable, func(state *reminders, _ bool) error {
		b, err := Load(ws)
		if err != nil {
			return err
		}
		state.Version = 1
		if state.ByTask == nil {
			state.ByTask = map[string]reminder{}
		}
		pruned := state.prune(b)
		for _, t := range b.Tasks {
			r := state.of(t)
			if !t.wantsReminders() || r.next() > now.UnixMilli() {
				continue
			}
			due := r.advance(t, now.UnixMilli())
			if err := due.Fire(ws); err != nil {
				failed = errors.Join(failed, err)
				continue
			}
			state.ByTask[t.ID] = r
			fired = append(fired, due)
		}
		if !pruned && fired == nil {
			return disk.ErrUnchanged
		}
		return nil
	})
	return fired, errors.Join(failed, err)
}

// advance marks the reminder that is owed now as sent, and returns it.
func (r *reminder) advance(t *Task, now int64) due.Message {
	due := due.Message{ID: t.ID, At: r.next(), Title: t.Title, App: "task", To: []string{cmp.Or(t.Assignee(), t.Creator())}}
	switch {
	case now < r.DueDate:
		r.UpcomingSentAt = now
		due.Text = heading(t, "is due at "+stamp(r.DueDate))
	case r.DueSentAt == 0:
		r.DueSentAt, r.OverdueSentAt = now, now
		due.At = r.DueDate
		due.Text = heading(t, "fell due at "+stamp(r.DueDate))
	default:
		r.OverdueSentAt = now
		due.Text = heading(t, "is overdue since "+stamp(r.DueDate))
	}
	return due
}
