// Eval runs tasks under strategies, verifies them by outcome and compares the cost.
package main

import (
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "eval", Summary: "run tasks under strategies and compare the outcomes", Default: "list", Actions: []cli.Action{
		{Name: "list", Summary: "list tasks", Run: gate.Do(list)},
		{Name: "show", Summary: "print one task", Run: gate.Do(show)},
		{Name: "strategies", Summary: "list strategies", Run: gate.Do(listStrategies)},
		{Name: "run", Summary: "run a task, and fail unless it is verified within its budgets", Run: gate.Do(runTask), Examples: []string{"termlings eval run brief-json-smoke"}},
		{Name: "compare", Summary: "set the runs of two strategies side by side", Run: gate.Do(compare)},
		{Name: "report", Summary: "sum up the latest runs, and save that", Run: gate.Do(report)},
	}})
}

func list(c *gate.Call, in records.Page) error {
	in.All = true
	folder, err := tasks(c.WS)
	if err != nil {
		return err
	}
	all, err := folder.All()
	if err != nil {
		return err
	}
	return records.Print(c.Call, records.Cut(c.Call, all, in), []string{"TASK", "ENTRY", "TITLE"}, func(t task) []any { return []any{t.ID, t.Entry.Type, t.Title} })
}

type taskInput struct {
	Task string `cli:"task,arg,required" help:"the task"`
}

func (in taskInput) load(c *gate.Call) (task, error) {
	folder, err := tasks(c.WS)
	if err != nil {
		return task{}, err
	}
	return folder.Get(in.Task)
}

func show(c *gate.Call, in taskInput) error {
	t, err := in.load(c)
	if err != nil {
		return err
	}
	return c.Print(t, func() {
		v := t.Verification
		records.Fields(c.Call, "task", t.ID, "title", t.Title, "about", t.Description, "agent", t.Entry.Agent, "message", t.Entry.Message, "command", t.Entry.Command,
			"apps", strings.Join(t.Apps, ", "), "verified by", strings.Join(append([]string{v.Type, v.Command, v.Path, v.Contains}, v.RequiredPaths...), " "))
	})
}

func listStrategies(c *gate.Call, _ cli.None) error {
	all, err := strategies(c.WS)
	if err != nil {
		return err
	}
	return records.Print(c.Call, all, []string{"STRATEGY", "CONTEXT", ""}, func(s strategy) []any { return []any{s.ID, s.Settings.SystemContext, s.Description} })
}
