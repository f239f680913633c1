// Package stripe reads an account through Stripe's API.
package stripe

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"

	"termlings/lib/proto/httpretry"
)

// Version is the API version that these types follow. They also read the forms
// from before 2025-03-31.basil.
const Version = "2026-08-26.dahlia"

// A Client reads one account.
type Client struct {
	HTTP                  httpretry.Client
	BaseURL, Key, Version string
	// Progress is told how many objects of a list have come.
	Progress func(list string, count int)

	prices  map[string]Price
	coupons map[string]Coupon
}

// Get reads one object into v.
func (c *Client) Get(ctx context.Context, path string, query url.Values, v any) error {
	client := c.HTTP
	client.Classify = classify
	header := http.Header{"Authorization": {"Bearer " + c.Key}, "Stripe-Version": {c.Version}}
	return client.JSON(ctx, httpretry.Request{URL: c.BaseURL + "/v1/" + path + "?" + query.Encode(), Header: header}, v)
}

func classify(e *httpretry.Error) {
	if advice := e.Header.Get("Stripe-Should-Retry"); advice != "" {
		e.Retry = advice == "true"
	} else if e.Status == http.StatusConflict {
		e.Retry = true
	}
}

// List reads every page of a list.
func List[T interface{ Key() string }](ctx context.Context, c *Client, path string, filter url.Values) (all []T, err error) {
	query := url.Values{"limit": {"100"}}
	maps.Copy(query, filter)
	for seen := map[string]bool{}; ; {
		var page Page[T]
		if err := c.Get(ctx, path, query, &page); err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		} else if page.Object != "list" { // a wrong address must not pass for an empty account
			return nil, fmt.Errorf("reading %s: the answer is not a list", path)
		}
		all = append(all, page.Data...)
		c.Progress(path, len(all))
		if !page.HasMore {
			return all, nil
		}
		if len(page.Data) == 0 || seen[all[len(all)-1].Key()] {
			return nil, fmt.Errorf("reading %s: the pages do not advance", path)
		}
		last := all[len(all)-1].Key()
		seen[last] = true
		query.Set("starting_after", last)
	}
}

// Changed returns the objects of one kind, such as invoice, that have had an
// event since that time. An event holds its object in the account's own API
// version, so each is read anew. One that is gone has only its id and Deleted.
func Changed[T interface{ Key() string }](ctx context.Context, c *Client, kind string, since int64, known []T, gone func(Base) T) ([]T, error) {
	events, err := List[event](ctx, c, "events", url.Values{"type": {kind + ".*"}, "created[gte]": {fmt.Sprint(since)}})
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{"": true} // an upcoming invoice has no id
	for _, object := range known {
		seen[object.Key()] = true
	}
	for _, e := range events {
		id := e.Data.Object.ID
		if e.Data.Object.Object != kind || seen[id] {
			continue
		}
		seen[id] = true
		var object T
		if err := c.Get(ctx, kind+"s/"+url.PathEscape(id), nil, &object); httpretry.Status(err) == http.StatusNotFound {
			object = gone(Base{ID: id, Deleted: true})
		} else if err != nil {
			return nil, err
		}
		known = append(known, object)
	}
	return known, nil
}
