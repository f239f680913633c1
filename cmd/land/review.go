package main

import (
	"time"

	"termlings/cmd/land/internal/queue"
	"termlings/lib/app/landings"
	"termlings/lib/team/gate"
)

type approveInput struct {
	ID string `cli:"id,arg,required" help:"the landing"`
	waitInput
}

// approve needs an id, so that nobody approves a change that has replaced the one
// which they read.
func approve(c *gate.Call, in approveInput) error {
	l, err := landings.Find(c.WS, in.ID)
	if err != nil {
		return err
	}
	if l, err = queue.Approve(c.WS, c.Caller, l.ID); err != nil {
		return err
	}
	queue.CloseRequest(c.WS, l)
	if l, err = await(c, l, in.waitInput); err != nil {
		return err
	}
	in.NoWait = in.NoWait || !l.State.Final() // the approval itself has succeeded
	return report(c, l, in.waitInput)
}

type rejectInput struct {
	ID     string `cli:"id,arg,required" help:"the landing"`
	Reason string `cli:"reason,rest,required,text" help:"what its author should know"`
}

func reject(c *gate.Call, in rejectInput) error {
	l, err := landings.Find(c.WS, in.ID)
	if err != nil {
		return err
	}
	if l, err = queue.Reject(c.WS, c.Caller, l.ID, in.Reason); err != nil {
		return err
	}
	if l, err = await(c, l, waitInput{Timeout: 5 * time.Second}); err != nil {
		return err
	}
	return c.Done(l, "%s", queue.Headline(l))
}
