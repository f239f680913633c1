package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
)

// An app must not hold up the brief, nor fill it.
const (
	ownPatience = 10 * time.Second
	ownLines    = 10
)

// An ownBrief is the section of one of the workspace's own apps.
type ownBrief struct {
	title  string
	lines  []string
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

// ownSection runs the app's brief action as the caller. A failure is told in the
// section, and is not the brief's.
func ownSection(s scene, m apps.Manifest) (section, error) {
	command := m.Commands[0]
	action, _ := command.Action(apps.BriefAction)
	who := action.Who.Audience()
	if s.Caller.IsAgent() && who != cli.Agent && (who != cli.Manager || !s.Caller.Manages) {
		return nil, nil
	}
	args := []string{apps.BriefAction, fmt.Sprint("--json=", s.JSON)}
	if len(command.Actions) == 1 && (m.Due == nil || m.Due.Command[0] != command.Name) { // a lone action takes no word
		args = args[1:]
	}
	argv, err := apps.Argv(command.Name, args...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), ownPatience)
	defer cancel()
	var out bytes.Buffer
	outcome, err := proc.Run(ctx, proc.Spec{Argv: argv, Env: s.Caller.Environ(s.WS, os.Environ()), Dir: s.WS.Project()}, &out)
	b := ownBrief{title: m.Title}
	switch {
	case err != nil:
		b.Error = err.Error()
	case outcome.Stopped:
		b.Error = fmt.Sprintf("it gave no answer in %s", ownPatience)
	case outcome.Status != 0:
		b.Error = text.Line(strings.ReplaceAll(outcome.Tail, "termlings "+command.Name+": ", ""))
	case s.JSON:
		b.Result = bytes.TrimSpace(out.Bytes())
	default:
		b.lines = slices.Collect(strings.Lines(strings.TrimSpace(out.String())))
	}
	return b, nil
}

func (b ownBrief) print(c *gate.Call) {
	if b.Error == "" && len(b.lines) == 0 {
		return
	}
	c.Printf("\n%s\n", cli.Bold(short(b.title)))
	if b.Error != "" {
		c.Printf("  %s\n", cli.Bad(text.Cut(b.Error, 200)))
	}
	for _, line := range firstFew(b.lines, ownLines) {
		c.Printf("  %s\n", text.Cut(text.Line(line), 120))
	}
	if more := len(b.lines) - ownLines; more > 0 {
		c.Printf("  %s\n", cli.Dim(text.Count(more, "more line")))
	}
}
