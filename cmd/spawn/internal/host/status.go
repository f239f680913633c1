package host

import (
	"cmp"
	"os"
	"sync"
	"time"

	"termlings/cmd/spawn/internal/delivery"
	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/screen"
	"termlings/lib/sys/text"
	"termlings/lib/team/presence"
	"termlings/lib/team/workspace"
)

const (
	typingIdle    = 3500 * time.Millisecond // the flag clears after this much quiet
	typingRewrite = 1500 * time.Millisecond // and is refreshed no more often than this
)

// A status keeps the agent's session and typing files in step with its terminal.
type status struct {
	ws workspace.Dir
	// rested gets a value when a turn has ended.
	rested changes

	mu         sync.Mutex
	session    presence.Session
	published  presence.Session
	withdrawn  bool
	flag       typingFlag
	turnsEnded int
}

func newStatus(p plan.Plan, runtimePID int) *status {
	return &status{ws: p.Workspace, rested: make(changes, 1), session: presence.Session{
		ID: p.Caller.Session, Name: p.Caller.Name, DNA: p.Caller.DNA, Slug: p.Caller.Slug, JoinedAt: time.Now().UnixMilli(),
		Runtime: p.Record.Runtime, LauncherPID: os.Getpid(), RuntimePID: runtimePID,
	}}
}

// steadyFor is how long it takes silence alone to change something.
func (s *status) steadyFor(seen observation) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	steady := presence.Heartbeat
	if s.flag.on {
		steady = typingIdle - time.Since(s.flag.activeAt)
	}
	if left := dialogSilence - time.Since(seen.outputAt); s.session.State == presence.Unknown && seen.reportsState && left > 0 {
		steady = min(steady, left)
	}
	return steady
}

func (s *status) current() presence.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

func (s *status) beat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.published = presence.Session{}
	if _, found := presence.Typing(s.ws, s.session.ID); !found {
		s.writeFlag(s.flag.on)
	}
}

// show writes whatever has changed. What the machine reports holds unless the terminal
// shows a turn or a dialog.
func (s *status) show(seen observation, report delivery.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.withdrawn {
		return
	}
	state, why := classify(seen)
	s.session.Rule = ruleFor(seen)
	s.session.Report = describe(seen.report)
	s.session.Held = report.Held
	s.session.Until = 0
	s.session.Refused = false
	if report.State != "" && state != presence.Blocked && (state != presence.Working || report.State == presence.Failed) {
		state = report.State
		s.session.Rule = cmp.Or(map[presence.State]presence.Rule{presence.Failed: presence.ByFailedTurn, presence.Limited: presence.ByLimit}[state], presence.ByMailInHand)
		s.session.Refused = report.Refused
		why = cmp.Or(report.Why, "it reports a turn in progress")
		if !report.Until.IsZero() {
			s.session.Until = report.Until.UnixMilli()
		}
	}
	if state != s.session.State {
		s.session.Since = time.Now().UnixMilli()
	}
	s.session.State, s.session.Why = state, why
	stored := func() bool { typing, found := presence.Typing(s.ws, s.session.ID); return typing || !found }
	if s.flag.advance(seen, time.Now(), stored) {
		s.writeFlag(s.flag.on)
		if !s.flag.on && !seen.reported { // silence is the only sign of this program's turns
			s.rested.announce()
		}
	}
	if state != presence.Working && !seen.inTurn && seen.turns > s.turnsEnded {
		s.turnsEnded = seen.turns
		s.rested.announce()
	}
	if s.session != s.published {
		s.published = s.session
		if err := presence.Publish(s.ws, s.session); err != nil {
			diag.Warnf("%v", err)
		}
	}
}

func (s *status) writeFlag(on bool) {
	if err := presence.SetTyping(s.ws, s.session.ID, on); err != nil {
		diag.Warnf("%v", err)
	}
}

func (s *status) withdraw() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.withdrawn = true
	presence.Withdraw(s.ws, s.session.ID)
}

// ruleFor returns what decides the state that the terminal shows.
func ruleFor(seen observation) presence.Rule {
	switch {
	case seen.atStartupDialog():
		return presence.ByStartupDialog
	case !seen.reported && seen.reportsState:
		return presence.ByStart
	case !seen.reported:
		return presence.ByNoReport
	}
	return presence.ByReport
}

func describe(report screen.Report) string {
	words := report.State
	if report.Kind != "" {
		words += " (" + report.Kind + ")"
	}
	return text.Cut(text.Line(words), 80)
}

// classify goes by what the program reports. Silence is no evidence of idleness.
func classify(seen observation) (presence.State, string) {
	detail := func(why string) string {
		if seen.report.Message == "" {
			return why
		}
		return why + ": " + text.Cut(text.Line(seen.report.Message), 200)
	}
	switch ruleFor(seen) {
	case presence.ByStartupDialog:
		return presence.Blocked, "it has stopped at a start-up dialog, such as sign-in"
	case presence.ByStart:
		return presence.Unknown, "it is starting"
	case presence.ByNoReport:
		return presence.Unknown, "the program does not report its state"
	}
	switch seen.report.State {
	case "working":
		return presence.Working, detail("it reports a turn in progress")
	case "idle":
		return presence.Idle, "it reports that it is ready"
	case "done", "error": // the machine says what follows from an error
		return presence.Idle, "it reports that its turn is done"
	case "blocked":
		switch seen.report.Kind {
		case "permission":
			return presence.Blocked, detail("it asks for permission")
		case "question":
			return presence.Blocked, detail("it asks a question")
		}
		return presence.Blocked, detail("it waits for a person")
	}
	return presence.Unknown, "it reports the state " + text.Cut(text.Line(seen.report.State), 40)
}

// A typingFlag follows activity that input or mail set off.
type typingFlag struct {
	on                 bool
	inputAt, drewAt    time.Time // the latest that it has accounted for
	activeAt, storedAt time.Time
}

// advance reports whether the flag must be written. Stored says whether the
// file still has it on, which it does not once the agent has sent a message.
func (f *typingFlag) advance(seen observation, now time.Time, stored func() bool) (write bool) {
	input, output := seen.inputAt.After(f.inputAt), seen.drewAt.After(f.drewAt)
	f.inputAt, f.drewAt = seen.inputAt, seen.drewAt
	due := now.Sub(f.storedAt) >= typingRewrite
	if f.on && (input || output && due) && !stored() {
		f.on = false
		f.storedAt = now
		due = false
	}
	// A turn that input began keeps the flag armed across its pauses and messages.
	inTurn := seen.report.State == "working" && !seen.inputAt.IsZero()
	switch {
	case input, output && (f.on || inTurn && due):
		write = !f.on || due
		f.on = true
		f.activeAt = now
	case f.on && now.Sub(f.activeAt) >= typingIdle:
		write, f.on = true, false
	}
	if write {
		f.storedAt = now
	}
	return write
}
