package main

import (
	"errors"
	"slices"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
	"termlings/lib/team/usage"
)

// spending is what the agents in the caller's charge have cost since midnight.
type spending struct {
	Today  usage.Total   `json:"today"`
	Budget []usage.Gauge `json:"budget"`
}

func spendingOf(s scene) (spent spending, err error) {
	charge := s.Caller.Charge()
	year, month, day := s.now.Date()
	spent.Today, err = usage.Sum(s.WS, time.Date(year, month, day, 0, 0, 0, 0, time.Local), func(r usage.Record) bool { return charge.Has("agent:" + r.Agent) })
	gauges, budgetErr := usage.NewMeter(s.WS).Gauges("")
	spent.Budget = slices.DeleteFunc(gauges, func(g usage.Gauge) bool { return g.Agent != "" && !charge.Has("agent:"+g.Agent) })
	return spent, errors.Join(err, budgetErr)
}

func (s spending) print(c *gate.Call) {
	if s.Today.Requests == 0 && len(s.Budget) == 0 {
		return
	}
	title(c, "Spending", "%s today, for %s tokens", s.Today.Cost(), usage.Short(s.Today.Tokens.Total()))
	for _, g := range s.Budget {
		if g.Reached() {
			c.Printf("  %s\n", cli.Bad(g.String()))
		} else {
			c.Printf("  %s\n", g)
		}
	}
	if len(s.Budget) == 0 {
		c.Printf("  There is no budget.\n")
	}
	suggest(c, "usage")
}
