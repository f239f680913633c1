// Package delivery is the state machine that hands an agent its mail, and keeps each
// message until its turn has ended well. It has no clock, terminal or file of its own.
//
//	resting ──► (pasted) ──► submitted ──► turning ──► resting
//	                            │  ▲          │
//	       lost: resting ◄──────┘  │          ▼
//	                           returned ◄── interrupted ──► resting
//
// Whatever sends it back to resting with its mail undone, be that a failed turn, a lost
// paste or a new launcher, is mended in one way: the conversation is asked for the
// mail. If it is there, the agent is told to go on, and if not, the mail is typed again.
package delivery

import (
	"cmp"
	"slices"
	"time"

	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/usage"
)

type phase int

const (
	// resting has nothing in the program's hands.
	resting phase = iota
	// pasted waits to press Enter, for a program whose composer cannot be seen.
	pasted
	// submitted waits for a turn to begin, or for a program that reports none to read.
	submitted
	turning
	// interrupted waits to see whether the program puts its prompt back in the composer.
	interrupted
	// returned waits to submit that prompt again.
	returned
)

// A Start is what a machine begins with.
type Start struct {
	// Progress is what the last launcher remembered.
	Progress mail.Progress
	// Resumed means that the conversation is the last launcher's.
	Resumed bool
	// Crash says how that one ended, if it was not meant to.
	Crash string
	// Repaired means that this was no fault of the program's or the mail's.
	Repaired bool
	// Opening is typed before any mail.
	Opening string
	// Pace scales the long waits. It is 1 except in tests.
	Pace float64
}

// A Machine serves one run of one program.
type Machine struct {
	world World
	pace  float64
	now   time.Time

	phase phase
	since time.Time // when the phase began
	// mark is the screen as it was then, or when the text was typed.
	mark    Screen
	presses int
	// editsWhenEmpty is the count of edits when the composer was last seen empty in a turn.
	editsWhenEmpty int
	// lastStalled is when the program was last seen not to have taken in what was typed.
	lastStalled time.Time
	// firstReadAt is when a program that reports nothing was first seen to have read mail.
	firstReadAt time.Time
	// typedEarly means that the text was typed before the program first reported its state.
	typedEarly bool

	// hand is the mail that has been typed and is not done.
	hand []mail.Item
	// prompt has the ids of the part of it whose text began the turn.
	prompt []string
	// unremoved is done, and still in the queue because of the disk.
	unremoved []mail.Item
	// takenBack has the ids that the conversation seems to hold, and does not.
	takenBack  map[string]bool
	firstBatch bool
	// interruptedTurn is the turn in which the interrupt key was pressed.
	interruptedTurn int

	progress mail.Progress
	opening  string
	// unfinishedBecause is for the agent, when it is told to go on.
	unfinishedBecause string
	crashed           bool

	trouble trouble
	limit   *usage.Limit
	// idleCheck is when next to look for a stalled task. Zero is never.
	idleCheck    time.Time
	stalledSince time.Time
	// readyCheck is when next to look for ready tasks, and readyUntil is how far the last look went.
	readyCheck, readyUntil time.Time
}

// New returns a machine for a program that is starting.
func New(world World, start Start, now time.Time) *Machine {
	m := &Machine{world: world, pace: start.Pace, now: now, since: now, progress: start.Progress, opening: start.Opening,
		takenBack: map[string]bool{}, firstBatch: true}
	m.progress.InHand = nil
	m.progress.Begun = false
	m.progress.Unfinished = m.progress.Unfinished && start.Resumed
	m.unfinishedBecause = cmp.Or(start.Crash, "you were stopped")
	m.crashed = start.Crash != ""
	if m.crashed && !start.Repaired {
		for _, id := range start.Progress.InHand {
			m.progress.Strike(id, crashStrikes)
		}
		m.trouble.cause = "the agent's program ended on it each time"
	}
	m.idleCheck = now.Add(m.scaled(nudgeAfter))
	m.readyCheck = m.idleCheck
	m.world.Remember(m.progress)
	return m
}

func (m *Machine) scaled(d time.Duration) time.Duration { return time.Duration(float64(d) * m.pace) }

func (m *Machine) enter(p phase, s Screen) {
	m.phase = p
	m.since = m.now
	m.mark = s
	m.presses = 0
	m.typedEarly = false
}

// Beat is [Machine.Step] at a heartbeat, when it also looks at the budget and the disk.
func (m *Machine) Beat(now time.Time) Report {
	m.limit = m.world.Budget()
	m.finish(nil)
	return m.Step(now)
}

// Step does all that can be done now. It must be called after each change of the
// terminal or the queue, and at the report's Wake.
func (m *Machine) Step(now time.Time) Report {
	m.now = now
	s := m.world.Look()
	for {
		before := m.phase
		report := m.step(s)
		// What was just typed shows on a later screen than this one.
		if m.phase == before || m.phase == pasted || m.phase == submitted && report.Held != "" {
			return report
		}
	}
}

func (m *Machine) step(s Screen) Report {
	if m.phase != turning && m.phase != pasted && s.Turns > m.mark.Turns {
		m.begin(s)
		return Report{}
	}
	switch m.phase {
	case pasted:
		return m.pressEnter(s)
	case submitted:
		return m.awaitTurn(s)
	case turning:
		return m.followTurn(s)
	case interrupted:
		return m.awaitReturn(s)
	case returned:
		return m.submitAgain(s)
	}
	return m.rest(s)
}

