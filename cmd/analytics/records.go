package main

import (
	"cmp"
	"math"
	"slices"

	"termlings/lib/app/service"
	"termlings/lib/sys/jsonx"
)

const (
	app      = "analytics"
	provider = "google-analytics"

	envProperty = "GOOGLE_ANALYTICS_PROPERTY_ID"
	envEmail    = "GOOGLE_ANALYTICS_CLIENT_EMAIL"
	envKey      = "GOOGLE_ANALYTICS_PRIVATE_KEY"
	envName     = "GOOGLE_ANALYTICS_PROPERTY_NAME"
	envSite     = "GOOGLE_ANALYTICS_SITE"
	envVersion  = "GOOGLE_ANALYTICS_API_VERSION"
	envBaseURL  = "GOOGLE_ANALYTICS_BASE_URL"
	envOAuthURL = "GOOGLE_ANALYTICS_OAUTH_BASE_URL"
)

type property struct {
	service.Account
	PropertyID string `json:"propertyId"`
	Site       string `json:"site,omitempty"`
}

// A summary's counts may be fractions, where Google models or attributes them.
type summary struct {
	Sessions   float64 `json:"sessions"`
	Users      float64 `json:"users"`
	Pageviews  float64 `json:"pageviews"`
	BounceRate float64 `json:"bounceRate"`
	Duration   float64 `json:"avgSessionDuration"`
	KeyEvents  float64 `json:"keyEvents"`
}

func round(n float64) float64 { return math.Round(n*1e6) / 1e6 }

func rate(keyEvents, sessions float64) float64 {
	if sessions == 0 {
		return 0
	}
	return round(keyEvents / sessions)
}

func (s summary) minus(o summary) summary {
	return summary{round(s.Sessions - o.Sessions), round(s.Users - o.Users), round(s.Pageviews - o.Pageviews),
		round(s.BounceRate - o.BounceRate), round(s.Duration - o.Duration), round(s.KeyEvents - o.KeyEvents)}
}

// A stamp begins each row of a daily log, and but for its time identifies it.
type stamp struct {
	TS         int64  `json:"ts" jsonx:"truncate"`
	PropertyID string `json:"propertyId"`
	Day        string `json:"day"`
	Channel    string `json:"channel,omitempty"`
	Path       string `json:"path,omitempty"`
}

func (s stamp) key() stamp { s.TS = 0; return s }

// A dayRow is a pointer to a row of a daily log.
type dayRow[T any] interface {
	*T
	key() stamp
	unknown() *jsonx.Object
}

type trafficDay struct {
	stamp
	Window string `json:"window"`
	summary
	Unknown jsonx.Object `json:",unknown"`
}

type visitsDay struct {
	stamp
	visits
	Unknown jsonx.Object `json:",unknown"`
}

func (d *trafficDay) unknown() *jsonx.Object { return &d.Unknown }
func (d *visitsDay) unknown() *jsonx.Object  { return &d.Unknown }

type visits struct {
	Sessions float64 `json:"sessions"`
	// Users is nil for a sum of rows, which would count people twice.
	Users          *float64 `json:"users"`
	KeyEvents      float64  `json:"keyEvents"`
	ConversionRate float64  `json:"conversionRate"`
}

func newVisits(sessions, users, keyEvents float64) visits {
	return visits{round(sessions), &users, round(keyEvents), rate(keyEvents, sessions)}
}

func (v visits) plus(o visits) visits {
	sum := newVisits(v.Sessions+o.Sessions, 0, v.KeyEvents+o.KeyEvents)
	sum.Users = nil
	return sum
}

type item struct {
	Value string `json:"value"`
	visits
}

// rank adds up the rows of each channel or page, and puts the busiest first.
func rank(rows []visitsDay) []item {
	items, places := []item{}, map[string]int{}
	for _, row := range rows {
		value := cmp.Or(row.Channel, row.Path)
		if i, known := places[value]; known {
			items[i].visits = items[i].plus(row.visits)
		} else {
			row.ConversionRate = rate(row.KeyEvents, row.Sessions)
			places[value] = len(items)
			items = append(items, item{value, row.visits})
		}
	}
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(cmp.Compare(b.Sessions, a.Sessions), cmp.Compare(b.KeyEvents, a.KeyEvents), cmp.Compare(a.Value, b.Value))
	})
	return items
}

// A ranking is every channel or page of the report with the same time.
type ranking struct {
	GeneratedAt int64  `json:"generatedAt" jsonx:"truncate"`
	Items       []item `json:"items"`
}

// A breakdown is a dimension by which visits are ranked.
type breakdown struct{ folder, heading, dimension, blank string }

var (
	channels = breakdown{"channels", "CHANNEL", "sessionDefaultChannelGroup", "(not set)"}
	pages    = breakdown{"pages", "LANDING PAGE", "landingPagePlusQueryString", "/"}
)

type report struct {
	service.Header
	Site string `json:"site,omitempty"`
	// TimeZone is missing from the reports of Termlings 0.3.19.
	TimeZone    string  `json:"timezone,omitempty"`
	Current     summary `json:"current"`
	Previous    summary `json:"previous"`
	Delta       summary `json:"delta"`
	TopChannels []item  `json:"topChannels"`
	TopPages    []item  `json:"topPages"`
}
