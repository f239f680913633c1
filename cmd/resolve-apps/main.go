// Resolve-apps prints the apps that an agent has.
package main

import (
	"termlings/lib/sys/cli"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
)

type input struct {
	Agent   string `cli:"agent,arg" alias:"slug" value:"SLUG" names:"agent" help:"the agent; without one, the caller"`
	Explain bool   `cli:"explain" help:"also say why each app is on or off"`
}

type result struct {
	Agent   *string  `json:"agent"` // null for the operator
	Apps    []string `json:"apps"`
	Explain apps.Set `json:"explain,omitempty"`
}

func main() {
	gate.Main(cli.Tool{Name: "resolve-apps", Summary: "which apps an agent has, and why", Related: []string{"render-context"}, Actions: []cli.Action{{
		Name: "show", Summary: "print an agent's apps as one JSON object", Run: gate.Do(show),
		Notes:    []string{"All apps start on. apps.defaults in workspace.json switches some off, and the apps list in SOUL.md narrows what is left."},
		Examples: []string{"termlings resolve-apps growth --explain", "termlings resolve-apps growth | termlings render-context"},
	}}})
}

func show(c *gate.Call, in input) error {
	member, set, err := c.Inspect(in.Agent)
	if err != nil {
		return err
	}
	out := result{Apps: set.Enabled()}
	if in.Agent != "" || c.Caller.IsAgent() {
		out.Agent = &member.Slug
	}
	if in.Explain {
		out.Explain = set
	}
	return c.PrintJSON(out)
}
