package main

import (
	"errors"
	"fmt"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/hire"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

type installInput struct {
	ID    string `cli:"id,arg,required" names:"ready-made" help:"what to install: ID, agent:ID or team:ID"`
	Force bool   `cli:"force" help:"replace the SOUL.md of an agent that exists"`
	Slug  string `cli:"slug" help:"another slug, to have two of a kind"`
	hire.Details
}

// An offer is one thing that can be installed.
type offer struct {
	id     string
	isTeam bool
	agents []roster.Member
	// team is empty for one agent.
	team hire.Template
}

func find(typed string) (offer, error) {
	var found []offer
	var ids []string
	consider := func(kind string, o offer) {
		ids = append(ids, o.id, kind+o.id)
		if strings.EqualFold(typed, o.id) || strings.EqualFold(typed, kind+o.id) {
			found = append(found, o)
		}
	}
	for _, t := range hire.Templates() {
		agents := t.Agents()
		consider("team:", offer{id: t.ID, isTeam: true, agents: agents, team: t})
		for _, agent := range agents {
			consider("agent:", offer{id: agent.Slug, agents: []roster.Member{agent}})
		}
	}
	switch len(found) {
	case 0:
		return offer{}, diag.Unknown("ready-made agent or team", typed, ids, "'termlings agents' lists them")
	case 1:
		return found[0], nil
	}
	return offer{}, diag.Hint(fmt.Errorf("%s is both an agent and a team", typed), "write agent:%s or team:%[1]s", found[0].id)
}

func install(call *cli.Call, in installInput) error {
	chosen, err := find(in.ID)
	if err != nil {
		return err
	}
	if chosen.isTeam && (in.Slug != "" || in.Details != hire.Details{}) {
		return diag.Hint(fmt.Errorf("%s is a team, and the flags describe one agent", chosen.id), "leave them out, or install its agents one by one")
	}
	c, err := gate.Open(call)
	if errors.Is(err, workspace.ErrNotFound) && chosen.isTeam {
		return diag.Hint(err, "make one with this team: termlings init --template %s", chosen.id)
	}
	if err != nil {
		return err
	}
	if in.Force && c.Caller.IsAgent() {
		return diag.Hint(errors.New("only the operator may replace agents"), "leave out --force")
	}
	return trust.Editing(c.WS, func() error { return installOffer(c, chosen, in) })
}

func installOffer(c *gate.Call, chosen offer, in installInput) error {
	batch, err := addAll(c, chosen, in)
	if err != nil {
		return err
	}
	if !chosen.isTeam && len(batch.Skipped) > 0 {
		return diag.Hint(fmt.Errorf("agent %q already exists", batch.Skipped[0]), "add another with --slug, or replace its SOUL.md with --force")
	}
	if !c.Caller.IsAgent() {
		if err := chosen.team.AppointReviewer(c.WS); err != nil {
			return err
		}
	}
	return c.Print(batch, func() {
		if !chosen.isTeam {
			c.Printf("Installed %s (%s).\nStart it with: termlings spawn --agent %[1]s\n", cli.Bold(batch.Added[0].Slug), batch.Added[0].Name)
			return
		}
		c.Printf("Installed %s of %s.\n", text.Count(len(batch.Added), "agent"), chosen.id)
		batch.Print(c.Call)
	})
}

func addAll(c *gate.Call, chosen offer, in installInput) (batch hire.Batch, err error) {
	desk, err := hire.Open(c.WS, c.Caller)
	if err != nil {
		return batch, err
	}
	defer desk.Close()
	add := desk.Add
	if in.Force {
		add = desk.Replace
	}
	for _, agent := range chosen.agents {
		if agent, err = desk.Describe(agent, in.Slug, in.Details); err != nil {
			return batch, err
		}
		if err := batch.Note(add(agent)); err != nil {
			return batch, err
		}
	}
	return batch, nil
}
