package main

import (
	"cmp"
	"maps"
	"slices"

	"termlings/lib/app/service"
	"termlings/lib/sys/jsonx"
)

type recurring struct {
	service.Snapshot
	MRR int64 `json:"mrr" jsonx:"truncate"`
	ARR int64 `json:"arr" jsonx:"truncate"`
}

// A snapshot is one window's figures in one currency.
type snapshot struct {
	recurring
	Active     int64        `json:"activeSubscriptions" jsonx:"truncate"`
	New        int64        `json:"newSubscriptions" jsonx:"truncate"`
	Churned    int64        `json:"churnedSubscriptions" jsonx:"truncate"`
	Revenue    int64        `json:"revenue" jsonx:"truncate"`
	Refunds    int64        `json:"refunds" jsonx:"truncate"`
	NetRevenue int64        `json:"netRevenue" jsonx:"truncate"`
	Unknown    jsonx.Object `json:",unknown"`
}

type share struct {
	Value  string `json:"value"`
	Amount int64  `json:"amount" jsonx:"truncate"`
	Count  int    `json:"count"`
}

// beside are amounts a month that MRR alone does not show, as of the sync.
type beside struct {
	Cancelling int64 `json:"cancelling"`       // still paid for, and no longer in MRR
	Discounts  int64 `json:"discounts"`        // in MRR, and taken off by coupons that will run out
	Paused     int64 `json:"pausedCollection"` // in MRR, and not being collected
}

// figures are all that a report says about one currency.
type figures struct {
	Current      snapshot `json:"current"`
	Previous     snapshot `json:"previous"`
	Delta        snapshot `json:"delta"`
	TopCustomers []share  `json:"topCustomers"`
	TopPlans     []share  `json:"topPlans"`
	Beside       beside   `json:"besideMrr,omitzero"`
	// These have a value for each day of the window.
	DailyMRR     []int64 `json:"dailyMrr,omitempty"`
	DailyRevenue []int64 `json:"dailyRevenue,omitempty"`
}

type report struct {
	service.Header
	TestMode bool `json:"testMode,omitempty"`
	// The figures are the first of ByCurrency, which Termlings 0.3.19 did not write.
	figures
	ByCurrency []figures `json:"byCurrency,omitempty"`
}

// report puts the account's own currency first, if anything is in it.
func (b books) report(a account, h service.Header) report {
	r := report{Header: h}
	currencies := slices.Concat(convert(b.subscriptions, func(s subscription) string { return s.Currency }),
		convert(b.invoices, func(i invoice) string { return i.Currency }), convert(b.refunds, func(r refund) string { return r.Currency }))
	slices.Sort(currencies)
	for _, currency := range slices.Compact(currencies) {
		f := b.figures(h, currency)
		if !f.Current.any() && !f.Previous.any() && f.Beside == (beside{}) {
			continue
		} else if currency == a.Currency {
			r.ByCurrency = slices.Insert(r.ByCurrency, 0, f)
		} else {
			r.ByCurrency = append(r.ByCurrency, f)
		}
	}
	if r.ByCurrency == nil {
		r.ByCurrency = []figures{b.figures(h, a.Currency)}
	}
	r.figures = r.ByCurrency[0]
	return r
}

func (s snapshot) any() bool { return s.Active|s.New|s.Churned|s.Revenue|s.Refunds != 0 }

func (b books) figures(h service.Header, currency string) (f figures) {
	f.Current.Snapshot = h.Snapshot(currency)
	f.Previous.Snapshot = h.Snapshot(currency)
	f.addSubscriptions(b, h.Days)
	f.addInvoices(b, h.Days)
	for _, r := range b.refunds {
		if r.Currency == currency && r.Status != "failed" && r.Status != "canceled" {
			f.on(h.Days, service.Date(r.CreatedAt)).Refunds += r.Amount
		}
	}
	f.derive()
	return f
}

// on returns the totals in which a date counts, or ones to throw away.
func (f *figures) on(days service.Days, date string) *snapshot {
	if days.Has(date) {
		return &f.Current
	} else if days.Previous().Has(date) {
		return &f.Previous
	}
	return new(snapshot)
}

func (f *figures) addSubscriptions(b books, days service.Days) {
	dates, plans := days.Each(), map[string]share{}
	f.DailyMRR = make([]int64, len(dates))
	for _, s := range b.subscriptions {
		if s.Currency != f.Current.Currency || s.Status == "incomplete" || s.Status == "incomplete_expired" {
			continue
		}
		f.on(days, service.Date(s.CreatedAt)).New++
		var end string
		for _, p := range s.spans(days.To) {
			end = p.until
			for _, date := range []string{days.PreviousTo, days.To} {
				if p.has(date) {
					f.on(days, date).Active++
					f.on(days, date).MRR += p.monthly
				}
			}
			for i, date := range dates {
				if p.has(date) {
					f.DailyMRR[i] += p.monthly
				}
			}
		}
		f.on(days, end).Churned++
		if !counts(s.Status) {
			continue
		}
		if s.stoppedAt() != 0 {
			f.Beside.Cancelling += s.monthly()
			continue
		}
		if s.CollectionPaused {
			f.Beside.Paused += s.monthly()
		} else {
			f.Beside.Discounts += s.Discount
		}
		for plan, amount := range s.Monthly {
			plans[plan] = share{plan, plans[plan].Amount + amount, plans[plan].Count + 1}
		}
	}
	f.TopPlans = top(plans)
}

func (f *figures) addInvoices(b books, days service.Days) {
	dates := days.Each()
	names := map[string]string{}
	customers := map[string]share{}
	f.DailyRevenue = make([]int64, len(dates))
	for _, c := range b.customers {
		names[c.ID] = cmp.Or(c.Name, c.Email)
	}
	for _, i := range b.invoices {
		if i.Currency == f.Current.Currency && i.Status == "paid" {
			date := service.Date(cmp.Or(i.PaidAt, i.CreatedAt))
			f.on(days, date).Revenue += i.AmountPaid
			if n, inWindow := slices.BinarySearch(dates, date); inWindow && i.AmountPaid != 0 {
				f.DailyRevenue[n] += i.AmountPaid
				sum := customers[i.CustomerID]
				customers[i.CustomerID] = share{cmp.Or(names[i.CustomerID], i.CustomerID, "unknown"), sum.Amount + i.AmountPaid, sum.Count + 1}
			}
		}
	}
	f.TopCustomers = top(customers)
}

func (f *figures) derive() {
	now, was := &f.Current, &f.Previous
	f.Delta = snapshot{recurring: now.recurring, Active: now.Active - was.Active, New: now.New - was.New, Churned: now.Churned - was.Churned,
		Revenue: now.Revenue - was.Revenue, Refunds: now.Refunds - was.Refunds}
	f.Delta.MRR = now.MRR - was.MRR
	for _, s := range []*snapshot{now, was, &f.Delta} {
		s.ARR, s.NetRevenue = 12*s.MRR, s.Revenue-s.Refunds
	}
}

func top(shares map[string]share) []share {
	sorted := slices.SortedFunc(maps.Values(shares), func(a, b share) int { return cmp.Or(cmp.Compare(b.Amount, a.Amount), cmp.Compare(a.Value, b.Value)) })
	return sorted[:min(len(sorted), 10)]
}
