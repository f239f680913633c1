package main

import (
	"cmp"
	"fmt"
	"time"

	"termlings/lib/app/tasks"
	"termlings/lib/sys/text"
	"termlings/lib/sys/watch"
	"termlings/lib/team/gate"
)

type waitInput struct {
	IDs     []string      `cli:"id,rest,required,commas" names:"task" help:"the tasks"`
	Timeout time.Duration `cli:"timeout" help:"wait this long at most"`
}

func wait(c *gate.Call, in waitInput) error {
	watcher, err := watch.New(tasks.Paths(c.WS)...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	var timeout <-chan time.Time
	if in.Timeout > 0 {
		timeout = time.After(in.Timeout)
	}
	for {
		found, laggard, err := in.look(c)
		if err != nil {
			return err
		}
		if laggard == nil {
			return c.Print(found, func() {
				for _, t := range found {
					c.Printf("%s is completed: %s\n", t.ID, text.Line(t.Title))
				}
			})
		}
		select {
		case <-watcher.Changed():
		case <-timeout:
			return fmt.Errorf("timed out after %s; %s %s", in.Timeout, laggard.ID, standing(laggard))
		}
	}
}

// look returns the tasks, and the first that is not completed.
func (in waitInput) look(c *gate.Call) (found []*tasks.Task, laggard *tasks.Task, err error) {
	board, err := tasks.Load(c.WS)
	if err != nil {
		return nil, nil, err
	}
	for i, typed := range in.IDs {
		t, err := board.Find(typed)
		if err != nil {
			return nil, nil, err
		}
		in.IDs[i] = t.ID // a later task could make a prefix ambiguous
		if t.Status == tasks.Blocked {
			return nil, nil, fmt.Errorf("%s is blocked: %s", t.ID, cmp.Or(text.Line(t.BlockedOn), "no reason was given"))
		}
		if t.Status != tasks.Completed {
			laggard = cmp.Or(laggard, t)
		}
		found = append(found, t)
	}
	return found, laggard, nil
}
