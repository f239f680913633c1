package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"syscall"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// runCommand becomes a command of one of the workspace's own apps, and does not return.
// In an agent's sandbox it reads no manifest: only those outside count.
func runCommand(name string, args []string) {
	gate.Forward("app")
	ws, _ := workspace.Find()
	for _, m := range apps.Of(ws) {
		command, found := m.Tool(name)
		switch {
		case m.Damage != nil && m.ID == name:
			fail(name, m.Damage)
		case m.IsOwn() && found:
			os.Args = append([]string{name}, args...)
			gate.MainOf(m.ID, toolOf(m, command))
		}
	}
	if _, err := libexec.Path(name); err == nil {
		fail("app", diag.Hint(fmt.Errorf("%s is built in, and not of your own apps", name), "run: termlings %s", name))
	}
	for _, m := range apps.Own(ws) {
		if m.Damage != nil && gate.Served() == nil { // the command may be one of its
			diag.SetProgram("termlings")
			diag.Warnf("%v", m.Damage)
		}
	}
	help, err := libexec.Path("help")
	if err == nil {
		err = syscall.Exec(help, []string{"help", "--unknown=" + name}, os.Environ())
	}
	fail(name, err)
}

func fail(command string, err error) {
	diag.SetProgram("termlings " + command)
	diag.Report(err)
	os.Exit(1)
}

// toolOf gives a command the parsing, help and schema that every tool has.
func toolOf(m apps.Manifest, command apps.Tool) cli.Tool {
	t := cli.Tool{Name: command.Name, Summary: command.Summary, App: m.ID, Env: m.Env}
	if m.MCP != nil {
		t.Actions = mcpActions(m)
	}
	for _, action := range command.Actions {
		run := func(c *cli.Call, input any) error {
			call, err := gate.Open(c)
			if err != nil {
				return err
			}
			out, err := program{call, m, command.Name}.run(action.Name, input)
			return errors.Join(printOutput(c, out), err)
		}
		t.Actions = append(t.Actions, cli.Action{Name: action.Name, Summary: action.Summary, Who: action.Who.Audience(), Run: cli.DoWith(inputType(action.Inputs), run)})
	}
	if m.Due != nil && m.Due.Command[0] == command.Name {
		if len(t.Actions) == 1 { // it still takes no action word
			t.Default = t.Actions[0].Name
		}
		t.Actions = append(t.Actions, dueActions(m)...)
	}
	return t
}

// inputType returns the struct that a built-in tool would declare for those inputs.
func inputType(inputs []apps.Input) reflect.Type {
	var fields []reflect.StructField
	for i, in := range inputs {
		options := []string{in.Key}
		kind := reflect.TypeFor[*string]()
		switch {
		case in.Type == "number":
			kind = reflect.TypeFor[*json.Number]()
		case in.Type == "boolean":
			kind = reflect.TypeFor[*bool]()
		case in.Type == "list":
			kind = reflect.TypeFor[[]string]()
		case in.Choices == nil:
			options = append(options, "text")
		}
		if in.Positional && in.Type == "list" {
			options = append(options, "rest")
		} else if in.Positional {
			options = append(options, "arg")
		}
		if in.Required {
			options = append(options, "required")
		}
		tag := fmt.Sprintf(`json:"%s,omitempty" cli:%q help:%q choices:%q`, in.Key, strings.Join(options, ","), in.Help, strings.Join(in.Choices, ","))
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Input", i), Type: kind, Tag: reflect.StructTag(tag)})
	}
	return reflect.StructOf(fields)
}

// printOutput keeps the promise of --json for a program that knows only text.
func printOutput(c *cli.Call, out []byte) error {
	switch {
	case out == nil: // it did not run, or failed in silence
	case c.JSON && !json.Valid(out):
		return c.PrintJSON(struct {
			Output string `json:"output"`
		}{text.Lossy(string(out))})
	case c.JSON:
		c.Write(out)
	default:
		c.Printf("%s", string(out))
	}
	return nil
}