// aPersons, as the mark's count of edits, says that a person had a hand in the prompt.
const aPersons = -1

// begin is for any turn: one that a person starts carries on whatever is in hand.
func (m *Machine) begin(s Screen) {
	isOurs := m.phase != resting && s.Edits == m.mark.Edits
	if m.phase == resting {
		m.prompt = nil
	} else {
		m.opening = ""
	}
	m.enter(turning, s)
	if !isOurs {
		m.mark.Edits = aPersons
	}
	for _, id := range m.prompt {
		delete(m.takenBack, id)
	}
	m.progress.Unfinished = true
	m.remember(true)
	m.world.Began(m.hand)
}

func (m *Machine) remember(begun bool) {
	m.progress.InHand = mail.IDs(m.hand)
	m.progress.Begun = begun && len(m.hand) > 0
	m.world.Remember(m.progress)
}

func (m *Machine) followTurn(s Screen) Report {
	if s.Composer == Empty && s.Obstacle == "" {
		m.editsWhenEmpty = s.Edits
	}
	if s.InTurn && s.Composer == Empty && m.mark.Edits != aPersons {
		m.mark.Edits = s.Edits // whatever they have typed is gone
	}
	if s.InTurn {
		return m.passUrgent(s)
	}
	switch {
	case s.Ending == Failed:
		m.world.Ended(m.hand, Failed)
		m.fail(s)
	case s.Ending == Interrupted && s.Composer != Unseen && len(m.hand) > 0:
		edits := m.mark.Edits
		m.enter(interrupted, s)
		m.mark.Edits = edits
	default:
		m.succeed(s, s.Ending)
	}
	return Report{}
}

// returnTime is how long after an interruption the prompt may take to come back.
const returnTime = 700 * time.Millisecond

func (m *Machine) awaitReturn(s Screen) Report {
	switch {
	case s.Obstacle != "": // the composer may not show as it is
		m.since = m.now
		return obstacle(s)
	case m.now.Sub(m.since) < returnTime:
	case s.Composer == Holding && s.Edits == m.mark.Edits:
		for _, id := range m.prompt {
			m.takenBack[id] = true
		}
		m.enter(returned, s)
		m.remember(false)
	case m.interruptedTurn == s.Turns: // the turn on the urgent mail carries this on
		m.enter(resting, s)
	default: // the person who interrupted has taken over
		m.succeed(s, Interrupted)
	}
	return Report{State: presence.Working, Why: "its turn was interrupted", Wake: m.since.Add(returnTime)}
}

// succeed ends a turn whose mail needs nothing more.
func (m *Machine) succeed(s Screen, how Ending) {
	done, late := m.splitLate(s)
	m.world.Ended(done, how)
	m.finish(done)
	m.hand = late
	m.progress.Unfinished = false
	m.trouble = trouble{}
	if how == Well {
		m.progress.Clear(agentKey)
	}
	m.idleCheck = m.now.Add(m.scaled(nudgeAfter))
	m.remember(false)
	edits := m.mark.Edits
	if edits == aPersons && how == Well { // their prompt does not come back
		edits = m.editsWhenEmpty
	}
	m.enter(resting, s)
	if len(late) > 0 { // the program may start a turn for those by itself
		m.phase = submitted
		m.mark.OutputAt = time.Time{}
		m.mark.Edits = edits
		m.prompt = mail.IDs(late)
	}
}

// splitLate sets apart the mail that the turn did not get to: it came too late in it, or
// the turn was somebody else's, or was interrupted first.
func (m *Machine) splitLate(s Screen) (done, late []mail.Item) {
	if len(m.hand) == 0 || !s.Reports {
		return m.hand, nil
	}
	has := m.world.InConversation(m.hand, true)
	for _, item := range m.hand {
		if has != nil && !has[item.ID] {
			late = append(late, item)
			m.progress.Strike(item.ID, passingStrikes) // or a runtime that hides its prompts would get it for ever
		} else {
			done = append(done, item)
		}
	}
	return done, late
}

// finish keeps trying only the removal, since typing the mail again would cost a turn.
func (m *Machine) finish(items []mail.Item) {
	m.unremoved = append(m.unremoved, items...)
	if len(m.unremoved) == 0 || m.world.Finish(m.unremoved) != nil {
		return
	}
	for _, item := range m.unremoved {
		m.progress.Clear(item.ID)
	}
	m.unremoved = nil
}

// letGo returns to rest with the mail in hand undone.
func (m *Machine) letGo(s Screen) {
	m.hand = nil
	m.remember(false)
	m.enter(resting, s)
}

func (m *Machine) inHand() []mail.Item { return slices.Concat(m.hand, m.unremoved) }

// End is called once the program has ended. AllRead says that it had read its input.
func (m *Machine) End(now time.Time, allRead bool) {
	m.now = now
	s := m.world.Look()
	if m.phase == submitted && s.Turns > m.mark.Turns {
		m.begin(s)
	}
	endedWell := m.phase == turning && !s.InTurn && s.Ending == Well
	wasRead := m.phase == submitted && !m.mark.Reports && allRead && !m.mayHaveAnswered(s)
	if endedWell || wasRead {
		m.succeed(s, Well)
	}
}
