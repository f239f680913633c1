package main

import (
	"fmt"
	"math"
	"strings"

	"termlings/lib/app/service"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
)

func count(n float64) cli.Styled   { return cli.Right(service.Number(int64(math.Round(n)), 0)) }
func percent(n float64) cli.Styled { return cli.Right(fmt.Sprintf("%.1f%%", n*100)) }

func minutes(seconds float64) cli.Styled {
	whole := int64(math.Round(seconds))
	return cli.Right(fmt.Sprintf("%dm%02ds", whole/60, whole%60))
}

// A figure is one number of a summary, as people read it.
type figure struct {
	name   string
	of     func(summary) float64
	format func(float64) cli.Styled
}

func conversionFigures() []figure {
	return []figure{
		{"Sessions", func(s summary) float64 { return s.Sessions }, count},
		{"Users", func(s summary) float64 { return s.Users }, count},
		{"Key events", func(s summary) float64 { return s.KeyEvents }, count},
		{"Conversion", func(s summary) float64 { return rate(s.KeyEvents, s.Sessions) }, percent},
	}
}

func trafficFigures() []figure {
	return append(conversionFigures(),
		figure{"Views", func(s summary) float64 { return s.Pageviews }, count},
		figure{"Bounce", func(s summary) float64 { return s.BounceRate }, percent},
		figure{"Duration", func(s summary) float64 { return s.Duration }, minutes})
}

func (v view) printFigures(c *cli.Call, figures []figure) {
	byDay := map[string]summary{} // Google leaves out a day with no visits
	for _, day := range v.traffic {
		byDay[day.Day] = day.summary
	}
	var rows [][]any
	for _, f := range figures {
		var series []float64
		for _, day := range v.report.Each() {
			series = append(series, f.of(byDay[day]))
		}
		now, was := f.of(v.report.Current), f.of(v.report.Previous)
		rows = append(rows, []any{f.name, f.format(now), f.format(was), service.Change(now, was), service.Sparkline(series)})
	}
	v.report.PrintHeading(c)
	c.Printf("\n")
	c.Table([]string{"", v.report.Window, "BEFORE", "CHANGE", ""}, rows)
}

func (v view) printReport(c *cli.Call) {
	v.printFigures(c, trafficFigures())
	channels.print(c, v.report.TopChannels)
	pages.print(c, v.report.TopPages)
}

func (v view) printDays(c *cli.Call, figures []figure) {
	v.printFigures(c, figures)
	header, rows := []string{"DAY"}, make([][]any, len(v.traffic))
	for _, f := range figures {
		header = append(header, strings.ToUpper(f.name))
	}
	for i, day := range v.traffic {
		rows[i] = []any{day.Day}
		for _, f := range figures {
			rows[i] = append(rows[i], f.format(f.of(day.summary)))
		}
	}
	if len(rows) > 0 {
		c.Printf("\n")
		c.Table(header, rows)
	}
}

func (b breakdown) print(c *cli.Call, items []item) {
	var rows [][]any
	for _, it := range items {
		users := cli.Right("-")
		if it.Users != nil {
			users = count(*it.Users)
		}
		rows = append(rows, []any{text.Cut(text.Line(it.Value), 60), count(it.Sessions), users, count(it.KeyEvents), percent(it.ConversionRate)})
	}
	if len(rows) > 0 {
		c.Printf("\n")
		c.Table([]string{b.heading, "SESSIONS", "USERS", "KEY EVENTS", "CONVERSION"}, rows)
	}
}
