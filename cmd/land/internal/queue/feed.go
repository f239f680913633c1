package queue

import (
	"fmt"
	"strings"

	"termlings/lib/app/landings"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// logDeed adds to the feed a deed, which is read after the actor's name.
func logDeed(ws workspace.Dir, actor roster.Caller, l landings.Landing, kind, deed string) {
	activity.Log(ws, actor, activity.Entry{App: "land", Kind: kind, Text: deed, Meta: struct {
		LandingID string `json:"landingId"`
	}{l.ID}})
}

// logOutcome leaves a rejection to [Reject], which knows whose it is.
func logOutcome(ws workspace.Dir, l landings.Landing) {
	if l.State == landings.Rejected {
		return
	}
	actor := author(ws, l)
	if l.Undoes != "" {
		actor = agentNamed(ws, strings.TrimPrefix(l.By, "agent:"))
		if l.By == roster.OperatorAddress {
			actor = roster.Caller{Member: roster.Operator(ws)}
		}
	}
	logDeed(ws, actor, l, string(l.State), outcome(l))
}

func outcome(l landings.Landing) string {
	switch {
	case l.State == landings.Superseded:
		return "replaced a landing with a newer one"
	case l.State == landings.Passed:
		return fmt.Sprintf("passed a dry run on %s: %s", l.Target, Subjects(l))
	case l.State != landings.Landed:
		return fmt.Sprintf("could not land on %s: %s", l.Target, text.Line(l.Reason))
	case len(l.Commits) == 0:
		return "had nothing to land: " + l.Reason
	}
	return fmt.Sprintf("landed %s on %s: %s", text.Count(len(l.Commits), "commit"), l.Target, Subjects(l))
}
