package lsptools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/cmd/acp/internal/lsp"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

// checkPatience is how long a change waits for its diagnostics.
const checkPatience = 8 * time.Second

// Checking returns the tools, of which those that write add the errors of the files that
// they changed to their results. A server that is missing or slow adds nothing.
func (p *Provider) Checking(offered []tools.Tool) []tools.Tool {
	offered = slices.Clone(offered)
	for i, tool := range offered {
		if tool.Can&tools.Writes == 0 {
			continue
		}
		offered[i].Prepare = func(ctx context.Context, arguments json.RawMessage, files *sandbox.Policy) (*tools.Action, error) {
			action, err := tool.Prepare(ctx, arguments, files)
			if err != nil {
				return nil, err
			}
			change := action.Run
			action.Run = func(ctx context.Context, grant tools.Grant) (tools.Result, error) {
				result, err := change(ctx, grant)
				result.Text += p.errorsIn(ctx, files, result.Changed)
				return result, err
			}
			return action, nil
		}
	}
	return offered
}

func (p *Provider) errorsIn(ctx context.Context, files *sandbox.Policy, paths []string) string {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := lsp.LanguageOf(path)
		return err != nil || !strings.HasPrefix(path, files.Dir()+"/")
	})
	if len(paths) == 0 {
		return ""
	}
	found := make(chan []string, 1)
	started := p.checks.start(func(ctx context.Context) []string { return p.check(ctx, files, paths) }, found)
	if !started {
		return ""
	}
	var lines []string
	select {
	case lines = <-found:
	case <-time.After(checkPatience):
	case <-ctx.Done():
	}
	const most = 10
	if len(lines) == 0 {
		return ""
	} else if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("[and %d more]", len(lines)-most))
	}
	return "\nThe language server now reports:\n" + strings.Join(lines, "\n")
}

func (p *Provider) check(ctx context.Context, files *sandbox.Policy, paths []string) []string {
	q, err := p.newQuery(files)
	if err != nil {
		return nil
	}
	for _, path := range paths {
		q.ask(ctx, path, func(ctx context.Context, server *lsp.Server) error { // lsp_diagnostics tells of a failure
			found, confirmed, err := server.Diagnostics(ctx, path)
			for _, d := range found {
				if confirmed && d.Severity == "error" {
					q.say("%s: error: %s", q.where(d.Place), text.Cut(text.Line(d.Message), 300))
				}
			}
			return err
		})
	}
	return q.lines
}

// checks run one at a time. One outlasts the wait for it, so that a server that is slow to
// start gets there, and the changes meanwhile do not wait.
type checks struct {
	mu   sync.Mutex
	stop context.CancelFunc // nil while none runs
	done sync.WaitGroup
}

func (c *checks) start(check func(context.Context) []string, found chan<- []string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stop != nil {
		return false
	}
	ctx, stop := context.WithCancel(context.Background())
	c.stop = stop
	c.done.Go(func() {
		defer stop()
		lines := check(ctx)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.stop = nil
		found <- lines
	})
	return true
}

func (c *checks) close() {
	c.mu.Lock()
	if c.stop != nil {
		c.stop()
	}
	c.mu.Unlock()
	c.done.Wait()
}
