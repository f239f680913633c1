package delivery

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/usage"
)

// A simulation is a runtime, a person, a queue and a clock. Its runtime behaves as
// Claude Code and Codex have been seen to.
type simulation struct {
	t       *testing.T
	random  *rand.Rand
	now     time.Time
	machine *Machine
	report  Report
	events  []string

	// What outlasts a crash.
	queue        []mail.Item
	progress     mail.Progress
	conversation []string // the ids of the mail that the model has
	sent         map[string]bool
	// actedOn has the mail that was in the conversation when a turn ended well or a person took over.
	actedOn, setAside map[string]bool
	poisoned          map[string]bool
	overBudget        bool
	alerts            int
	toldReadyTo       time.Time

	runtime
}

func newSimulation(t *testing.T, random *rand.Rand) *simulation {
	return &simulation{t: t, random: random, now: time.Unix(1e9, 0),
		sent: map[string]bool{}, actedOn: map[string]bool{}, setAside: map[string]bool{}, poisoned: map[string]bool{}}
}

// A runtime is what a crash loses.
type runtime struct {
	screen  Screen
	stalled bool
	input   []typed
	// composer has what has been pasted and not submitted, and draft says that a person has added to it.
	composer []string
	draft    bool
	// prompt began the turn, and is not in the conversation until the model has been called.
	prompt, steered  []string
	recorded, spoken bool
	edited           bool
	editsWhenTyped   int
	hung, byPerson   bool
}

type typed struct {
	ids []string
	key Key
}

func (s *simulation) logf(format string, args ...any) {
	s.events = append(s.events, fmt.Sprintf(format, args...))
}

func (s *simulation) fail(format string, args ...any) {
	s.t.Helper()
	s.t.Fatalf("%s\nreport %+v\nafter: %s", fmt.Sprintf(format, args...), s.report, strings.Join(s.events[max(len(s.events)-40, 0):], "; "))
}

func (s *simulation) Look() Screen {
	screen := s.screen
	screen.Composer = Empty
	if len(s.composer) > 0 || s.draft {
		screen.Composer = Holding
	}
	return screen
}

func (s *simulation) Type(_ Screen, text string, key Key) bool {
	s.logf("typed %q and key %d", text, key)
	switch {
	case s.draft && key != Interrupt:
		s.fail("typed into a person's draft")
	case s.screen.Obstacle != "" && key != Interrupt:
		s.fail("typed into a dialog")
	case s.overBudget && text != "" && !s.screen.InTurn && len(s.composer) == 0:
		s.fail("started a turn past the budget")
	}
	s.editsWhenTyped = s.screen.Edits
	s.input = append(s.input, typed{strings.Fields(text), key})
	return true
}

func (s *simulation) Unread() bool                { return len(s.input) > 0 }
func (s *simulation) Restart(string)              { s.hung = true }
func (s *simulation) Renew(string)                {}
func (s *simulation) Envelope(i mail.Item) string { return i.ID }
func (s *simulation) Began([]mail.Item)           {}
func (s *simulation) Ended([]mail.Item, Ending)   {}
func (s *simulation) Tasks() []string             { return nil }
func (s *simulation) Stalled() string             { return "" }
func (s *simulation) Nudge(string)                {}
func (s *simulation) GiveUp(string)               {}

func (s *simulation) Alert(presence.State, string) { s.alerts++ }

func (s *simulation) TellReady(from, to time.Time) {
	if from.After(s.toldReadyTo) {
		s.fail("it has passed over the changes of tasks before %v", from)
	}
	s.toldReadyTo = to
}

func (s *simulation) Remember(p mail.Progress) {
	p.Strikes = maps.Clone(p.Strikes)
	s.progress = p
}

func (s *simulation) Cause(message string) runtimes.Failure {
	if message == "limit" {
		return runtimes.Failure{Message: message, Status: 429, Resets: s.now.Add(time.Hour)}
	}
	status, _ := strconv.Atoi(message)
	return runtimes.Failure{Message: message, Status: status}
}

func (s *simulation) Budget() *usage.Limit {
	if s.overBudget {
		return &usage.Limit{Reason: "budget"}
	}
	return nil
}

func (s *simulation) Waiting(inHand []mail.Item) (q Queue, err error) {
	batch, _, _ := s.Reserve(inHand, false)
	for _, item := range batch {
		q.Any = true
		if q.Urgency != mail.Interrupt {
			q.Urgency = cmp.Or(item.Urgency, q.Urgency)
		}
	}
	return q, nil
}

