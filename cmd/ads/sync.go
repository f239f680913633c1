package main

import (
	"cmp"
	"errors"
	"strings"

	"termlings/cmd/ads/internal/meta"
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
)

func accountNumber(env environ.Env) string {
	return strings.TrimPrefix(strings.TrimSpace(env.Get("META_AD_ACCOUNT_ID")), "act_")
}

func connect(run *service.Run) (c *meta.Client, err error) {
	version := strings.TrimPrefix(cmp.Or(strings.TrimSpace(run.Env.Get("META_ADS_API_VERSION")), meta.Version), "v")
	c = &meta.Client{Version: "v" + version, AccountID: accountNumber(run.Env)}
	if c.Token, err = service.Need(run.Env, "META_ADS_ACCESS_TOKEN", "to read figures from Meta"); err != nil {
		return nil, err
	}
	if _, err = service.Need(run.Env, "META_AD_ACCOUNT_ID", "the Meta ad account to read"); err != nil {
		return nil, err
	}
	// Neither value is shown, for it may be a token in the wrong place.
	if !isNumber(c.AccountID) {
		return nil, diag.Hint(errors.New("META_AD_ACCOUNT_ID is not an account id"), "it is a number, with or without act_ before it")
	}
	if major, rest, _ := strings.Cut(version, "."); !isNumber(major) || !isNumber(rest) {
		return nil, diag.Hint(errors.New("META_ADS_API_VERSION is not a version"), "write it like %s", meta.Version)
	}
	c.HTTP, c.Progress = run.Client("Meta", c.Token), func(list string, count int) { run.Progress("%s: %d", list, count) }
	c.BaseURL, err = service.BaseURL(run.Env, "META_ADS_BASE_URL", "https://graph.facebook.com")
	return c, err
}

// A harvest is all that one sync has fetched.
type harvest struct {
	account   account
	campaigns []campaign
	creatives []creative
	report    report
	rows      []row
}

func sync(run *service.Run) error {
	client, err := connect(run)
	if err != nil {
		return err
	}
	remote, err := client.Account(run)
	if err != nil {
		return err
	}
	a := *configured(run.Env)
	a.Name = cmp.Or(run.Env.Get("META_ADS_ACCOUNT_NAME"), remote.Name, a.Name)
	a.Currency = strings.ToLower(remote.Currency)
	a.Timezone = remote.Zone().String()
	a.AccountStatus = remote.Status.String()
	a.MarkSynced(run)
	h := harvest{account: a, report: report{Header: run.Header(service.Subject{AccountID: a.ID, AccountName: a.Name}, remote.Zone()), Timezone: a.Timezone}}
	if err := h.fetchObjects(run, client); err != nil {
		return err
	}
	if err := h.fetchFigures(run, client); err != nil {
		return err
	}
	return run.Save(h.stage)
}

func (h *harvest) fetchObjects(run *service.Run, client *meta.Client) error {
	campaigns, err := client.Campaigns(run)
	if err != nil {
		return err
	}
	for _, c := range campaigns {
		h.campaigns = append(h.campaigns, h.account.campaign(c))
	}
	ads, err := client.Ads(run)
	for _, ad := range ads {
		h.creatives = append(h.creatives, h.account.creative(ad))
	}
	return err
}

func (h *harvest) fetchFigures(run *service.Run, client *meta.Client) (err error) {
	r := &h.report
	if r.Previous, _, err = h.fetchWindow(run, client, r.Days.Previous()); err != nil {
		return err
	}
	if r.Current, h.rows, err = h.fetchWindow(run, client, r.Days); err != nil {
		return err
	}
	daily, err := client.Insights(run, meta.ByDay, r.From, r.To)
	r.series = newSeries(daily, r.Days, h.account.Currency)
	r.TopCampaigns = h.rows[:min(len(h.rows), 10)]
	r.derive()
	return err
}

func (h *harvest) fetchWindow(run *service.Run, client *meta.Client, days service.Days) (snapshot, []row, error) {
	totals, err := client.Insights(run, meta.Total, days.From, days.To)
	if err != nil {
		return snapshot{}, nil, err
	}
	var total meta.Insight
	if len(totals) > 0 {
		total = totals[0]
	}
	campaigns, err := client.Insights(run, meta.ByCampaign, days.From, days.To)
	currency := h.account.Currency
	return snapshot{Snapshot: h.report.Snapshot(currency), results: newResults(total, currency), CampaignCount: len(campaigns)},
		newRows(campaigns, currency), err
}

// markIfUnlisted is given a stored record, and whether this sync fetched it.
func (a account) markIfUnlisted(r *service.Record, fetched bool) {
	if !fetched && r.AccountID == a.ID {
		r.Status, r.EffectiveStatus = unlisted, ""
	}
}

func rowsFile(label string) string { return "metrics/" + label + "-campaigns.json" }

func (h *harvest) stage(s *service.Store) (service.Result, error) {
	a, r := h.account, h.report
	accounts, err := readAccounts(s)
	a.Unknown = accounts[0].Unknown
	accounts[0] = a
	s.Stage(accountsFile, accounts)
	service.Merge(s, "campaigns", h.campaigns, func(stored, next *campaign) { a.markIfUnlisted(&stored.Record, next != nil) })
	service.Merge(s, "creatives", h.creatives, func(stored, next *creative) { a.markIfUnlisted(&stored.Record, next != nil) })
	service.StageSnapshot(s, r.Current)
	s.Stage(rowsFile(r.Window), h.rows)
	return service.Result{Account: a, Report: &r, Print: func(c *cli.Call) { r.print(c, r.TopCampaigns) },
		Counts: map[string]int{"campaigns": len(h.campaigns), "creatives": len(h.creatives), "campaignMetrics": len(h.rows)}}, err
}
