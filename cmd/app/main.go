// App makes, lists and runs a workspace's own apps.
package main

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
	"termlings/lib/team/trust"
)

//go:embed example
var example embed.FS

type newInput struct {
	ID string `cli:"id,arg,required" help:"the name of the app, and of its command"`
}

type runInput struct {
	Words []string `cli:"words,tail,required" value:"COMMAND" help:"the command of an app, and its arguments"`
}

func main() {
	if len(os.Args) > 2 && os.Args[1] == "run" && !strings.HasPrefix(os.Args[2], "-") {
		runCommand(os.Args[2], os.Args[3:])
	}
	gate.Main(cli.Tool{Name: "app", Summary: "make and list your own apps", Default: "list", Related: []string{"trust", "resolve-apps"}, Actions: []cli.Action{
		{Name: "list", Summary: "list the workspace's own apps, and say whether each can run", Run: gate.Do(list)},
		{Name: "new", Summary: "write a working example in shell", Run: gate.Do(create), Examples: []string{"termlings app new notes"}},
		{Name: "run", Summary: "run a command of one, as 'termlings COMMAND' does", Run: cli.Do(run)},
	}})
}

// run is reached only if a flag or -- stands before the command.
func run(c *cli.Call, in runInput) error {
	args := in.Words[1:]
	if c.JSON {
		args = slices.Insert(args, 0, "--json")
	}
	runCommand(in.Words[0], args)
	return nil
}

type listing struct {
	ID       string   `json:"id"`
	State    string   `json:"state"`
	Problem  string   `json:"problem,omitempty"`
	Commands []string `json:"commands"`
	Hosts    []string `json:"hosts"`
	Env      []string `json:"env"`
}

func describe(c *gate.Call, m apps.Manifest) listing {
	l := listing{ID: m.ID, State: "ready", Hosts: m.Hosts, Env: m.Env}
	for _, command := range m.Commands {
		l.Commands = append(l.Commands, command.Name)
	}
	problem := cmp.Or(m.Damage, c.Apps.Require(m.ID), trust.RequireApp(c.WS, m))
	switch {
	case problem == nil:
		return l
	case m.Damage != nil:
		l.State = "damaged"
	case !c.Apps.Has(m.ID):
		l.State = "off"
	default:
		l.State = "untrusted"
	}
	l.Problem = problem.Error()
	return l
}

func list(c *gate.Call, _ cli.None) error {
	var all []listing
	var rows [][]any
	for _, m := range apps.Own(c.WS) {
		if !c.Caller.IsAgent() || c.Apps.Has(m.ID) {
			l := describe(c, m)
			all = append(all, l)
			rows = append(rows, []any{l.ID, l.State, cmp.Or(l.Problem, m.Title)})
		}
	}
	return errors.Join(c.Unreadable(), c.Print(all, func() {
		if rows == nil {
			diag.Notef("there are none; the operator makes one with 'termlings app new ID'")
			return
		}
		c.Table([]string{"APP", "STATE", "ABOUT"}, rows)
	}))
}

func create(c *gate.Call, in newInput) error {
	if err := apps.CheckName(in.ID); err != nil {
		return err
	}
	m := apps.Manifest{ID: in.ID, Dir: c.WS.Path(apps.OwnFolder, in.ID)}
	for _, other := range apps.Own(c.WS) {
		hasSlash := slices.ContainsFunc(other.SlashCommands, func(s apps.SlashCommand) bool { return s.Name == in.ID })
		if _, hasCommand := other.Tool(in.ID); hasCommand || hasSlash || other.ID == in.ID {
			return fmt.Errorf("the name %q is taken by %s", in.ID, other.Dir)
		}
	}
	if err := trust.Editing(c.WS, func() error { return writeExample(m) }); err != nil {
		return err
	}
	made := struct {
		ID   string `json:"id"`
		Path string `json:"path"`
	}{m.ID, m.Dir}
	return c.Done(made, "Wrote %s. Try: termlings %s add 'my first note'", m.Dir, m.ID)
}

// writeExample renames the folder into place, so that nobody finds half an app.
func writeExample(m apps.Manifest) error {
	draft := filepath.Join(filepath.Dir(m.Dir), "."+m.ID+"-"+ids.Hex(4))
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	for _, name := range []string{apps.ManifestName, "run.sh"} {
		data, _ := example.ReadFile("example/" + name)
		if err := disk.Write(filepath.Join(draft, name), bytes.ReplaceAll(data, []byte("APP-ID"), []byte(m.ID)), disk.Durable); err != nil {
			return err
		}
	}
	if err := os.Chmod(filepath.Join(draft, "run.sh"), 0o755); err != nil {
		return err
	}
	return disk.Rename(draft, m.Dir)
}
