package queue

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/requests"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// nextReviewer returns the address of whoever has yet to approve, or "".
func (a *attempt) nextReviewer(guarded []string) string {
	if a.Undoes != "" && a.By == roster.OperatorAddress {
		return ""
	}
	approved := func(by string, paths []string) bool {
		return slices.ContainsFunc(a.Approvals, func(yes landings.Approval) bool {
			unseen := slices.ContainsFunc(paths, func(path string) bool { return !slices.Contains(yes.Guarded, path) })
			return (yes.By == by || yes.By == roster.OperatorAddress) && !unseen
		})
	}
	if reviewer := a.namedReviewer(); reviewer != "" && !approved(reviewer, nil) {
		return reviewer
	}
	if len(guarded) > 0 && !approved(roster.OperatorAddress, guarded) {
		return roster.OperatorAddress
	}
	return ""
}

// namedReviewer is the operator where the setting names the author, or nobody.
func (a *attempt) namedReviewer() string {
	if a.settings.Review == "" {
		return ""
	}
	agent, err := roster.FindAgent(a.ws, a.settings.Review)
	if err != nil || roster.IsOperator(a.settings.Review) || agent.Slug == a.Agent || a.Undoes != "" && agent.Address() == a.By {
		return roster.OperatorAddress
	}
	return agent.Address()
}

// askForReview asks first and stores afterwards, so a crash cannot leave a landing
// that nobody knows of.
func (a *attempt) askForReview(reviewer string) error {
	asking := a.Landing
	asking.State = landings.InReview
	asking.Reviewer = reviewer
	asking.Request = ""
	if reviewer == roster.OperatorAddress {
		request, err := requests.AskToLand(a.ws, author(a.ws, asking), a.ID, question(asking))
		if err != nil {
			return err
		}
		asking.Request = request.ID
	}
	err := a.save(func(l *landings.Landing) {
		l.State = asking.State
		l.Reason = ""
		l.Reviewer = asking.Reviewer
		l.Request = asking.Request
	})
	if err == nil {
		tell(a.ws, asking, reviewer, "review")
		noteOffline(a.ws, asking)
	}
	return err
}

// noteOffline tells those who can start the reviewer that it is not running.
func noteOffline(ws workspace.Dir, l landings.Landing) {
	slug, isAgent := strings.CutPrefix(l.Reviewer, "agent:")
	if _, running := launcher.Running(ws, slug); running || !isAgent {
		return
	}
	news := fmt.Sprintf("[LAND] %s waits for the review of %s, who is not running. Start it with 'termlings spawn %[2]s'.", l.ID, slug)
	mail.Notify(ws, mail.Workspace(), roster.OperatorAddress, news+" Or review it yourself. "+NextStep(l, roster.OperatorAddress))
	team, _ := roster.Load(ws)
	reviewer, _ := roster.Read(ws, roster.Agent, slug)
	for _, agent := range team.Agents {
		if agent.Manages && agent.Address() == team.Manager(reviewer) {
			mail.Notify(ws, mail.Workspace(), agent.Address(), news)
		}
	}
}

func question(l landings.Landing) string {
	q := fmt.Sprintf("Land %s on %s: %s?", text.Count(len(l.Commits), "commit"), l.Target, Subjects(l))
	if len(l.Guarded) > 0 {
		q += " It changes what can run on your machine or in CI: " + text.Cut(text.Some(l.Guarded, 20), 2000) + "."
	}
	return q + " See it with: termlings land show " + l.ID
}

func author(ws workspace.Dir, l landings.Landing) roster.Caller { return agentNamed(ws, l.Agent) }

// agentNamed also stands in for an agent that has been removed.
func agentNamed(ws workspace.Dir, slug string) roster.Caller {
	agent, err := roster.Read(ws, roster.Agent, slug)
	if err != nil {
		agent = roster.Member{Kind: roster.Agent, Slug: slug, Name: slug}
	}
	return roster.Caller{Member: agent}
}

func answered(ws workspace.Dir, l landings.Landing) bool {
	if l.Request == "" {
		return false
	}
	request, err := requests.Find(ws, l.Request)
	return err == nil && request.Status != requests.Pending
}

// takeAnswer turns the operator's answer to the request into a decision.
func takeAnswer(ws workspace.Dir, l landings.Landing) error {
	request, err := requests.Find(ws, l.Request)
	if err != nil {
		return err
	}
	operator := roster.Caller{Member: roster.Operator(ws)}
	if request.Response == "yes" {
		_, err = Approve(ws, operator, l.ID)
	} else {
		_, err = Reject(ws, operator, l.ID, cmp.Or(request.Note, "no reason was given"))
	}
	return err
}

// Approve puts a landing that waits for the caller's review back in the queue.
// The operator can approve in any reviewer's place.
func Approve(ws workspace.Dir, caller roster.Caller, id string) (landings.Landing, error) {
	l, err := landings.Update(ws, id, func(l *landings.Landing) error {
		switch {
		case l.State != landings.InReview:
			return fmt.Errorf("%s is %s, and does not wait for a review", l.ID, l.State)
		case caller.Address() == l.Author():
			return diag.Hint(errors.New("nobody approves their own change"), "it waits for %s", awaitedReview(*l))
		case caller.IsAgent() && caller.Address() != l.Reviewer:
			return fmt.Errorf("%s waits for %s", l.ID, awaitedReview(*l))
		}
		l.Approvals = append(l.Approvals, landings.Approval{By: caller.Address(), At: time.Now().UnixMilli(), Guarded: l.Guarded})
		l.State = landings.Queued
		l.Reviewer = ""
		return nil
	})
	if err == nil {
		logDeed(ws, caller, l, "approved", fmt.Sprintf("approved the landing of %s: %s", l.Agent, Subjects(l)))
	}
	return l, err
}

// Reject ends a landing. Its author can withdraw it in the same way.
func Reject(ws workspace.Dir, caller roster.Caller, id, reason string) (landings.Landing, error) {
	who := caller.Address()
	if who == roster.OperatorAddress {
		who = "the operator"
	}
	l, err := landings.Update(ws, id, func(l *landings.Landing) error {
		if l.State == landings.Moving {
			return diag.Hint(fmt.Errorf("%s is landing at this moment", l.ID), "'termlings land undo %s' reverts it", l.ID)
		}
		if err := cmp.Or(caller.May("reject "+l.ID, l.Reviewer, l.Author(), l.By), text.Limit("reason", reason, text.MaxBody)); err != nil {
			return err
		}
		l.State = landings.Rejected
		l.Reason = who + " says: " + reason
		l.Files = nil
		return nil
	})
	if err == nil {
		logDeed(ws, caller, l, string(l.State), fmt.Sprintf("rejected the landing of %s: %s", l.Agent, text.Cut(text.Line(reason), 200)))
	}
	return l, err
}
