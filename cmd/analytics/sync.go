package main

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"termlings/cmd/analytics/internal/ga"
	"termlings/lib/app/service"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/when"
)

// Google revises the attribution of key events for up to 12 days.
const settlingDays = 14

// settled is the stored days that were fetched after they had stopped changing.
type settled struct {
	// Source stands for the service, the property and its time zone.
	Source   string   `json:"source"`
	From     string   `json:"from"`
	Before   string   `json:"before"`
	Warnings []string `json:"warnings,omitempty"`
}

// wanted returns those of the days that have to be fetched.
func (s settled) wanted(days service.Days) service.Days {
	if s.From <= days.From && days.From < s.Before {
		days.From = min(s.Before, days.To)
	}
	return days
}

// after returns what is settled once the days are stored.
func (s settled) after(days service.Days, before string, warnings []string) settled {
	switch {
	case days.From >= before:
		return s
	case s.From < days.From && days.From <= s.Before:
		return settled{s.Source, s.From, before, distinct(s.Warnings, warnings)}
	}
	return settled{s.Source, days.From, before, warnings}
}

// A harvest is all that one sync has fetched.
type harvest struct {
	report      report
	settled     settled      // once it is saved
	days        service.Days // those of the daily rows
	traffic     []trafficDay
	conversions []visitsDay
	daily       map[breakdown][]visitsDay
	ranked      map[breakdown][]item
}

func sync(run *service.Run) error {
	client, err := connect(run)
	if err != nil {
		return err
	}
	h, err := fetch(run, client)
	if err != nil {
		return err
	}
	return run.Save(func(s *service.Store) (service.Result, error) { return h.stage(run, s) })
}

// zone returns the property's time zone, which comes with any report, or else UTC.
func (f *fetcher) zone() *time.Location {
	f.query(ga.Query{From: "today", To: "today", Metrics: []string{"sessions"}})
	f.doubts = nil
	if f.client.TimeZone == "" {
		return time.UTC
	}
	zone, err := when.Zone(f.client.TimeZone)
	if err != nil {
		return time.UTC
	}
	return zone
}

// fetch asks for totals and rankings whole, since users cannot be added up from days.
func fetch(run *service.Run, client *ga.Client) (h harvest, err error) {
	var held settled
	f := &fetcher{run: run, client: client, err: run.Resume(&held)}
	zone := f.zone()
	w := run.Header(service.Subject{PropertyID: client.Property}, zone)
	source := fmt.Sprintf("%.8x", sha256.Sum256([]byte(client.BaseURL+" "+client.Property+" "+client.TimeZone)))
	if held.Source != source {
		held = settled{Source: source}
	}
	h = harvest{days: held.wanted(w.Days), daily: map[breakdown][]visitsDay{}, ranked: map[breakdown][]item{}}
	if h.days.From != w.From {
		f.doubts = held.Warnings
	}
	h.traffic, h.conversions = f.traffic(h.days)
	for _, b := range []breakdown{channels, pages} {
		h.daily[b] = f.visits(b, h.days, true)
	}
	h.settled = held.after(w.Days, run.Now.In(zone).AddDate(0, 0, -settlingDays).Format(time.DateOnly), f.doubts)
	for _, b := range []breakdown{channels, pages} {
		h.ranked[b] = rank(f.visits(b, w.Days, false))
	}
	top := func(b breakdown) []item { return h.ranked[b][:min(len(h.ranked[b]), 10)] }
	current, previous := f.total(w.Days), f.total(w.Previous())
	w.Warnings = f.doubts
	if zone.String() != client.TimeZone {
		w.Warnings = append(w.Warnings, fmt.Sprintf("the property's time zone %q is not known here, so today is taken from UTC", client.TimeZone))
	}
	h.report = report{Header: w, TimeZone: zone.String(), Current: current, Previous: previous, Delta: current.minus(previous),
		TopChannels: top(channels), TopPages: top(pages)}
	return h, f.err
}

// replace stages a daily log in which the fetched days hold the fetched rows and
// no others, and returns the rows that the report's window then has.
func replace[T any, P dayRow[T]](s *service.Store, h harvest, folder string, fetched []T, failure *error) []T {
	rows, err := service.Lines[T](s, folder+"/daily.jsonl")
	*failure = errors.Join(*failure, err)
	within := func(days service.Days, row P) bool {
		return row.key().PropertyID == h.report.PropertyID && days.Has(row.key().Day)
	}
	unknown := map[stamp]jsonx.Object{}
	rows = slices.DeleteFunc(rows, func(row T) bool {
		if fields := *P(&row).unknown(); len(fields) > 0 {
			unknown[P(&row).key()] = fields
		}
		return within(h.days, &row)
	})
	for _, row := range fetched {
		*P(&row).unknown() = unknown[P(&row).key()]
		if within(h.days, &row) {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b T) int { return cmp.Compare(P(&a).key().Day, P(&b).key().Day) })
	service.StageLines(s, folder+"/daily.jsonl", rows)
	return slices.DeleteFunc(rows, func(row T) bool { return !within(h.report.Days, &row) })
}

func (h harvest) stage(run *service.Run, s *service.Store) (service.Result, error) {
	properties, err := readProperties(s)
	p, r := &properties[0], h.report
	p.MarkSynced(run)
	s.Stage(propertiesFile, properties)
	r.PropertyName, r.Site = p.Name, p.Site
	v := view{*p, r, replace(s, h, "traffic", h.traffic, &err)}
	counts := map[string]int{"traffic": len(v.traffic), "conversions": len(replace(s, h, "conversions", h.conversions, &err))}
	for b, items := range h.ranked {
		counts[b.folder] = len(replace(s, h, b.folder, h.daily[b], &err))
		s.StageRecord(b.folder, r.Window, ranking{r.GeneratedAt, items})
	}
	return service.Result{Account: p, Report: &r, Counts: counts, Resume: h.settled, Print: v.printReport}, err
}
