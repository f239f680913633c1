// Land rebases an agent's commits, checks them, and puts them on the operator's branch.
package main

import (
	"fmt"
	"time"

	"termlings/cmd/land/internal/queue"
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
)

func main() {
	gate.Main(cli.Tool{Name: "land", Summary: "check an agent's commits and put them on the operator's branch", Default: "submit",
		Related: []string{"checkout", "task"}, Actions: []cli.Action{
			{Name: "submit", Summary: "rebase, check and land an agent's commits", Run: gate.Do(submit),
				Notes:    []string{"It exits 0 only once the commits have landed. The landing goes on if this command ends, and its result also comes as mail."},
				Examples: []string{"termlings land --task ID", "termlings land developer --dry-run"}},
			{Name: "list", Summary: "show the queue, then past landings", Run: gate.Do(list)},
			{Name: "show", Summary: "show one landing and exactly what it changes", Run: gate.Do(show)},
			{Name: "approve", Summary: "let a landing that waits for your review go on", Run: gate.Do(approve)},
			{Name: "reject", Summary: "refuse a landing, or withdraw your own", Run: gate.Do(reject),
				Examples: []string{"termlings land reject ID 'The error case has no test.'"}},
			{Name: "undo", Summary: "land a commit that reverts a past landing", Run: gate.Do(undo)},
			{Name: "work", Summary: "work through the queue; the other actions start this by themselves", Run: gate.Do(work)},
		}})
}

func work(c *gate.Call, _ cli.None) error {
	if err := queue.Work(c.WS); err != nil {
		// It runs in the background, where nobody reads its errors.
		hour := time.Now().Truncate(time.Hour)
		mail.Send(c.WS, mail.Draft{From: mail.Workspace(), To: roster.OperatorAddress, Text: "[LAND] The queue has stopped: " + err.Error(),
			ID: fmt.Sprintf("msg_%d_landqueue", hour.UnixMilli()), NotBefore: hour})
		return err
	}
	return c.Print(struct{}{}, func() {})
}
