// Calendar keeps events, whose agents get a message when each occurrence begins.
package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/calendar"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "calendar", Summary: "events that notify agents", Related: []string{"schedule", "scheduler"}, Actions: []cli.Action{
		{Name: "create", Summary: "add an event", Who: cli.Agent, Run: gate.Do(create), Examples: []string{
			"termlings calendar create pm developer 'Weekly planning' 'mon 9:00' 9:30 weekly",
			"termlings calendar create pm Stand-up 'tomorrow 9:00' 9:10 --weekdays mon-fri",
			"termlings calendar create developer 'Check the backups' 'tomorrow 8:00' --for 15m"}},
		{Name: "list", Summary: "list your events; the operator sees all", Who: cli.Agent, Run: gate.Do(list)},
		{Name: "show", Summary: "show one event", Who: cli.Agent, Run: gate.Do(show)},
		{Name: "edit", Aliases: []string{"move"}, Summary: "change or move an event", Who: cli.Agent, Run: gate.Do(edit),
			Examples: []string{"termlings calendar edit ID --start 'tue 10:00' --agents pm,designer"}},
		{Name: "enable", Summary: "notify again, from now on", Who: cli.Agent, Run: gate.Do(setEnabled(true))},
		{Name: "disable", Summary: "keep an event but notify nobody", Who: cli.Agent, Run: gate.Do(setEnabled(false))},
		{Name: "delete", Summary: "remove an event", Who: cli.Agent, Run: gate.Do(remove)},
		{Name: "export", Summary: "print the events of list as iCalendar", Who: cli.Agent, Run: gate.Do(export),
			Examples: []string{"termlings calendar export >team.ics"}},
		{Name: "import", Summary: "add or update events from iCalendar", Who: cli.Agent, Run: gate.Do(importFile)},
		due.NextAction("say when the next event is announced", calendar.NextDue),
		due.SendAction("announce the events whose time has come", calendar.RunDue),
	}})
}

type idInput struct {
	ID string `cli:"id,arg,required" names:"event" help:"the event, or the start of its id"`
}

type listInput struct {
	Agent string `cli:"agent" names:"agent" help:"this agent's events"`
	All   bool   `cli:"all" help:"everyone's events"`
}

func selected(c *gate.Call, in listInput) ([]calendar.Event, error) {
	events, err := calendar.List(c.WS)
	if err != nil || in.Agent == "" && (in.All || !c.Caller.IsAgent()) {
		return events, err
	}
	agent, err := c.Agent(in.Agent)
	return slices.DeleteFunc(events, func(e calendar.Event) bool { return !slices.Contains(e.AssignedAgents, agent.Slug) }), err
}

func list(c *gate.Call, in listInput) error {
	events, err := selected(c, in)
	if err != nil {
		return err
	}
	return c.Print(events, func() {
		var rows [][]any
		for _, e := range events {
			rows = append(rows, []any{cli.Dim(e.ID), text.Cut(e.Title, 50), strings.Join(e.AssignedAgents, ","), e.Describe(e.Recurrence), nextNotice(e)})
		}
		c.Table([]string{"ID", "TITLE", "AGENTS", "REPEATS", "NEXT"}, rows)
		if rows == nil {
			diag.Notef("no events")
		}
	})
}

func nextNotice(e calendar.Event) string {
	switch {
	case !e.Enabled:
		return "disabled"
	case e.NextNotification == nil:
		return "never"
	}
	return cli.Clock(*e.NextNotification)
}

func show(c *gate.Call, in idInput) error {
	e, err := calendar.Find(c.WS, in.ID)
	if err != nil {
		return err
	}
	return c.Print(e, func() {
		const layout = "Mon 2006-01-02 15:04"
		start := e.Start()
		c.Printf("%s  %s\n", cli.Dim(e.ID), cli.Bold(text.Line(e.Title)))
		c.Table(nil, [][]any{
			{"Agents:", strings.Join(e.AssignedAgents, ", ")},
			{"Starts:", fmt.Sprint(start.Format(layout), " ", start.Location())},
			{"Ends:", start.Add(e.Length()).Format(layout)},
			{"Repeats:", e.Describe(cmp.Or(e.Recurrence, "none"))},
			{"Next:", nextNotice(e)},
		})
		if e.Description != "" {
			c.Printf("\n%s\n", e.Description)
		}
	})
}

func remove(c *gate.Call, in idInput) error {
	e, err := calendar.Delete(c.WS, c.Caller, in.ID)
	if err != nil {
		return err
	}
	return c.Done(e, "%s is deleted", e.ID)
}

func export(c *gate.Call, in listInput) error {
	events, err := selected(c, in)
	if err != nil {
		return err
	}
	file := iCalendarOf(events, time.Now())
	return c.Print(struct {
		ICalendar string `json:"icalendar"`
	}{file}, func() { c.Write([]byte(file)) })
}
