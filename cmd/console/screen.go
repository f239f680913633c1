package main

import (
	"errors"
	"fmt"
	"os"

	"termlings/cmd/console/internal/agent"
	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/line"
	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// showScreen runs the full-screen console, and returns the session that could be continued.
func (in input) showScreen(options talk.Options) (session string, err error) {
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
	err = a.Run()
	return agentTab.Resumable(), err
}

// converse shows a conversation, and then says how to go on with it.
func (in input) converse(show func(talk.Options) (string, error), options talk.Options) error {
	session, err := show(options)
	if session == "" || in.Teammate || in.SessionFile != "" || !cli.IsTerminal(os.Stderr) {
		return err
	}
	again := "termlings console -session " + text.Quote(session)
	if in.ACP != "" {
		again += " --acp " + text.Quote(in.ACP)
	}
	if in.StoreDir != "" {
		again += " -store-dir " + text.Quote(in.StoreDir)
	}
	fmt.Fprintln(os.Stderr, text.Safe("To go on: "+again))
	return err
}

// connect asks the questions of /connect, and nothing else.
func (in input) connect(options talk.Options, fullScreen bool) error {
	if options.Foreign || in.Teammate || in.Input != nil || in.Request != "" {
		return diag.Hint(errors.New("--connect only sets up a model for our own agent"), "give it by itself")
	}
	var alias string
	options.OnlyConnect = func(connected string) { alias = connected }
	show := in.showScreen
	if in.plainPrompt() || !fullScreen {
		show = line.Run
	}
	if _, err := show(options); err != nil {
		return err
	} else if alias == "" {
		return errors.New("cancelled; no model was saved")
	}
	diag.Notef("%s is now the default model", alias)
	return nil
}
