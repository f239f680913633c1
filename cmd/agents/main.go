// Agents lists and installs the ready-made agents and teams, and removes agents.
package main

import (
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
	"termlings/lib/team/hire"
	"termlings/lib/team/roster"
)

func main() {
	gate.Main(cli.Tool{
		Name: "agents", Summary: "install ready-made agents and teams, and remove agents", Default: "list",
		Notes:   []string{"For the agents that this workspace has, run 'termlings presence'."},
		Related: []string{"create", "init"},
		Actions: []cli.Action{
			{Name: "list", Summary: "list the ready-made teams and agents", Run: cli.Do(list)},
			{
				Name: "install", Summary: "add a ready-made agent or team to this workspace", Run: cli.Do(install),
				Notes:    []string{"An agent that installs others can give them only apps that it has itself, and can replace nobody."},
				Examples: []string{"termlings agents install developer --slug backend", "termlings agents install team:executive-team"},
			},
			{
				Name: "remove", Summary: "take a stopped agent off the team; its SOUL.md and history are kept", Run: gate.Do(remove),
				Notes:    []string{"A manager can remove only those who report to it, and never the reviewer."},
				Examples: []string{"termlings agents remove growth"},
			},
		},
	})
}

type catalogue struct {
	Version int          `json:"version"`
	Teams   []teamEntry  `json:"teams"`
	Agents  []agentEntry `json:"agents"`
}

type entry struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Template    string `json:"template"`
}

type teamEntry struct {
	entry
	Members []member `json:"members"`
}

type member struct {
	Kind roster.Kind `json:"kind"`
	Slug string      `json:"slug"`
}

type agentEntry struct {
	entry
	Slug       string `json:"slug"`
	TitleShort string `json:"title_short"`
}

func list(c *cli.Call, _ cli.None) error {
	all := catalogue{Version: 1}
	var teams, agents [][]any
	for _, t := range hire.Templates() {
		members := []member{{roster.Human, "default"}}
		for _, a := range t.Agents() {
			members = append(members, member{roster.Agent, a.Slug})
			all.Agents = append(all.Agents, agentEntry{entry{a.Slug, a.Title, a.Role, t.ID}, a.Slug, a.TitleShort})
			agents = append(agents, []any{"", a.Slug, a.Role})
		}
		all.Teams = append(all.Teams, teamEntry{entry{t.ID, t.Name, t.Description, t.ID}, members})
		teams = append(teams, []any{"", t.ID, t.Description})
	}
	return c.Print(all, func() {
		c.Printf("%s\n", cli.Bold("Ready-made teams"))
		c.Table(nil, teams)
		c.Printf("\n%s\n", cli.Bold("Ready-made agents"))
		c.Table(nil, agents)
		c.Printf("\nAdd one with 'termlings agents install ID'. 'termlings presence' lists your own team.\n")
	})
}
