// Package mcp is a client of the Model Context Protocol. It speaks
// the stateless revision 2026-07-28 and those with a handshake before it, over
// stdio, streamable HTTP and the older HTTP with server-sent events.
//
// No error holds the value of a server's header or variable.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// Options are what a client's user brings.
type Options struct {
	// Dir and Env are where a command starts, and what the server's own
	// variables are added to.
	Dir string
	Env []string
	// Warn is told of tools that are left out.
	Warn func(string)
	// AcceptDefaults answers a server's form with its default values. Without
	// it, forms are declined.
	AcceptDefaults bool
}

// A Client talks to one server, and starts it again for the next request if it
// has ended. Several goroutines may use it at once.
type Client struct {
	server  Server
	options Options
	stale   atomic.Bool // the list of tools
	bearer  *bearer

	mu      sync.Mutex // held while connecting
	session *session
	closed  bool

	listing sync.Mutex
	tools   []Tool
	expires time.Time // zero for never
}

// A link carries messages to a server.
type link interface {
	// call's error wraps a [jsonrpc.Error] if that was the server's answer.
	call(ctx context.Context, method string, params any, header http.Header, result any) error
	// ready ends the start, once the version has been agreed on.
	ready(ctx context.Context, version string) error
	alive() bool
	close()
}

// A session is a link whose version is known.
type session struct {
	link
	version  string
	greeting greeting
}

// Connect starts or reaches a server. [Client.Close] must follow a success.
func Connect(ctx context.Context, server Server, options Options) (*Client, error) {
	c := &Client{server: server, options: options, bearer: newBearer(server)}
	c.stale.Store(true)
	if _, err := c.current(ctx); err != nil {
		return nil, c.worded(err)
	}
	return c, nil
}

// Version returns the revision of the protocol that is in use.
func (c *Client) Version() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.session.version
}

// About is what a server said of itself when it started.
type About struct {
	Instructions             string
	HasResources, HasPrompts bool
}

// About returns what the server said at its latest start.
func (c *Client) About() About {
	c.mu.Lock()
	defer c.mu.Unlock()
	said := c.session.greeting
	return About{strings.TrimSpace(said.Instructions), said.Capabilities.Resources != nil, said.Capabilities.Prompts != nil}
}

// Close returns once the server's processes are gone.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.session.close()
}

func (c *Client) current(ctx context.Context) (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return nil, errors.New("it has been closed")
	case c.session != nil && c.session.alive():
		return c.session, nil
	case c.session != nil:
		c.session.close()
	}
	var fresh *session
	err := within(ctx, c.startTimeout(), "start_timeout_seconds", func(ctx context.Context) (err error) {
		fresh, err = c.open(ctx)
		return err
	})
	if err == nil {
		c.session = fresh
	}
	return fresh, err
}

func (c *Client) startTimeout() time.Duration { return cmp.Or(c.server.StartTimeout, 30*time.Second) }

func within(ctx context.Context, limit time.Duration, key string, do func(context.Context) error) error {
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := do(timed)
	switch {
	case err == nil || timed.Err() == nil:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return diag.Hint(fmt.Errorf("no answer within %s", limit), "if it needs longer, set its %s", key)
}

// worded returns an error that names the server, on one line and with no secret.
func (c *Client) worded(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	message, hint := err.Error(), diag.HintOf(err)
	for _, secret := range append(c.server.secrets(), c.bearer.secrets()...) {
		message = strings.ReplaceAll(message, secret, "[hidden]")
	}
	const most = 400
	if runes := []rune(text.Line(message)); len(runes) > 2*most { // a log has its cause at either end
		message = string(runes[:most]) + " … " + string(runes[len(runes)-most:])
	}
	challenge := challengeIn(err)
	err = fmt.Errorf("the MCP server %q: %s", c.server.Name, text.Line(message))
	if challenge != nil && c.server.ownsAuthorization() {
		hint = "check the token in its headers"
	} else if challenge != nil {
		challenge.error = err
		err = challenge
		name := text.Quote(c.server.Name)
		if c.server.File == "" { // its address may hold a secret
			name = "URL"
		}
		hint = "sign in with 'termlings mcp login " + name + "', or give its token in headers"
	}
	if hint != "" {
		return diag.Hint(err, "%s", hint)
	}
	return err
}

// secrets has the longest first, as one may hold another.
func (s Server) secrets() []string {
	values := slices.Concat(s.expanded, slices.Collect(maps.Values(s.Env)), []string{s.OAuth.ClientSecret})
	for _, value := range s.Headers {
		_, token, _ := strings.Cut(value, " ")
		values = append(values, value, token)
	}
	if address, err := url.Parse(s.URL); err == nil {
		password, _ := address.User.Password()
		values = append(slices.Concat(slices.Collect(maps.Values(address.Query()))...), append(values, password)...)
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(values, func(value string) bool { return len(value) < 4 }) // part of too many words
}

// params are those of every request that this client makes after the start.
type params struct {
	Name      string                     `json:"name,omitempty"`
	URI       string                     `json:"uri,omitempty"`
	Arguments json.RawMessage            `json:"arguments,omitempty"`
	Cursor    *string                    `json:"cursor,omitempty"`
	Responses map[string]json.RawMessage `json:"inputResponses,omitempty"`
	State     json.RawMessage            `json:"requestState,omitempty"`
	Meta      *meta                      `json:"_meta,omitempty"`
}

// request sends one request, and again if the server had forgotten the session.
func (c *Client) request(ctx context.Context, method string, p params, mirrored http.Header, result any) error {
	for attempt := 1; ; attempt++ {
		s, err := c.current(ctx)
		if err != nil {
			return err
		}
		if err = c.send(ctx, s, method, p, mirrored, result); attempt > 1 || !errors.Is(err, errSessionLost) {
			return err
		}
	}
}

func (c *Client) send(ctx context.Context, s *session, method string, p params, mirrored http.Header, result any) error {
	if s.version != modern {
		return s.call(ctx, method, p, nil, result)
	}
	p.Meta = &meta{modern, c.capabilities(), ourselves()}
	header := http.Header{"Mcp-Protocol-Version": {modern}, "Mcp-Method": {method}}
	maps.Copy(header, mirrored)
	if name := cmp.Or(p.Name, p.URI); name != "" {
		header.Set("Mcp-Name", headerValue(name))
	}
	return s.call(ctx, method, p, header, result)
}
