package main

import (
	"strings"

	"termlings/cmd/finance/internal/stripe"
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
)

func money(amount int64, currency string) cli.Styled {
	return cli.Right(service.Number(amount, stripe.Decimals(currency)) + " " + strings.ToUpper(currency))
}

func (r report) currencies() []figures {
	if r.ByCurrency == nil {
		return []figures{r.figures}
	}
	return r.ByCurrency
}

func (r report) print(c *cli.Call) {
	r.printRows(c, figures.rows)
	for _, f := range r.currencies() {
		printShares(c, []string{"CUSTOMER", "PAID", "INVOICES"}, f.TopCustomers, f.Current.Currency)
		printShares(c, []string{"PLAN", "MRR", "SUBSCRIPTIONS"}, f.TopPlans, f.Current.Currency)
	}
}

func (r report) printRows(c *cli.Call, rows func(figures) [][]any) {
	if r.TestMode {
		r.AccountName += " (test mode)"
	}
	r.PrintHeading(c)
	for _, f := range r.currencies() {
		c.Printf("\n")
		c.Table([]string{strings.ToUpper(f.Current.Currency), r.Window, "BEFORE", "CHANGE", ""}, rows(f))
	}
	if r.ByCurrency == nil {
		diag.Notef("Termlings 0.3.19 made these sums, and its MRR can be wrong; 'termlings finance sync --last %s' makes them anew", r.Window)
	}
}

func (f figures) rows() [][]any {
	now, was := f.Current, f.Previous
	count := func(name string, now, was int64) []any {
		return []any{name, now, was, service.Change(float64(now), float64(was))}
	}
	rows := [][]any{f.row("MRR", now.MRR, was.MRR, f.DailyMRR)}
	for _, part := range []share{{Value: "of it discounted for now", Amount: f.Beside.Discounts}, {Value: "of it not being collected", Amount: f.Beside.Paused}} {
		if part.Amount != 0 {
			rows = append(rows, f.row(part.Value, part.Amount, 0, nil)[:2])
		}
	}
	rows = append(rows, f.row("ARR", now.ARR, was.ARR, nil))
	rows = append(rows, f.revenueRows()...)
	return append(rows, count("Subscriptions", now.Active, was.Active), count("New", now.New, was.New), count("Churned", now.Churned, was.Churned))
}

func (f figures) revenueRows() [][]any {
	now, was := f.Current, f.Previous
	return [][]any{f.row("Revenue", now.Revenue, was.Revenue, f.DailyRevenue), f.row("Refunds", now.Refunds, was.Refunds, nil), f.row("Net revenue", now.NetRevenue, was.NetRevenue, nil)}
}

func (f figures) row(name string, now, was int64, daily []int64) []any {
	amount := func(n int64) cli.Styled { return cli.Right(service.Number(n, stripe.Decimals(f.Current.Currency))) }
	return []any{name, amount(now), amount(was), service.Change(float64(now), float64(was)), service.Sparkline(convert(daily, func(n int64) float64 { return float64(n) }))}
}

func printShares(c *cli.Call, header []string, shares []share, currency string) {
	if len(shares) > 0 {
		c.Printf("\n")
		c.Table(header, convert(shares, func(s share) []any { return []any{s.Value, money(s.Amount, currency), s.Count} }))
	}
}
