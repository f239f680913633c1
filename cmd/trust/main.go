// Trust shows what a workspace would run and grant, and records the operator's yes.
package main

import (
	"cmp"
	"errors"

	"termlings/lib/app/landings"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/trust"
)

type acceptInput struct {
	Yes bool `cli:"yes" alias:"y" help:"accept without a question"`
}

func main() {
	gate.Main(cli.Tool{Name: "trust", Summary: "see what a workspace would run, and let it", Default: "accept", Related: []string{"init", "spawn"}, Actions: []cli.Action{
		{Name: "accept", Summary: "show what the workspace would run and widen, and ask whether to trust it", Run: gate.Do(accept),
			Examples: []string{"termlings trust", "termlings trust --yes"}},
		{Name: "status", Summary: "show what is trusted, or what waits; exit 1 if the workspace may start nothing", Run: gate.Do(status)},
		{Name: "revoke", Summary: "trust the workspace no longer", Run: gate.Do(revoke)},
	}})
}

func accept(c *gate.Call, in acceptInput) error {
	s, err := trust.Inspect(c.WS)
	if err := cmp.Or(err, s.Acceptable()); err != nil {
		return err
	}
	switch {
	case s.Trusted:
		return show(c, s)
	case in.Yes:
		if !c.JSON {
			c.Printf("%s", s.Describe())
		}
		err = s.Accept()
	case cli.Interactive() && !c.JSON:
		err = s.Ask()
	default:
		return errors.Join(show(c, s), diag.Hint(errors.New("nothing was trusted, since nobody could be asked"), "to accept what is shown, run 'termlings trust --yes'"))
	}
	if err != nil {
		return err
	}
	if err := landings.Revive(c.WS); err != nil {
		diag.Warnf("the landings that wait were not started: %v", err)
	}
	if s, err = trust.Inspect(c.WS); err != nil {
		return err
	}
	return c.Done(s, "Trusted %s.", c.WS)
}

func show(c *gate.Call, s trust.Status) error {
	return c.Print(s, func() { c.Printf("%s", s.Describe()) })
}

func status(c *gate.Call, _ cli.None) error {
	s, err := trust.Inspect(c.WS)
	if err != nil {
		return err
	}
	noteWaiver()
	return cmp.Or(show(c, s), s.Acceptable(), s.Err())
}

func revoke(c *gate.Call, _ cli.None) error {
	if err := trust.Revoke(c.WS); err != nil {
		return err
	}
	s, err := trust.Inspect(c.WS)
	if err != nil {
		return err
	}
	noteWaiver()
	if running, _ := launcher.AllRunning(c.WS); len(running) > 0 {
		diag.Notef("the team goes on running (%s), with no app but messaging; 'termlings stop --all' stops it", text.Count(len(running), "agent"))
	}
	return c.Done(s, "%s is no longer trusted.", c.WS)
}

func noteWaiver() {
	if trust.Waived() {
		diag.Notef("TERMLINGS_TRUST=1 is set, so other commands run whether or not the workspace is trusted")
	}
}
