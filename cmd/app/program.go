package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/due"
	"termlings/lib/team/gate"
)

// longestVariable leaves room below the system's limit on an environment.
const longestVariable = 32 << 10

// A program is that of an app, about to run for a caller.
type program struct {
	*gate.Call
	app     apps.Manifest
	command string
}

// A request is what a program reads on its standard input.
type request struct {
	App     string       `json:"app"`
	Command string       `json:"command"`
	Action  string       `json:"action"`
	Caller  caller       `json:"caller"`
	Input   jsonx.Object `json:"input"`
	JSON    bool         `json:"json"`
}

type caller struct {
	Address string `json:"address"`
	Name    string `json:"name"`
	Agent   bool   `json:"agent"`
	Manages bool   `json:"manages"`
}

// run returns the standard output of one action.
func (p program) run(action string, input any) ([]byte, error) {
	who := caller{p.Caller.Address(), p.Caller.Name, p.Caller.IsAgent(), p.Caller.Manages}
	r := request{App: p.app.ID, Command: p.command, Action: action, Caller: who, Input: jsonx.Object{}, JSON: p.JSON}
	encoded, err := json.Marshal(input)
	if err == nil {
		err = jsonx.Unmarshal(encoded, &r.Input)
	}
	if err == nil {
		encoded, err = jsonx.Marshal(r)
	}
	if err != nil {
		return nil, err
	}
	path := disk.Resolve(filepath.Join(p.app.Dir, p.app.Program[0]))
	j := job{argv: slices.Concat([]string{path}, p.app.Program[1:], []string{action}), input: append(encoded, '\n')}
	j.Given = r.variables()
	j.ReadOnly = action == "next-due" // a write would have the scheduler ask again, for ever
	return j.run(p.Call, p.app)
}

// variables repeat a request for a program that cannot read JSON.
func (r request) variables() environ.Env {
	env := environ.Env{"TERMLINGS_CALLER=" + r.Caller.Address, "TERMLINGS_COMMAND=" + r.Command}
	if r.JSON {
		env = env.With("TERMLINGS_JSON", "1")
	}
	for _, in := range r.Input {
		value := jsonx.Text(in.Value)
		var items []string
		if json.Unmarshal(in.Value, &items) == nil {
			value = strings.Join(items, "\n")
		}
		if len(value) <= longestVariable && !strings.Contains(value, "\x00") {
			env = env.With("TERMLINGS_INPUT_"+strings.ToUpper(strings.ReplaceAll(in.Key, "-", "_")), value)
		}
	}
	return env
}

// dueActions are those that the scheduler runs.
func dueActions(m apps.Manifest) []cli.Action {
	next := func(c *gate.Call, in cli.None) error {
		out, err := program{c, m, m.Due.Command[0]}.run("next-due", in)
		var answer jsonx.Object
		if err == nil && (jsonx.Unmarshal(out, &answer) != nil || !has(answer, "nextDueAt")) { // which would pass for never
			return fmt.Errorf(`next-due printed %q, and must print {"nextDueAt": MILLISECONDS}, with null for never`, text.Cut(text.Line(string(out)), 60))
		}
		return errors.Join(printOutput(c.Call, out), err)
	}
	work := func(c *gate.Call, in cli.None) error {
		out, err := program{c, m, m.Due.Command[0]}.run("run-due", in)
		var answer struct {
			Send []letter `json:"send"`
		}
		var members jsonx.Object
		if jsonx.Unmarshal(out, &members) != nil || !has(members, "send") {
			return errors.Join(printOutput(c.Call, out), err)
		}
		if badAnswer := jsonx.Unmarshal(out, &answer); badAnswer != nil {
			return fmt.Errorf("the answer of run-due: %w", badAnswer)
		}
		return errors.Join(send(c, m, answer.Send), err)
	}
	return []cli.Action{
		{Name: "next-due", Summary: "say when its timed work is next due", Run: gate.Do(next)},
		{Name: "run-due", Summary: "do the timed work that is due", Run: gate.Do(work)},
	}
}

func has(o jsonx.Object, key string) bool {
	return slices.ContainsFunc(o, func(m jsonx.Member) bool { return m.Key == key })
}

// A letter is mail that timed work wants sent, since it cannot reach the queues itself.
type letter struct {
	To   []string `json:"to"`
	Text string   `json:"text"`
}

func send(c *gate.Call, m apps.Manifest, letters []letter) error {
	var report due.Report
	var errs []error
	for _, l := range letters {
		if len(l.To) == 0 {
			errs = append(errs, fmt.Errorf(`the answer of run-due has no "to" for %q`, text.Cut(l.Text, 60)))
			continue
		}
		message := due.Message{ID: m.ID + "-" + ids.Hex(4), At: time.Now().UnixMilli(), Title: text.Cut(text.Line(l.Text), 60),
			Text: l.Text, App: m.ID, Author: "the " + m.ID + " app"}
		for _, address := range l.To {
			if !strings.ContainsAny(address, ":#") { // only an address is checked for the app
				address = "agent:" + address
			}
			message.To = append(message.To, address)
		}
		errs = append(errs, message.Fire(c.WS))
		report.Sent = append(report.Sent, message)
	}
	return errors.Join(append(errs, c.Done(report, "sent %s", text.Count(len(report.Sent), "message")))...)
}
