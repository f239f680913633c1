package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Fields are what a task says. A nil one is left as it is.
type Fields struct {
	Title, Description, Priority *string
	// Due is the zero time for no due date.
	Due *time.Time
}

// apply returns the names of the fields that it changed.
func (f Fields) apply(t *Task) (changed []string, err error) {
	set := func(name string, field, value *string) {
		if value != nil && *field != *value {
			*field = *value
			changed = append(changed, name)
		}
	}
	set("title", &t.Title, f.Title)
	set("description", &t.Description, f.Description)
	set("priority", &t.Priority, f.Priority)
	if f.Due != nil && t.DueDate != max(f.Due.UnixMilli(), 0) {
		t.DueDate = max(f.Due.UnixMilli(), 0)
		changed = append(changed, "due date")
	}
	switch {
	case strings.TrimSpace(t.Title) == "":
		return nil, errors.New("a task needs a title")
	case f.Priority != nil && !slices.Contains(Priorities(), t.Priority):
		return nil, diag.Unknown("priority", t.Priority, Priorities(), "use low, medium or high")
	}
	return changed, cmp.Or(text.Limit("title", t.Title, text.MaxTitle), text.Limit("description", t.Description, text.MaxBody))
}

// A Draft is a task to create.
type Draft struct {
	Fields
	// Assignee names an agent or the operator, or is empty.
	Assignee string
	// DependsOn is ids or prefixes.
	DependsOn []string
}

// Create adds an open task.
func Create(ws workspace.Dir, actor roster.Caller, d Draft) (*Task, error) {
	return update(ws, actor, func(c *change) (*Task, error) {
		t := &Task{ID: ids.Stamped("task", c.now, 6), Status: Open, Priority: "medium",
			CreatedAt: c.now.UnixMilli(), CreatedBy: actor.Address(), CreatedByName: actor.Name}
		if _, err := d.apply(t); err != nil {
			return nil, err
		}
		c.touch(t)
		c.log(t, "created", "created task")
		if err := c.depend(t, d.DependsOn); err != nil {
			return nil, err
		}
		c.add(t)
		if d.Assignee == "" {
			return t, nil
		}
		return t, c.assign(t, d.Assignee)
	})
}

// Edit changes what a task says, and tells its assignee.
func Edit(ws workspace.Dir, actor roster.Caller, id string, f Fields) (*Task, error) {
	return updateOne(ws, actor, id, func(c *change, t *Task) error {
		if err := c.mayChange(t); err != nil {
			return err
		}
		was := *t
		changed, err := f.apply(t)
		if changed != nil && err == nil {
			err = records.Keep(ws, actor, "tasks", was)
			c.note(t, "Changed the "+strings.Join(changed, ", "))
			c.log(t, "edited", "edited task")
			if t.Status != Completed {
				c.tell(heading(t, "has a new "+strings.Join(changed, ", "))+"\nSee: termlings task show "+text.Quote(t.ID), t.Assignee())
			}
		}
		return err
	})
}

// AddNote appends a note and tells nobody.
func AddNote(ws workspace.Dir, actor roster.Caller, id, note string) (*Task, error) {
	return updateOne(ws, actor, id, func(c *change, t *Task) error {
		if strings.TrimSpace(note) == "" {
			return errors.New("the note is empty")
		}
		c.note(t, note)
		c.log(t, "note", "added a note to task")
		return text.Limit("note", note, text.MaxBody)
	})
}

// Delete removes a task, and every dependency on it. Of agents, only its
// creator and their managers may.
func Delete(ws workspace.Dir, actor roster.Caller, id string) (*Task, error) {
	return updateOne(ws, actor, id, func(c *change, t *Task) error {
		if err := actor.May("delete a task that another made", t.Creator()); err != nil {
			return err
		}
		if err := c.recall(func(other *Task) bool { return slices.Contains(other.BlockedBy, t.ID) }); err != nil {
			return err
		}
		if err := records.Keep(ws, actor, "tasks", t); err != nil {
			return err
		}
		for _, other := range c.Tasks {
			if slices.Contains(other.BlockedBy, t.ID) {
				c.undepend(other, t.ID)
			}
		}
		c.touch(t)
		c.Tasks = slices.DeleteFunc(c.Tasks, func(other *Task) bool { return other == t })
		delete(c.byID, t.ID)
		c.log(t, "deleted", "deleted task")
		if t.Status != Completed {
			c.tell(heading(t, "was deleted"), t.Assignee())
		}
		return nil
	})
}

// Depend makes a task wait for others. An edge that would close a cycle is
// refused, and then none is added.
func Depend(ws workspace.Dir, actor roster.Caller, id string, on ...string) (*Task, error) {
	return updateOne(ws, actor, id, func(c *change, t *Task) error { return c.depend(t, on) })
}

// nowWaits starts the note of a new dependency.
const nowWaits = "Now waits for "

func (c *change) depend(t *Task, on []string) error {
	if err := c.mayChange(t); err != nil {
		return err
	}
	for _, typed := range on {
		dependency, err := c.take(typed)
		if err != nil {
			return err
		}
		if slices.Contains(t.BlockedBy, dependency.ID) {
			continue
		}
		if chain := c.chain(dependency.ID, t.ID); chain != nil {
			return fmt.Errorf("that would make a cycle: %s waits for %s", t.ID, text.Cut(strings.Join(chain, ", which waits for "), 1000))
		}
		t.BlockedBy = append(t.BlockedBy, dependency.ID)
		c.note(t, nowWaits+fmt.Sprintf("%s (%s)", dependency.Title, dependency.ID))
		c.log(t, "depends-added", "added a dependency to task")
	}
	return nil
}

// Undepend removes dependencies, also on tasks that no longer exist.
func Undepend(ws workspace.Dir, actor roster.Caller, id string, on ...string) (*Task, error) {
	return updateOne(ws, actor, id, func(c *change, t *Task) error {
		if err := c.mayChange(t); err != nil {
			return err
		}
		for _, id := range on {
			if !slices.Contains(t.BlockedBy, id) {
				dependency, err := c.Find(id)
				if err != nil {
					return err
				}
				id = dependency.ID
			}
			if slices.Contains(t.BlockedBy, id) {
				c.undepend(t, id)
				c.log(t, "depends-removed", "removed a dependency from task")
			}
		}
		return nil
	})
}

func (c *change) undepend(t *Task, id string) {
	t.BlockedBy = slices.DeleteFunc(t.BlockedBy, func(other string) bool { return other == id })
	c.note(t, "No longer waits for "+id)
}
