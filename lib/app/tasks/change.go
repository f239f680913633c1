package tasks

import (
	"fmt"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A change is one locked update. What it logs and tells waits until it is stored.
type change struct {
	*Board
	actor roster.Caller
	now   time.Time

	touched map[*Task]bool
	notices []notice
	later   []func()
}

// update stores what edit does, and returns the task that edit returns.
func update(ws workspace.Dir, actor roster.Caller, edit func(*change) (*Task, error)) (t *Task, err error) {
	c := &change{actor: actor, touched: map[*Task]bool{}}
	lock, err := disk.Acquire(path(ws))
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if c.Board, err = read(ws); err != nil {
		return nil, err
	}
	owed := owedOutboxes(ws)
	c.now = time.Now()
	waiting := c.waiting()
	if t, err = edit(c); err != nil {
		return nil, err
	}
	var own string
	if len(c.touched) > 0 {
		c.tellUnblocked(waiting)
		if own, err = c.storeOutbox(); err != nil {
			return nil, err
		}
		if err := c.save(lock); err != nil {
			return nil, err
		}
	}
	lock.Release()
	sendOthers(ws, owed)
	if own != "" {
		sendOutbox(ws, own, disk.Acquire)
	}
	for _, do := range c.later {
		do()
	}
	return t, nil
}

// updateOne is update for the task that id stands for.
func updateOne(ws workspace.Dir, actor roster.Caller, id string, edit func(*change, *Task) error) (*Task, error) {
	return update(ws, actor, func(c *change) (*Task, error) {
		t, err := c.take(id)
		if err != nil {
			return nil, err
		}
		return t, edit(c, t)
	})
}

// take is [Board.Find] for a task that must be on the board.
func (c *change) take(typed string) (*Task, error) {
	t, err := c.Find(typed)
	if err != nil || c.byID[t.ID] != nil {
		return t, err
	}
	return t, c.recall(func(other *Task) bool { return other == t })
}

func (c *change) waiting() (waiting []*Task) {
	for _, t := range c.Tasks {
		if t.AssignedTo != "" && c.Unresolved(t) != nil {
			waiting = append(waiting, t)
		}
	}
	return waiting
}

// tellUnblocked also tells the actor, who may not know what their work freed.
func (c *change) tellUnblocked(waiting []*Task) {
	for _, t := range waiting {
		if c.byID[t.ID] != nil && t.Status != Completed && c.Unresolved(t) == nil {
			message := heading(t, "is unblocked") + "\nNothing that it depends on is left." + claimAdvice(t)
			c.owe(mail.Workspace(), t.Assignee(), message)
		}
	}
}

func heading(t *Task, event string) string {
	return fmt.Sprintf("[TASK] %s %s: %s", t.ID, event, text.Line(t.Title))
}

func claimAdvice(t *Task) string {
	if t.Status != Open {
		return ""
	}
	return "\nStart with: termlings task claim " + text.Quote(t.ID)
}

func (c *change) touch(t *Task) {
	if !c.touched[t] {
		c.touched[t] = true
		t.UpdatedAt = c.now.UnixMilli()
		t.Version++
	}
}

func (c *change) note(t *Task, note string) {
	c.touch(t)
	t.Notes = append(t.Notes, Note{By: Handle(c.actor.Member), ByName: c.actor.Name, Text: note, At: c.now.UnixMilli()})
}

// tell writes to each address once, and never to the actor.
func (c *change) tell(message string, addresses ...string) {
	told := map[string]bool{c.actor.Address(): true}
	for _, address := range addresses {
		if !told[address] {
			told[address] = true
			c.owe(mail.SenderOf(c.actor), address, message)
		}
	}
}

func (c *change) log(t *Task, kind, deed string) {
	entry := activity.Entry{App: "task", Kind: kind, Text: fmt.Sprintf("%s %s: %s", deed, t.ID, t.Title), Meta: struct {
		TaskID string `json:"taskId"`
		Title  string `json:"title"`
	}{t.ID, t.Title}}
	switch kind {
	case "note", "edited", "depends-added", "depends-removed":
		entry.Level = "detail"
	}
	c.later = append(c.later, func() { activity.Log(c.ws, c.actor, entry) })
}
