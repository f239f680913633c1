package acp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/proc"
)

// A process is an agent that a client started.
type process struct {
	*proc.Service
	name string
}

// Start runs an agent's command in dir and greets it. The agent and all that it
// starts end with the caller. If it fails to start, the error has its last words.
func Start(ctx context.Context, argv []string, dir string, handlers Handlers) (*Client, error) {
	service, err := proc.StartService(proc.Spec{Argv: argv, Env: os.Environ(), Dir: dir})
	if err != nil {
		return nil, err
	}
	c := newClient(jsonrpc.Lines(service, service), handlers)
	c.process = &process{service, argv[0]}
	if err := c.initialize(ctx); err != nil {
		c.Close()
		return nil, err
	}
	service.PassLog(handlers.Log)
	return c, nil
}

// Close ends an agent that [Start] started: by the end of its input, or else by force.
func (c *Client) Close() {
	if c.process != nil {
		c.process.End(patience)
	}
}

const patience = 5 * time.Second

// failure says why the connection ended, in the agent's words if nobody has seen them.
func (p *process) failure() error {
	const kept = 10
	status, log := p.End(patience)
	lines := strings.Split(strings.TrimSpace(log), "\n")
	words := strings.Join(lines[max(len(lines)-kept, 0):], "\n")
	if own, ok := strings.CutPrefix(words, ownPrefix); ok {
		cause, hint, _ := strings.Cut(strings.ReplaceAll(own, "\n"+ownPrefix, "\n"), "\nhint: ")
		if hint == "" {
			return errors.New(cause)
		}
		return diag.Hint(errors.New(cause), "%s", hint)
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("the agent %s ended with status %d\n%s", p.name, status, words)))
}

// ownPrefix starts the messages of our own agent.
const ownPrefix = "termlings acp: "
