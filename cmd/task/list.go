package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/tasks"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/git"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/usage"
)

// A view is a task with what the others say about it.
type view struct {
	tasks.Task
	WaitingFor []string `json:"waitingFor"`
	// Usage is only in show.
	Usage *usage.Total `json:"usage,omitempty"`
}

type filters struct {
	All        bool   `cli:"all" help:"everyone's, in any status"`
	Mine       bool   `cli:"mine" help:"those assigned to you"`
	Assignee   string `cli:"assignee" alias:"agent" value:"AGENT" names:"agent" help:"those assigned to an agent, or owner"`
	Unassigned bool   `cli:"unassigned" help:"those assigned to nobody"`
	Priority   string `cli:"priority" choices:"low,medium,high" help:"those of one priority"`
	Ready      bool   `cli:"ready" help:"open ones whose dependencies are completed"`
	Overdue    bool   `cli:"overdue" help:"unfinished ones past their due date"`
	Search     string `cli:"search" alias:"query" value:"TEXT" help:"those with this in their title or description"`
}

type listInput struct {
	filters
	Status []string `cli:"status,commas" choices:"open,claimed,in-progress,completed,blocked" help:"those in these statuses"`
	Limit  int      `cli:"limit" min:"1" help:"show only the first so many"`
}

func list(c *gate.Call, in listInput) error {
	b, err := tasks.Load(c.WS)
	if err != nil {
		return err
	}
	found, err := in.choose(c, b)
	if err != nil {
		return err
	}
	if in.Limit > 0 && len(found) > in.Limit {
		diag.Notef("showing the first %d of %d", in.Limit, len(found))
		found = found[:in.Limit]
	}
	if c.JSON {
		views := make([]view, len(found))
		for i, t := range found {
			views[i] = view{Task: *t, WaitingFor: b.Unresolved(t)}
		}
		return c.PrintJSON(views)
	}
	rows := make([][]any, len(found))
	for i, t := range found {
		rows[i] = []any{cli.Dim(t.ID), styled(t.Status), t.Priority, cmp.Or(t.AssignedTo, "-"), text.Cut(t.Title, 70) + remarks(b, t)}
	}
	c.Table([]string{"ID", "STATUS", "PRIORITY", "ASSIGNEE", "TITLE"}, rows)
	if hidden := len(b.Tasks) + b.Archive.Count - len(found); hidden > 0 && in.isPlain() && in.Limit == 0 {
		c.Flush() // so that the note comes last; Main reports a failure
		diag.Notef("--all shows %d more", hidden)
	} else if len(found) == 0 {
		diag.Notef("no tasks")
	}
	return nil
}

func (in listInput) isPlain() bool { return in.filters == filters{} && in.Status == nil }

func (in listInput) mayShowCompleted() bool {
	return !in.isPlain() && !in.Ready && !in.Overdue && (in.Status == nil || slices.Contains(in.Status, tasks.Completed))
}

func (in listInput) choose(c *gate.Call, b *tasks.Board) (found []*tasks.Task, err error) {
	me := tasks.Handle(c.Caller.Member)
	all := b.Tasks
	if in.mayShowCompleted() {
		if all, err = b.All(); err != nil {
			return nil, err
		}
	}
	where := func(keep func(*tasks.Task) bool) []*tasks.Task {
		return slices.DeleteFunc(slices.Clone(all), func(t *tasks.Task) bool { return !keep(t) })
	}
	if in.isPlain() {
		return append(where(func(t *tasks.Task) bool { return t.AssignedTo == me && t.Status != tasks.Completed }),
			where(func(t *tasks.Task) bool { return t.AssignedTo != me && t.Status == tasks.Open })...), nil
	}
	// An agent that has left may still hold tasks.
	if in.Assignee != "" && !slices.ContainsFunc(all, func(t *tasks.Task) bool { return t.AssignedTo == in.Assignee }) {
		if in.Assignee, err = tasks.HandleFor(c.WS, in.Assignee); err != nil {
			return nil, err
		}
	}
	now, search := time.Now(), strings.ToLower(in.Search)
	return where(func(t *tasks.Task) bool {
		return (!in.Mine || t.AssignedTo == me) && (in.Assignee == "" || t.AssignedTo == in.Assignee) && (!in.Unassigned || t.AssignedTo == "") &&
			(in.Status == nil || slices.Contains(in.Status, t.Status)) && (in.Priority == "" || t.Priority == in.Priority) &&
			(!in.Ready || b.Ready(t)) && (!in.Overdue || t.Overdue(now)) &&
			(search == "" || strings.Contains(strings.ToLower(t.Title+"\n"+t.Description), search))
	}), nil
}

