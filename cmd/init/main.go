// Init makes a workspace with a team in it.
package main

import (
	"cmp"

	"termlings/cmd/init/internal/survey"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/checkout"
	"termlings/lib/team/gate"
	"termlings/lib/team/hire"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

type input struct {
	Template string        `cli:"template" value:"NAME|GIT-URL" names:"template" help:"code (the default in a repository with source code), startup-team (elsewhere), executive-team, personal-assistant, or a repository to copy from"`
	Name     string        `cli:"name" help:"what the agents call you; by default git's user.name"`
	Goal     *string       `cli:"goal,text" help:"what the team should achieve, or '' for no GOAL.md"`
	Runtime  runtimes.Name `cli:"runtime" help:"what agents run on, by default the first of these that is installed"`
	Check    *string       `cli:"check" value:"COMMAND" help:"what must pass before a commit lands, or '' for nothing; by default from the project's files"`
	Setup    *string       `cli:"setup" value:"COMMAND" help:"what sets up a new clone, or '' for nothing; by default from the project's files"`
	Force    bool          `cli:"force" help:"add what an existing workspace lacks; nothing is overwritten"`
	Yes      bool          `cli:"yes" alias:"non-interactive" help:"ask nothing"`
}

type result struct {
	Workspace workspace.Dir `json:"workspace"`
	Created   bool          `json:"created"`
	hire.Batch
}

func main() {
	gate.Main(cli.Tool{Name: "init", Summary: "make a workspace with a team in it", Related: []string{"agents", "create"}, Actions: []cli.Action{{
		Name: "init", Summary: "make a .termlings folder here, with a team in it", Run: cli.Do(run),
		Examples: []string{"termlings init", "termlings init --template code --check 'make test'", "termlings init --template personal-assistant --goal 'Plan the move to Lisbon'"},
	}}})
}

func run(c *cli.Call, in input) error {
	ws, exists, err := locate()
	if err != nil {
		return err
	}
	if err := checkTemplate(in.Template); err != nil {
		return err
	}
	if hasAgents(ws) && !in.Force {
		return leave(c, ws, in)
	}
	asking := cli.Interactive() && !in.Yes && !c.JSON
	declinedGit := false
	if asking {
		diag.Notef("setting up %s; Enter takes the answer in brackets, Ctrl-C cancels", ws)
		if declinedGit, err = checkout.OfferRepository(ws); err != nil {
			return err
		}
	}
	project := surveyProject(ws)
	if err := in.complete(ws, project, asking); err != nil {
		return err
	}
	source, err := load(in.Template)
	if err != nil {
		return err
	}
	batch, err := buildAndTrust(ws, source, in, asking)
	if err != nil {
		return err
	}
	ws.Exclude()
	if declinedGit {
		err = checkout.Decline(ws)
	}
	if err := cmp.Or(err, noteLanding(ws, in, project != nil)); err != nil {
		diag.Warnf("%v", err)
	}
	if routes, err := spawnfile.Load(ws); err == nil && !source.routes() {
		noteRuntime(ws, routes.Default.Runtime)
	}
	out := result{ws, !exists && len(batch.Added) > 0, batch}
	return c.Print(out, func() { out.print(c) })
}

// leave changes only what git ignores of a workspace that has a team.
func leave(c *cli.Call, ws workspace.Dir, in input) error {
	if err := ws.Ignore(); err != nil {
		return err
	}
	ws.Exclude()
	if in.Check != nil || in.Setup != nil {
		diag.Warnf("ignoring --check and --setup; set settings.land.check in %s, and setup in %s", ws.ConfigPath(), spawnfile.Path(ws))
	}
	return c.Done(result{Workspace: ws}, "There is already a workspace: %s\nAdd to it with 'termlings create' or 'termlings init --force'.", ws)
}

// complete settles what the flags leave open. Project is nil outside git.
func (in *input) complete(ws workspace.Dir, project *survey.Project, asking bool) error {
	usual := defaultTemplate(ws, project)
	if asking {
		if err := in.ask(ws, usual); err != nil {
			return err
		}
	}
	in.Template = cmp.Or(in.Template, usual)
	if project == nil {
		return nil
	}
	return in.propose(ws, *project, asking)
}

// noteRuntime says what is missing before agents can start on a runtime.
func noteRuntime(ws workspace.Dir, runtime string) {
	if runtime != runtimes.Builtin && len(runtimes.Installed()) == 0 {
		diag.Notef("%s is not on PATH; install it, or name another runtime in %s", runtime, spawnfile.Path(ws))
	}
	for _, err := range spawnfile.CheckRuntimes(ws) {
		diag.Notef("the agents run on %s, but %v: %s", runtime, err, diag.HintOf(err))
	}
}

// hasAgents tells a finished workspace from the empty ones that Termlings
// 0.3.19 leaves behind, which need no --force.
func hasAgents(ws workspace.Dir) bool {
	slugs, _ := roster.Slugs(ws, roster.Agent)
	return len(slugs) > 0
}

func (r result) print(c *cli.Call) {
	if r.Created {
		c.Printf("Made %s with %s.\n", r.Workspace, text.Count(len(r.Added), "agent"))
	} else {
		c.Printf("Added %s to %s.\n", text.Count(len(r.Added), "agent"), r.Workspace)
	}
	r.Batch.Print(c)
	if len(r.Added) > 0 {
		c.Printf("\nNext, give the team a goal, or start it and talk to it:\n  termlings run --budget 20 'What to achieve'\n  termlings --spawn\n")
	}
}
