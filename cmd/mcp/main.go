// Mcp sets up MCP servers, and uses their tools, resources and prompts.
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
	"termlings/lib/team/trust"
)

type source struct {
	Config string `cli:"config" alias:"mcp-config" value:"FILE" help:"read the servers from this file"`
}

// A visit is what the actions that talk to a server share.
type visit struct {
	source
	Login bool `cli:"login" help:"sign in if the server asks for that"`
}

type listInput struct {
	Server string `cli:"server,arg" help:"a name in the config, or a URL; all by default"`
	visit
}

type callInput struct {
	Server         string `cli:"server,arg,required" help:"a name in the config, or a URL"`
	Tool           string `cli:"tool,arg,required" help:"the tool, as list names it"`
	Arguments      string `cli:"arguments,arg,text" value:"JSON" help:"an object; - reads it from standard input"`
	AcceptDefaults bool   `cli:"acceptDefaults" help:"answer the server's forms with their default values"`
	visit
}

func main() {
	gate.Main(cli.Tool{Name: "mcp", Summary: "add, sign in to and use MCP servers", Actions: []cli.Action{{
		Name: "list", Summary: "list the servers' tools", Run: cli.Do(list),
		Examples: []string{"termlings mcp list", "termlings mcp list files --json"},
	}, {
		Name: "call", Summary: "call a tool and print its result", Run: cli.Do(call),
		Examples: []string{`termlings mcp call files read_text_file '{"path": "README.md"}'`},
	}, {
		Name: "resources", Summary: "list a server's resources", Run: cli.Do(resources),
	}, {
		Name: "read", Summary: "print a resource", Run: cli.Do(read),
	}, {
		Name: "prompts", Summary: "list a server's prompts", Run: cli.Do(prompts),
	}, {
		Name: "prompt", Summary: "print a prompt", Run: cli.Do(prompt),
	}, {
		Name: "add", Summary: "add a server to the list", Run: cli.Do(add),
		Examples: []string{"termlings mcp add notes -- npx -y notes-server"},
	}, {
		Name: "remove", Summary: "take a server off the list", Run: cli.Do(remove),
	}, {
		Name: "trust", Summary: "accept the servers of this project's .mcp.json", Run: cli.Do(accept),
	}, {
		Name: "login", Summary: "sign in to a server", Run: cli.Do(login),
	}, {
		Name: "logout", Summary: "forget a server's tokens", Run: cli.Do(logout),
	}}})
}

// servers returns the server with that name or address, or with none all.
func (s source) servers(name string) ([]mcp.Server, error) {
	if address, err := url.Parse(name); err == nil && address.Host != "" {
		return []mcp.Server{{Name: address.Host, URL: name}}, nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	all, err := mcp.Sources{Config: s.Config, Dir: dir, Vouched: trust.Vouches}.Read()
	if name == "" {
		return all, err
	}
	var names []string
	for _, server := range all {
		names = append(names, server.Name)
		if server.Name == name {
			return []mcp.Server{server}, nil
		}
	}
	return nil, cmp.Or(err, diag.Unknown("MCP server", name, names, "add it with 'termlings mcp add'"))
}

// use runs do with a client of the server. With --login it signs in when the server
// asks, and starts again.
func (v visit) use(ctx context.Context, server mcp.Server, acceptDefaults bool, do func(*mcp.Client) error) error {
	options, err := options()
	if err != nil {
		return err
	}
	options.AcceptDefaults = acceptDefaults
	const mostSignIns = 2 // one to get in, and one for more scopes
	for signIns := 0; ; signIns++ {
		client, err := mcp.Connect(ctx, server, options)
		if err == nil {
			err = do(client)
			client.Close()
		}
		var challenge *mcp.Challenge
		if !v.Login || signIns == mostSignIns || !errors.As(err, &challenge) {
			return err
		}
		if err := signIn(ctx, server, challenge); err != nil {
			return err
		}
	}
}

// ask returns what do gets from the named server.
func ask[T any](v visit, name string, acceptDefaults bool, do func(*mcp.Client, context.Context) (T, error)) (answer T, err error) {
	servers, err := v.servers(name)
	if err != nil {
		return answer, err
	}
	ctx := interruptible()
	err = v.use(ctx, servers[0], acceptDefaults, func(client *mcp.Client) (err error) {
		answer, err = do(client, ctx)
		return err
	})
	if errors.Is(err, context.Canceled) {
		err = errors.New("the call was cancelled")
	}
	return answer, err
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
	if err != nil && len(servers) == 0 {
		return err
	} else if len(servers) == 0 {
		diag.Notef("%s names no servers; add one with 'termlings mcp add'", cmp.Or(in.Config, mcp.DefaultConfig()))
	} else if err != nil {
		diag.Report(err)
		err = cli.Exit(1)
	}
	ctx := interruptible()
	listings := make([]listing, len(servers))
	failures := make([]error, len(servers))
	var asking sync.WaitGroup
	for i, server := range servers {
		asking.Go(func() { listings[i], failures[i] = in.listOne(ctx, server) })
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

func (v visit) listOne(ctx context.Context, server mcp.Server) (listing, error) {
	l := listing{Server: server.Name}
	err := v.use(ctx, server, false, func(client *mcp.Client) (err error) {
		l.Tools, err = client.Tools(ctx)
		l.Version = client.Version()
		return err
	})
	return l, err
}

func call(c *cli.Call, in callInput) error {
	arguments := json.RawMessage(cmp.Or(strings.TrimSpace(in.Arguments), "{}"))
	if err := jsonx.Unmarshal(arguments, new(jsonx.Object)); err != nil || arguments[0] != '{' {
		return diag.Hint(fmt.Errorf("the arguments are not a JSON object: %w", cmp.Or(err, errors.New("they are null"))), `write them as '{"name": "value"}'`)
	}
	result, err := ask(in.visit, in.Server, in.AcceptDefaults, func(client *mcp.Client, ctx context.Context) (mcp.Result, error) {
		return callNamed(ctx, client, in.Tool, arguments)
	})
	if err != nil {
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

func callNamed(ctx context.Context, client *mcp.Client, name string, arguments json.RawMessage) (none mcp.Result, err error) {
	tools, err := client.Tools(ctx)
	if err != nil {
		return none, err
	}
	var names []string
	for _, tool := range tools {
		names = append(names, tool.Name)
		if tool.Name == name {
			return client.Call(ctx, tool, arguments)
		}
	}
	return none, diag.Unknown("tool", name, names, "list them with 'termlings mcp list'")
}
