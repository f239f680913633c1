package main

import (
	"cmp"

	"termlings/cmd/ads/internal/meta"
	"termlings/lib/app/service"
)

const (
	app      = "ads"
	provider = "meta"
	// unlisted is the status of what Meta has stopped listing: it is archived or deleted.
	unlisted = "UNLISTED"
	// minor marks a record whose money is in the currency's smallest unit. Without
	// the mark it is Meta's number times 100, as Termlings 0.3.19 stores it.
	minor = "minor"
)

type campaign struct {
	service.Record
	ProviderID     string `json:"providerCampaignId"`
	Name           string `json:"name"`
	Objective      string `json:"objective,omitempty"`
	DailyBudget    int64  `json:"dailyBudget,omitempty" jsonx:"truncate"`
	LifetimeBudget int64  `json:"lifetimeBudget,omitempty" jsonx:"truncate"`
	Currency       string `json:"currency,omitempty"`
	MoneyUnit      string `json:"moneyUnit,omitempty"`
}

type creative struct {
	service.Record
	ProviderID   string `json:"providerCreativeId"`
	AdID         string `json:"adId"`
	AdName       string `json:"adName"`
	CampaignID   string `json:"campaignId,omitempty"`
	CampaignName string `json:"campaignName,omitempty"`
	Name         string `json:"name,omitempty"`
}

func campaignID(id string) string {
	if id == "" {
		return ""
	}
	return "cmp_meta_" + id
}

func (a account) record(id string, o meta.Object) service.Record {
	return service.Record{ID: id, Provider: provider, AccountID: a.ID, Status: o.Status, EffectiveStatus: o.EffectiveStatus,
		CreatedAt: int64(o.Created), UpdatedAt: int64(cmp.Or(o.Updated, o.Created))}
}

func (a account) campaign(c meta.Campaign) campaign {
	return campaign{Record: a.record(campaignID(c.ID), c.Object), ProviderID: c.ID, Name: c.Name, Objective: c.Objective,
		DailyBudget: c.DailyBudget.Whole(), LifetimeBudget: c.LifetimeBudget.Whole(), Currency: a.Currency, MoneyUnit: minor}
}

func (a account) creative(ad meta.Ad) creative {
	id := cmp.Or(ad.Creative.ID, ad.ID)
	return creative{Record: a.record("crt_meta_"+id+"_"+ad.ID, ad.Object), ProviderID: id, AdID: ad.ID, AdName: ad.Name,
		CampaignID: campaignID(ad.Campaign.ID), CampaignName: ad.Campaign.Name, Name: ad.Creative.Name}
}

// upgrade corrects the budgets of an unmarked campaign.
func (c *campaign) upgrade(currency string) {
	if c.MoneyUnit == "" {
		c.DailyBudget = meta.Hundredths(c.DailyBudget).Whole()
		c.LifetimeBudget = meta.Hundredths(c.LifetimeBudget).Whole()
		c.Currency, c.MoneyUnit = currency, minor
	}
}

type account struct {
	service.Account
	ProviderID    string `json:"providerAccountId"`
	Currency      string `json:"currency"`
	Timezone      string `json:"timezone,omitempty"`
	AccountStatus string `json:"accountStatus,omitempty"`
}
