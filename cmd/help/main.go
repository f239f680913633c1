// Help lists the commands that the caller has, or describes one.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"termlings/lib/apps"
	"termlings/lib/cli"
	"termlings/lib/diag"
	"termlings/lib/libexec"
	"termlings/lib/team"
	"termlings/lib/tool"
	"termlings/lib/workspace"
)

type input struct {
	Command string `cli:"command,arg" names:"command" help:"the command to describe"`
	Unknown string `cli:"unknown" value:"WORD" help:"fail, explaining that WORD is not a command"`
}

type entry struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Group   string `json:"group"`
	App     string `json:"app,omitempty"`
}

func main() {
	tool.Main(cli.Tool{Name: "help", Summary: "list the commands", Actions: []cli.Action{
		{Name: "show", Summary: "list the commands that you have, or describe one", Who: cli.Agent, Run: cli.Do(show)},
	}})
}

func show(c *cli.Call, in input) error {
	caller, set := team.Caller{}, apps.Everything()
	if call, err := tool.Open(c); err == nil {
		caller, set = call.Caller, call.Apps
		if err := call.Unreadable(); err != nil {
			diag.Warnf("showing no apps but messaging: %v", err)
		}
	} else if !errors.Is(err, workspace.ErrNotFound) {
		return err
	}
	entries := commands(caller, set)
	switch {
	case in.Unknown != "":
		diag.SetProgram("termlings")
		return unknown(in.Unknown, entries)
	case in.Command != "":
		path, err := libexec.Path(in.Command)
		if err != nil {
			return unknown(in.Command, entries)
		}
		return syscall.Exec(path, []string{in.Command, "--help"}, os.Environ())
	}
	return c.Print(entries, func() { printList(c, entries) })
}

func commands(caller team.Caller, set apps.Set) (entries []entry) {
	for _, core := range apps.Core() {
		if !caller.IsAgent() || core.Who >= cli.Agent || core.Who == cli.Manager && caller.Manages {
			entries = append(entries, entry{core.Name, core.Summary, core.Group, ""})
		}
	}
	for _, app := range set.Manifests() {
		for _, command := range app.Commands {
			entries = append(entries, entry{command.Name, command.Summary, "Apps", app.ID})
		}
	}
	return entries
}

func printList(c *cli.Call, entries []entry) {
	c.Printf("termlings runs a team of coding agents from the shell.\n\n%s termlings COMMAND [ARGUMENTS]\n", cli.Bold("Usage:"))
	for i, e := range entries {
		if i == 0 || e.Group != entries[i-1].Group {
			c.Printf("\n%s\n", cli.Bold(e.Group))
		}
		c.Printf("  %-15s %s\n", e.Name, e.Summary)
	}
	c.Printf("\n'termlings COMMAND --help' describes one; 'termlings COMMAND schema' does so as JSON.\n")
}

func unknown(word string, entries []entry) error {
	if word == "machine" || strings.HasPrefix(word, "--server") || word == "--docker" {
		return apps.Replaced(word)
	}
	var names []string
	for _, e := range entries {
		if names = append(names, e.Name); e.Name == word {
			_, err := libexec.Path(word)
			return err
		}
	}
	if strings.HasPrefix(word, "-") {
		return diag.Hint(fmt.Errorf("unknown flag %s", word), "the command comes first: termlings COMMAND [ARGUMENTS]")
	}
	return diag.Unknown("command", word, names, "'termlings --help' lists the commands")
}
