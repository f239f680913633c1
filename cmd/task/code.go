package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"termlings/lib/app/tasks"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/checkout"
	"termlings/lib/team/gate"
)

// bringCode gives an agent that starts t the commits of the tasks before it.
func bringCode(c *gate.Call, t *tasks.Task) error {
	if !c.Caller.IsAgent() || len(t.BlockedBy) == 0 {
		return nil
	}
	own, err := checkout.InUse(c.WS, c.Caller.Slug)
	if err != nil || own == nil || !own.Made {
		return err
	}
	board, err := tasks.Load(c.WS)
	if err != nil {
		return err
	}
	tip, err := own.Mirror()
	if err != nil {
		return err
	}
	lacks := func(id string) bool {
		before := board.Get(id)
		// A task without commits may stand for work that the operator committed.
		return before == nil || len(before.Commits) == 0 || !own.Project.Repo.Contains(tip, before.Commits[len(before.Commits)-1])
	}
	if !slices.ContainsFunc(t.BlockedBy, lacks) {
		return nil
	}
	if err := own.CatchUp(true); err != nil {
		return fmt.Errorf("%s is yours, but you lack the code that it depends on: %w", t.ID, err)
	}
	return nil
}

// checkLanded refuses to complete a task over unlanded commits, unless that is
// admitted. It then returns what to tell the team.
func checkLanded(c *gate.Call, id string, admitted bool) (caveat string, err error) {
	board, err := tasks.Load(c.WS)
	if err != nil {
		return "", err
	}
	t, err := board.Find(id)
	if err != nil {
		return "", err
	}
	slug := cmp.Or(t.AssignedTo, tasks.Handle(c.Caller.Member))
	own, err := checkout.Find(c.WS, slug)
	if errors.Is(err, checkout.ErrNone) || t.Status == tasks.Completed {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	commits, err := unlanded(own)
	if err != nil {
		caveat = "The branch " + own.Branch + " could not be read, so its work may not have landed."
	} else if len(commits) > 0 {
		caveat = fmt.Sprintf("Not landed: %s on %s.", text.Count(len(commits), "commit"), own.Branch)
		err = fmt.Errorf("%s has %s", slug, text.Count(len(commits), "unlanded commit"))
	}
	if err == nil || admitted {
		return caveat, nil
	}
	return "", diag.Hint(err, "first run 'termlings land %s --task %s', or say that the task is complete without them by adding --unlanded", slug, t.ID)
}

func unlanded(own *checkout.Checkout) ([]checkout.Commit, error) {
	target, err := own.Project.Target()
	if err != nil {
		return nil, err
	}
	tip, err := own.Mirror()
	if err != nil {
		return nil, err
	}
	return own.Unlanded(tip, target)
}
