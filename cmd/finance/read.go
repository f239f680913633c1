package main

import (
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

const accountsFile = "providers.json"

func readAccounts(s *service.Store) ([]account, error) {
	var configured *account
	if s.Env.Get("STRIPE_API_KEY") != "" {
		configured = &account{Account: service.Account{ID: "acct_stripe_main", Provider: provider, Name: "Stripe"}, Currency: "usd"}
	}
	return service.Accounts(s, accountsFile, configured, "STRIPE_ACCOUNT_NAME")
}

func read(c *gate.Call, work func(*service.Store, account) error) ([]account, error) {
	return service.View(c.WS, app, readAccounts, work)
}

func listAccounts(c *gate.Call, _ cli.None) error {
	accounts, err := read(c, nil)
	if err != nil {
		return err
	}
	return records.Print(c.Call, accounts, []string{"NAME", "STATUS", "CURRENCY", "SYNCED"}, func(a account) []any {
		return []any{a.Name, a.Status, strings.ToUpper(a.Currency), records.Clock(a.LastSyncAt)}
	})
}

// An excerpt begins the JSON of a part of a report.
type excerpt struct {
	Account *account `json:"account"`
	service.Excerpt
	ByCurrency []snapshot `json:"byCurrency"`
}

func load(c *gate.Call, label string) (e excerpt, r report, err error) {
	accounts, err := read(c, func(s *service.Store, a account) error { return s.Report(label, a.ID, &r) })
	e = excerpt{nil, r.Excerpt(), convert(r.currencies(), func(f figures) snapshot { return f.Current })}
	if len(accounts) > 0 {
		e.Account = &accounts[0]
	}
	return e, r, err
}

func showReport(c *gate.Call, in service.Last) error {
	_, r, err := load(c, in.Last)
	if err != nil {
		return service.NoReport(c.Call, err)
	}
	return c.Print(r, func() { r.print(c.Call) })
}

func showMetrics(c *gate.Call, in service.Last) error {
	e, r, err := load(c, in.Last)
	if err != nil {
		return err
	}
	return c.Print(struct {
		excerpt
		Snapshot snapshot `json:"snapshot"`
		Beside   beside   `json:"besideMrr"`
	}{e, r.Current, r.Beside}, func() { r.printRows(c.Call, figures.rows) })
}

func showRevenue(c *gate.Call, in service.Last) error {
	e, r, err := load(c, in.Last)
	if err != nil {
		return err
	}
	return c.Print(struct {
		excerpt
		Currency   string `json:"currency"`
		Revenue    int64  `json:"revenue"`
		Refunds    int64  `json:"refunds"`
		NetRevenue int64  `json:"netRevenue"`
	}{e, r.Current.Currency, r.Current.Revenue, r.Current.Refunds, r.Current.NetRevenue}, func() { r.printRows(c.Call, figures.revenueRows) })
}

func list[T any, P service.RecordPointer[T]](c *gate.Call, folder, status string, page records.Page, header []string, row func(T) []any) error {
	var all []T
	_, err := read(c, func(s *service.Store, a account) (err error) {
		all, err = service.Select[T, P](s, folder, a.Account, status)
		return err
	})
	if err != nil {
		return err
	}
	return records.Print(c.Call, records.Cut(c.Call, all, page), header, row)
}

func listCustomers(c *gate.Call, page records.Page) error {
	return list(c, "customers", "all", page, []string{"ID", "NAME", "EMAIL", "STATUS", "SINCE"}, func(r customer) []any {
		return []any{cli.Dim(r.ProviderID), r.Name, r.Email, r.Status, service.Date(r.CreatedAt)}
	})
}

type subscriptionsInput struct {
	Status string `cli:"status" default:"active" help:"only those with this status of Stripe's, or all"`
	records.Page
}

func listSubscriptions(c *gate.Call, in subscriptionsInput) error {
	return list(c, "subscriptions", in.Status, in.Page, []string{"ID", "STATUS", "PLAN", "A MONTH", "SINCE"}, func(r subscription) []any {
		monthly := money(r.monthly(), r.Currency)
		if r.Monthly == nil {
			monthly = cli.Right("-")
		}
		status := r.Status
		if counts(r.Status) && r.stoppedAt() != 0 {
			status += ", cancelling"
		} else if r.CollectionPaused {
			status += ", not collected"
		}
		return []any{cli.Dim(r.ProviderID), status, r.Plan, monthly, service.Date(r.StartedAt)}
	})
}

type invoicesInput struct {
	Status string `cli:"status" default:"all" help:"only those with this status of Stripe's"`
	records.Page
}

func listInvoices(c *gate.Call, in invoicesInput) error {
	return list(c, "invoices", in.Status, in.Page, []string{"ID", "STATUS", "DUE", "PAID", "DATE"}, func(r invoice) []any {
		return []any{cli.Dim(r.ProviderID), r.Status, money(r.AmountDue, r.Currency), money(r.AmountPaid, r.Currency), service.Date(r.UpdatedAt)}
	})
}

func listRefunds(c *gate.Call, page records.Page) error {
	return list(c, "refunds", "all", page, []string{"ID", "STATUS", "AMOUNT", "REASON", "DATE"}, func(r refund) []any {
		return []any{cli.Dim(r.ProviderID), r.Status, money(r.Amount, r.Currency), r.Reason, service.Date(r.CreatedAt)}
	})
}
