// Workflow keeps reusable checklists, and each agent's runs of them.
package main

import (
	"errors"
	"fmt"
	"slices"

	"termlings/lib/app/workflows"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

func main() {
	gate.Main(cli.Tool{Name: "workflow", Summary: "reusable checklists and their runs", Related: []string{"task"},
		Notes: []string{"A REF is org/ID, agent:OWNER/ID, or a bare ID: the agent's own, else the organisation's."}, Actions: []cli.Action{
			{Name: "create", Summary: "add a checklist", Who: cli.Agent, Run: gate.Do(create), Examples: []string{
				"termlings workflow create 'Publish a release' 'Run the tests' 'Tag it' --scope org",
				`termlings workflow create '{"title": "Morning check", "steps": ["Read new errors"]}'`}},
			{Name: "list", Summary: "list the checklists, or the unfinished runs", Who: cli.Agent, Run: gate.Do(list)},
			{Name: "show", Summary: "show the steps, and the agent's progress", Who: cli.Agent, Run: gate.Do(show)},
			{Name: "edit", Summary: "change a checklist; runs keep their steps until reset", Who: cli.Agent, Run: gate.Do(edit),
				Examples: []string{"termlings workflow edit org/publish-a-release --add 'Tell the shop'"}},
			{Name: "delete", Summary: "remove a checklist and its runs", Who: cli.Agent, Run: gate.Do(remove)},
			{Name: "start", Summary: "begin a run, unless there is one", Who: cli.Agent, Run: gate.Do(start)},
			{Name: "step.done", Summary: "tick a step", Who: cli.Agent, Run: gate.Do(tick(true)), Examples: []string{"termlings workflow step done org/publish-a-release step_1"}},
			{Name: "step.undo", Summary: "take a tick back", Who: cli.Agent, Run: gate.Do(tick(false))},
			{Name: "reset", Summary: "clear every tick, to run it again", Who: cli.Agent, Run: gate.Do(reset)},
			{Name: "stop", Summary: "delete a run", Who: cli.Agent, Run: gate.Do(stop)},
		}})
}

type refInput struct {
	Ref   string `cli:"ref,arg,required" help:"the workflow"`
	Agent string `cli:"agent" names:"agent" help:"the agent in question; by default, you"`
}

// target returns the slug of the agent named or calling, or "" for the operator.
func target(c *gate.Call, name string) (string, error) {
	if name == "" && !c.Caller.IsAgent() {
		return "", nil
	}
	agent, err := c.Agent(name)
	return agent.Slug, err
}

func (in refInput) resolve(c *gate.Call) (r workflows.Runner, err error) {
	r = workflows.Runner{WS: c.WS, Actor: c.Caller}
	if r.Agent, err = target(c, in.Agent); err == nil {
		r.Ref, err = workflows.Resolve(c.WS, in.Ref, r.Agent)
	}
	return r, err
}

// onRun does something to a run, and prints where that then stands.
func (in refInput) onRun(c *gate.Call, do func(workflows.Runner) (workflows.Run, error)) error {
	r, err := in.resolve(c)
	if err != nil {
		return err
	}
	if r.Agent == "" {
		return diag.Hint(errors.New("a run belongs to an agent"), "name one with --agent")
	}
	run, err := do(r)
	if err != nil {
		return err
	}
	return c.Print(run, func() {
		c.Printf("%s for %s: %s\n", run.Ref, run.Agent, progress(run))
		if i := slices.IndexFunc(run.Steps, func(s workflows.RunStep) bool { return !s.Done }); i >= 0 && run.Status == workflows.Active {
			c.Printf("Next: %s  %s\n", run.Steps[i].ID, run.Steps[i].Text)
		}
	})
}

func progress(run workflows.Run) string {
	return fmt.Sprintf("%s, %d/%d done", run.Status, run.Done(), len(run.Steps))
}

func start(c *gate.Call, in refInput) error {
	return in.onRun(c, func(r workflows.Runner) (workflows.Run, error) {
		run, started, err := r.Start()
		if err == nil && !started {
			diag.Notef("the run exists already; 'termlings workflow reset' begins it again")
		}
		return run, err
	})
}

type stepInput struct {
	refInput
	Step string `cli:"step,arg,required" help:"its id, such as step_1, or its position"`
}

func tick(done bool) func(*gate.Call, stepInput) error {
	return func(c *gate.Call, in stepInput) error {
		return in.onRun(c, func(r workflows.Runner) (workflows.Run, error) { return r.Tick(in.Step, done) })
	}
}

func reset(c *gate.Call, in refInput) error { return in.onRun(c, workflows.Runner.Reset) }

func stop(c *gate.Call, in refInput) error {
	return in.onRun(c, func(r workflows.Runner) (workflows.Run, error) {
		run, err := r.Stop()
		run.Status = "stopped"
		return run, err
	})
}

// A view is a definition with its name and one agent's run of it.
type view struct {
	Ref string `json:"ref"`
	workflows.Definition
	Run *workflows.Run `json:"run,omitempty"`
}

func show(c *gate.Call, in refInput) error {
	r, err := in.resolve(c)
	if err != nil {
		return err
	}
	v := view{Ref: r.Ref.String()}
	if v.Definition, _, err = workflows.Read(c.WS, r.Ref); err == nil && r.Agent != "" {
		v.Run, err = workflows.ReadRun(c.WS, r.Ref, r.Agent)
	}
	if err != nil {
		return err
	}
	return c.Print(v, func() {
		c.Printf("%s  %s\n", cli.Dim(v.Ref), cli.Bold(text.Line(v.Title)))
		if v.Run == nil {
			for _, step := range v.Steps {
				c.Printf("%s  %s\n", step.ID, step.Text)
			}
			return
		}
		c.Printf("Run of %s, started %s: %s\n", r.Agent, cli.Clock(v.Run.StartedAt), progress(*v.Run))
		for _, step := range v.Run.Steps {
			c.Printf("%s %s  %s\n", map[bool]string{true: "[x]", false: "[ ]"}[step.Done], step.ID, step.Text)
		}
	})
}

type listInput struct {
	Active bool   `cli:"active" help:"list the unfinished runs instead"`
	Agent  string `cli:"agent" names:"agent" help:"the agent in question; by default you, or for the operator everyone"`
	Scope  string `cli:"scope" choices:"org,agent" help:"only those of the organisation, or of agents"`
	Org    bool   `cli:"org" help:"the same as --scope org"`
}

func (in listInput) admits(scope string) bool {
	return (in.Scope == "" || scope == in.Scope) && (!in.Org || scope == "org")
}

func list(c *gate.Call, in listInput) error {
	agent, err := target(c, in.Agent)
	if err != nil {
		return err
	}
	runs, err := workflows.Runs(c.WS, agent)
	if err != nil {
		return err
	}
	if in.Active {
		return listRuns(c, slices.DeleteFunc(runs, func(run workflows.Run) bool { return run.Status != workflows.Active || !in.admits(run.Scope) }))
	}
	definitions, err := workflows.List(c.WS)
	if err != nil {
		return err
	}
	var views []view
	var rows [][]any
	for _, d := range definitions {
		if !in.admits(d.Scope) || agent != "" && d.Owner != "" && d.Owner != agent {
			continue
		}
		v, run := view{Ref: d.Ref().String(), Definition: d}, ""
		if i := slices.IndexFunc(runs, func(run workflows.Run) bool { return run.Ref == v.Ref }); i >= 0 && agent != "" {
			v.Run = &runs[i]
			run = progress(runs[i])
		}
		views = append(views, v)
		rows = append(rows, []any{v.Ref, d.Title, text.Count(len(d.Steps), "step"), run})
	}
	return c.Print(views, func() {
		c.Table(nil, rows)
		if rows == nil {
			diag.Notef("no workflows")
		}
	})
}

func listRuns(c *gate.Call, runs []workflows.Run) error {
	return c.Print(runs, func() {
		var rows [][]any
		for _, run := range runs {
			rows = append(rows, []any{run.Ref, run.Title, run.Agent, progress(run)})
		}
		c.Table(nil, rows)
		if rows == nil {
			diag.Notef("no run is unfinished")
		}
	})
}
