package mcptools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/mcp"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

// readMethod stands for reading resources, in a server's allow_tools.
const readMethod = "resources/read"

type resourceInput struct {
	Server string `json:"server"`
	URI    string `json:"uri,omitempty" doc:"The resource to read. Leave it out for the list."`
}

// resourceTool returns the tool for resources, if any server has some.
func resourceTool(listings []listing, w *tools.Workspace) []tools.Tool {
	listings = slices.DeleteFunc(slices.Clone(listings), func(l listing) bool { return !l.about.HasResources })
	if len(listings) == 0 {
		return nil
	}
	var names []string
	instructions := ""
	for _, l := range listings {
		names = append(names, l.server.Name)
		if len(l.tools) == 0 {
			instructions += l.instructions()
		}
	}
	description := "List or read the resources, such as documents, of one of these MCP servers: " + strings.Join(names, ", ") + "." + instructions
	return []tools.Tool{tools.Define("mcp_resource", tools.CallsOut, description, func(_ context.Context, in resourceInput, _ *sandbox.Policy) (*tools.Action, error) {
		i := slices.Index(names, in.Server)
		if i < 0 {
			return nil, fmt.Errorf("server must be one of: %s", strings.Join(names, ", "))
		}
		return listings[i].resourceAction(in.URI, w), nil
	})}
}

// resourceAction needs approval to read, as a URI may lead wherever the server can go.
func (p *peer) resourceAction(uri string, w *tools.Workspace) *tools.Action {
	call := p.server.Name + ": " + readMethod + " " + uri
	run := p.read
	if uri == "" {
		call = p.server.Name + ": resources/list"
		run = p.resources
	}
	return &tools.Action{
		View:    sessionlog.View{Title: call, Kind: "other"},
		Command: call, Tool: p.server.Name + ": " + readMethod, Allowed: uri == "" || p.server.Allows(readMethod),
		Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
			content, err := run(ctx, uri)
			return resultOf(mcp.Result{Content: content}, w), err
		},
	}
}

func (p *peer) read(ctx context.Context, uri string) (blocks []mcp.Content, err error) {
	contents, err := p.client.Read(ctx, uri)
	for _, content := range contents {
		blocks = append(blocks, mcp.Content{Type: "resource", Resource: &content})
	}
	return blocks, err
}

func (p *peer) resources(ctx context.Context, _ string) (blocks []mcp.Content, err error) {
	resources, err := p.client.Resources(ctx)
	for _, r := range resources {
		line := cmp.Or(r.URI, r.Template) + " " + text.Cut(text.Line(r.Name+": "+r.Description), 300)
		blocks = append(blocks, mcp.Content{Text: &line})
	}
	return blocks, err
}
