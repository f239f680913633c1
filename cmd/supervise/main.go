// Supervise runs one program for another tool, and ends all that it started.
package main

import (
	"errors"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/proc"
)

type input struct {
	Serve bool `cli:"serve" help:"take the program from the calling tool, on descriptors 3 to 7"`
}

func main() {
	cli.Main(cli.Tool{Name: "supervise", Summary: "see that nothing outlives a program (internal)", Actions: []cli.Action{
		{Name: "run", Summary: "run a program for another tool, and end all that it started", Who: cli.Inside, Run: cli.Do(run)},
	}})
}

func run(_ *cli.Call, in input) error {
	if !in.Serve {
		return diag.Hint(errors.New("only other tools run this one"), "to start an agent, use 'termlings spawn'")
	}
	status, err := proc.Serve()
	if err != nil {
		return err
	}
	return cli.Exit(status)
}
