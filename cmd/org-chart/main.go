// Org-chart shows who reports to whom.
package main

import (
	"cmp"
	"slices"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
)

type chart struct {
	GeneratedAt int64  `json:"generatedAt"`
	Nodes       []node `json:"nodes"`
	Edges       []edge `json:"edges"`
}

type node struct {
	ID        string      `json:"id"`
	Type      roster.Kind `json:"type"`
	Slug      string      `json:"slug"`
	Name      string      `json:"name"`
	Title     string      `json:"title"`
	Role      string      `json:"role"`
	Team      string      `json:"team"`
	ReportsTo string      `json:"reportsTo,omitempty"`
	presence.Presence
	Depth         int `json:"depth"`
	DirectReports int `json:"directReports"`
}

type edge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

func main() {
	gate.Main(cli.Tool{Name: "org-chart", Summary: "who reports to whom", Related: []string{"presence", "brief"}, Actions: []cli.Action{{
		Name: "show", Summary: "draw the team as a tree, with each member's address and role", Who: cli.Agent, Run: gate.Do(show),
	}}})
}

func show(c *gate.Call, _ cli.None) error {
	nodes, _, err := presence.Chart(c.WS, c.Caller)
	if err != nil {
		return err
	}
	result := chart{GeneratedAt: time.Now().UnixMilli()}
	for _, n := range nodes {
		result.Nodes = append(result.Nodes, node{n.Address(), n.Kind, n.Slug, n.Name, cmp.Or(n.Title, n.TitleShort), n.Role, n.Team,
			n.Manager, n.Presence, n.Depth, len(n.Reports)})
		if n.Manager != "" {
			result.Edges = append(result.Edges, edge{n.Address(), n.Manager})
		}
	}
	return c.Print(result, func() {
		for _, n := range nodes {
			if n.Depth == 0 {
				draw(c, n, "", "")
			}
		}
	})
}

// draw prints n after branch, and everything below it after indent.
func draw(c *gate.Call, n *presence.Node, branch, indent string) {
	c.Printf("%s%s  %s", cli.Dim(branch), cli.Bold(text.Line(n.Name)), n.Address())
	if title := cmp.Or(n.Title, n.TitleShort); title != "" {
		c.Printf("  %s", text.Line(title))
	}
	switch state := n.Status.State; state {
	case "":
	case presence.Offline:
		c.Printf("  %s", cli.Dim(string(state)))
	case presence.Blocked:
		c.Printf("  %s", cli.Bad(string(state)))
	default:
		c.Printf("  %s", cli.Good(string(state)))
	}
	if c.Caller.IsAgent() && n.Address() == c.Caller.Address() {
		c.Printf("  (you)")
	}
	if n.Depth == 0 && n.Manager != "" {
		c.Printf("  (reports to %s)", text.Line(n.Manager))
	}
	reports := slices.DeleteFunc(slices.Clone(n.Reports), func(report *presence.Node) bool { return report.Depth == 0 }) // a cycle's way back up
	c.Printf("\n")
	if n.Role != "" {
		stem := "  "
		if len(reports) > 0 {
			stem = "│ "
		}
		c.Printf("%s\n", cli.Dim(indent+stem+text.Line(n.Role)))
	}
	for i, report := range reports {
		if i < len(reports)-1 {
			draw(c, report, indent+"├─ ", indent+"│  ")
		} else {
			draw(c, report, indent+"└─ ", indent+"   ")
		}
	}
}
