package main

import (
	"fmt"
	"strings"

	"termlings/cmd/ads/internal/meta"
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
)

func budget(amount int64, currency string) cli.Styled {
	if amount == 0 {
		return cli.Right("-")
	}
	return cli.Right(service.Number(amount, meta.Decimals(currency)) + " " + strings.ToUpper(currency))
}

func (r report) print(c *cli.Call, campaigns []row) {
	now := r.Current
	was := r.Previous
	money := meta.Decimals(r.Current.Currency)
	number := func(n int64, decimals int) cli.Styled { return cli.Right(service.Number(n, decimals)) }
	percent := func(rate float64) cli.Styled { return cli.Right(fmt.Sprintf("%.2f%%", rate)) }
	line := func(name string, now, was int64, decimals int, daily []float64) []any {
		return []any{name, number(now, decimals), number(was, decimals), service.Change(float64(now), float64(was)), service.Sparkline(daily)}
	}
	// A cost changes by its exact value: 2.6 and 3.4 cents are both shown as 3.
	cost := func(name string, shown, shownBefore, units, unitsBefore int64) []any {
		return []any{name, number(shown, money), number(shownBefore, money), service.Change(per(now.Spend, units), per(was.Spend, unitsBefore)), ""}
	}
	r.PrintHeading(c)
	c.Printf("\n")
	c.Table([]string{strings.ToUpper(now.Currency), r.Window, "BEFORE", "CHANGE", ""}, [][]any{
		line("Spend", now.Spend, was.Spend, money, r.Spend),
		line("Impressions", now.Impressions, was.Impressions, 0, r.Impressions),
		line("Clicks", now.Clicks, was.Clicks, 0, r.Clicks),
		line("Reach", now.Reach, was.Reach, 0, nil),
		{"CTR", percent(now.CTR), percent(was.CTR), service.Change(now.CTR, was.CTR), ""},
		cost("CPC", now.CPC, was.CPC, now.Clicks, was.Clicks),
		cost("CPM", now.CPM, was.CPM, now.Impressions, was.Impressions),
	})
	var cells [][]any
	for _, one := range campaigns {
		cells = append(cells, []any{one.CampaignName, number(one.Spend, money), number(one.Impressions, 0), number(one.Clicks, 0), percent(one.CTR), number(one.CPC, money)})
	}
	if cells != nil {
		c.Printf("\n")
		c.Table([]string{"CAMPAIGN", "SPEND", "IMPRESSIONS", "CLICKS", "CTR", "CPC"}, cells)
	}
	if now.ReachSummed {
		diag.Notef("Termlings 0.3.19 made this report, and its reach counts a person once for each campaign; 'termlings ads sync --last %s' makes it anew", r.Window)
	}
}
