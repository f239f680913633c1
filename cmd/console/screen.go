package main

import (
	"errors"

	"termlings/cmd/console/internal/agent"
	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/line"
	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/diag"
)

// showScreen runs the full-screen console.
func (in input) showScreen(options talk.Options) error {
	a := app.New(ui.ThemeFromEnvironment())
	agentTab := agent.New(a, options)
	defer agentTab.Close()
	a.QuitWarning = agentTab.QuitWarning
	tabs, done := in.addTeamTabs(a)
	defer done()
	a.Add(agentTab)
	a.Show(agentTab)
	if in.Team && tabs != nil {
		tabs.Show()
	}
	return a.Run()
}

// connect asks the questions of /connect, and nothing else.
func (in input) connect(options talk.Options, fullScreen bool) error {
	if options.Foreign || in.Teammate || in.Input != nil {
		return diag.Hint(errors.New("--connect only sets up a model for our own agent"), "give it by itself")
	}
	var alias string
	options.OnlyConnect = func(connected string) { alias = connected }
	show := in.showScreen
	if in.plainPrompt() || !fullScreen {
		show = line.Run
	}
	if err := show(options); err != nil {
		return err
	} else if alias == "" {
		return errors.New("cancelled; no model was saved")
	}
	diag.Notef("%s is now the default model", alias)
	return nil
}