func (s *simulation) Reserve(inHand []mail.Item, onlyUrgent bool) (batch []mail.Item, release func(), err error) {
	const batchSize = 3
	for _, urgent := range []bool{true, false} {
		for _, item := range s.queue {
			if urgent == (item.Urgency != mail.Usual) && (urgent || !onlyUrgent) && !slices.Contains(mail.IDs(inHand), item.ID) {
				batch = append(batch, item)
			}
		}
	}
	return batch[:min(len(batch), batchSize)], func() {}, nil
}

func (s *simulation) remove(items []mail.Item) {
	s.queue = slices.DeleteFunc(s.queue, func(item mail.Item) bool { return slices.Contains(mail.IDs(items), item.ID) })
}

func (s *simulation) Finish(items []mail.Item) error {
	for _, item := range items {
		if !s.actedOn[item.ID] {
			s.fail("%s has left the queue before a turn on it had ended well", item.ID)
		}
	}
	if s.random.IntN(30) == 0 {
		return syscall.ENOSPC
	}
	s.remove(items)
	return nil
}

func (s *simulation) SetAside(items []mail.Item, _ string) error {
	for _, item := range items {
		s.setAside[item.ID] = true
	}
	s.remove(items)
	return nil
}

func (s *simulation) InConversation([]mail.Item, bool) map[string]bool {
	has := map[string]bool{}
	for _, id := range s.conversation {
		has[id] = true
	}
	return has
}

func (s *simulation) draw() { s.screen.OutputAt = s.now }

func (s *simulation) give(ids []string) {
	for _, id := range ids {
		if slices.Contains(s.conversation, id) {
			s.fail("the model has been given %s twice", id)
		}
		s.conversation = append(s.conversation, id)
	}
}

func (s *simulation) submit() {
	if len(s.composer) == 0 && !s.draft {
		return
	}
	if s.screen.InTurn {
		s.steered = append(s.steered, s.composer...)
	} else {
		s.prompt = s.composer
		s.edited = s.draft || s.screen.Edits != s.editsWhenTyped
		s.recorded = false
		s.spoken = false
		s.screen.InTurn = true
		s.screen.Turns++
	}
	s.composer = nil
	s.draft = false
}

func (s *simulation) endTurn(how Ending, message string) {
	s.logf("turn ends %d %s", how, message)
	s.screen.InTurn = false
	s.screen.Obstacle = ""
	s.screen.Ending = how
	s.screen.Message = message
	if how == Well || how == Interrupted && s.byPerson {
		for _, id := range s.conversation {
			s.actedOn[id] = true
		}
	}
	// What was steered in too late starts a turn of its own, or is dropped.
	if late := s.steered; len(late) > 0 && s.random.IntN(3) > 0 && how == Well {
		s.input = append(s.input, typed{late, Submit})
	}
	s.steered = nil
	s.draw()
}

func (s *simulation) interrupt(byPerson bool) {
	s.byPerson = byPerson
	if !s.screen.InTurn {
		return
	}
	if !s.spoken && !s.draft && len(s.composer) == 0 && s.random.IntN(2) == 0 { // as Claude Code does
		s.conversation = slices.DeleteFunc(s.conversation, func(id string) bool { return slices.Contains(s.prompt, id) })
		s.composer = s.prompt
		s.draft = s.edited
	}
	s.endTurn(Interrupted, "")
}

// run lets the runtime do one thing. With faults it may go wrong.
func (s *simulation) run(faults bool) {
	switch roll := s.random.IntN(12); {
	case s.stalled:
	case len(s.input) > 0:
		in := s.input[0]
		s.input = s.input[1:]
		s.draw()
		if faults && roll == 0 && in.key == Submit {
			s.logf("swallowed")
			return
		}
		s.composer = append(slices.Clone(s.composer), in.ids...)
		if in.key == Interrupt {
			s.interrupt(false)
		} else if !faults || roll != 1 || in.key == Steer {
			s.submit()
		}
	case !s.screen.InTurn || s.screen.Obstacle != "":
	case !s.recorded:
		s.recorded = true
		s.give(s.prompt)
	case slices.ContainsFunc(s.prompt, func(id string) bool { return s.poisoned[id] }) && !s.spoken:
		s.crash()
	case s.overBudget:
		s.endTurn(Failed, "402")
	case faults && roll < 3:
		s.endTurn(Failed, []string{"429", "400", "limit"}[roll])
	case faults && roll == 3:
		s.screen.Obstacle = "it asks"
		s.screen.Dialogs++
	case !s.spoken || roll < 6:
		s.spoken = true
		s.give(s.steered)
		s.steered = nil
	default:
		s.endTurn(Well, "")
	}
}

