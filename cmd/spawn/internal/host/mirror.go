package host

import (
	"context"
	"slices"

	"termlings/lib/app/landings"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/team/checkout"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/spawnfile"
)

// mirrorAfterTurns keeps the agent's branch in the operator's repository up to
// date until ctx ends.
func (h *host) mirrorAfterTurns(ctx context.Context) {
	for {
		select {
		case <-h.status.rested:
		case <-ctx.Done():
			return
		}
		if own, tip := h.mirror(); own != nil && ctx.Err() == nil {
			if err := h.remind(own, tip); err != nil {
				diag.Warnf("%v", err)
			}
		}
	}
}

// mirror returns nil if the agent has no checkout, or its branch cannot be read.
func (h *host) mirror() (own *checkout.Checkout, tip string) {
	if h.plan.Record.Checkout != spawnfile.Own || !disk.Exists(string(h.plan.Workspace)) {
		return nil, ""
	}
	own, err := checkout.Find(h.plan.Workspace, h.plan.Caller.Slug)
	if err == nil {
		tip, err = own.Mirror()
	}
	if err != nil {
		diag.Warnf("%v", err)
		return nil, ""
	}
	return own, tip
}

// remind tells an idle agent, once, of work that nothing is going to land.
func (h *host) remind(own *checkout.Checkout, tip string) error {
	ws := h.plan.Workspace
	open, err := landings.Open(ws)
	if err != nil || slices.ContainsFunc(open, func(l landings.Landing) bool { return l.Agent == own.Agent }) {
		return err
	}
	work, message, err := unlandedWork(own, tip)
	if err != nil {
		return err
	}
	waiting, err := mail.Pending(ws, own.Agent)
	if idle := len(waiting) == 0 && h.status.current().State == presence.Idle; err != nil || !idle && work != checkout.NoWork {
		return err
	}
	news, err := own.Remind(work)
	if news && err == nil {
		mail.Notify(ws, mail.Workspace(), h.plan.Caller.Address(), "[LAND] "+message+" If the work is not ready, go on with it or say why. This is the only reminder.")
	}
	return err
}

func unlandedWork(own *checkout.Checkout, tip string) (work checkout.Work, message string, err error) {
	target, err := own.Project.Target()
	if err != nil {
		return work, "", err
	}
	commits, err := own.Unlanded(tip, target)
	if err != nil || len(commits) > 0 {
		return checkout.UnlandedCommits, "Your branch has " + text.Count(len(commits), "unlanded commit") + ". Run 'termlings land'.", err
	}
	status, err := own.Status()
	if status.Dirty {
		work = checkout.UncommittedWork
	}
	return work, "Your checkout has uncommitted changes. Commit them and run 'termlings land'.", err
}
