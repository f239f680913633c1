package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/loop"
	"termlings/cmd/acp/internal/mcptools"
	"termlings/lib/model/conversation"
	"termlings/lib/proto/mcp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

const mcpUsage = "[login|logout|trust|restart SERVER]"

func init() {
	fixedCommands = append(fixedCommands, command{
		name: "mcp", hint: mcpUsage, description: "Show the MCP servers, or sign in to, trust or restart one", run: manageMCP,
		risky: func(argument string) bool { return strings.HasPrefix(argument, "trust ") },
	})
	commandSources = append(commandSources, mcpPrompts)
}

// mcpPrompts gives each server one command, which can be known before the server has started.
func mcpPrompts(s *session) (commands []command) {
	servers := s.agent.MCP()
	if servers == nil {
		return nil
	}
	for _, name := range servers.WithPrompts() {
		commands = append(commands, command{
			name: promptCommand(name), hint: "PROMPT [ARGUMENT...]", description: "Send a prompt of the MCP server " + name,
			expand: func(ctx context.Context, _ *session, argument string) (conversation.Message, error) {
				words, err := text.Fields(argument)
				if err != nil { // an apostrophe, in prose
					words = strings.Fields(argument)
				}
				return servers.Prompt(ctx, name, words)
			},
		})
	}
	return commands
}

func promptCommand(server string) string { return "mcp:" + strings.Join(strings.Fields(server), "-") }

func manageMCP(ctx context.Context, s *session, argument string) (reply, error) {
	servers := s.agent.MCP()
	if servers == nil {
		return reply{}, diag.Hint(errors.New("this session has no MCP servers"), "add mcp_tools to -tool-providers")
	}
	verb, name, _ := strings.Cut(argument, " ")
	name = strings.TrimSpace(name)
	if verb != "" {
		if err := s.changeServer(ctx, verb, name); err != nil {
			return reply{}, err
		}
	}
	servers.Reload(name)
	var report strings.Builder
	for _, status := range servers.Statuses(ctx) {
		report.WriteString(describeServer(status))
	}
	for _, warning := range servers.Warnings() {
		s.Show(loop.Notice{Text: warning, Warning: true})
	}
	s.sendCommands()
	return reply{text: cmp.Or(report.String(), "There are no MCP servers. Add one with `termlings mcp add`, and type `/mcp` again.")}, ctx.Err()
}

func (s *session) changeServer(ctx context.Context, verb, name string) error {
	if name == "" || !slices.Contains([]string{"login", "logout", "trust", "restart"}, verb) {
		return diag.Hint(fmt.Errorf("/mcp does not take %q", strings.TrimSpace(verb+" "+name)), "write /mcp %s", mcpUsage)
	}
	server, err := s.agent.MCP().Server(name)
	switch {
	case err != nil:
	case verb == "login":
		err = mcp.SignIn(ctx, server, nil, mcp.Person{Visit: func(page string) {
			s.say("To sign in, open " + page)
			mcp.OpenBrowser(page)
		}})
	case verb == "logout":
		_, err = mcp.SignOut(server)
	case verb == "trust" && server.Untrusted: // as it was read, which is what /mcp has shown
		err = server.Trust()
	}
	return err
}

func describeServer(status mcptools.Status) string {
	name := text.Line(status.Name)
	var challenge *mcp.Challenge
	switch {
	case status.Untrusted:
		return fmt.Sprintf("- %s: not trusted. `/mcp trust %[1]s` runs this entry of %s outside the sandbox:\n\n```\n%s\n```\n\n", name, text.Line(status.File), status.Entry)
	case errors.As(status.Err, &challenge):
		return fmt.Sprintf("- %s: not signed in. Type `/mcp login %[1]s`.\n", name)
	case status.Err != nil:
		return fmt.Sprintf("- %s: %s\n", name, strings.TrimSuffix(status.Err.Error()+"; "+diag.HintOf(status.Err), "; "))
	}
	line := "- " + name + ": " + text.Count(status.Tools, "tool")
	if status.About.HasResources {
		line += ", and resources"
	}
	for _, prompt := range status.Prompts {
		line += fmt.Sprintf("\n  - `/%s %s` %s", promptCommand(name), text.Line(prompt.Usage()), text.Cut(text.Line(prompt.Description), 80))
	}
	return line + "\n"
}
