package main

import (
	"errors"
	"fmt"
	"time"

	"termlings/lib/app/runs"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/when"
	"termlings/lib/team/gate"
)

type input struct {
	Since string `cli:"since" value:"WHEN" help:"in its place, the report of what was done since then, such as 12h or yesterday"`
}

func reportSince(c *gate.Call, typed string) error {
	if c.Caller.IsAgent() {
		return diag.Hint(errors.New("only the operator may read the report, which holds their mail"), "'termlings activity' shows what the team has done")
	}
	since, err := when.Since(typed, time.Now())
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	if since.After(time.Now()) {
		return diag.Hint(fmt.Errorf("--since: %s is in the future", since.Format(time.DateTime)), "give a span such as 12h, or a day too, as in 'yesterday 18:00'")
	}
	report, err := runs.Since(c.WS, since)
	if err != nil {
		return err
	}
	return report.Print(c.Call)
}
