// Task creates, claims and tracks the team's tasks.
package main

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"termlings/lib/app/tasks"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "task", Summary: "create, claim and track tasks", Related: []string{"brief", "workflow"},
		Notes: []string{"An ID may be cut to any unambiguous start of it, or of its random last part."}, Actions: []cli.Action{
			{Name: "create", Summary: "add an open task", Who: cli.Agent, Run: gate.Do(create),
				Examples: []string{"termlings task create 'Build the checkout' 'A test order goes through.' high --assign developer --due friday"}},
			{Name: "list", Summary: "list your unfinished tasks, then the open ones; any filter searches all", Who: cli.Agent, Run: gate.Do(list),
				Examples: []string{"termlings task list --status blocked", "termlings task list --assignee developer --json"}},
			{Name: "show", Summary: "show one task with its notes", Who: cli.Agent, Run: gate.Do(show)},
			{Name: "next", Summary: "claim the best task that is ready", Who: cli.Agent, Run: gate.Do(next),
				Notes: []string{"Your own come first, then the highest priority, the earliest due date and the oldest. With none, the JSON is null."}},
			{Name: "claim", Summary: "take a task that is free or assigned to you", Who: cli.Agent, Run: gate.Do(claim)},
			{Name: "status", Summary: "change a task's status, and tell its creator", Who: cli.Agent, Run: gate.Do(status),
				Examples: []string{"termlings task status ID completed 'The test order went through.'"}},
			{Name: "note", Summary: "add a note, and tell nobody", Who: cli.Agent, Run: gate.Do(note)},
			{Name: "assign", Summary: "reserve a task for somebody, and tell them", Who: cli.Agent, Run: gate.Do(assign)},
			{Name: "release", Summary: "make a task open and free again", Who: cli.Agent, Run: gate.Do(release)},
			{Name: "edit", Summary: "change a task's title, description, priority or due date", Who: cli.Agent, Run: gate.Do(edit)},
			{Name: "depends", Summary: "make a task wait for others, or no longer", Who: cli.Agent, Run: gate.Do(depends),
				Examples: []string{"termlings task depends ID OTHER", "termlings task depends ID --remove OTHER"}},
			{Name: "wait", Summary: "wait until tasks are completed; fail if one is blocked", Who: cli.Agent, Run: gate.Do(wait),
				Examples: []string{"termlings task wait ID OTHER --timeout 2h"}},
			{Name: "delete", Summary: "remove a task, and every dependency on it", Who: cli.Agent, Run: gate.Do(remove)},
			due.NextAction("say when the next reminder is due", tasks.NextDue),
			due.SendAction("send the reminders whose time has come", tasks.RunDue),
		}})
}

type idInput struct {
	ID string `cli:"id,arg,required" names:"task" help:"the task"`
}

// report returns what prints a changed task, with outcome after its id.
func report(c *gate.Call, outcome func(*tasks.Task) string) func(*tasks.Task, error) error {
	return func(t *tasks.Task, err error) error {
		if err != nil {
			return err
		}
		return c.Done(t, "%s %s: %s", t.ID, outcome(t), text.Line(t.Title))
	}
}

func says(outcome string) func(*tasks.Task) string {
	return func(*tasks.Task) string { return outcome }
}

func standing(t *tasks.Task) string {
	if t.AssignedTo == "" {
		return "is " + t.Status
	}
	return "is " + t.Status + ", assigned to " + t.AssignedTo
}

// deadline returns nil for "", and the zero time for none.
func deadline(c *gate.Call, typed string) (*time.Time, error) {
	switch strings.ToLower(typed) {
	case "":
		return nil, nil
	case "none":
		return new(time.Time), nil
	}
	at, err := when.Deadline(typed, time.Now())
	if err == nil && !c.Caller.IsAgent() {
		due.NoteIfStopped(c.WS)
	}
	return &at, err
}

type createInput struct {
	Title       string   `cli:"title,arg,required" help:"what to do"`
	Description string   `cli:"description,arg,text" help:"what done means"`
	Priority    string   `cli:"priority,arg" default:"medium" choices:"low,medium,high" help:"how much it matters"`
	Assign      string   `cli:"assign" alias:"assignee,agent" value:"AGENT" names:"agent" help:"who is to do it; they are told"`
	Due         string   `cli:"due" value:"TIME" help:"such as 2027-03-05, 'tomorrow 9:00' or +2h"`
	Depends     []string `cli:"depends,commas" alias:"after" value:"ID" names:"task" help:"tasks to complete first"`
}

