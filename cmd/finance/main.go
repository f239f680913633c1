// Finance keeps a copy of a Stripe account, and reports its revenue and MRR.
package main

import (
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

func main() {
	env := []string{"STRIPE_API_KEY", "STRIPE_ACCOUNT_NAME", "STRIPE_API_VERSION", "STRIPE_BASE_URL"}
	gate.Main(cli.Tool{Name: app, App: app, Env: env, Summary: "revenue and subscriptions from Stripe", Default: "report",
		Notes: []string{"In JSON, amounts are integers in the currency's smallest unit. byCurrency has every currency."},
		Actions: append([]cli.Action{
			{Name: "report", Summary: "print a window's figures, top customers and plans", Who: cli.Agent, Run: gate.Do(showReport)},
			{Name: "metrics", Summary: "print the figures alone", Who: cli.Agent, Run: gate.Do(showMetrics)},
			{Name: "revenue", Summary: "print revenue and refunds", Who: cli.Agent, Run: gate.Do(showRevenue)},
			{Name: "accounts", Summary: "say which account is set up", Who: cli.Agent, Run: gate.Do(listAccounts)},
			{Name: "customers", Summary: "list customers, the newest first", Who: cli.Agent, Run: gate.Do(listCustomers)},
			{Name: "subscriptions", Summary: "list subscriptions", Who: cli.Agent, Run: gate.Do(listSubscriptions)},
			{Name: "invoices", Summary: "list invoices, the latest change first", Who: cli.Agent, Run: gate.Do(listInvoices)},
			{Name: "refunds", Summary: "list refunds, the newest first", Who: cli.Agent, Run: gate.Do(listRefunds)},
		}, service.App{ID: app, Provider: provider, Sync: sync}.Actions()...)})
}
