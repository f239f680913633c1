package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
)

type callInput struct {
	Tool      string `cli:"tool,arg,required" help:"the tool, as tools names it"`
	Arguments string `cli:"arguments,arg,text" value:"JSON" help:"an object"`
}

// mcpActions are those of an app that is an MCP server.
func mcpActions(m apps.Manifest) []cli.Action {
	who := m.MCP.Who.Audience()
	return []cli.Action{
		{Name: "tools", Summary: "list the tools; --json adds their arguments", Who: who, Run: gate.Do(func(c *gate.Call, _ cli.None) error {
			return askServer(c, m, "", "list")
		})},
		{Name: "call", Summary: "call a tool and print its result", Who: who, Run: gate.Do(func(c *gate.Call, in callInput) error {
			return askServer(c, m, in.Arguments, "call", "--tool="+in.Tool, "--arguments=-")
		})},
	}
}

// askServer runs the client in the app's sandbox, so that a server which is a command
// starts there, and one which is an address is reached through the proxy.
func askServer(c *gate.Call, m apps.Manifest, input string, args ...string) error {
	client, err := libexec.Path("mcp")
	if err != nil {
		return err
	}
	temp, remove, err := sandbox.MakeTemp()
	if err != nil {
		return err
	}
	defer remove()
	config := filepath.Join(temp, "servers.json")
	if err := os.WriteFile(config, fmt.Appendf(nil, `{"mcpServers": {%q: %s}}`, m.ID, m.MCP.Server), 0o600); err != nil {
		return err
	}
	j := job{argv: slices.Concat([]string{client}, args, []string{"--config=" + config, "--server=" + m.ID, fmt.Sprint("--json=", c.JSON)}), input: []byte(input)}
	j.Read = []string{config}
	out, err := j.run(c, m)
	return errors.Join(printOutput(c.Call, out), err)
}
