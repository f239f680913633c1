package mcp

import (
	"context"
	"maps"
	"math"
	"net/http"
	"strings"

	"termlings/lib/proto/httpretry"
)

// web makes the requests of both HTTP transports.
type web struct {
	client  httpretry.Client
	url     string
	headers map[string]string
}

func (c *Client) newWeb() web {
	// A tool may work in silence; the timeouts of the config bound that.
	return web{httpretry.Client{Service: "HTTP", Secrets: c.server.secrets(), Idle: math.MaxInt64}, c.server.URL, c.server.Headers}
}

// do never sends a request twice: a call may have taken effect.
func (w web) do(ctx context.Context, method, address string, more http.Header, body []byte, read func(*http.Response) error) error {
	header := http.Header{}
	for name, value := range w.headers {
		header.Set(name, value)
	}
	header.Set("Accept", "text/event-stream")
	if body != nil {
		header.Set("Accept", "application/json, text/event-stream")
		header.Set("Content-Type", "application/json")
	}
	maps.Copy(header, more)
	return w.client.Do(ctx, httpretry.Request{Method: method, URL: address, Header: header, Body: body, Once: true}, read)
}

func ignoreBody(*http.Response) error { return nil }

func isEventStream(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
}
