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
	bearer  *bearer
}

func (c *Client) newWeb() web {
	// A tool may work in silence; the timeouts of the config bound that.
	return web{httpretry.Client{Service: "HTTP", Secrets: c.server.secrets(), Idle: math.MaxInt64}, c.server.URL, c.server.Headers, c.bearer}
}

// do sends a request again only if its token was refused: otherwise a call may have taken effect.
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
	send := func(token string) error {
		if token != "" {
			header.Set("Authorization", "Bearer "+token)
		}
		return w.client.Do(ctx, httpretry.Request{Method: method, URL: address, Header: header, Body: body, Once: true}, read)
	}
	token, err := w.bearer.token(ctx, "")
	if err != nil {
		return err
	}
	refusal := send(token)
	if token != "" && httpretry.Status(refusal) == http.StatusUnauthorized {
		fresh, err := w.bearer.token(ctx, token)
		if err != nil {
			return err
		}
		if fresh != "" && fresh != token {
			refusal = send(fresh)
		}
	}
	w.bearer.noteWanted(refusal)
	return refusal
}

func ignoreBody(*http.Response) error { return nil }

func isEventStream(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
}
