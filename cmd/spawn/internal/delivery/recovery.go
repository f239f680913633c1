package delivery

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/runtimes"
)

// Each failure is some strikes against the mail in hand, and against the agent. At
// mostStrikes the mail is set aside, and the agent's tasks go to somebody else.
const (
	passingStrikes = 1 // such as a provider's overload; about three hours of those
	crashStrikes   = 3
	lastingStrikes = 5 // the request itself was refused
	mostStrikes    = 15
	agentKey       = "agent"
)

// backOff is the wait after each failure in a row. The last one repeats.
var backOff = []time.Duration{5 * time.Second, 15 * time.Second, time.Minute, 3 * time.Minute, 10 * time.Minute, 20 * time.Minute}

// alertAfter is the failure in a row of which the operator hears.
const alertAfter = 3

// A trouble lasts from a failed turn to the next good one.
type trouble struct {
	state    presence.State
	why      string
	cause    string
	failures int
	// refusals counts those of the key or account in a row. One may be a login that is renewed.
	refusals int
	// until is shown, and retryAt is when the next turn may start. Both are zero once
	// the machine has given up. A person's new mail is tried at once.
	until, retryAt time.Time
	lastPerson     string
}

// standing returns the state of an agent at rest.
func (m *Machine) standing() Report {
	if m.limit != nil {
		return Report{State: presence.Limited, Why: m.limit.Reason, Until: m.limit.Until}
	}
	return Report{State: m.trouble.state, Why: m.trouble.why, Until: m.trouble.until, Refused: m.trouble.refusals > 1}
}

func (m *Machine) fail(s Screen) {
	failed := m.hand
	m.letGo(s)
	if m.limit = m.world.Budget(); m.limit != nil {
		m.unfinishedBecause = "the budget was used up, and now there is more"
		return
	}
	cause := m.world.Cause(s.Message)
	t := &m.trouble
	queue, _ := m.world.Waiting(m.inHand())
	t.lastPerson = queue.LastPerson
	t.cause = cmp.Or(cause.Message, "it gave no reason")
	t.refusals++
	if strikesFor(cause.Status) != 0 || cause.Resets.After(m.now) {
		t.refusals = 0
	}
	if cause.Resets.After(m.now) {
		m.waitForReset(cause)
		return
	}
	m.unfinishedBecause = "it failed (" + t.cause + ")"
	t.state = presence.Failed
	t.why = "its last turn failed: " + t.cause
	t.retryAt = m.now.Add(m.scaled(backOff[min(t.failures, len(backOff)-1)]))
	t.until = t.retryAt
	t.failures++
	strikes := strikesFor(cause.Status)
	for _, id := range append(mail.IDs(failed), agentKey) {
		m.progress.Strike(id, strikes)
	}
	if m.progress.Strikes[agentKey] >= mostStrikes {
		m.giveUp(failed, cause.Status)
	} else if t.failures == alertAfter || t.refusals == 1 {
		m.world.Alert(t.state, t.why)
	}
	m.remember(false)
}

func strikesFor(status int) int {
	switch status {
	case 401, 402, 403: // the operator's key or account, which is no fault of the mail's
		return 0
	case 400, 404, 413, 422:
		return lastingStrikes
	}
	return passingStrikes
}

func (m *Machine) waitForReset(cause runtimes.Failure) {
	t := &m.trouble
	m.unfinishedBecause = "a usage limit was reached, and is over now"
	isNews := t.state != presence.Limited
	t.state = presence.Limited
	t.why = "it has reached a usage limit: " + t.cause
	t.until = cause.Resets
	t.retryAt = cause.Resets.Add(m.scaled(cause.Margin))
	if isNews {
		m.world.Alert(t.state, t.why)
	}
}

// giveUp leaves the agent failed until some later mail has a good turn.
func (m *Machine) giveUp(failed []mail.Item, status int) {
	t := &m.trouble
	m.world.GiveUp(fmt.Sprintf("its turn failed %d times in a row: %s", t.failures, t.cause))
	m.progress.Unfinished = false
	m.progress.Clear(agentKey)
	t.failures = 0
	m.setAside(m.hopeless(failed))
	// What the provider refuses is in the conversation, and would fail each later turn.
	if strikesFor(status) == lastingStrikes && status != 404 {
		m.world.Renew("its provider refuses its conversation, so it has a new one")
	}
}

// forgetRetry is for an agent with nothing left to try, as when its queue was cleared.
func (m *Machine) forgetRetry() {
	t := &m.trouble
	switch {
	case t.state == presence.Failed:
		t.until = time.Time{}
	case !m.now.Before(t.retryAt): // any limit is over
		*t = trouble{}
	}
	if len(m.progress.Typed) > 0 && len(m.unremoved) == 0 {
		m.progress.Typed = nil
		m.remember(false)
	}
}

func (m *Machine) hopeless(items []mail.Item) []mail.Item {
	return slices.DeleteFunc(slices.Clone(items), func(item mail.Item) bool { return m.progress.Strikes[item.ID] < mostStrikes })
}

func (m *Machine) setAside(items []mail.Item) Report {
	m.trouble.until = time.Time{}
	m.trouble.retryAt = time.Time{}
	report := m.standing()
	if len(items) == 0 {
		return report
	}
	if err := m.world.SetAside(items, cmp.Or(m.trouble.cause, "each turn on it failed")); err != nil {
		report.Held = err.Error()
		return report
	}
	for _, item := range items {
		m.progress.Clear(item.ID)
	}
	m.progress.Unfinished = false
	m.remember(false)
	report.Held = handingOver
	report.Wake = m.now
	return report
}

const (
	// nudgeAfter is how long an agent may be idle on a task, and releaseAfter how long
	// again once it has been nudged.
	nudgeAfter   = 20 * time.Second
	releaseAfter = 10 * time.Minute
	recheckAfter = time.Minute
	// sendTime is how long after a change of tasks its own mail may take.
	sendTime = 5 * time.Second
)

// mindReady is for any program that has nothing to be handed.
func (m *Machine) mindReady() {
	if m.now.Before(m.readyCheck) {
		return
	}
	m.readyCheck = m.now.Add(m.scaled(nudgeAfter))
	from := m.readyUntil
	m.readyUntil = m.now.Add(-sendTime)
	m.world.TellReady(from, m.readyUntil)
}

// mindTask is for an agent that has nothing to be handed.
func (m *Machine) mindTask(s Screen) {
	isIdle := s.Reports && obstacle(s).Held == "" && m.trouble.state == "" && m.limit == nil
	if !isIdle || m.idleCheck.IsZero() || m.now.Before(m.idleCheck) {
		return
	}
	m.idleCheck = m.now.Add(m.scaled(recheckAfter))
	switch task := m.world.Stalled(); {
	case task == "" && len(m.world.Tasks()) == 0: // a task comes with mail
		m.idleCheck = time.Time{}
	case task == "":
		m.stalledSince = time.Time{}
	case task != m.progress.Nudged:
		m.world.Nudge(task)
		m.progress.Nudged = task
		m.remember(false)
	case m.stalledSince.Before(m.since):
		m.stalledSince = m.now
	case m.now.Sub(m.stalledSince) >= m.scaled(releaseAfter):
		m.world.GiveUp("it stayed idle on its task after a reminder")
		m.progress.Nudged = ""
		m.remember(false)
	}
}
