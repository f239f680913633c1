// Gated is a test-only tool behind the real gate. It takes its name from
// the link that it is called through, and has one action for each audience and one
// that takes paths.
package main

import (
	"os"
	"path/filepath"

	"termlings/lib/sys/cli"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
)

func main() {
	t := cli.Tool{Name: filepath.Base(os.Args[0]), Summary: "stand in for a tool"}
	for _, who := range []cli.Audience{cli.Operator, cli.Manager, cli.Agent} {
		t.Actions = append(t.Actions, cli.Action{Name: "for-" + who.String(), Summary: "say who called", Who: who,
			Run: gate.Do(func(c *gate.Call, _ cli.None) error { return c.Done(c.Caller.Address(), "%s", c.Caller.Address()) })})
	}
	t.Actions = append(t.Actions,
		cli.Action{Name: "inside", Summary: "say which sandbox this runs in", Who: cli.Inside, Run: gate.Do(func(c *gate.Call, _ cli.None) error {
			return c.Done(nil, "in %s", os.Getenv("TERMLINGS_SANDBOX"))
		})},
		cli.Action{Name: "copy", Summary: "copy a file", Who: cli.Agent, Run: gate.Do(copyFile)})
	gate.Main(t)
}

type copyInput struct {
	From string `cli:"from,arg,required"`
	To   string `cli:"to,arg,required"`
}

func copyFile(c *gate.Call, in copyInput) error {
	files, err := confine.CallerFiles(c.WS, c.Caller)
	if err != nil {
		return err
	}
	data, err := files.Read(in.From)
	if err != nil {
		return err
	}
	return files.Write(in.To, data)
}
