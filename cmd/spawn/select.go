package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
)

// requests turns the command line into one request for each agent.
func requests(c *gate.Call, in input) ([]plan.Request, error) {
	shared := plan.Request{Command: in.Command, New: in.New, Conversation: in.Conversation, MustResume: in.Respawn, Checkout: in.Checkout, On: in.On, Sandbox: in.SandboxType, ByAgent: c.Caller.IsAgent()}
	if in.New && in.Conversation != "" {
		return nil, errors.New("--new and --conversation do not go together")
	}
	if in.Worktree {
		shared.Checkout = spawnfile.Own
	}
	if in.NoSandbox {
		shared.Sandbox = launcher.NoSandbox
	} else if in.SandboxType == "" && !c.Caller.IsAgent() {
		shared.Sandbox = os.Getenv("TERMLINGS_SPAWN_SANDBOX")
	}
	route, words, err := cutRoute(c, in)
	if err != nil {
		return nil, err
	}
	shared.Route = route
	names := slices.Concat(in.Agents, words)
	if len(in.Command) > 0 {
		shared.Command, names = givenCommand(in.Command, names)
		if shared.Command == nil {
			return nil, errors.New("the command is empty")
		}
	}
	agents, err := selectAgents(c, names, in)
	all := make([]plan.Request, len(agents))
	for i, agent := range agents {
		all[i] = shared
		all[i].Agent = agent
	}
	return all, err
}

// cutRoute takes a runtime and its preset from the front of the words, if they start with one.
func cutRoute(c *gate.Call, in input) (route spawnfile.Route, slugs []string, err error) {
	if len(in.Words) == 0 {
		return route, nil, nil
	}
	config, err := spawnfile.Load(c.WS)
	if err != nil {
		return route, nil, err
	}
	name := in.Words[0]
	_, notAnAgent := roster.Read(c.WS, roster.Agent, name)
	if !config.HasRuntime(name) || notAnAgent == nil && !in.All && len(in.Agents) == 0 {
		return route, in.Words, nil
	}
	if c.Caller.IsAgent() && !config.Lists(name) {
		return route, nil, diag.Hint(errors.New("spawn.json does not list the runtime "+name), "ask the operator to start it")
	}
	preset := append(slices.Clone(in.Words), "default")[1]
	return spawnfile.Route{Runtime: name, Preset: preset}, in.Words[min(len(in.Words), 2):], nil
}

// givenCommand makes a relative program independent of the agent's folder, and
// lets "termlings claude --name N" or "--dna D" pick the agent.
func givenCommand(command, names []string) ([]string, []string) {
	if command[0] == "" {
		return nil, names
	}
	if absolute, err := filepath.Abs(command[0]); err == nil && strings.Contains(command[0], "/") {
		command[0] = absolute
	}
	if len(names) == 0 && runtimes.For(command[0]).Known() {
		var name, dna string
		command, name = runtimes.CutFlag(command, "--name")
		if command, dna = runtimes.CutFlag(command, "--dna"); name+dna != "" {
			names = []string{cmp.Or(dna, name)}
		}
	}
	return command, names
}

func selectAgents(c *gate.Call, names []string, in input) (agents []roster.Member, err error) {
	switch {
	case in.All && len(names) > 0:
		return nil, diag.Unknown("runtime", names[0], nil, "--all starts every agent; give a runtime of spawn.json or nothing")
	case len(names) == 0:
		if agents, err = roster.List(c.WS, roster.Agent); err != nil {
			return nil, err
		}
		if len(agents) == 0 {
			return nil, diag.Hint(errors.New("this workspace has no agents"), "add one with 'termlings create'")
		}
		if !in.All {
			return pick(agents, in.Inline)
		}
		// A manager that restarted itself would end this very call.
		return slices.DeleteFunc(agents, func(m roster.Member) bool { return c.Caller.IsAgent() && m.Slug == c.Caller.Slug }), nil
	}
	for _, name := range names {
		agent, err := c.Agent(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(agents, func(m roster.Member) bool { return m.Slug == agent.Slug }) {
			agents = append(agents, agent)
		}
	}
	return agents, nil
}

func pick(agents []roster.Member, onlyOne bool) ([]roster.Member, error) {
	if onlyOne && len(agents) == 1 {
		return agents, nil
	}
	if !cli.Interactive() {
		return nil, diag.Hint(errors.New("no agent was named"), "give a slug such as %s, or --all", agents[0].Slug)
	}
	var options []string
	for _, agent := range agents {
		options = append(options, strings.TrimSuffix(agent.Slug+" ("+agent.Name+", "+agent.Title, ", ")+")")
	}
	if !onlyOne {
		options = append(options, "all of them")
	}
	i, err := cli.Choose("Which agent?", options)
	if err != nil || i == len(agents) {
		return agents, err
	}
	return agents[i : i+1], nil
}

// unreadable returns the errors of the agents that --all had to leave out.
func unreadable(c *gate.Call) (errs []error) {
	slugs, _ := disk.Folders(c.WS.Path("agents"))
	for _, slug := range slugs {
		if _, err := roster.Read(c.WS, roster.Agent, slug); err != nil && !errors.Is(err, roster.ErrNoMember) {
			errs = append(errs, err)
		}
	}
	return errs
}
