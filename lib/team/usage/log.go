// Package usage owns the log of what agents' model requests have cost, and holds it
// against the budget. The log is in the store, which no sandbox can write.
package usage

import (
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"termlings/lib/model/prices"
	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// A Record is one model request.
type Record struct {
	// ID is the same on each line about one request. The last such line holds.
	ID    string `json:"id"`
	TS    int64  `json:"ts"`
	Agent string `json:"agent"`
	Model string `json:"model"`
	// Task is the one that the agent had in progress, if any.
	Task string `json:"task,omitempty"`
	prices.Tokens
	prices.Extras
	// CostUSD is nil if any of it had no price at the time.
	CostUSD *float64 `json:"costUsd"`
	// Estimated says why the figures are not the provider's own bill, if they are not.
	Estimated string `json:"estimated,omitempty"`
	// Open marks a line that a later one is meant to replace. If the proxy is killed, it stands.
	Open bool `json:"open,omitempty"`
	// Void takes back an open line: the request was not sent, or the provider refused it.
	Void bool `json:"void,omitempty"`
}

// The reasons for an estimate.
const (
	// Uncounted is for an answer that was cut, or came with no count. Its tokens go by its size.
	Uncounted = "size"
	// Transcript is for a request that the proxy did not see, as under a subscription.
	Transcript = "transcript"
)

// Folder returns the directory of the log, which has a file for each local day.
func Folder(ws workspace.Dir) string { return ws.Path("store", "usage") }

func pathOf(ws workspace.Dir, day time.Time) string {
	return filepath.Join(Folder(ws), day.Format(time.DateOnly)+".jsonl")
}

// Append adds a record. Readers see it at once, and it is on disk when sync returns.
func Append(ws workspace.Dir, r Record) (sync func() error, err error) {
	return disk.AppendUnsynced(pathOf(ws, time.UnixMilli(r.TS)), r)
}

// Since yields each request made from then on, once.
func Since(ws workspace.Dir, since time.Time) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		days, err := disk.Files(Folder(ws), ".jsonl")
		if err != nil {
			yield(Record{}, err)
			return
		}
		// A file's day is that of its writer's time zone.
		first := since.AddDate(0, 0, -1).Format(time.DateOnly)
		for _, day := range days {
			if day >= first && !readDay(filepath.Join(Folder(ws), day+".jsonl"), since, yield) {
				return
			}
		}
	}
}

func readDay(path string, since time.Time, yield func(Record, error) bool) (more bool) {
	open := map[string]Record{}
	for r, err := range disk.ReadLog[Record](path) {
		delete(open, r.ID)
		switch {
		case err != nil:
			yield(r, err)
			return false
		case r.TS < since.UnixMilli(), r.Void:
		case r.Open:
			open[r.ID] = r
		case !yield(r, nil):
			return false
		}
	}
	for _, id := range slices.Sorted(maps.Keys(open)) {
		if !yield(open[id], nil) {
			return false
		}
	}
	return true
}

// A Total is the sum of some requests.
type Total struct {
	Requests int `json:"requests"`
	prices.Tokens
	// CostUSD is nil if any of them has no price. PricedUSD is the cost of those that have one.
	CostUSD   *float64 `json:"costUsd"`
	PricedUSD float64  `json:"pricedUsd"`
	// Unpriced are the models, tiers and tools without a price.
	Unpriced []string `json:"unpricedModels,omitempty"`
	// Estimated are the reasons why some figures are estimates.
	Estimated []string `json:"estimated,omitempty"`
}

// NewTotal returns the sum of no requests, whose cost is known.
func NewTotal() Total { return Total{CostUSD: new(float64)} }

// Plus adds a request. One that had no price gets that in the table, if there is one now.
func (t Total) Plus(r Record, table prices.Table) Total {
	t.Requests++
	t.Tokens = t.Tokens.Plus(r.Tokens)
	usd, unpriced := r.quote(table)
	t.PricedUSD = prices.Round(t.PricedUSD + usd)
	for _, name := range unpriced {
		t.Unpriced = including(t.Unpriced, name)
	}
	if r.Estimated != "" {
		t.Estimated = including(t.Estimated, r.Estimated)
	}
	t.CostUSD = nil
	if len(t.Unpriced) == 0 {
		usd := t.PricedUSD
		t.CostUSD = &usd
	}
	return t
}

func (r Record) quote(table prices.Table) (usd float64, unpriced []string) {
	switch {
	case r.CostUSD != nil:
		return *r.CostUSD, nil
	case r.Total() == 0:
		return 0, nil
	}
	return table.Quote(r.Model, r.Tokens, r.Extras)
}

func including(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(slices.Clone(list), item)
}

// Sum returns the total of the requests since then that wanted selects.
func Sum(ws workspace.Dir, since time.Time, wanted func(Record) bool) (Total, error) {
	total := NewTotal()
	if !disk.Exists(Folder(ws)) {
		return total, nil
	}
	table, err := prices.Load()
	if err != nil {
		return total, err
	}
	for r, err := range Since(ws, since) {
		if err != nil {
			return total, err
		}
		if wanted(r) {
			total = total.Plus(r, table)
		}
	}
	return total, nil
}

// Cost shows the money to people, with a tilde before an estimate.
func (t Total) Cost() string {
	switch {
	case t.CostUSD == nil && t.PricedUSD > 0:
		return prices.Dollars(&t.PricedUSD) + " + unknown"
	case t.CostUSD != nil && len(t.Estimated) > 0:
		return "~" + prices.Dollars(t.CostUSD)
	}
	return prices.Dollars(t.CostUSD)
}

// Short shows a count of tokens to people, as 950, 12.3k or 4.5M.
func Short(tokens int64) string {
	switch {
	case tokens >= 999_950:
		return fmt.Sprintf("%.1fM", float64(tokens)/1e6)
	case tokens >= 1000:
		return fmt.Sprintf("%.1fk", float64(tokens)/1e3)
	}
	return strconv.FormatInt(tokens, 10)
}