func styled(status string) any {
	switch status {
	case tasks.Completed:
		return cli.Good(status)
	case tasks.Blocked:
		return cli.Bad(status)
	}
	return status
}

func remarks(b *tasks.Board, t *tasks.Task) (remarks string) {
	if t.Status == tasks.Completed {
		return ""
	}
	if n := len(b.Unresolved(t)); n > 0 {
		remarks += " (waits for " + text.Count(n, "task") + ")"
	}
	if t.DueDate != 0 {
		remarks += " (due " + dueDate(t) + ")"
	}
	return remarks
}

func dueDate(t *tasks.Task) string {
	if t.Overdue(time.Now()) {
		return cli.Clock(t.DueDate) + ", overdue"
	}
	return cli.Clock(t.DueDate)
}

func show(c *gate.Call, in idInput) error {
	b, err := tasks.Load(c.WS)
	if err != nil {
		return err
	}
	t, err := b.Find(in.ID)
	if err != nil {
		return err
	}
	charge := c.Caller.Charge()
	spent, err := usage.Sum(c.WS, time.UnixMilli(t.CreatedAt), func(r usage.Record) bool { return r.Task == t.ID && charge.Has("agent:"+r.Agent) })
	shown := view{Task: *t, WaitingFor: b.Unresolved(t)}
	var cost [][]any
	if err != nil {
		diag.Warnf("its cost is left out: %v", err)
	} else if spent.Requests > 0 {
		shown.Usage = &spent
		cost = [][]any{{"Cost:", spent.Cost() + ", for " + usage.Short(spent.Tokens.Total()) + " tokens"}}
	}
	return c.Print(shown, func() { describe(c, t, b, cost...) })
}

// describe leaves out the dependencies if there is no board to look them up on.
func describe(c *gate.Call, t *tasks.Task, b *tasks.Board, moreRows ...[]any) {
	c.Printf("%s  %s\n", cli.Dim(t.ID), cli.Bold(text.Line(t.Title)))
	rows := [][]any{{"Status:", styled(t.Status)}, {"Priority:", t.Priority}, {"Assignee:", cmp.Or(t.AssignedTo, "-")}, {"Creator:", t.Creator()}}
	if t.DueDate != 0 {
		rows = append(rows, []any{"Due:", dueDate(t)})
	}
	if len(t.Commits) > 0 {
		var commits []string
		for _, id := range t.Commits {
			commits = append(commits, git.Short(id))
		}
		rows = append(rows, []any{"Commits:", strings.Join(commits, " ")})
	}
	if t.BlockedOn != "" {
		rows = append(rows, []any{"Blocked on:", t.BlockedOn})
	}
	c.Table(nil, append(rows, moreRows...))
	if t.Description != "" {
		c.Printf("\n%s\n", t.Description)
	}
	if b != nil && len(t.BlockedBy) > 0 {
		c.Printf("\n%s\n", cli.Bold("Depends on"))
		rows = nil
		for _, id := range t.BlockedBy {
			dependency, err := b.Find(id)
			if err != nil || dependency.ID != id {
				dependency = &tasks.Task{Status: "missing"}
			}
			rows = append(rows, []any{cli.Dim(id), styled(dependency.Status), dependency.Title})
		}
		c.Table(nil, rows)
	}
	if len(t.Notes) > 0 {
		c.Printf("\n%s\n", cli.Bold("Notes"))
	}
	for _, n := range t.Notes {
		c.Printf("%s  %s: %s\n", cli.Dim(cli.Clock(n.At)), text.Line(cmp.Or(n.ByName, n.By)), strings.ReplaceAll(n.Text, "\n", "\n  "))
	}
}
