package main

import (
	"errors"
	"fmt"
	"os"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/teamtabs"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/team/due"
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

type teamFlags struct {
	Team          bool   `cli:"team" help:"open on the Team tab and start the scheduler, as plain termlings does"`
	Spawn         bool   `cli:"spawn" help:"start the team first, setting up a workspace if there is none"`
	Template      string `cli:"template" value:"NAME" names:"template" help:"the team for a new workspace, as for init"`
	NoSandbox     bool   `cli:"noSandbox" help:"with --spawn, as for spawn"`
	AllowHostYolo bool   `cli:"allowHostYolo" help:"with --spawn, as for spawn"`
}

// callerIsAgent keeps the team tabs, which act as the operator, from agents.
func callerIsAgent() bool {
	return sandbox.Inside() || roster.CallerIsAgent()
}

// prepareTeam does what plain termlings does before it opens the console, and
// reports whether to open it.
func (f teamFlags) prepareTeam(plainPrompt bool) (open bool, err error) {
	onTerminal := cli.IsTerminal(os.Stdin) && cli.IsTerminal(os.Stdout)
	switch {
	case callerIsAgent():
		return false, diag.Hint(errors.New("the team's console is for the operator"), "'termlings --help' lists your commands")
	case !onTerminal && !f.Spawn:
		return false, diag.Hint(errors.New("the console needs a terminal"), "'termlings --help' lists the commands")
	}
	if !hasTeam() {
		if err := cli.RunTool("init", "--template="+f.Template); err != nil || !f.Spawn {
			return false, err
		}
	}
	ws, err := findWorkspace()
	if err == nil {
		err = trust.Ensure(ws)
	}
	if err == nil && f.Spawn {
		err = cli.RunTool("spawn", "--all", fmt.Sprint("--guided=", onTerminal), fmt.Sprint("--no-sandbox=", f.NoSandbox), fmt.Sprint("--allow-host-yolo=", f.AllowHostYolo))
	}
	if err == nil && (!onTerminal || plainPrompt) { // else the tabs start it
		_, err = due.StartScheduler(ws)
	}
	return onTerminal && err == nil, err
}

// findWorkspace refuses one of a later format, since the tabs write to it.
func findWorkspace() (workspace.Dir, error) {
	ws, err := workspace.Find()
	if err != nil {
		return "", err
	}
	ws.KeepPrivate()
	if _, err := ws.Config(); errors.Is(err, workspace.ErrTooNew) {
		return "", err
	}
	return ws, nil
}

func hasTeam() bool {
	ws, err := workspace.Find()
	if err != nil {
		return false
	}
	slugs, _ := roster.Slugs(ws, roster.Agent)
	return len(slugs) > 0
}

// addTeamTabs adds the tabs of the workspace, if there is one. Call done once the
// console has closed.
func (in input) addTeamTabs(a *app.App) (tabs *teamtabs.Team, done func()) {
	if callerIsAgent() || in.Connect {
		return nil, func() {}
	}
	ws, err := findWorkspace()
	if errors.Is(err, workspace.ErrTooNew) {
		diag.Warnf("leaving out the team's tabs: %v", err)
	}
	if err != nil {
		return nil, func() {}
	}
	tabs = teamtabs.Add(a, ws)
	if !in.Team {
		return tabs, func() {
			tabs.Close()
			if running, _ := launcher.AllRunning(ws); len(running) > 0 {
				diag.Notef("the team goes on running (%s); 'termlings stop --all' stops it", text.Count(len(running), "agent"))
			}
		}
	}
	a.Go(func() {
		_, err := due.StartScheduler(ws)
		a.Post(func() { a.Fail(err) })
	})
	return tabs, func() {
		tabs.Close()
		if running, _ := launcher.AllRunning(ws); len(running) > 0 {
			diag.Notef("%s and the scheduler go on running; 'termlings stop --all' stops them", text.Count(len(running), "agent"))
		} else {
			diag.Notef("no agent is running, but the scheduler is; 'termlings stop --all' stops it")
		}
	}
}
