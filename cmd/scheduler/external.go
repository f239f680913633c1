package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const (
	askLimit  = 30 * time.Second
	runLimit  = 30 * time.Minute
	maxOutput = 1 << 20
)

// nextDue is what an app's next-due prints.
type nextDue struct {
	At *int64 `json:"nextDueAt"`
}

// An appCommand is the command that a manifest names for its due work.
type appCommand struct {
	ws    workspace.Dir
	app   string
	words []string
}

func external(ws workspace.Dir, m apps.Manifest) source {
	command := appCommand{ws, m.ID, m.Due.Command}
	s := source{app: m.ID, next: command.next, run: command.run, external: true}
	for _, path := range m.Due.Watch {
		s.paths = append(s.paths, ws.Path(path))
	}
	return s
}

func (a appCommand) next(ctx context.Context) (time.Time, error) {
	out, err := a.call(ctx, "next-due", askLimit)
	if err != nil {
		return time.Time{}, err
	}
	var answer nextDue
	if err := jsonx.Unmarshal(out, &answer); err != nil {
		return time.Time{}, fmt.Errorf("the answer of %s next-due: %w", strings.Join(a.words, " "), err)
	}
	return when.Loaded(answer.At), nil
}

// run leaves the work to another pass that is already at it, or has just done it.
func (a appCommand) run(ctx context.Context) ([]firing, error) {
	turn, err := disk.TryLock(a.ws.Path("store", "scheduler", a.app))
	if errors.Is(err, disk.ErrLocked) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer turn.Release()
	if next, err := a.next(ctx); err != nil || !isDue(next) {
		return nil, err
	}
	out, err := a.call(ctx, "run-due", runLimit)
	if err != nil {
		return nil, err
	}
	f := firing{App: a.app, FiredAt: time.Now().UnixMilli()}
	if json.Valid(out) {
		f.Result = bytes.TrimSpace(out)
	}
	return []firing{f}, nil
}

// call returns the standard output of one action.
func (a appCommand) call(ctx context.Context, action string, limit time.Duration) (out []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("stopped after %s", limit))
	defer cancel()
	if out, err = a.output(ctx, action); err != nil {
		return nil, fmt.Errorf("%s %s: %w", strings.Join(a.words, " "), action, err)
	}
	return out, nil
}

func (a appCommand) output(ctx context.Context, action string) ([]byte, error) {
	tool, err := libexec.Path(a.words[0])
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
	p, err := proc.Start(proc.Spec{Argv: slices.Concat([]string{tool}, a.words[1:], []string{action, "--json"}),
		Env: roster.Caller{}.Environ(a.ws, os.Environ()), Dir: a.ws.Project(), Stdout: stdout, Stderr: stderr})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, p.Stop)()
	switch status := p.Wait(); {
	case status == 0:
		return result(), nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	default:
		return nil, fmt.Errorf("exit status %d: %s", status, text.Cut(text.Line(string(complaint())), 1000))
	}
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
