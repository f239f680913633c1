package main

import (
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/gateway"
	"termlings/lib/team/remote"
)

// runElsewhere runs the command on the machine of its checkout. Its calls and its proxy
// are still served here.
func runElsewhere(m remote.Machine, in input, options sandbox.Options, signals <-chan os.Signal, exit *gateway.Gateway) (int, error) {
	slug := filepath.Base(m.Tree)
	ours := environ.Env(os.Environ())
	options.Given = ours.Only([]string{"TERM", "GIT_PROTOCOL"}).Plus(options.Given).Plus(confine.Given(ours))
	command := remote.Command{
		Options: options, Argv: in.Command, AgentDir: confine.AgentDir(m.Workspace, slug), Carry: in.Carry, Transcripts: in.Transcripts,
		Terminal: in.OwnTerminal || cli.IsTerminal(os.Stdin) && cli.IsTerminal(os.Stdout) && inForeground(),
		Launched: in.OwnTerminal, Signals: signals,
	}
	command.Login.Runtime, command.Login.Copy, _ = strings.Cut(in.Login, ":")
	if exit != nil {
		command.Gateway = exit
	}
	if in.Agent != "" {
		command.Watch = confine.SecretsFile(m.Workspace, slug)
		command.Carry = append(command.Carry, filepath.Dir(command.Watch))
	}
	return m.Run(command)
}
