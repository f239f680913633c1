package main

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/model/modelconfig"
	"termlings/lib/model/prices"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/checkout"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// guide offers a repository, connects a model if the team needs one, asks before it
// starts agents that would each stop at a sign-in, and offers a budget.
func guide(ws workspace.Dir) error {
	declined, err := checkout.OfferRepository(ws)
	if err == nil && declined {
		err = checkout.Decline(ws)
	}
	if err != nil {
		return err
	}
	for _, lack := range spawnfile.CheckRuntimes(ws) {
		switch {
		case errors.Is(lack, modelconfig.ErrNoModel):
			if err := cli.RunTool("console", "--connect"); err != nil {
				return err
			}
		case errors.Is(lack, runtimes.ErrNotSetUp):
			if anyway, err := cli.Confirm(lack.Error()+". Start the team anyway?", false); err != nil {
				return err
			} else if !anyway {
				return lack
			}
		}
	}
	return offerBudget(ws)
}

// offerBudget asks once in a workspace's life, if it has none and no run brings its own.
func offerBudget(ws workspace.Dir) error {
	if usage.RunIsCapped(ws) {
		return nil
	}
	asked := ws.Path("store", "budget-asked")
	budget, err := ws.Budget()
	if err != nil || budget.Cap != (workspace.Cap{}) || len(budget.Agents) > 0 || disk.Exists(asked) {
		return err
	}
	// A cap in money would refuse to start a model that has no price.
	question, unit := "How many US dollars may the team spend a day?", 1.0
	table, err := prices.Load()
	if err != nil {
		return err
	}
	inMoney := !slices.ContainsFunc(slices.Collect(maps.Values(spawnfile.Models(ws))), func(model string) bool { return !table.Has(model) })
	if !inMoney {
		question, unit = "How many million tokens may the team use a day?", 1e6
	}
	for {
		answer, err := cli.Ask(question, "no limit")
		if err != nil {
			return err
		}
		if slices.Contains([]string{"no limit", "no", "none"}, strings.ToLower(answer)) {
			diag.Notef("'termlings usage budget' sets one later")
			return disk.Write(asked, nil, disk.Durable)
		}
		amount, err := strconv.ParseFloat(strings.TrimPrefix(answer, "$"), 64)
		amount *= unit
		if err != nil || !(amount > 0) || math.IsInf(amount, 0) {
			diag.Notef("give a number above 0, such as 20, or press Enter for no limit")
			continue
		}
		chosen := workspace.Cap{TokensPerDay: &amount}
		if inMoney {
			chosen = workspace.Cap{USDPerDay: &amount}
		}
		if err := usage.SetCap(ws, "", func(workspace.Cap) workspace.Cap { return chosen }); err != nil {
			return err
		}
		return disk.Write(asked, nil, disk.Durable)
	}
}
