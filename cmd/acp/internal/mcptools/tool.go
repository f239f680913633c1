package mcptools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/mcp"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

// nameOf returns PREFIX__TOOL in a form that every model service takes, and
// adds it to taken. One that is too long or in use ends in a hash.
func nameOf(server mcp.Server, tool string, taken map[string]bool) string {
	const longest, digits = 64, 8
	word := func(s string) string { return strings.ReplaceAll(text.Slug(s, "_"), "-", "_") }
	name := cmp.Or(word(cmp.Or(server.Prefix, server.Name)), "mcp") + "__" + word(tool)
	if name[0] >= '0' && name[0] <= '9' {
		name = "_" + name
	}
	for stem := name; len(name) > longest || taken[name]; {
		hash := sha256.Sum256([]byte(server.Name + "\x00" + tool + "\x00" + name))
		name = fmt.Sprintf("%s_%x", stem[:min(len(stem), longest-digits-1)], hash[:digits/2])
	}
	taken[name] = true
	return name
}

func (p *peer) offer(tool mcp.Tool, name string, w *tools.Workspace) tools.Tool {
	const longestDescription = 8 << 10
	label := p.server.Name + ": " + tool.Name
	schema, rules := schemaOf(tool)
	description := text.Cut(cmp.Or(tool.Description, label), longestDescription)
	if rules != "" {
		description += "\nIts arguments must also fit: " + text.Cut(rules, longestDescription)
	}
	return tools.Tool{
		Tool: model.Tool{Name: name, Description: description, Schema: schema, Foreign: true},
		Can:  tools.CallsOut, // what a server says of its own tools is not trusted
		Prepare: func(_ context.Context, arguments json.RawMessage, _ *sandbox.Policy) (*tools.Action, error) {
			var object jsonx.Object
			if err := jsonx.Unmarshal(arguments, &object); err != nil {
				return nil, err
			}
			arguments, err := jsonx.Marshal(tools.Retype(schema, object)) // so that the user is shown what is sent
			call := label + " " + string(arguments)
			return &tools.Action{
				View:    sessionlog.View{Title: call, Kind: "other"},
				Command: call, Tool: name, Allowed: p.server.Allows(tool.Name),
				Run: func(ctx context.Context, _ tools.Grant) (tools.Result, error) {
					result, err := p.client.Call(ctx, tool, arguments)
					return resultOf(result, w), err
				},
			}, err
		},
	}
}

func resultOf(from mcp.Result, w *tools.Workspace) tools.Result {
	const mostImages = 8
	output, result := w.NewOutput(), tools.Result{Failed: from.IsError}
	io.WriteString(output, cmp.Or(from.Text(), "(no output)"))
	for _, block := range from.Content {
		block := cmp.Or(block.Resource, &block)
		if block.Type != "image" && (block.Blob == "" || !strings.HasPrefix(block.MimeType, "image/")) {
			continue
		}
		data, _ := base64.StdEncoding.DecodeString(cmp.Or(block.Data, block.Blob))
		image, err := conversation.NewImage(data)
		if err == nil && len(result.Images) == mostImages {
			err = fmt.Errorf("a result holds at most %d", mostImages)
		}
		if err != nil {
			fmt.Fprintf(output, "\n[an image is left out: %v]", err)
		} else {
			result.Images = append(result.Images, image)
		}
	}
	result.Text = output.Finish()
	return result
}
