// Package meta reads an ad account through Meta's Marketing API.
package meta

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/jsonx"
)

// Version is the API version that these types follow.
const Version = "v26.0"

const (
	pageSize, smallestPage = 500, 20
	maxAnswer              = 64 << 20
)

// A Client reads one ad account.
type Client struct {
	HTTP                    httpretry.Client
	BaseURL, Version, Token string
	AccountID               string // digits, without act_
	// Progress is told how many objects of a list have come.
	Progress func(list string, count int)
}

// get reads the account, or with an edge such as /ads one page of that.
func (c *Client) get(ctx context.Context, edge string, query url.Values, v any) error {
	client := c.HTTP
	client.Classify, client.MaxWait = classify, 5*time.Minute // the block of the development tier
	request := httpretry.Request{
		URL:    c.BaseURL + "/" + c.Version + "/act_" + c.AccountID + edge + "?" + query.Encode(),
		Header: http.Header{"Authorization": {"Bearer " + c.Token}},
	}
	return explain(client.Do(ctx, request, func(response *http.Response) error {
		body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
		switch {
		case err != nil:
			return err
		case len(body) > maxAnswer:
			return &httpretry.Error{Message: "the answer is larger than 64 MiB"}
		case !json.Valid(body), faultIn(body).Code != 0: // the status does not always tell
			failure := httpretry.Parse(body)
			failure.Header, failure.Retry = response.Header, true
			return failure
		}
		if err = jsonx.Check(body); err == nil {
			err = json.Unmarshal(body, v)
		}
		if err != nil {
			return &httpretry.Error{Message: "the answer has an unexpected form: " + err.Error()}
		}
		return nil
	}))
}

type page[T any] struct {
	Data   []T
	Paging struct {
		// Next only says that there is more. Its address is never asked, for the token would go with it.
		Next    string
		Cursors struct{ After string }
	}
}

// list reads every page of an edge, in smaller pages if Meta finds them too heavy.
func list[T any](ctx context.Context, c *Client, edge string, query url.Values) (all []T, err error) {
	for size, seen := pageSize, map[string]bool{"": true}; ; {
		var p page[T]
		query.Set("limit", strconv.Itoa(size))
		switch err := c.get(ctx, "/"+edge, query, &p); {
		case faultOf(err).tooMuchData() && size > smallestPage:
			size /= 5
			continue
		case err != nil:
			return nil, fmt.Errorf("reading %s: %w", edge, err)
		case p.Data == nil: // a wrong address must not pass for an empty account
			return nil, fmt.Errorf("reading %s: the answer is not a list", edge)
		}
		all = append(all, p.Data...)
		c.Progress(edge, len(all))
		if p.Paging.Next == "" {
			return all, nil
		}
		after := p.Paging.Cursors.After
		if seen[after] {
			return nil, fmt.Errorf("reading %s: the pages do not advance", edge)
		}
		seen[after] = true
		query.Set("after", after)
	}
}

// Account reads the account itself.
func (c *Client) Account(ctx context.Context) (a Account, err error) {
	err = c.get(ctx, "", url.Values{"fields": {"name,currency,account_status,timezone_name,timezone_offset_hours_utc"}}, &a)
	if err == nil && a.Currency == "" {
		err = fmt.Errorf("the answer for act_%s is not an ad account", c.AccountID)
	}
	return a, err
}

const objectFields = "id,name,status,effective_status,created_time,updated_time,"

// Campaigns lists those that are neither archived nor deleted.
func (c *Client) Campaigns(ctx context.Context) ([]Campaign, error) {
	return list[Campaign](ctx, c, "campaigns", url.Values{"fields": {objectFields + "objective,daily_budget,lifetime_budget"}})
}

// Ads lists those that are neither archived nor deleted.
func (c *Client) Ads(ctx context.Context) ([]Ad, error) {
	return list[Ad](ctx, c, "ads", url.Values{"fields": {objectFields + "campaign{id,name},creative{id,name}"}})
}

// A Split is the way that insights are divided into rows.
type Split int

// Reach counts people, so only a Total has the account's: rows cannot be added.
const (
	Total Split = iota
	ByCampaign
	ByDay
)

// Insights reads the results of the days from since to until, in the account's
// zone. What was not delivered has no row.
func (c *Client) Insights(ctx context.Context, split Split, since, until string) ([]Insight, error) {
	const counts = "spend,impressions,clicks"
	query := url.Values{"level": {"account"}, "fields": {counts + ",reach"}, "time_range": {fmt.Sprintf(`{"since":%q,"until":%q}`, since, until)}}
	switch split {
	case ByCampaign:
		query.Set("level", "campaign")
		query.Set("fields", counts+",reach,campaign_id,campaign_name")
	case ByDay:
		query.Set("time_increment", "1")
		query.Set("fields", counts)
	}
	return list[Insight](ctx, c, "insights", query)
}
