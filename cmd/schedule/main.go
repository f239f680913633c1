// Schedule sends messages later, once or repeatedly.
package main

import (
	"slices"

	"termlings/lib/app/reminders"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "schedule", Summary: "send a message later, once or repeatedly", Related: []string{"message", "calendar"}, Default: "list", Actions: []cli.Action{
		{Name: "create", Summary: "schedule a message", Who: cli.Agent, Run: gate.Do(create), Examples: []string{
			"termlings schedule create developer 'Check the deploy.' --at +2h",
			"termlings schedule create everyone 'Three lines on progress, please.' --at 'mon 9:00 Europe/Oslo' --repeat weekly"}},
		{Name: "list", Summary: "list the messages that are still to be sent", Who: cli.Agent, Run: gate.Do(list)},
		{Name: "cancel", Aliases: []string{"delete", "remove"}, Summary: "remove a schedule", Who: cli.Agent, Run: gate.Do(cancel)},
		due.NextAction("say when the next message is due", reminders.NextDue),
		due.SendAction("send the messages whose time has come", reminders.RunDue),
	}})
}

type createInput struct {
	Target     string `cli:"target,arg,required" names:"target" help:"an agent, human:SLUG or everyone"`
	Text       string `cli:"text,rest,required,text" help:"the message"`
	At         string `cli:"at,required" value:"TIME" help:"the first time, such as '2027-03-05 09:00', 'mon 9:00' or +2h"`
	Recurrence string `cli:"recurrence" alias:"repeat" default:"once" choices:"once,hourly,daily,weekly,monthly" help:"how often"`
	Timezone   string `cli:"timezone" alias:"tz" value:"ZONE" help:"whose clock to follow; the local one by default"`
}

func create(c *gate.Call, in createInput) error {
	d := reminders.Draft{Target: in.Target, Text: in.Text}
	now, err := when.Now(in.Timezone)
	if err != nil {
		return err
	}
	if d.First, err = when.Parse(in.At, now); err != nil {
		return err
	}
	if in.Timezone != "" {
		d.First = d.First.In(now.Location())
	}
	if d.Rule, err = when.RuleAt(d.First, in.Recurrence); err != nil {
		return err
	}
	s, err := reminders.Create(c.WS, c.Caller, d)
	if err != nil {
		return err
	}
	due.NoteIfStopped(c.WS)
	return c.Done(s, "%s to %s, %s; first at %s", s.ID, s.Target, s.Describe(), cli.Clock(*s.NextRunAt))
}

type listInput struct {
	All bool `cli:"all" help:"also those that are spent"`
}

func list(c *gate.Call, in listInput) error {
	all, err := reminders.List(c.WS)
	if err != nil {
		return err
	}
	charge := c.Caller.Charge()
	shown := slices.DeleteFunc(all, func(s reminders.Schedule) bool {
		private := s.Target != reminders.Everyone && !charge.Has(s.Target) && !charge.Has(s.CreatedBy)
		return private || !in.All && s.Next().IsZero()
	})
	return c.Print(shown, func() {
		var rows [][]any
		for _, s := range shown {
			next := "-"
			if !s.Next().IsZero() {
				next = cli.Clock(*s.NextRunAt)
			}
			rows = append(rows, []any{cli.Dim(s.ID), s.Target, s.Describe(), next, text.Cut(text.Line(s.Text), 50)})
		}
		c.Table([]string{"ID", "TO", "WHEN", "NEXT", "TEXT"}, rows)
		if rows == nil {
			diag.Notef("no message is scheduled")
		}
	})
}

type cancelInput struct {
	ID string `cli:"id,arg,required" help:"the schedule, or the start of its id"`
}

func cancel(c *gate.Call, in cancelInput) error {
	s, err := reminders.Cancel(c.WS, c.Caller, in.ID)
	if err != nil {
		return err
	}
	return c.Done(s, "%s is cancelled", s.ID)
}
