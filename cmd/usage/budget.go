package main

import (
	"cmp"
	"errors"
	"slices"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

type budgetInput struct {
	Agent  string   `cli:"agent,arg" names:"agent" help:"that agent's own cap, and not the team's"`
	USD    *float64 `cli:"usd" value:"AMOUNT" min:"0" help:"US dollars a day"`
	Tokens *float64 `cli:"tokens" value:"COUNT" min:"0" help:"tokens a day, those of the cache included"`
	Remove bool     `cli:"remove" help:"take the caps away, but for those that are given"`
}

func budget(c *gate.Call, in budgetInput) error {
	if in.USD != nil || in.Tokens != nil || in.Remove {
		if err := setCap(c, in); err != nil {
			return err
		}
	}
	gauges, err := visibleGauges(c)
	if err != nil {
		return err
	}
	return c.Print(gauges, func() {
		printGauges(c, gauges)
		if len(gauges) == 0 {
			diag.Notef("there is no budget; set one with 'termlings usage budget --usd AMOUNT'")
		}
	})
}

func setCap(c *gate.Call, in budgetInput) error {
	if c.Caller.IsAgent() {
		return diag.Hint(errors.New("only the operator may change the budget"), "ask with: termlings message %s 'what you need'", roster.OperatorAddress)
	}
	if agent, err := c.Agent(in.Agent); err == nil {
		in.Agent = agent.Slug
	} else if in.Agent != "" && (in.USD != nil || in.Tokens != nil) { // a removed agent's cap can still be taken away
		return err
	}
	return usage.SetCap(c.WS, in.Agent, func(old workspace.Cap) workspace.Cap {
		if in.Remove {
			old = workspace.Cap{}
		}
		return workspace.Cap{USDPerDay: cmp.Or(in.USD, old.USDPerDay), TokensPerDay: cmp.Or(in.Tokens, old.TokensPerDay)}
	})
}

// visibleGauges returns the team's caps, and those of the agents in the caller's charge.
func visibleGauges(c *gate.Call) ([]usage.Gauge, error) {
	gauges, err := usage.NewMeter(c.WS).Gauges("")
	charge := c.Caller.Charge()
	return slices.DeleteFunc(gauges, func(g usage.Gauge) bool { return g.Agent != "" && !charge.Has("agent:"+g.Agent) }), err
}

func printGauges(c *gate.Call, gauges []usage.Gauge) {
	for _, g := range gauges {
		if g.Reached() {
			c.Printf("%s\n", cli.Bad(g.String()))
		} else {
			c.Printf("%s\n", g)
		}
	}
}
