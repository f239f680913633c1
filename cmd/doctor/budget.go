package main

import (
	"maps"
	"slices"

	"termlings/lib/team/spawnfile"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

// checkBudget reports what would make spawn refuse a start, and each cap.
func (c *checkup) checkBudget(ws workspace.Dir) {
	if _, err := ws.Config(); err != nil { // that has been reported
		return
	}
	gauges, err := usage.NewMeter(ws).Gauges("")
	if c.fail(problem, "budget", err) {
		return
	}
	c.fail(problem, "budget", usage.CheckAgents(ws))
	for _, g := range gauges {
		if g.Reached() {
			c.add(warning, "budget", g.String(), "raise it with '"+g.HowToRaise()+"'")
		} else {
			c.add(fine, "budget", g.String(), "")
		}
	}
	models := spawnfile.Models(ws)
	var unpriced []string
	for _, slug := range slices.Sorted(maps.Keys(models)) {
		if model := models[slug]; !slices.Contains(unpriced, model) && c.fail(problem, "budget", usage.CheckPriced(ws, slug, model)) {
			unpriced = append(unpriced, model)
		}
	}
}
