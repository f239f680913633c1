package main

import (
	"cmp"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

const (
	bars        = 48
	longestStep = 30 * time.Minute // so the chart reaches back a day at most
)

// A chart is the spending of each agent in equal steps of time, up to now.
type chart struct {
	// Start is when the first step begins, and Step its length, in milliseconds.
	Start int64 `json:"start"`
	Step  int64 `json:"step"`
	// Bars has, for each step, what each agent spent.
	Bars []map[string]spent `json:"bars"`
}

type spent struct {
	// USD leaves out what has no price.
	USD    float64 `json:"usd"`
	Tokens int64   `json:"tokens"`
}

// readChart also returns when the chart moves on by a step, unless it is empty.
func readChart(ws workspace.Dir, now time.Time) (c chart, expires time.Time, err error) {
	table, err := prices.Load()
	var records []usage.Record
	for r, readErr := range usage.Since(ws, startOf(now, longestStep)) {
		if readErr != nil {
			err = cmp.Or(err, readErr)
			break
		}
		records = append(records, r)
	}
	c = chartOf(records, table, now)
	if len(records) > 0 {
		expires = time.UnixMilli(c.Start + bars*c.Step)
	}
	return c, expires, err
}

// chartOf takes the shortest step that shows every record, so that a team's first
// minutes are not all in one bar.
func chartOf(records []usage.Record, table prices.Table, now time.Time) chart {
	oldest := now.UnixMilli()
	for _, r := range records {
		oldest = min(oldest, r.TS)
	}
	step := longestStep
	for _, shorter := range []time.Duration{15 * time.Minute, 10 * time.Minute, 5 * time.Minute, 2 * time.Minute, time.Minute} {
		if startOf(now, shorter).UnixMilli() <= oldest {
			step = shorter
		}
	}
	c := chart{Start: startOf(now, step).UnixMilli(), Step: step.Milliseconds()}
	for range bars {
		c.Bars = append(c.Bars, map[string]spent{})
	}
	for _, r := range records {
		// A request that was logged during the read can lie past the last step.
		bar := c.Bars[min(max((r.TS-c.Start)/c.Step, 0), bars-1)]
		total := usage.NewTotal().Plus(r, table)
		before := bar[r.Agent]
		bar[r.Agent] = spent{USD: prices.Round(before.USD + total.PricedUSD), Tokens: before.Tokens + total.Tokens.Total()}
	}
	return c
}

// startOf returns the start of the chart whose last step holds now.
func startOf(now time.Time, step time.Duration) time.Time {
	return now.Truncate(step).Add(-(bars - 1) * step)
}
