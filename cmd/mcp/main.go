// Mcp lists and calls the tools of MCP servers.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/mcp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
)

type source struct {
	Config string `cli:"config" alias:"mcp-config" value:"FILE" help:"read the servers from this file"`
}

type listInput struct {
	Server string `cli:"server,arg" help:"a name in the config, or a URL; all by default"`
	source
}

type callInput struct {
	Server         string `cli:"server,arg,required" help:"a name in the config, or a URL"`
	Tool           string `cli:"tool,arg,required" help:"the tool, as list names it"`
	Arguments      string `cli:"arguments,arg,text" value:"JSON" help:"an object; - reads it from standard input"`
	AcceptDefaults bool   `cli:"acceptDefaults" help:"answer the server's forms with their default values"`
	source
}

func main() {
	gate.Main(cli.Tool{Name: "mcp", Summary: "list and call the tools of MCP servers", Actions: []cli.Action{{
		Name: "list", Summary: "list the servers' tools", Run: cli.Do(list),
		Examples: []string{"termlings mcp list", "termlings mcp list files --json"},
	}, {
		Name: "call", Summary: "call a tool and print its result", Run: cli.Do(call),
		Examples: []string{`termlings mcp call files read_text_file '{"path": "README.md"}'`},
	}}})
}

// servers returns the server with that name or address, or with none all.
func (s source) servers(name string) ([]mcp.Server, error) {
	if address, err := url.Parse(name); err == nil && address.Host != "" {
		return []mcp.Server{{Name: address.Host, URL: name}}, nil
	}
	all, err := mcp.ReadConfig(s.Config)
	if err != nil || name == "" {
		return all, err
	}
	var names []string
	for _, server := range all {
		names = append(names, server.Name)
		if server.Name == name {
			return []mcp.Server{server}, nil
		}
	}
	return nil, diag.Unknown("MCP server", name, names, "add it to "+cmp.Or(s.Config, mcp.DefaultConfig())+"; see termlings-mcp(5)")
}

func options() (mcp.Options, error) {
	dir, err := os.Getwd()
	keys := modelconfig.KeyVariables()
	env := environ.Env(os.Environ()).Without(func(name string) bool { return slices.Contains(keys, name) })
	return mcp.Options{Dir: dir, Env: env, Warn: func(warning string) { diag.Warnf("%s", warning) }}, err
}

// interruptible lets a server hear that its call is cancelled.
func interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // so that a second signal is not waited out
	return ctx
}

type listing struct {
	Server  string     `json:"server"`
	Version string     `json:"protocolVersion,omitempty"`
	Tools   []mcp.Tool `json:"tools"`
	Error   string     `json:"error,omitempty"`
}

func list(c *cli.Call, in listInput) error {
	servers, err := in.servers(in.Server)
	options, optionsErr := options()
	if err = cmp.Or(err, optionsErr); err != nil {
		return err
	} else if len(servers) == 0 {
		diag.Notef("%s names no servers; see termlings-mcp(5)", cmp.Or(in.Config, mcp.DefaultConfig()))
	}
	ctx := interruptible()
	listings := make([]listing, len(servers))
	failures := make([]error, len(servers))
	var asking sync.WaitGroup
	for i, server := range servers {
		asking.Go(func() { listings[i], failures[i] = listOne(ctx, server, options) })
	}
	asking.Wait()
	var rows [][]any
	for i, l := range listings {
		if failures[i] != nil {
			diag.Report(failures[i])
			listings[i].Error = failures[i].Error()
			err = cli.Exit(1)
		}
		for _, tool := range l.Tools {
			rows = append(rows, []any{l.Server, tool.Name, text.Cut(text.Line(tool.Description), 80)})
		}
	}
	return cmp.Or(c.Print(listings, func() {
		if rows != nil {
			c.Table([]string{"SERVER", "TOOL", "DESCRIPTION"}, rows)
		}
	}), err)
}

func listOne(ctx context.Context, server mcp.Server, options mcp.Options) (listing, error) {
	client, err := mcp.Connect(ctx, server, options)
	if err != nil {
		return listing{Server: server.Name}, err
	}
	defer client.Close()
	tools, err := client.Tools(ctx)
	return listing{Server: server.Name, Version: client.Version(), Tools: tools}, err
}

func call(c *cli.Call, in callInput) error {
	arguments := json.RawMessage(cmp.Or(strings.TrimSpace(in.Arguments), "{}"))
	if err := jsonx.Unmarshal(arguments, new(jsonx.Object)); err != nil || arguments[0] != '{' {
		return diag.Hint(fmt.Errorf("the arguments are not a JSON object: %w", cmp.Or(err, errors.New("they are null"))), `write them as '{"name": "value"}'`)
	}
	result, err := in.run(interruptible(), arguments)
	if errors.Is(err, context.Canceled) {
		return errors.New("the call was cancelled")
	} else if err != nil {
		return err
	}
	if c.JSON || !result.IsError {
		err = c.Print(result, func() { printText(c, result.Text()) })
	}
	if err == nil && result.IsError {
		return fmt.Errorf("%s failed: %s", in.Tool, result.Text())
	}
	return err
}

// printText gives a pipe the text as it is, and a terminal no escapes.
func printText(c *cli.Call, s string) {
	if s != "" && !strings.HasSuffix(s, "\n") {
		s += "\n"
	}
	if cli.IsTerminal(os.Stdout) {
		s = text.Safe(s)
	}
	c.Write([]byte(s))
}

func (in callInput) run(ctx context.Context, arguments json.RawMessage) (none mcp.Result, err error) {
	servers, err := in.servers(in.Server)
	options, optionsErr := options()
	if err = cmp.Or(err, optionsErr); err != nil {
		return none, err
	}
	options.AcceptDefaults = in.AcceptDefaults
	client, err := mcp.Connect(ctx, servers[0], options)
	if err != nil {
		return none, err
	}
	defer client.Close()
	tools, err := client.Tools(ctx)
	if err != nil {
		return none, err
	}
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
		if tool.Name == in.Tool {
			return client.Call(ctx, tool, arguments)
		}
	}
	return none, diag.Unknown("tool", in.Tool, names, "list them with 'termlings mcp list'")
}
