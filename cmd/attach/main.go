// Attach connects this terminal to a running agent's.
package main

import (
	"errors"
	"os"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
)

type input struct {
	Slug  string `cli:"slug,arg,required" alias:"agent" names:"agent" help:"the agent"`
	Print bool   `cli:"print" help:"print its screen as text and exit"`
}

type printed struct {
	Agent  string `json:"agent"`
	Screen string `json:"screen"`
}

func main() {
	gate.Main(cli.Tool{Name: "attach", Summary: "connect to an agent's terminal", Actions: []cli.Action{{
		Name: "run", Summary: "connect this terminal to an agent's; " + launcher.DetachKey + " detaches", Run: gate.Do(attach),
		Examples: []string{"termlings attach developer", "termlings attach --print developer"},
	}}})
}

func attach(c *gate.Call, in input) error {
	agent, err := c.Agent(in.Slug)
	if _, running := launcher.Running(c.WS, in.Slug); running {
		agent.Slug, err = in.Slug, nil // whatever has become of its SOUL.md
	}
	if err != nil {
		return err
	}
	if in.Print || c.JSON {
		return printScreen(c, agent.Slug)
	}
	conn, err := launcher.Dial(c.WS, agent.Slug)
	if err != nil {
		return err
	}
	if !cli.IsTerminal(os.Stdin) {
		return diag.Hint(errors.New("standard input is not a terminal"), "--print shows the screen, and 'termlings message' sends text")
	}
	outcome, err := launcher.Attach(conn)
	if err != nil {
		return err
	}
	return outcome.Report(agent.Slug)
}

// printScreen shows the last screen of an agent that has ended, and still fails.
func printScreen(c *gate.Call, slug string) error {
	screen, err := launcher.Screen(c.WS, slug)
	if err != nil {
		record, _, _ := launcher.Read(c.WS, slug)
		if !errors.Is(err, launcher.ErrNotRunning) || record.End == nil {
			return err
		}
		screen = record.End.Screen
	}
	return errors.Join(c.Print(printed{slug, screen}, func() { c.Printf("%s", screen) }), err)
}
