package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/jsonx"
)

// A Tool is as its server describes it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"inputSchema,omitempty"`
	Unknown     jsonx.Object    `json:",unknown"`

	mirrors []mirror
}

// Tools returns the tools that the config includes, sorted by name. It asks the
// server again only if that has announced a change or the list has expired; if
// that fails, the error comes with the last list.
func (c *Client) Tools(ctx context.Context) ([]Tool, error) {
	c.listing.Lock()
	defer c.listing.Unlock()
	if !c.stale.Swap(false) && (c.expires.IsZero() || time.Now().Before(c.expires)) {
		return c.tools, nil
	}
	err := within(ctx, c.startTimeout(), "start_timeout_seconds", c.list)
	if ctx.Err() != nil {
		c.stale.Store(true)
	}
	return c.tools, c.worded(err)
}

func (c *Client) list(ctx context.Context) error {
	s, err := c.current(ctx)
	if err != nil {
		return err
	}
	listed, ttl, err := c.pages(ctx, "tools/list", "tools")
	if err != nil && !(s.greeting.Capabilities.Tools == nil && jsonrpc.CodeOf(err) == jsonrpc.CodeNoMethod) {
		return err
	}
	c.tools = c.usable(s, listed)
	c.expires = time.Time{}
	if c.server.CacheTTL > 0 {
		c.expires = time.Now().Add(c.server.CacheTTL)
	} else if ttl != nil {
		c.expires = time.Now().Add(time.Duration(min(*ttl, 1e12)) * time.Millisecond)
	}
	return nil
}

// pages returns the items under key from all pages of a list, and its lifetime in milliseconds.
func (c *Client) pages(ctx context.Context, method, key string) (listed []json.RawMessage, ttl *float64, err error) {
	const mostPages, mostItems = 200, 2000
	var cursor *string
	for asked := map[string]bool{}; ; asked[*cursor] = true {
		var page struct {
			Next *string      `json:"nextCursor"`
			TTL  *float64     `json:"ttlMs"`
			Rest jsonx.Object `json:",unknown"`
		}
		if err := c.request(ctx, method, params{Cursor: cursor}, nil, &page); err != nil {
			return nil, nil, err
		}
		var items []json.RawMessage
		if raw := page.Rest.Get(key); raw != nil && jsonx.Unmarshal(raw, &items) != nil {
			return nil, nil, fmt.Errorf("its list of %s is malformed", key)
		}
		listed = append(listed, items...)
		if len(listed) > mostItems || len(asked) > mostPages {
			return nil, nil, fmt.Errorf("its list of %[1]s is longer than %[2]d %[1]s or %[3]d pages", key, mostItems, mostPages)
		}
		cursor = page.Next
		if cursor == nil || asked[*cursor] {
			return listed, page.TTL, nil
		}
	}
}

func (c *Client) usable(s *session, listed []json.RawMessage) (tools []Tool) {
	_, overHTTP := s.link.(*poster)
	for _, raw := range listed {
		var tool Tool
		err := jsonx.Unmarshal(raw, &tool)
		if len(c.server.Include) > 0 && !matches(c.server.Include, tool.Name) {
			continue
		}
		if err == nil && tool.Name == "" {
			err = errors.New("it has no name")
		} else if err == nil && overHTTP && s.version == modern {
			tool.mirrors, err = mirrorsOf(tool.Schema)
		}
		if err != nil {
			c.warn(fmt.Errorf("its tool %q is left out: %w", tool.Name, err))
			continue
		}
		tools = append(tools, tool)
	}
	for _, pattern := range c.server.Include {
		if !slices.ContainsFunc(tools, func(tool Tool) bool { return matches([]string{pattern}, tool.Name) }) {
			c.warn(fmt.Errorf("include_tools names %q, which it does not offer", pattern))
		}
	}
	slices.SortStableFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tools, func(a, b Tool) bool { return a.Name == b.Name })
}

func (c *Client) warn(err error) {
	if c.options.Warn != nil {
		c.options.Warn(c.worded(err).Error())
	}
}

// Call runs a tool from [Client.Tools] with arguments that are a JSON object. A
// failure of the tool itself is a result, not an error. A call that may have
// taken effect is never repeated.
func (c *Client) Call(ctx context.Context, tool Tool, arguments json.RawMessage) (result Result, err error) {
	call := func(ctx context.Context, tool Tool) error {
		return c.converse(ctx, "tools/call", params{Name: tool.Name, Arguments: arguments}, mirrored(tool.mirrors, arguments), &result)
	}
	err = c.calling(ctx, func(ctx context.Context) error {
		err := call(ctx, tool)
		if jsonrpc.CodeOf(err) != codeHeaderMismatch {
			return err
		}
		c.stale.Store(true) // it may want other headers by now
		tools, _ := c.Tools(ctx)
		if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == tool.Name }); i >= 0 {
			return call(ctx, tools[i])
		}
		return err
	})
	return result, err
}

// calling runs do within the time for one call, and words its error.
func (c *Client) calling(ctx context.Context, do func(context.Context) error) error {
	return c.worded(within(ctx, cmp.Or(c.server.CallTimeout, 30*time.Minute), "call_timeout_seconds", do))
}

// converse repeats a request for as long as a modern server asks for more input.
func (c *Client) converse(ctx context.Context, method string, p params, header http.Header, result any) error {
	const mostRounds = 16
	for range mostRounds {
		var raw json.RawMessage
		if err := c.request(ctx, method, p, header, &raw); err != nil {
			return err
		}
		var step struct {
			Type     string              `json:"resultType"`
			Requests map[string]envelope `json:"inputRequests"`
			State    json.RawMessage     `json:"requestState"`
		}
		err := jsonx.Unmarshal(raw, &step)
		complete := step.Type == "" || step.Type == "complete"
		if err == nil && complete {
			err = jsonx.Unmarshal(raw, result)
		}
		switch {
		case err != nil:
			return fmt.Errorf("its result is malformed: %w", err)
		case complete:
			return nil
		case step.Type != "input_required":
			return fmt.Errorf("its result has the unknown type %q", step.Type)
		}
		p.State, p.Responses = step.State, map[string]json.RawMessage{}
		for key, request := range step.Requests {
			response, err := c.answer(request.Method, request.Params)
			p.Responses[key] = response
			if err != nil {
				return err
			}
		}
	}
	return fmt.Errorf("it still wants more input after %d rounds", mostRounds)
}
