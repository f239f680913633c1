// Acp is the agent runtime, served on standard input and output by the Agent
// Client Protocol.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"termlings/cmd/acp/internal/agent"
	"termlings/cmd/acp/internal/page"
	"termlings/cmd/acp/internal/server"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/gate"
)

type input struct {
	acp.Flags
	WorkspaceRoot string `cli:"workspaceRoot" value:"DIR" help:"refuse sessions outside this folder"`
	server.Auth
	Version bool `cli:"version" help:"print the version"`
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == page.Flag { // not through the gate, which could pass the call out of the sandbox
		os.Exit(page.Main(os.Args[2]))
	}
	gate.Main(cli.Tool{Name: "acp", Summary: "serve the agent runtime to an editor", Actions: []cli.Action{{
		Name: "run", Summary: "serve the agent runtime on standard input and output, by the Agent Client Protocol", Run: cli.Do(serve),
		Examples: []string{"acpx --agent 'termlings acp -model ollama/qwen3' exec 'explain this project'"},
	}}})
}

func serve(c *cli.Call, in input) error {
	if in.Version {
		return c.PrintVersion()
	}
	options := server.Options{Auth: in.Auth}
	if err := in.Auth.Check(); err != nil {
		return err
	}
	runtime, err := agent.NewRuntime(in.Flags)
	if err != nil {
		return err
	}
	runtime.Secrets = in.Auth.Secrets()
	if in.WorkspaceRoot != "" {
		if options.Root, err = disk.Physical(xdg.Absolute(in.WorkspaceRoot)); err != nil {
			return fmt.Errorf("-workspace-root: %w", err)
		}
	}
	if cli.IsTerminal(os.Stdin) {
		diag.Notef("waiting for an ACP client on standard input; to talk to the agent yourself, run 'termlings console'")
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)                            // so that a second signal is not waited out
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a failed write closes the sessions in good order
	return server.Serve(ctx, jsonrpc.Lines(os.Stdin, os.Stdout), runtime, options)
}
