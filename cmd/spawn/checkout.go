package main

import (
	"slices"

	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/checkout"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
)

// startTeam tidies the project and notes the operator's branch, if this is the start
// of the first agent.
func startTeam(c *gate.Call, in input) error {
	running, err := launcher.AllRunning(c.WS)
	if err != nil || len(running) > 0 || in.DryRun || c.Caller.IsAgent() {
		return err
	}
	checkout.RemovePlaceholders(c.WS.Project())
	project, err := checkout.Open(c.WS)
	if err != nil {
		return nil // each agent that needs the repository reports that
	}
	return project.StartTeam()
}

// findUnseen delivers the operator's changes that no checkout will have. Git looks
// at every file for that, so the start goes on meanwhile.
func findUnseen(c *gate.Call, plans []plan.Plan) <-chan []string {
	unseen := make(chan []string, 1)
	go func() {
		defer close(unseen)
		i := slices.IndexFunc(plans, func(p plan.Plan) bool { return p.Checkout != nil })
		if i >= 0 && !c.Caller.IsAgent() {
			paths, _ := plans[i].Checkout.Project.Unseen()
			unseen <- paths
		}
	}()
	return unseen
}

func noteUnseen(paths []string) {
	if len(paths) > 0 {
		diag.Notef("agents see only what is committed, and you have uncommitted changes: %s", text.Some(paths, 3))
	}
}

// prepareCheckout makes the agent's checkout, or brings one that holds no work
// up to date.
func prepareCheckout(p plan.Plan) error {
	if _, running := launcher.Running(p.Workspace, p.Caller.Slug); running || p.Checkout == nil {
		return nil
	}
	existed := p.Checkout.Made
	if err := p.Checkout.Prepare(p.Wall.Backend, p.Record.On); err != nil || !existed {
		return err
	}
	if err := p.Checkout.CatchUp(false); err != nil {
		diag.Notef("%v", err)
	}
	return nil
}
