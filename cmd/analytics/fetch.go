package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/analytics/internal/ga"
	"termlings/lib/app/service"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
)

// propertyID returns "" unless the environment holds a well-formed one.
func propertyID(env environ.Env) string {
	id := strings.TrimPrefix(strings.TrimSpace(env.Get(envProperty)), "properties/")
	if strings.Trim(id, "0123456789") != "" {
		return ""
	}
	return id
}

func connect(run *service.Run) (*ga.Client, error) {
	_, idErr := service.Need(run.Env, envProperty, "the number of the Google Analytics property")
	email, emailErr := service.Need(run.Env, envEmail, "client_email of a service account that may view the property")
	key, keyErr := service.Need(run.Env, envKey, "private_key of that service account")
	base, baseErr := service.BaseURL(run.Env, envBaseURL, "https://analyticsdata.googleapis.com")
	oauth, oauthErr := service.BaseURL(run.Env, envOAuthURL, "https://oauth2.googleapis.com")
	err := cmp.Or(idErr, emailErr, keyErr, baseErr, oauthErr)
	if err != nil {
		return nil, err
	}
	c := &ga.Client{HTTP: run.Client("Google"), BaseURL: base, TokenURL: oauth + "/token", Email: email, Property: propertyID(run.Env),
		Version: cmp.Or(strings.TrimSpace(run.Env.Get(envVersion)), ga.Version)}
	if c.Property == "" {
		return nil, diag.Hint(errors.New(envProperty+" is not a number"), "it is under Admin, Property details; an id that starts with G- or UA- is another thing")
	}
	if c.Key, err = ga.ParseKey(key); err != nil {
		return nil, diag.Hint(fmt.Errorf("%s %w", envKey, err), "give private_key from the service account's key file, on one line: termlings request env %s --replace", envKey)
	}
	return c, nil
}

// A fetcher runs the queries of one sync. After one has failed it runs no more.
type fetcher struct {
	run    *service.Run
	client *ga.Client
	doubts []string
	err    error
}

func (f *fetcher) query(q ga.Query) (rows []ga.Row) {
	if f.err == nil {
		var doubts []string
		f.run.Progress("%s to %s %s", q.From, q.To, strings.Join(q.Dimensions, ", "))
		rows, doubts, f.err = f.client.Run(f.run, q)
		f.doubts = distinct(f.doubts, doubts)
	}
	return rows
}

func distinct(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (f *fetcher) stamp(day string) stamp {
	return stamp{TS: f.run.Now.UnixMilli(), PropertyID: f.client.Property, Day: day}
}

func (f *fetcher) summaries(days service.Days, dimensions ...string) []ga.Row {
	return f.query(ga.Query{From: days.From, To: days.To, Dimensions: dimensions,
		Metrics: []string{"sessions", "totalUsers", "screenPageViews", "bounceRate", "averageSessionDuration", "keyEvents"}})
}

func newSummary(row ga.Row) summary {
	m := row.Metrics
	return summary{round(m[0]), round(m[1]), round(m[2]), round(m[3]), round(m[4]), round(m[5])}
}

func (f *fetcher) total(days service.Days) summary {
	if rows := f.summaries(days); len(rows) > 0 {
		return newSummary(rows[0])
	}
	return summary{}
}

func (f *fetcher) traffic(days service.Days) (traffic []trafficDay, conversions []visitsDay) {
	for _, row := range f.summaries(days, "date") {
		at, s := f.stamp(row.Dimensions[0]), newSummary(row)
		traffic = append(traffic, trafficDay{stamp: at, Window: "daily", summary: s})
		conversions = append(conversions, visitsDay{stamp: at, visits: newVisits(s.Sessions, s.Users, s.KeyEvents)})
	}
	return traffic, conversions
}

// visits returns a row for each channel or page: of all the days together, or
// of each day if daily.
func (f *fetcher) visits(b breakdown, days service.Days, daily bool) (rows []visitsDay) {
	q := ga.Query{From: days.From, To: days.To, Dimensions: []string{b.dimension}, Metrics: []string{"sessions", "totalUsers", "keyEvents"}}
	if daily {
		q.Dimensions = []string{"date", b.dimension}
	}
	places := map[stamp]int{}
	for _, row := range f.query(q) {
		at, v := f.stamp(""), newVisits(row.Metrics[0], row.Metrics[1], row.Metrics[2])
		if daily {
			at.Day = row.Dimensions[0]
		}
		value := cmp.Or(row.Dimensions[len(q.Dimensions)-1], b.blank)
		if b == channels {
			at.Channel = value
		} else {
			at.Path = value
		}
		if i, known := places[at]; known { // a blank, and the value that stands for it
			was := rows[i].visits
			rows[i].visits = newVisits(was.Sessions+v.Sessions, max(*was.Users, *v.Users), was.KeyEvents+v.KeyEvents)
		} else {
			places[at] = len(rows)
			rows = append(rows, visitsDay{stamp: at, visits: v})
		}
	}
	return rows
}
