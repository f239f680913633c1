package main

import (
	"cmp"
	"math"
	"slices"

	"termlings/cmd/ads/internal/meta"
	"termlings/lib/app/service"
	"termlings/lib/sys/jsonx"
)

// results are those of a campaign or of the account, over a window.
type results struct {
	Spend       int64   `json:"spend" jsonx:"truncate"`
	Impressions int64   `json:"impressions" jsonx:"truncate"`
	Clicks      int64   `json:"clicks" jsonx:"truncate"`
	Reach       int64   `json:"reach" jsonx:"truncate"`
	CTR         float64 `json:"ctr"`
	CPC         int64   `json:"cpc" jsonx:"truncate"`
	CPM         int64   `json:"cpm" jsonx:"truncate"`
	MoneyUnit   string  `json:"moneyUnit,omitempty"`
}

func newResults(i meta.Insight, currency string) results {
	r := results{Spend: i.Spend.In(currency), Impressions: i.Impressions.Whole(), Clicks: i.Clicks.Whole(), Reach: i.Reach.Whole(), MoneyUnit: minor}
	r.CTR = per(r.Clicks*100, r.Impressions)
	r.CPC = int64(math.Round(per(r.Spend, r.Clicks)))
	r.CPM = int64(math.Round(per(r.Spend*1000, r.Impressions)))
	return r
}

// per is 0 if there are no units.
func per(amount, units int64) float64 {
	if units == 0 {
		return 0
	}
	return float64(amount) / float64(units)
}

func (r results) minus(o results) results {
	return results{r.Spend - o.Spend, r.Impressions - o.Impressions, r.Clicks - o.Clicks, r.Reach - o.Reach, r.CTR - o.CTR, r.CPC - o.CPC, r.CPM - o.CPM, r.MoneyUnit}
}

// upgrade brings unmarked results into the currency's own unit.
func (r *results) upgrade(currency string) {
	if r.MoneyUnit == "" {
		for _, amount := range []*int64{&r.Spend, &r.CPC, &r.CPM} {
			*amount = meta.Hundredths(*amount).In(currency)
		}
		r.MoneyUnit = minor
	}
}

type row struct {
	CampaignID   string `json:"campaignId"`
	CampaignName string `json:"campaignName"`
	results
	Unknown jsonx.Object `json:",unknown"`
}

// newRows puts the largest spend first.
func newRows(insights []meta.Insight, currency string) (rows []row) {
	for _, i := range insights {
		rows = append(rows, row{CampaignID: campaignID(i.CampaignID), CampaignName: i.CampaignName, results: newResults(i, currency)})
	}
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(b.Spend, a.Spend), cmp.Compare(a.CampaignName, b.CampaignName))
	})
	return rows
}

type snapshot struct {
	service.Snapshot
	results
	CampaignCount int `json:"campaignCount"`
	// ReachSummed says that a person counts once for each campaign, as in Termlings 0.3.19.
	ReachSummed bool         `json:"reachSummed,omitempty"`
	Unknown     jsonx.Object `json:",unknown"`
}

// series have a value for each day of the window.
type series struct {
	Spend       []float64 `json:"dailySpend,omitempty"`
	Impressions []float64 `json:"dailyImpressions,omitempty"`
	Clicks      []float64 `json:"dailyClicks,omitempty"`
}

func newSeries(insights []meta.Insight, days service.Days, currency string) (s series) {
	byDate := map[string]results{}
	for _, i := range insights {
		byDate[i.Date] = newResults(i, currency)
	}
	for _, date := range days.Each() {
		day := byDate[date]
		s = series{append(s.Spend, float64(day.Spend)), append(s.Impressions, float64(day.Impressions)), append(s.Clicks, float64(day.Clicks))}
	}
	return s
}

type report struct {
	service.Header
	Timezone     string   `json:"timezone,omitempty"`
	Current      snapshot `json:"current"`
	Previous     snapshot `json:"previous"`
	Delta        snapshot `json:"delta"`
	TopCampaigns []row    `json:"topCampaigns"`
	series
}

func (r *report) derive() {
	r.Delta = r.Current
	r.Delta.results = r.Current.minus(r.Previous.results)
	r.Delta.CampaignCount = r.Current.CampaignCount - r.Previous.CampaignCount
}

// upgrade corrects what can be corrected in an unmarked report.
func (r *report) upgrade() {
	if r.Current.MoneyUnit != "" {
		return
	}
	for _, s := range []*snapshot{&r.Current, &r.Previous} {
		s.upgrade(s.Currency)
		s.ReachSummed = true
	}
	for i := range r.TopCampaigns {
		r.TopCampaigns[i].upgrade(r.Current.Currency)
	}
	r.derive()
}