func create(c *gate.Call, in createInput) error {
	due, err := deadline(c, in.Due)
	if err != nil {
		return err
	}
	fields := tasks.Fields{Title: &in.Title, Description: &in.Description, Priority: &in.Priority, Due: due}
	return report(c, standing)(tasks.Create(c.WS, c.Caller, tasks.Draft{Fields: fields, Assignee: in.Assign, DependsOn: in.Depends}))
}

type editInput struct {
	idInput
	Title       *string `cli:"title" help:"what to do"`
	Description *string `cli:"description,text" help:"what done means"`
	Priority    *string `cli:"priority" choices:"low,medium,high" help:"how much it matters"`
	Due         string  `cli:"due" value:"TIME" help:"such as 2027-03-05, 'tomorrow 9:00' or +2h; none removes it"`
}

func edit(c *gate.Call, in editInput) error {
	due, err := deadline(c, in.Due)
	if err != nil {
		return err
	}
	fields := tasks.Fields{Title: in.Title, Description: in.Description, Priority: in.Priority, Due: due}
	if fields == (tasks.Fields{}) {
		return diag.Hint(errors.New("nothing to change"), "give --title, --description, --priority or --due")
	}
	return report(c, says("is edited"))(tasks.Edit(c.WS, c.Caller, in.ID, fields))
}

func claim(c *gate.Call, in idInput) error {
	t, err := tasks.Claim(c.WS, c.Caller, in.ID)
	if err == nil {
		err = bringCode(c, t)
	}
	return report(c, standing)(t, err)
}

func next(c *gate.Call, _ cli.None) error {
	t, err := tasks.Next(c.WS, c.Caller)
	if err != nil {
		return err
	}
	if t == nil {
		diag.Notef("no task is ready to be claimed")
		return c.Print(t, func() {})
	}
	if err := bringCode(c, t); err != nil {
		return err
	}
	return c.Print(t, func() { describe(c, t, nil) })
}

type statusInput struct {
	idInput
	Status   string `cli:"status,arg,required" choices:"open,claimed,in-progress,completed,blocked" help:"where it stands"`
	Note     string `cli:"note,rest,text" help:"the result, or what blocks it"`
	Unlanded bool   `cli:"unlanded" help:"complete it although its agent has commits that have not landed"`
}

func status(c *gate.Call, in statusInput) error {
	if in.Status == tasks.Completed {
		caveat, err := checkLanded(c, in.ID, in.Unlanded)
		if err != nil {
			return err
		}
		in.Note = strings.TrimSpace(in.Note + "\n" + caveat)
	}
	t, err := tasks.SetStatus(c.WS, c.Caller, in.ID, in.Status, in.Note)
	if err == nil && (t.Status == tasks.Claimed || t.Status == tasks.InProgress) {
		err = bringCode(c, t)
	}
	return report(c, standing)(t, err)
}

type noteInput struct {
	idInput
	Text string `cli:"text,rest,required,text" help:"what a successor would need"`
}

func note(c *gate.Call, in noteInput) error {
	return report(c, says("has a new note"))(tasks.AddNote(c.WS, c.Caller, in.ID, in.Text))
}

type assignInput struct {
	idInput
	Agent string `cli:"agent,arg,required" names:"agent" help:"an agent, or owner"`
}

func assign(c *gate.Call, in assignInput) error {
	return report(c, standing)(tasks.Assign(c.WS, c.Caller, in.ID, in.Agent))
}

type releaseInput struct {
	idInput
	Note string `cli:"note,rest,text" help:"why"`
}

func release(c *gate.Call, in releaseInput) error {
	return report(c, standing)(tasks.Release(c.WS, c.Caller, in.ID, in.Note))
}

type dependsInput struct {
	idInput
	On     []string `cli:"on,rest,commas" value:"OTHER" names:"task" help:"the tasks to complete first"`
	Remove []string `cli:"remove,commas" value:"OTHER" help:"a task to wait for no longer"`
}

func depends(c *gate.Call, in dependsInput) error {
	done := report(c, func(t *tasks.Task) string { return "depends on " + cmp.Or(strings.Join(t.BlockedBy, ", "), "nothing") })
	switch {
	case (len(in.On) == 0) == (len(in.Remove) == 0):
		return errors.New("give either the tasks to wait for, or --remove with one to wait for no longer")
	case len(in.On) > 0:
		return done(tasks.Depend(c.WS, c.Caller, in.ID, in.On...))
	}
	return done(tasks.Undepend(c.WS, c.Caller, in.ID, in.Remove...))
}

func remove(c *gate.Call, in idInput) error {
	return report(c, says("is deleted"))(tasks.Delete(c.WS, c.Caller, in.ID))
}
