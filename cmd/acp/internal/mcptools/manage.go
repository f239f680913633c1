package mcptools

import (
	"context"
	"encoding/base64"
	"fmt"

	"termlings/lib/model/conversation"
	"termlings/lib/proto/mcp"
	"termlings/lib/sys/diag"
)

// A Status is how one server stands.
type Status struct {
	mcp.Server
	Tools   int
	About   mcp.About
	Prompts []mcp.Prompt
	Err     error
}

// Statuses waits for the servers to start.
func (p *Provider) Statuses(ctx context.Context) (statuses []Status) {
	for _, l := range p.list(ctx, nil) {
		status := Status{Server: l.server, Tools: len(l.tools), Err: l.err}
		if l.err == nil {
			status.About = l.about
			status.Prompts, status.Err = l.client.Prompts(ctx)
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (p *Provider) named(name string) (*peer, error) {
	var names []string
	for _, peer := range p.all() {
		if peer.server.Name == name {
			return peer, nil
		}
		names = append(names, peer.server.Name)
	}
	return nil, diag.Unknown("MCP server", name, names, "/mcp lists the servers")
}

// Server returns the server with that name, as it was last read.
func (p *Provider) Server(name string) (mcp.Server, error) {
	peer, err := p.named(name)
	if err != nil {
		return mcp.Server{}, err
	}
	return peer.server, nil
}

// WithPrompts names the servers that have prompts, or are still starting and may. It does not wait.
func (p *Provider) WithPrompts() (names []string) {
	for _, peer := range p.all() {
		if peer.starting() || peer.about.HasPrompts {
			names = append(names, peer.server.Name)
		}
	}
	return names
}

// Prompt returns a server's prompt as one request. The first word names the prompt,
// and the others are its arguments.
func (p *Provider) Prompt(ctx context.Context, server string, words []string) (conversation.Message, error) {
	request := conversation.Message{Role: conversation.RoleUser}
	peer, err := p.named(server)
	if err == nil {
		err = peer.await(ctx)
	}
	if err != nil {
		return request, err
	}
	if len(words) == 0 {
		words = []string{""}
	}
	messages, err := peer.client.Prompt(ctx, words[0], words[1:])
	if err != nil {
		return request, err
	}
	for _, message := range messages {
		part := conversation.Part{Text: mcp.Result{Content: []mcp.Content{message.Content}}.Text()}
		data, _ := base64.StdEncoding.DecodeString(message.Content.Data)
		if image, err := conversation.NewImage(data); err == nil {
			part = conversation.Part{Image: &image}
		} else if message.Role == "assistant" { // a request is one message, from the user
			part.Text = "<example_answer>\n" + part.Text + "\n</example_answer>"
		}
		request.Parts = append(request.Parts, part)
	}
	if request.Parts == nil {
		return request, fmt.Errorf("the prompt %q is empty", words[0])
	}
	return request, nil
}
