package main

import (
	"time"

	"termlings/cmd/land/internal/queue"
	"termlings/lib/app/landings"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/watch"
	"termlings/lib/team/gate"
)

type waitInput struct {
	NoWait  bool          `cli:"noWait" help:"return as soon as it is in the queue"`
	Timeout time.Duration `cli:"timeout" help:"wait this long at most, also for a review or the operator"`
}

// await returns the landing once it is over or, with no time-out, once it waits
// for a person or a reviewer.
func await(c *gate.Call, l landings.Landing, in waitInput) (landings.Landing, error) {
	if err := landings.Start(c.WS); err != nil || in.NoWait {
		return l, err
	}
	watcher, err := watch.New(landings.OpenFolder(c.WS))
	if err != nil {
		return l, err
	}
	defer watcher.Close()
	var deadline <-chan time.Time
	if in.Timeout > 0 {
		deadline = time.After(in.Timeout)
	}
	for {
		l, open, err := landings.Get(c.WS, l.ID)
		if err != nil || !open || deadline == nil && parked(c, l) {
			return l, err
		}
		select {
		case <-watcher.Changed():
		case <-deadline:
			return l, nil
		case <-time.After(time.Second): // the death of a worker changes no file
			if err := landings.Revive(c.WS); err != nil {
				return l, err
			}
		}
	}
}

// parked reports whether l, or one that it builds on, waits for somebody.
func parked(c *gate.Call, l landings.Landing) bool {
	open, _ := landings.Open(c.WS)
	if ahead := landings.Ahead(open, l); ahead != nil {
		l = *ahead
	}
	// A lock of git's is nearly always gone in a moment.
	passing := l.State == landings.Waiting && len(l.Files) == 0 && time.Since(time.UnixMilli(l.UpdatedAt)) < 2*time.Second
	return l.State == landings.InReview || l.State == landings.Waiting && !passing
}

// report succeeds if the landing has, or if the caller did not want to wait.
func report(c *gate.Call, l landings.Landing, in waitInput) error {
	err := c.Print(l, func() {
		c.Printf("%s\n", queue.Account(l))
		if next := queue.NextStep(l, c.Caller.Address()); next != "" {
			c.Printf("%s\n", next)
		}
	})
	if err != nil || l.State == landings.Landed || l.State == landings.Passed || in.NoWait {
		return err
	}
	return cli.Exit(1)
}
