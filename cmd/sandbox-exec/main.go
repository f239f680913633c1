// Sandbox-exec runs a command that can write only where it is meant to.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/term"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/gateway"
	"termlings/lib/team/remote"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

type input struct {
	sandbox.Options
	SandboxType string   `cli:"sandboxType" choices:"auto,bwrap,landlock,seatbelt" value:"TYPE" help:"the same as --type"`
	Hosts       []string `cli:"connect" value:"HOST" help:"the same as --connect-to"`
	Agent       string   `cli:"agent" value:"SLUG" names:"agent" help:"run behind that agent's wall, and as that agent"`
	Policy      []string `cli:"policy" value:"FILE" help:"add the options in this JSON file"`
	Explain     bool     `cli:"explain" help:"run nothing; print the backend, the policy and what cannot be enforced, as JSON"`
	Strict      bool     `cli:"strict" help:"refuse a backend that cannot enforce all of the policy"`
	OwnTerminal bool     `cli:"ownTerminal" help:"for launchers: standard input is a terminal made for this command"`
	Carry       []string `cli:"carry" value:"PATH" help:"for launchers: copy this to the checkout's machine, if that is another"`
	Transcripts string   `cli:"transcripts" value:"DIR" help:"for launchers: copy the transcripts in this directory back from there"`
	Login       string   `cli:"login" value:"RUNTIME:FILE" help:"for launchers: keep a copy of that machine's sign-in in this file"`
	Command     []string `cli:"command,tail" help:"what to run"`
}

func main() {
	sandbox.LastStage()
	gate.Main(cli.Tool{Name: "sandbox-exec", Summary: "run a command in a sandbox", FailStatus: sandbox.StatusFailed, Actions: []cli.Action{{
		Name: "run", Summary: "run a command that can write only in this folder, and cannot see your keys", Run: cli.Do(run),
		Examples: []string{"termlings sandbox-exec --no-network -- make test", "termlings sandbox-exec --explain"},
	}}})
}

func run(c *cli.Call, in input) error {
	options, err := in.options()
	if err != nil {
		return err
	}
	command := sandbox.Command{Argv: in.Command, Strict: in.Strict, Breach: func(what string) { diag.Warnf("%s", what) }}
	network := gateway.Config{Rules: gateway.Rules{Fixed: options.Connect}}
	var agent *agentWall
	if in.Agent != "" {
		if agent, err = openWall(in.Agent, &options); err != nil {
			return err
		}
		defer agent.close()
		if in.OwnTerminal {
			command.Breach = agent.tellOperator
		}
	}
	if in.Explain {
		return explain(c, options, in.Strict)
	}
	if len(in.Command) == 0 {
		return diag.Hint(errors.New("no command was given"), "usage: termlings sandbox-exec [flags] -- COMMAND...")
	}
	signals := catchSignals()
	policy, needs, err := confine.ForCommand(options)
	if err == nil && agent != nil {
		err = agent.serve(policy)
	}
	if err != nil {
		return err
	}
	machine, err := remote.Of(policy.Dir())
	if err != nil {
		return err
	}
	var exit *gateway.Gateway
	if !options.NoNetwork && (agent != nil || !options.HasHostNetwork()) {
		network.Needs = needs
		network.Dir = policy.Dir()
		network.Backend = options.Type
		if machine.IsElsewhere() { // the proxy looks at the project's files, and asks this machine's tools
			network.Dir = machine.Workspace.Project()
			network.Backend = ""
		}
		tell, flush := notesFor(policy.Dir())
		defer flush()
		if exit, err = newGateway(network, policy, agent, in.OwnTerminal, tell); err != nil {
			return err
		}
		defer exit.Close()
		command.Gateway = exit
	}
	var status int
	if machine.IsElsewhere() {
		options.Dir = policy.Dir()
		status, err = runElsewhere(machine, in, options, signals, exit)
	} else {
		status, err = runAttached(policy, command, in.OwnTerminal, signals)
	}
	if err != nil {
		return cli.WithStatus(err, status)
	}
	return cli.Exit(status)
}

// notesFor returns what shows the proxy's lines. Of a check's or a set-up's output only
// the end is kept, so there they wait for flush.
func notesFor(dir string) (tell func(line string), flush func()) {
	const most = 10
	note := func(line string) { diag.Notef("%s", line) }
	if _, _, found := workspace.CheckoutAt(dir); !found || term.IsTerminal(2) {
		return note, func() {}
	}
	var held []string
	return func(line string) { held = append(held[max(len(held)+1-most, 0):], line) }, func() {
		for _, line := range held {
			note(line)
		}
	}
}

// newGateway completes the config of the sandbox's proxy.
func newGateway(config gateway.Config, policy *sandbox.Policy, agent *agentWall, ownTerminal bool, tell func(line string)) (*gateway.Gateway, error) {
	options := policy.Options()
	if agent == nil {
		config.Workspace = confine.WorkspaceOf(config.Dir)
		return gateway.New(config, "", tell), nil
	}
	if ownTerminal {
		tell = agent.tellOperator
	}
	config.Workspace = agent.ws
	config.Agent = agent.caller.Slug
	config.Session = cmp.Or(options.Given.Plus(confine.Given(os.Environ())).Get("TERMLINGS_SESSION_ID"), agent.caller.Session)
	config.AtStart = options.Connect[len(config.Fixed):]
	config.Attended = !ownTerminal
	var err error
	config.Runtime, err = runtimes.NetworkIn(os.Environ())
	return gateway.New(config, confine.ControlSocket(options.Calls), tell), err
}

func (in input) options() (sandbox.Options, error) {
	options := in.Options
	options.Type = cmp.Or(in.Type, in.SandboxType)
	options.Connect = append(in.Hosts, in.Connect...)
	for _, path := range in.Policy {
		more, found, err := sandbox.ReadOptions(path)
		if err == nil && !found {
			err = fmt.Errorf("the policy file %s: %w", path, fs.ErrNotExist)
		}
		if err != nil {
			return options, err
		}
		options = options.Plus(more)
	}
	return options, nil
}

func explain(c *cli.Call, options sandbox.Options, strict bool) error {
	report, err := confine.Probe(options)
	if err != nil && !errors.Is(err, sandbox.ErrUnusable) {
		return err
	}
	if err == nil && strict && len(report.Unenforced) > 0 {
		err = fmt.Errorf("%s cannot enforce the whole policy", report.Backend)
	}
	return errors.Join(c.PrintJSON(report), err)
}
