package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
)

const (
	maxOutput    = 1 << 20
	maxComplaint = 1000
)

// call returns the standard output of one action of the app, even if it fails.
func (s source) call(ctx context.Context, action string, limit time.Duration) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("stopped after %s", limit))
	defer cancel()
	out, err := s.output(ctx, action)
	if err != nil {
		return out, fmt.Errorf("%s %s: %w", strings.Join(s.Command, " "), action, err)
	}
	return out, nil
}

func (s source) output(ctx context.Context, action string) ([]byte, error) {
	argv, err := apps.Argv(s.Command[0], s.Command[1:]...)
	if err != nil {
		return nil, err
	}
	stdout, result, err := capture()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	stderr, complaint, err := capture()
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	p, err := proc.Start(proc.Spec{Argv: append(argv, action, "--json"),
		Env: roster.Caller{}.Environ(s.ws, os.Environ()), Dir: s.ws.Project(), Stdout: stdout, Stderr: stderr})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, p.Stop)()
	status := p.Wait()
	if status != 0 && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	said := string(complaint())
	if status != 0 {
		return result(), fmt.Errorf("exit status %d: %s", status, text.Cut(text.Line(said), maxComplaint))
	}
	// Warnings of next-due would come again at each change of a watched file.
	if action == "run-due" {
		for warning := range strings.Lines(said) {
			diag.Notef("%s", text.Cut(text.Line(warning), maxComplaint))
		}
	}
	return result(), nil
}

// capture returns a file to give to a program, and a function that returns the
// start of what was written to it once the program has ended.
func capture() (*os.File, func() []byte, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	done := make(chan []byte, 1)
	go func() {
		defer r.Close()
		data, _ := io.ReadAll(io.LimitReader(r, maxOutput))
		io.Copy(io.Discard, r)
		done <- data
	}()
	return w, func() []byte { w.Close(); return <-done }, nil
}