func (s *simulation) start(crash string) {
	s.logf("start %q", crash)
	s.runtime = runtime{screen: Screen{Reports: true, Steers: true, Interrupts: true, OutputAt: s.now}}
	s.machine = New(s, Start{Progress: s.progress, Resumed: true, Crash: crash, Pace: 1}, s.now)
}

// crash also drops a poisoned prompt, on which the runtime dies before it has saved it.
func (s *simulation) crash() {
	if s.screen.InTurn && !s.spoken {
		s.conversation = slices.DeleteFunc(s.conversation, func(id string) bool { return slices.Contains(s.prompt, id) })
	}
	s.start("it crashed")
}

func (s *simulation) send() {
	item := mail.Item{ID: fmt.Sprint("m", len(s.sent)), Urgency: []mail.Urgency{mail.Now, mail.Interrupt, "", "", "", ""}[s.random.IntN(6)]}
	s.logf("sent %s %s", item.ID, item.Urgency)
	s.sent[item.ID] = true
	s.poisoned[item.ID] = s.random.IntN(25) == 0
	s.queue = append(s.queue, item)
}

// disturb is whatever else may happen. A person types only at a program that listens.
func (s *simulation) disturb() {
	listens := !s.stalled && len(s.input) == 0
	switch roll := s.random.IntN(70); {
	case roll < 6:
		s.send()
	case roll == 6:
		s.stalled = !s.stalled
		s.logf("stalled %v", s.stalled)
	case roll == 7:
		s.crash()
	case roll == 8:
		s.start("")
	case roll == 9 && listens:
		s.logf("Esc")
		s.interrupt(true)
	case roll == 10 && listens:
		s.logf("draft")
		s.draft = true
		s.screen.Edits++
	case roll == 11 && listens && (s.draft || len(s.composer) > 0):
		s.logf("cleared")
		s.draft = false
		s.composer = nil
		s.screen.Edits++
	case roll == 12 && listens && s.draft && s.screen.Obstacle == "":
		s.logf("Enter")
		s.submit()
	case roll == 13:
		s.overBudget = !s.overBudget
	case roll < 20:
		s.screen.Obstacle = ""
	case roll == 20:
		s.now = s.now.Add(13 * time.Second)
	}
}

func (s *simulation) step() {
	s.now = s.now.Add(time.Duration(s.random.IntN(400)) * time.Millisecond)
	s.report = s.machine.Beat(s.now)
	if s.hung {
		s.start("it hung")
		return
	}
	looksIdle := s.report.State == "" && s.report.Held == "" && !s.screen.InTurn
	switch {
	case looksIdle && len(s.queue) > 0:
		s.fail("it looks idle and well, with mail undone")
	case looksIdle && s.overBudget:
		s.fail("it looks idle and well, past its budget")
	case looksIdle && s.screen.Turns > 0 && s.screen.Ending == Failed:
		s.fail("it looks idle and well, after a turn that failed")
	}
}

var seedCount = flag.Uint64("seeds", 2000, "how many nights to simulate")

func TestEachMessageIsActedOnOnceOrReported(t *testing.T) {
	var actedOn, setAside int
	seeds := []uint64{27312} // late mail is left in the composer after a person's turn
	for seed := range *seedCount {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		s := newSimulation(t, rand.New(rand.NewPCG(seed, 20)))
		s.logf("seed %d", seed)
		s.start("")
		for range 150 {
			s.disturb()
			s.step()
			s.run(true)
			s.step()
		}
		// The night calms down, and whoever has left a draft or a dialog sees to it.
		s.stalled = false
		s.overBudget = false
		for round := 0; len(s.queue) > 0; round++ {
			if round == 2000 {
				s.fail("seed %d: %d messages are stuck", seed, len(s.queue))
			}
			s.screen.Obstacle = ""
			if s.draft {
				s.submit()
				s.step()
			}
			s.now = s.now.Add(time.Duration(round) * time.Second / 10)
			s.run(false)
			s.step()
		}
		for id := range s.sent {
			if !s.actedOn[id] && !s.setAside[id] {
				s.fail("seed %d: %s was neither acted on nor reported", seed, id)
			}
		}
		actedOn += len(s.sent) - len(s.setAside)
		setAside += len(s.setAside)
	}
	if setAside == 0 || actedOn < 5*setAside {
		t.Errorf("%d messages were acted on, and %d set aside", actedOn, setAside)
	}
}
