package main

import (
	"cmp"
	"slices"

	"termlings/lib/app/records"
	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/team/gate"
)

const propertiesFile = "properties.json"

func readProperties(s *service.Store) ([]property, error) {
	var configured *property
	if id := propertyID(s.Env); id != "" {
		configured = &property{Account: service.Account{ID: "ga4_" + id, Provider: provider, Name: "GA4 " + id}, PropertyID: id}
	}
	all, err := service.Accounts(s, propertiesFile, configured, envName)
	if configured != nil {
		all[0].Site = cmp.Or(s.Env.Get(envSite), all[0].Site)
	}
	return all, err
}

func read(c *gate.Call, work func(*service.Store, property) error) ([]property, error) {
	return service.View(c.WS, app, readProperties, work)
}

func listProperties(c *gate.Call, _ cli.None) error {
	all, err := read(c, nil)
	if err != nil {
		return err
	}
	return records.Print(c.Call, all, []string{"ID", "NAME", "SITE", "STATUS", "SYNCED"}, func(p property) []any {
		return []any{cli.Dim(p.PropertyID), p.Name, p.Site, p.Status, records.Clock(p.LastSyncAt)}
	})
}

// daily returns the rows of a log that lie in the report's window.
func daily[T any, P dayRow[T]](s *service.Store, r report, folder string) ([]T, error) {
	rows, err := service.Lines[T](s, folder+"/daily.jsonl")
	return append([]T{}, slices.DeleteFunc(rows, func(row T) bool {
		return P(&row).key().PropertyID != r.PropertyID || !r.Has(P(&row).key().Day)
	})...), err
}

// A view is a window's newest report, with its days.
type view struct {
	property property
	report   report
	traffic  []trafficDay
}

// load also calls more, if there is one, while the store is open.
func load(c *gate.Call, label string, more func(*service.Store, report) error) (v view, err error) {
	r := &v.report
	_, err = read(c, func(s *service.Store, p property) (err error) {
		v.property = p
		if err := s.Report(label, p.PropertyID, r); err != nil {
			return err
		}
		if v.traffic, err = daily[trafficDay](s, *r, "traffic"); err != nil || more == nil {
			return err
		}
		return more(s, *r)
	})
	if r.TimeZone == "" {
		forgetUsers(r.TopChannels)
		forgetUsers(r.TopPages)
	}
	return v, err
}

// forgetUsers is for items that were summed over days.
func forgetUsers(items []item) {
	for i := range items {
		items[i].Users = nil
	}
}

// An excerpt begins the JSON of a part of a report.
type excerpt struct {
	Property property `json:"property"`
	service.Excerpt
}

func (v view) excerpt() excerpt { return excerpt{v.property, v.report.Excerpt()} }

func showReport(c *gate.Call, in service.Last) error {
	v, err := load(c, in.Last, nil)
	if err != nil {
		return service.NoReport(c.Call, err)
	}
	return c.Print(v.report, func() { v.printReport(c.Call) })
}

func showTraffic(c *gate.Call, in service.Last) error {
	v, err := load(c, in.Last, nil)
	if err != nil {
		return err
	}
	return c.Print(struct {
		excerpt
		Summary summary      `json:"summary"`
		Daily   []trafficDay `json:"daily"`
	}{v.excerpt(), v.report.Current, v.traffic}, func() { v.printDays(c.Call, trafficFigures()) })
}

func showConversions(c *gate.Call, in service.Last) error {
	var days []visitsDay
	v, err := load(c, in.Last, func(s *service.Store, r report) (err error) {
		days, err = daily[visitsDay](s, r, "conversions")
		return err
	})
	if err != nil {
		return err
	}
	total := v.report.Current
	return c.Print(struct {
		excerpt
		Sessions       float64     `json:"totalSessions"`
		Users          float64     `json:"totalUsers"`
		KeyEvents      float64     `json:"totalKeyEvents"`
		ConversionRate float64     `json:"conversionRate"`
		Daily          []visitsDay `json:"daily"`
	}{v.excerpt(), total.Sessions, total.Users, total.KeyEvents, rate(total.KeyEvents, total.Sessions), days}, func() { v.printDays(c.Call, conversionFigures()) })
}

// items falls back on the daily rows for a report that has no ranking.
func (b breakdown) items(s *service.Store, r report) ([]item, error) {
	path, err := disk.Child(s.Path(b.folder), r.Window, ".json")
	var stored ranking
	if err == nil {
		_, err = disk.ReadJSON(path, &stored)
	}
	if err != nil || stored.GeneratedAt == r.GeneratedAt {
		return stored.Items, err
	}
	rows, err := daily[visitsDay](s, r, b.folder)
	items := rank(rows)
	forgetUsers(items)
	return items, err
}

type rankingInput struct {
	service.Last
	records.Page
}

func (b breakdown) show(c *gate.Call, in rankingInput) error {
	var items []item
	v, err := load(c, in.Last.Last, func(s *service.Store, r report) (err error) {
		items, err = b.items(s, r)
		return err
	})
	if err != nil {
		return err
	}
	items = append([]item{}, records.CutRanking(c.Call, items, in.Page)...)
	return c.Print(struct {
		excerpt
		Items []item `json:"items"`
	}{v.excerpt(), items}, func() {
		v.report.PrintHeading(c.Call)
		b.print(c.Call, items)
	})
}
