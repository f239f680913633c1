package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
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
	const mostPages, mostTools = 200, 2000
	var listed []json.RawMessage
	var page struct {
		Tools []json.RawMessage `json:"tools"`
		Next  *string           `json:"nextCursor"`
		TTL   *float64          `json:"ttlMs"`
	}
	s, err := c.current(ctx)
	if err != nil {
		return err
	}
	for asked := map[string]bool{}; ; asked[*page.Next] = true {
		p := params{Cursor: page.Next}
		page.Tools, page.Next = nil, nil
		if err := c.request(ctx, "tools/list", p, nil, &page); err != nil && !(s.noTools && jsonrpc.CodeOf(err) == jsonrpc.CodeNoMethod) {
			return err
		}
		listed = append(listed, page.Tools...)
		if len(listed) > mostTools || len(asked) > mostPages {
			return fmt.Errorf("its list of tools is longer than %d tools or %d pages", mostTools, mostPages)
		}
		if page.Next == nil || asked[*page.Next] {
			break
		}
	}
	c.tools = c.usable(s, listed)
	c.expires = time.Time{}
	if c.server.CacheTTL > 0 {
		c.expires = time.Now().Add(c.server.CacheTTL)
	} else if page.TTL != nil {
		c.expires = time.Now().Add(time.Duration(min(*page.TTL, 1e12)) * time.Millisecond)
	}
	return nil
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
	err = within(ctx, cmp.Or(c.server.CallTimeout, 30*time.Minute), "call_timeout_seconds", func(ctx context.Context) error {
		if result, err = c.converse(ctx, tool, arguments); jsonrpc.CodeOf(err) != codeHeaderMismatch {
			return err
		}
		c.stale.Store(true) // it may want other headers by now
		tools, _ := c.Tools(ctx)
		if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == tool.Name }); i >= 0 {
			result, err = c.converse(ctx, tools[i], arguments)
		}
		return err
	})
	return result, c.worded(err)
}

// converse repeats a call for as long as a modern server asks for more input.
func (c *Client) converse(ctx context.Context, tool Tool, arguments json.RawMessage) (Result, error) {
	const mostRounds = 16
	p := params{Name: tool.Name, Arguments: arguments}
	for range mostRounds {
		var raw json.RawMessage
		if err := c.request(ctx, "tools/call", p, mirrored(tool.mirrors, arguments), &raw); err != nil {
			return Result{}, err
		}
		var step struct {
			Type     string              `json:"resultType"`
			Requests map[string]envelope `json:"inputRequests"`
			State    json.RawMessage     `json:"requestState"`
		}
		var result Result
		if err := cmp.Or(jsonx.Unmarshal(raw, &step), jsonx.Unmarshal(raw, &result)); err != nil {
			return Result{}, fmt.Errorf("its result is malformed: %w", err)
		} else if step.Type == "" || step.Type == "complete" {
			return result, nil
		} else if step.Type != "input_required" {
			return Result{}, fmt.Errorf("its result has the unknown type %q", step.Type)
		}
		p.State, p.Responses = step.State, map[string]json.RawMessage{}
		for key, request := range step.Requests {
			response, err := c.answer(request.Method, request.Params)
			p.Responses[key] = response
			if err != nil {
				return Result{}, err
			}
		}
	}
	return Result{}, fmt.Errorf("it still wants more input after %d rounds", mostRounds)
}
