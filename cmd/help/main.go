// Help lists the commands that the caller has, or opens a page of the manual.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/workspace"
)

type input struct {
	Command string `cli:"command,arg" value:"NAME" names:"page" help:"the command or topic whose page to open"`
	Topics  bool   `cli:"topics" help:"list the topics"`
	Unknown string `cli:"unknown" value:"WORD" help:"fail, explaining that WORD is not a command"`
}

type entry struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	Group   string `json:"group"`
	App     string `json:"app,omitempty"`
}

func main() {
	gate.Main(cli.Tool{Name: "help", Summary: "list the commands, or open the manual", Actions: []cli.Action{
		{
			Name: "show", Summary: "list the commands that you have, or open a page of the manual", Who: cli.Agent, Run: cli.Do(show),
			Examples: []string{"termlings help task", "termlings help tour"},
		},
	}})
}

func show(c *cli.Call, in input) error {
	caller, set := roster.Caller{}, apps.Everything()
	if call, err := gate.Open(c); err == nil {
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
	case in.Topics:
		return printTopics(c)
	case in.Command != "":
		return describe(c, caller, in.Command, entries)
	}
	return c.Print(entries, func() { printList(c, entries) })
}

// describe opens the page of a command or topic for a person, and prints what
// it can for anyone else.
func describe(c *cli.Call, caller roster.Caller, name string, entries []entry) error {
	if page, cited := strings.CutSuffix(name, ")"); cited { // as in termlings-soul(5)
		name = strings.Replace(page, "(", ".", 1)
	}
	name = strings.TrimPrefix(name, "termlings-")
	// A served call runs outside its agent's sandbox, and a pager can run commands.
	mayRunMan := gate.Served() == nil
	mayPage := mayRunMan && !caller.IsAgent() && !c.JSON && cli.IsTerminal(os.Stdout)
	command := commandFor(strings.TrimSuffix(name, ".1"))
	if path, err := libexec.Path(command); err == nil {
		if mayPage {
			commandPage(command).open()
		}
		return syscall.Exec(path, []string{command, "--help", fmt.Sprint("--json=", c.JSON)}, os.Environ())
	}
	if slices.ContainsFunc(entries, func(e entry) bool { return e.Name == command }) { // of an own app, which has no page
		argv, err := apps.Argv(command, "--help", fmt.Sprint("--json=", c.JSON))
		if err != nil {
			return err
		}
		return syscall.Exec(argv[0], argv, os.Environ())
	}
	for _, t := range topics {
		if name == t.Name || name == strings.TrimPrefix(string(t.Page), "termlings-") {
			if mayPage {
				t.Page.open()
			}
			return t.print(c, mayRunMan)
		}
		entries = append(entries, entry{Name: t.Name})
	}
	return unknown(name, entries)
}

// commandFor returns the command that the dispatcher runs for a word.
func commandFor(word string) string {
	switch {
	case word == "list-agents":
		return "org-chart"
	case runtimes.For(word).Known():
		return "spawn"
	}
	return word
}

func commands(caller roster.Caller, set apps.Set) (entries []entry) {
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
		c.Printf("  %-15s %s\n", e.Name, text.Line(e.Summary))
	}
	c.Printf("\n'termlings COMMAND --help' describes one; 'termlings COMMAND schema' does so as JSON.\n")
	c.Printf("'termlings help COMMAND' opens its page. Start with 'termlings help tour';\n'termlings help --topics' lists the rest, such as troubleshooting and security.\n")
}

func unknown(word string, entries []entry) error {
	var names []string
	for _, e := range entries {
		names = append(names, e.Name)
		if e.Name == word {
			_, err := libexec.Path(word)
			return err
		}
	}
	if strings.HasPrefix(word, "-") {
		return diag.Hint(fmt.Errorf("unknown flag %s", word), "the command comes first: termlings COMMAND [ARGUMENTS]")
	}
	return diag.Unknown("command", word, names, "'termlings --help' lists the commands, and 'termlings help --topics' the other pages")
}
