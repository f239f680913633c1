package main

import (
	"cmp"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/team/gate"
)

const accountsFile = "providers.json"

// configured returns the account that the environment names, as it is before any
// sync, or nil.
func configured(env environ.Env) *account {
	number := accountNumber(env)
	if !isNumber(number) {
		return nil
	}
	return &account{Account: service.Account{ID: "acct_meta_" + number, Provider: provider, Name: "Meta " + number}, ProviderID: number}
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func readAccounts(s *service.Store) ([]account, error) {
	return service.Accounts(s, accountsFile, configured(s.Env), "META_ADS_ACCOUNT_NAME")
}

func read(c *gate.Call, work func(*service.Store, account) error) ([]account, error) {
	return service.View(c.WS, app, readAccounts, work)
}

func listAccounts(c *gate.Call, _ cli.None) error {
	accounts, err := read(c, nil)
	if err != nil {
		return err
	}
	return records.Print(c.Call, accounts, []string{"ID", "NAME", "STATUS", "CURRENCY", "ZONE", "SYNCED"}, func(a account) []any {
		return []any{cli.Dim(a.ProviderID), a.Name, a.Status, strings.ToUpper(a.Currency), a.Timezone, records.Clock(a.LastSyncAt)}
	})
}

func (r *report) load(s *service.Store, a account, label string) error {
	err := s.Report(label, a.ID, r)
	r.upgrade()
	return err
}

func showReport(c *gate.Call, in service.Last) error {
	var r report
	if _, err := read(c, func(s *service.Store, a account) error { return r.load(s, a, in.Last) }); err != nil {
		return service.NoReport(c.Call, err)
	}
	return c.Print(r, func() { r.print(c.Call, r.TopCampaigns) })
}

func showMetrics(c *gate.Call, in service.Last) error {
	var r report
	var rows []row
	accounts, err := read(c, func(s *service.Store, a account) (err error) {
		if err = r.load(s, a, in.Last); err == nil {
			_, err = disk.ReadJSON(s.Path(rowsFile(r.Window)), &rows)
		}
		return err
	})
	if err != nil {
		return err
	}
	for i := range rows {
		rows[i].upgrade(r.Current.Currency)
	}
	return c.Print(struct {
		Account account `json:"account"`
		service.Excerpt
		Snapshot  snapshot `json:"snapshot"`
		Campaigns []row    `json:"campaigns"`
	}{service.First(accounts), r.Excerpt(), r.Current, rows}, func() { r.print(c.Call, rows) })
}

type listInput struct {
	Status string `cli:"status" default:"all" help:"only those with this status or effective status"`
	records.Page
}

// selected returns one page of a folder, and the account that it belongs to.
func selected[T any, P service.RecordPointer[T]](c *gate.Call, folder string, in listInput) (items []T, of account, err error) {
	_, err = read(c, func(s *service.Store, a account) (err error) {
		of = a
		items, err = service.Select[T, P](s, folder, a.Account, in.Status)
		return err
	})
	return records.Cut(c.Call, items, in.Page), of, err
}

func listCampaigns(c *gate.Call, in listInput) error {
	campaigns, a, err := selected[campaign](c, "campaigns", in)
	if err != nil {
		return err
	}
	for i := range campaigns {
		campaigns[i].upgrade(a.Currency)
	}
	return records.Print(c.Call, campaigns, []string{"ID", "NAME", "STATUS", "A DAY", "IN ALL"}, func(r campaign) []any {
		return []any{cli.Dim(r.ProviderID), r.Name, cmp.Or(r.EffectiveStatus, r.Status), budget(r.DailyBudget, r.Currency), budget(r.LifetimeBudget, r.Currency)}
	})
}

func listCreatives(c *gate.Call, in listInput) error {
	creatives, _, err := selected[creative](c, "creatives", in)
	if err != nil {
		return err
	}
	return records.Print(c.Call, creatives, []string{"ID", "AD", "STATUS", "CAMPAIGN", "CREATIVE"}, func(r creative) []any {
		return []any{cli.Dim(r.AdID), r.AdName, cmp.Or(r.EffectiveStatus, r.Status), r.CampaignName, r.Name}
	})
}
