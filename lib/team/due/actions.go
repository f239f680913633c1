package due

import (
	"errors"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

// Next is an app's answer to the scheduler's "next-due".
type Next struct {
	At *int64 `json:"nextDueAt"`
}

// Consider moves the answer to ms if that is sooner.
func (n *Next) Consider(ms int64) {
	if n.At == nil || ms < *n.At {
		n.At = &ms
	}
}

// Print prints the answer.
func (n Next) Print(c *cli.Call) error {
	if n.At == nil {
		return c.Done(n, "nothing is scheduled")
	}
	return c.Done(n, "%s", cli.Clock(*n.At))
}

// A Report is the answer to "run-due" of an app whose timed work is mail.
type Report struct {
	Sent []Message `json:"sent"`
}

// NextAction returns the "next-due" action of an app. next returns the zero time
// if nothing is planned.
func NextAction(summary string, next func(workspace.Dir) (time.Time, error)) cli.Action {
	return cli.Action{Name: "next-due", Summary: summary, Run: gate.Do(func(c *gate.Call, _ cli.None) error {
		at, err := next(c.WS)
		if err != nil {
			return err
		}
		return Next{when.Stored(at)}.Print(c.Call)
	})}
}

// SendAction returns the "run-due" action of an app whose timed work is mail. It
// prints what was sent even if some of the mail failed.
func SendAction(summary string, send func(workspace.Dir, time.Time) ([]Message, error)) cli.Action {
	return cli.Action{Name: "run-due", Summary: summary, Run: gate.Do(func(c *gate.Call, _ cli.None) error {
		sent, sendErr := send(c.WS, time.Now())
		printErr := c.Print(Report{sent}, func() {
			for _, m := range sent {
				c.Printf("%s  %s\n", m.ID, text.Line(m.Title))
			}
		})
		return errors.Join(sendErr, printErr)
	})}
}
