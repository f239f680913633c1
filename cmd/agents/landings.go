package main

import (
	"errors"
	"fmt"
	"slices"

	"termlings/lib/app/landings"
	"termlings/lib/sys/diag"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// landingsOf returns the undecided landings that agent wrote or must review.
func landingsOf(ws workspace.Dir, agent roster.Member) ([]landings.Landing, error) {
	open, err := landings.Open(ws)
	return slices.DeleteFunc(open, func(l landings.Landing) bool {
		return l.State.Final() || l.Agent != agent.Slug && l.Reviewer != agent.Address()
	}), err
}

func checkLandings(ws workspace.Dir, agent roster.Member, force bool) error {
	open, err := landingsOf(ws, agent)
	if err != nil || force || len(open) == 0 {
		return err
	}
	return diag.Hint(fmt.Errorf("%s has a part in the open landing %s", agent.Slug, open[0].ID),
		"let it end, or see 'termlings land show %s' and approve or reject it", open[0].ID)
}

// settleLandings ends the landings of an agent that is gone, and queues those
// that it was to review again, so that they get another reviewer.
func settleLandings(ws workspace.Dir, agent roster.Member) error {
	open, err := landingsOf(ws, agent)
	if err != nil || len(open) == 0 {
		return err
	}
	for _, l := range open {
		_, err := landings.Update(ws, l.ID, func(l *landings.Landing) error {
			switch {
			case l.Reviewer == agent.Address():
				l.State = landings.Queued
				l.Reviewer = ""
			case l.Agent == agent.Slug && l.State != landings.Moving:
				l.State = landings.Rejected
				l.Reason = agent.Slug + " was removed from the team"
			}
			return nil
		})
		if err != nil && !errors.Is(err, landings.ErrDecided) {
			return err
		}
	}
	return landings.Start(ws)
}
