package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"termlings/cmd/acp/internal/page"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

type fetchInput struct {
	URL string `json:"url"`
}

// fetchTool runs a command, so that it reaches just the hosts that the shell can.
func (w *Workspace) fetchTool() Tool {
	return Define("fetch", Executes, "Get a web page as text, with its links. It runs no scripts.", func(_ context.Context, in fetchInput, _ *sandbox.Policy) (*Action, error) {
		address, err := page.Address(in.URL)
		if err != nil {
			return nil, err
		}
		return &Action{
			View:    sessionlog.View{Title: "Fetch " + address, Kind: "fetch"},
			Command: "fetch " + text.Quote(address),
			Fetches: true,
			Tool:    "fetch",
			Run:     func(ctx context.Context, grant Grant) (Result, error) { return w.fetch(ctx, grant.Sandbox, address) },
		}, nil
	})
}

func (w *Workspace) fetch(ctx context.Context, box *sandbox.Options, address string) (Result, error) {
	if box != nil && box.NoNetwork {
		return Result{}, errors.New("the sandbox has no network, so no page can be fetched")
	}
	self, err := libexec.Path("acp")
	if err != nil {
		return Result{}, err
	}
	spec := proc.Spec{Argv: []string{self, page.Flag, address}, Dir: w.Dir}
	spec.Env, _ = w.Environ()
	if box != nil {
		confine, err := libexec.Path("sandbox-exec")
		if err != nil {
			return Result{}, err
		}
		spec.Argv = slices.Concat([]string{confine}, box.Args(), []string{"--"}, spec.Argv)
	}
	output := w.NewOutput()
	outcome, err := proc.Run(ctx, spec, output)
	content := output.Finish()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return Result{}, err
	}
	if outcome.Status != 0 && content == "" {
		return Result{}, fmt.Errorf("the page could not be fetched (exit status %d): %s", outcome.Status, outcome.Tail)
	}
	refused := sandbox.RefusedIn(outcome.Tail)
	if outcome.Status != 0 && refused != nil { // the proxy's page and the sandbox would each say so
		content = refused[0] + " is not on this sandbox's list of hosts; " + sandbox.ConnectHint(refused[0])
	}
	return Result{Text: content, Failed: outcome.Status != 0, Refused: refused}, nil
}
