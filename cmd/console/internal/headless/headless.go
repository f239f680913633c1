// Package headless runs one turn with nobody watching, and prints how it went.
package headless

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"termlings/cmd/console/internal/schema"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// A Job is one turn to run in the current folder.
type Job struct {
	Input      *string // nil without the flag
	Format     string  // text, json or jsonl
	Session    string
	Continue   bool   // the folder's latest session
	SchemaFile string // has the JSON Schema of the answer, if it is set
	Verbose    bool
	Start      func(ctx context.Context, dir string, handlers acp.Handlers) (*acp.Client, error)
}

// Run prints the answer. A turn that did not reach its end is an error, and is
// reported in the format that was asked for too.
func Run(c *cli.Call, job Job) error {
	out := &report{call: c, format: job.Format, verbose: job.Verbose}
	if job.SchemaFile != "" {
		var err error
		if out.schema, err = schema.Read(job.SchemaFile); err != nil {
			return out.finish(fmt.Errorf("-output-schema: %w", err))
		}
	}
	prompt, err := gather(job.Input)
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		context.AfterFunc(ctx, stop) // so that a second signal is not waited out
		err = job.run(ctx, prompt, out)
	}
	return out.finish(err)
}

func (job Job) run(ctx context.Context, prompt []acp.Content, out *report) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	client, err := job.Start(ctx, dir, acp.Handlers{Update: out.update, Permission: out.refuse, Log: func(line string) { fmt.Fprintln(os.Stderr, text.Safe(line)) }})
	if err != nil {
		return err
	}
	defer client.Close()
	if job.Continue {
		if job.Session, err = client.Latest(ctx, dir); err != nil {
			return err
		} else if job.Session == "" {
			return diag.Hint(errors.New("this folder has no session to continue"), "leave out --continue")
		}
	}
	session, err := client.NewSession(ctx, acp.SessionRequest{Dir: dir, Meta: acp.Meta{Session: job.Session}})
	if err != nil {
		return err
	}
	out.begin(session, job.Session != "")
	response, err := ask(ctx, client, session.SessionID, prompt, out)
	if jsonrpc.CodeOf(err) == acp.CodeNoModel && !session.Meta.Resumed {
		if client.Call(ctx, acp.MethodDelete, acp.SessionRef{SessionID: session.SessionID}, nil) == nil {
			out.result.SessionID = "" // nothing happened in it
		}
	}
	if err != nil {
		return err
	}
	if response.Meta.Fork != "" {
		out.result.SessionID, out.result.ForkedFrom = response.Meta.Fork, session.SessionID
	}
	return unfinished(response.StopReason, session.SessionID)
}

func unfinished(stopReason, sessionID string) error {
	var cause string
	switch stopReason {
	case acp.StopEndTurn:
		return nil
	case acp.StopRefusal:
		return errors.New("the model refused the request")
	case acp.StopCancelled:
		cause = "the turn was cancelled"
	case acp.StopMaxRequests:
		cause = "the turn reached its limit of steps"
	case acp.StopMaxTokens:
		cause = "the turn reached its limit of tokens, or the model's limit for one reply"
	default:
		cause = "the turn ended with " + stopReason
	}
	return diag.Hint(errors.New(cause), "to go on: termlings console -session %s -input continue", text.Quote(sessionID))
}
