// Package ga reads a property through the Google Analytics Data API.
package ga

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/diag"
)

// Version is the API version that these types follow.
const Version = "v1beta"

const (
	pageRows, mostRows = 100_000, 2_000_000
	// Ten server errors in an hour lock a project out of the property.
	serverRetries = 2
)

// A Client reads one property, for one sync.
type Client struct {
	HTTP                                        httpretry.Client
	BaseURL, TokenURL, Version, Property, Email string
	Key                                         *rsa.PrivateKey

	// TimeZone is the property's, once a query has run.
	TimeZone string

	token        string
	expires      time.Time
	serverErrors int
}

// A Query asks for metrics between two dates, both included.
type Query struct {
	From, To            string
	Dimensions, Metrics []string
}

// A Row has a value for each dimension and metric of its query.
type Row struct {
	Dimensions []string
	Metrics    []float64
}

type named struct {
	Name string `json:"name"`
}

type dateRange struct {
	Start string `json:"startDate"`
	End   string `json:"endDate"`
}

type order struct {
	Dimension struct {
		Name string `json:"dimensionName"`
	} `json:"dimension"`
}

type request struct {
	DateRanges []dateRange `json:"dateRanges"`
	Dimensions []named     `json:"dimensions,omitempty"`
	Metrics    []named     `json:"metrics"`
	OrderBys   []order     `json:"orderBys,omitempty"`
	Limit      int         `json:"limit,string"`
	Offset     int         `json:"offset,string"`
}

func (q Query) request() request {
	r := request{DateRanges: []dateRange{{q.From, q.To}}, Limit: pageRows}
	for _, name := range q.Dimensions {
		var by order // not by a metric, whose growth would move rows between pages
		by.Dimension.Name = name
		r.Dimensions = append(r.Dimensions, named{name})
		r.OrderBys = append(r.OrderBys, by)
	}
	for _, name := range q.Metrics {
		r.Metrics = append(r.Metrics, named{name})
	}
	return r
}

type rawRow struct{ DimensionValues, MetricValues []struct{ Value string } }

type page struct {
	Kind     string
	Rows     []rawRow
	RowCount int
	Metadata struct {
		TimeZone                                    string
		DataLossFromOtherRow, SubjectToThresholding bool
		SamplingMetadatas                           []struct{}
	}
}

func (p page) doubts() (doubts []string) {
	if len(p.Metadata.SamplingMetadatas) > 0 {
		doubts = append(doubts, "Google sampled the data, so these figures are estimates")
	}
	if p.Metadata.SubjectToThresholding {
		doubts = append(doubts, "Google applied thresholds, so rows with few users may be missing")
	}
	if p.Metadata.DataLossFromOtherRow {
		doubts = append(doubts, `Google folded rare values into "(other)"`)
	}
	return doubts
}

// Run returns the rows of every page, and Google's reasons to doubt them.
func (c *Client) Run(ctx context.Context, q Query) (rows []Row, doubts []string, err error) {
	seen := map[string]bool{}
	for r := q.request(); ; {
		p, err := c.page(ctx, r)
		if err != nil {
			return nil, nil, err
		}
		c.TimeZone = p.Metadata.TimeZone
		doubts = append(doubts, p.doubts()...)
		before := len(rows)
		for _, raw := range p.Rows {
			row, err := q.parse(raw)
			if err != nil {
				return nil, nil, err
			}
			// A row that is new since the last page pushes another onto this one.
			if key := strings.Join(row.Dimensions, "\x00"); !seen[key] {
				seen[key] = true
				rows = append(rows, row)
			}
		}
		r.Offset += len(p.Rows)
		switch {
		case r.Offset >= p.RowCount:
			return rows, doubts, nil
		case p.RowCount > mostRows:
			return nil, nil, diag.Hint(fmt.Errorf("a query has %d rows, and the limit is %d", p.RowCount, mostRows), "sync a shorter window")
		case len(rows) == before:
			return nil, nil, fmt.Errorf("the pages stop at row %d of %d", len(rows), p.RowCount)
		}
	}
}

func (q Query) parse(raw rawRow) (row Row, err error) {
	if len(raw.DimensionValues) != len(q.Dimensions) || len(raw.MetricValues) != len(q.Metrics) {
		return row, errors.New("the answer has other columns than were asked for")
	}
	for _, cell := range raw.DimensionValues {
		row.Dimensions = append(row.Dimensions, cell.Value)
	}
	if i := slices.Index(q.Dimensions, "date"); i >= 0 {
		day, err := time.Parse("20060102", row.Dimensions[i])
		if err == nil { // or else it is "(other)"
			row.Dimensions[i] = day.Format(time.DateOnly)
		}
	}
	for i, cell := range raw.MetricValues {
		n, err := strconv.ParseFloat(cell.Value, 64)
		if err != nil || math.IsNaN(n) || math.Abs(n) > 1e15 {
			return row, fmt.Errorf("the answer has a value of %s that is not a usable number", q.Metrics[i])
		}
		row.Metrics = append(row.Metrics, n)
	}
	return row, nil
}

func (c *Client) page(ctx context.Context, r request) (p page, err error) {
	body, err := json.Marshal(r)
	if err == nil {
		err = c.signIn(ctx)
	}
	if err != nil {
		return p, err
	}
	client := c.HTTP
	client.Secrets, client.Classify = []string{c.token}, c.classify
	err = client.JSON(ctx, httpretry.Request{Method: http.MethodPost, URL: c.BaseURL + "/" + c.Version + "/properties/" + c.Property + ":runReport", Body: body,
		Header: http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}}, &p)
	switch status := httpretry.Status(err); {
	case status == http.StatusTooManyRequests:
		return p, diag.Hint(fmt.Errorf("the quota is used up: %w", err), "sync again in an hour, or tomorrow if it is the daily quota; a shorter window costs less")
	case status == http.StatusForbidden:
		return p, diag.Hint(err, "the service account must be a viewer of property %s, and its project must have the Analytics Data API enabled", c.Property)
	case status >= 500:
		return p, diag.Hint(err, "sync again later: Google allows a project only ten server errors an hour")
	case err == nil && p.Kind != "analyticsData#runReport": // a wrong address must not pass for a site with no visitors
		return p, errors.New("the answer is not a report")
	}
	return p, err
}

func (c *Client) classify(e *httpretry.Error) {
	if e.Status >= 500 {
		c.serverErrors++
		e.Retry = c.serverErrors <= serverRetries
	} else if e.Status == http.StatusTooManyRequests {
		said := strings.ToLower(e.Message)
		// Only the limits on requests at once and by the minute pass while we wait.
		e.Retry = !slices.ContainsFunc([]string{"token", "hour", "day", "daily"}, func(word string) bool { return strings.Contains(said, word) })
	}
}
