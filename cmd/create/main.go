// Create adds an agent to the team.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/hire"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
)

const (
	defaultPurpose = "Helps the team with whatever its manager asks"
	roleWidth      = 200
)

type input struct {
	Slug    string `cli:"slug,arg" help:"the agent's id and folder; without one, it comes from the name"`
	Purpose string `cli:"purpose,text" help:"what it is for, which becomes its instructions"`
	hire.Details
	DNA string `cli:"dna" help:"its avatar: 7 hex digits that no other agent has"`
	Yes bool   `cli:"yes" alias:"non-interactive" help:"ask nothing, and make up what was not given"`
}

type result struct {
	hire.Summary
	Path string `json:"path"`
}

func main() {
	gate.Main(cli.Tool{Name: "create", Summary: "add an agent", Related: []string{"agents", "spawn"}, Actions: []cli.Action{{
		Name: "create", Summary: "add an agent; an existing one is never overwritten", Run: gate.Do(create),
		Notes: []string{"An agent that creates another can give it only apps that it has itself."},
		Examples: []string{
			"termlings create qa --purpose 'Tests every change before it ships'",
			"termlings create writer --title Copywriter --purpose - <instructions.md",
		},
	}}})
}

func create(c *gate.Call, in input) error {
	if in == (input{}) {
		if err := in.ask(); err != nil {
			return err
		}
	}
	return trust.Editing(c.WS, func() error { return addAndRoute(c, in) })
}

func addAndRoute(c *gate.Call, in input) error {
	agent, err := add(c, in)
	if errors.Is(err, fs.ErrExist) {
		return diag.Hint(err, "choose another slug, or edit its SOUL.md")
	}
	if err != nil {
		return err
	}
	path, _ := roster.SoulPath(c.WS, roster.Agent, agent.Slug)
	return c.Done(result{hire.Summarise(agent), path}, "Created %s (%s).\nIts instructions are in %s\nStart it with: termlings spawn --agent %s",
		cli.Bold(agent.Slug), agent.Name, path, agent.Slug)
}

func (in *input) ask() (err error) {
	if !cli.Interactive() {
		return diag.Hint(errors.New("no agent was described"), "for example: termlings create qa --purpose 'Tests every change'")
	}
	if in.Name, err = cli.Ask("Name (empty for a random one):", ""); err == nil {
		in.Purpose, err = cli.Ask("What is it for?", "")
	}
	return err
}

func add(c *gate.Call, in input) (roster.Member, error) {
	dna := strings.ToLower(in.DNA)
	if dna != "" && (len(dna) != 7 || strings.Trim(dna, "0123456789abcdef") != "") {
		return roster.Member{}, diag.Hint(fmt.Errorf("--dna must be 7 hex digits, not %q", in.DNA), "leave it out to get a free one")
	}
	purpose := cmp.Or(strings.TrimSpace(text.Lossy(in.Purpose)), in.Role, defaultPurpose)
	desk, err := hire.Open(c.WS, c.Caller)
	if err != nil {
		return roster.Member{}, err
	}
	defer desk.Close()
	agent, err := desk.Describe(roster.Member{
		Title: "Agent", Team: "Core", Role: roleFrom(purpose), DNA: dna, Body: "## Purpose\n\n" + purpose,
	}, in.Slug, in.Details)
	if err != nil {
		return agent, err
	}
	return desk.Add(agent)
}

// roleFrom returns the first line of purpose that is not a heading.
func roleFrom(purpose string) string {
	for line := range strings.Lines(purpose) {
		line = text.Line(line)
		if line != "" && line[0] != '#' {
			return text.Cut(line, roleWidth)
		}
	}
	return ""
}
