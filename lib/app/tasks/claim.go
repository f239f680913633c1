package tasks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Claim gives the actor a task that is free or already theirs, and whose
// dependencies are completed. Of several who try at once, one wins.
func Claim(ws workspace.Dir, actor roster.Caller, id string) (*Task, error) {
	return updateOne(ws, actor, id, (*change).claim)
}

// Next claims the best ready task. It returns nil if there is none.
func Next(ws workspace.Dir, actor roster.Caller) (*Task, error) {
	return update(ws, actor, func(c *change) (*Task, error) {
		if t := c.best(Handle(actor.Member)); t != nil {
			return t, c.claim(t)
		}
		return nil, nil
	})
}

func (c *change) claim(t *Task) error {
	if err := c.checkNotAnothers(t); err != nil {
		return err
	}
	if t.Status != Open && t.Status != Claimed {
		return diag.Hint(fmt.Errorf("%s is %s, and only an open task can be claimed", t.ID, t.Status), "'termlings task status' changes that")
	}
	if err := c.checkResolved(t); err != nil || t.Status == Claimed && t.AssignedTo != "" {
		return err
	}
	t.Status = Claimed
	c.giveTo(t, Handle(c.actor.Member))
	c.note(t, "Claimed this task")
	c.log(t, "claimed", "claimed task")
	return nil
}

func (c *change) checkNotAnothers(t *Task) error {
	if t.AssignedTo == "" || t.Assignee() == c.actor.Address() {
		return nil
	}
	return diag.Hint(fmt.Errorf("%s belongs to %s", t.ID, t.AssignedTo), "'termlings task next' claims a free one, and 'termlings task assign' moves this one")
}

func (c *change) giveTo(t *Task, handle string) {
	t.AssignedTo = handle
	t.AssignedAt = c.now.UnixMilli()
	if handle == "" {
		t.AssignedAt = 0
	}
}

// SetStatus moves a task to any status, and tells its creator and assignee. It
// cannot be started or completed before its dependencies are. An agent that
// starts a free task takes it.
func SetStatus(ws workspace.Dir, actor roster.Caller, id, status, note string) (*Task, error) {
	if !slices.Contains(Statuses(), status) {
		return nil, diag.Unknown("status", status, Statuses(), "the statuses are: "+strings.Join(Statuses(), ", "))
	}
	return updateOne(ws, actor, id, func(c *change, t *Task) error {
		if t.Status == Completed && status != Completed && len(t.BlockedBy) > 0 {
			if err := c.recall(func(other *Task) bool { return slices.Contains(t.BlockedBy, other.ID) }); err != nil {
				return err
			}
		}
		if err := cmp.Or(text.Limit("note", note, text.MaxBody), c.admit(t, status)); err != nil {
			return err
		}
		t.Status, t.BlockedOn = status, ""
		if status == Blocked {
			t.BlockedOn = note
		}
		c.note(t, cmp.Or(note, "Status updated to "+status))
		c.log(t, "status", "marked "+status)
		c.tell(strings.TrimSpace(heading(t, "is "+status)+"\n"+note), t.Creator(), t.Assignee())
		return nil
	})
}

// admit keeps a status from being a way around the rules of claiming.
func (c *change) admit(t *Task, status string) error {
	starts := (status == Claimed || status == InProgress) && c.actor.IsAgent()
	refusal := c.mayChange(t)
	if starts && t.AssignedTo != "" {
		refusal = c.checkNotAnothers(t)
	}
	if t.AssignedTo == "" && (starts && refusal == nil || refusal != nil && t.Status != Completed && status != Open) {
		c.giveTo(t, c.actor.Slug) // it could have claimed it first
	} else if refusal != nil {
		return refusal
	}
	if status == Open || status == Blocked {
		return nil
	}
	return c.checkResolved(t)
}

// mayChange admits the task's creator and assignee, and their managers. Any agent
// with manage_agents may plan a task that nobody has.
func (c *change) mayChange(t *Task) error {
	if t.AssignedTo == "" && c.actor.Manages {
		return nil
	}
	return c.actor.May("change "+t.ID+", which is another's", t.Assignee(), t.Creator())
}

// Assign reserves a task for an agent or the operator, who is told and then
// claims it.
func Assign(ws workspace.Dir, actor roster.Caller, id, name string) (*Task, error) {
	return updateOne(ws, actor, id, func(c *change, t *Task) error { return c.assign(t, name) })
}

func (c *change) assign(t *Task, name string) error {
	handle, err := HandleFor(c.ws, name)
	if err != nil || handle == t.AssignedTo {
		return err
	}
	if t.AssignedTo == "" && !c.actor.Charge().Has(addressOf(handle)) {
		if err := c.mayChange(t); err != nil {
			return err
		}
	}
	if err := c.takeBack(t, "now belongs to "+handle); err != nil {
		return err
	}
	c.giveTo(t, handle)
	c.note(t, "Assigned to "+handle)
	c.log(t, "assigned", "gave "+handle+" task")
	c.tell(c.assignment(t), t.Assignee())
	return nil
}

func (c *change) assignment(t *Task) string {
	lines := []string{heading(t, "is assigned to you"), t.Description}
	if t.DueDate != 0 {
		lines = append(lines, "Due "+stamp(t.DueDate)+".")
	}
	message := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	if waitingFor := c.Unresolved(t); waitingFor != nil {
		return message + "\nIt waits for " + strings.Join(waitingFor, ", ") + "; you will be told when it is unblocked."
	}
	return message + claimAdvice(t)
}

func stamp(ms int64) string { return time.UnixMilli(ms).Format("2006-01-02 15:04 -07:00") }

// Release makes a task open and free again.
func Release(ws workspace.Dir, actor roster.Caller, id, note string) (*Task, error) {
	return updateOne(ws, actor, id, func(c *change, t *Task) error {
		if t.AssignedTo == "" && t.Status == Open {
			return nil
		}
		if err := c.mayChange(t); err != nil && t.AssignedTo == "" {
			return err
		}
		if err := cmp.Or(text.Limit("note", note, text.MaxBody), c.takeBack(t, "is no longer yours")); err != nil {
			return err
		}
		c.note(t, cmp.Or(note, "Released this task"))
		c.log(t, "released", "released task")
		c.tell(strings.TrimSpace(heading(t, "is free again")+"\n"+note), t.Creator())
		return nil
	})
}

// takeBack opens t, and tells whoever had it. Of agents, only that one, the
// creator and their managers may.
func (c *change) takeBack(t *Task, event string) error {
	if t.Status == Completed {
		return diag.Hint(fmt.Errorf("%s is completed", t.ID), "reopen it with 'termlings task status %s open'", t.ID)
	}
	if t.AssignedTo != "" {
		if err := c.actor.May("take a task from "+t.AssignedTo, t.Assignee(), t.Creator()); err != nil {
			return err
		}
		c.tell(heading(t, event), t.Assignee())
	}
	t.Status, t.BlockedOn = Open, ""
	c.giveTo(t, "")
	return nil
}
