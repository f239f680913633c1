// Proxy is a sandbox's only way to the network. It lets through the hosts on the
// sandbox's list, adds the model's key, and meters the model's answers.
package main

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/cmd/proxy/internal/netlog"
	"termlings/cmd/proxy/internal/serve"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/when"
	"termlings/lib/team/gate"
	"termlings/lib/team/gateway"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

func main() {
	if os.Args[0] == gateway.ProxyName {
		os.Exit(serve.Main())
	}
	gate.Main(cli.Tool{Name: "proxy", Summary: "which hosts agents have reached, and were refused", Default: "log", Related: []string{"allow", "port", "usage"}, Actions: []cli.Action{
		{Name: "log", Summary: "show who reached, and was refused, which host", Run: cli.Do(log), Examples: []string{"termlings proxy log --refused"}},
		{Name: "dial", Summary: "in a sandbox: join standard input and output to a host, as ssh's ProxyCommand", Run: cli.Do(dial)},
	}})
}

type logInput struct {
	Agent   string `cli:"agent,arg" names:"agent" help:"only that agent"`
	Since   string `cli:"since" value:"WHEN" default:"24h" help:"a length of time, such as 7d, or a date"`
	Refused bool   `cli:"refused" help:"only what was refused"`
}

func log(c *cli.Call, in logInput) error {
	if sandbox.Inside() || os.Getenv(workspace.HiddenVariable) != "" {
		return diag.Hint(errors.New("permission denied: a sandbox hides the log"), "run the command outside it")
	}
	ws, err := workspace.Find()
	if err != nil && (!errors.Is(err, workspace.ErrNotFound) || in.Agent != "") {
		return err
	}
	if in.Agent != "" {
		agent, err := roster.FindAgent(ws, in.Agent)
		if err != nil {
			return err
		}
		in.Agent = agent.Slug
	}
	since, err := when.Since(in.Since, time.Now())
	if err != nil {
		return err
	}
	entries, err := netlog.Read(ws, since)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(e netlog.Entry) bool {
		return in.Agent != "" && e.Agent != in.Agent || in.Refused && e.Outcome != netlog.Refused
	})
	return c.Print(entries, func() {
		var rows [][]any
		for _, e := range fold(entries) {
			outcome := cli.Good(e.Outcome)
			if e.Outcome != netlog.Reached {
				outcome = cli.Bad(e.Outcome)
			}
			rows = append(rows, []any{cli.Clock(e.TS), strings.Join(e.agents, ", "), outcome, hosts.Address{Host: e.Host, Port: e.Port}.String(), e.Why})
		}
		c.Table([]string{"LAST", "AGENTS", "OUTCOME", "HOST", "WHY"}, rows)
		if rows == nil {
			diag.Notef("no connection is on record since %s", cli.Clock(since.UnixMilli()))
		}
	})
}

type dialInput struct {
	Host string `cli:"host,arg,required" help:"the name or address"`
	Port int    `cli:"port,arg,required" help:"its port"`
}

func dial(_ *cli.Call, in dialInput) error {
	address := net.JoinHostPort(in.Host, strconv.Itoa(in.Port))
	conn, err := serve.Dial(context.Background(), address)
	if err != nil {
		return err
	}
	go func() {
		io.Copy(conn, os.Stdin)
		serve.EndWriting(conn)
	}()
	_, err = io.Copy(os.Stdout, conn)
	return err
}
