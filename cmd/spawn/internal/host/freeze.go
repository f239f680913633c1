package host

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"termlings/lib/sys/proc"
	"termlings/lib/team/alert"
	"termlings/lib/team/presence"
)

const (
	// stoppedTime is how long a runtime may stay stopped in a turn before it is restarted.
	stoppedTime = 5 * time.Minute
	// One that draws nothing and runs no command shows as failed after silentTime, and is
	// restarted silentGrace later. The known runtimes draw many times a second.
	silentTime  = 10 * time.Minute
	silentGrace = 20 * time.Minute
	// stillTime is how long a turn may show no new words before the operator is told. That
	// may be a long command as well as a hang behind a spinner, so nothing is ended.
	stillTime = time.Hour
)

// signs are what a heartbeat finds of a turn.
type signs struct {
	// isStopped is about the runtime's own processes.
	isStopped bool
	outputAt  time.Time
	// runsCommand is asked only after a long silence.
	runsCommand func() bool
	// words are those on the screen, without spinners and timers.
	words string
}

// A freeze follows whether a turn has stopped moving. The zero value says that it has not.
type freeze struct {
	why       string
	restartAt time.Time

	words   string
	wordsAt time.Time
	told    bool
}

// take reports, once, that the turn has shown nothing new for [stillTime].
func (f *freeze) take(s signs, now time.Time) (isStill bool) {
	var why string
	var patience time.Duration
	switch {
	case s.isStopped:
		why = "its program was stopped by a signal in the middle of a turn"
		patience = time.Duration(float64(stoppedTime) * Pace())
	case now.Sub(s.outputAt) >= silentTime && !s.runsCommand():
		why = "its program fell silent in the middle of a turn"
		patience = silentGrace
	}
	if why != f.why {
		f.why = why
		f.restartAt = now.Add(patience)
	}
	if s.words != f.words || f.wordsAt.IsZero() {
		f.words = s.words
		f.wordsAt = now
		f.told = false
	}
	isStill = !f.told && now.Sub(f.wordsAt) >= stillTime
	f.told = f.told || isStill
	return isStill
}

func (f *freeze) isDue(now time.Time) bool { return f.why != "" && !now.Before(f.restartAt) }

// wordsOf drops the units of a timer with its digits.
func wordsOf(screen string) string {
	words := strings.FieldsFunc(screen, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return len(word) == 1 }), " ")
}

// family returns the program and all below it.
func (h *host) family() []int { return append(proc.Descendants(h.program.Pid()), h.program.Pid()) }

// runsCommand takes any process that the runtime did not start with for one.
func (a *attendant) runsCommand() bool {
	return slices.ContainsFunc(a.family(), func(pid int) bool { return !slices.Contains(a.ownProcesses, pid) })
}

// mindFreeze is for each heartbeat.
func (a *attendant) mindFreeze(now time.Time) {
	seen := a.terminal.observe()
	if state, _ := classify(seen); state != presence.Working {
		a.freeze = freeze{}
		return
	}
	found := signs{isStopped: slices.ContainsFunc(a.ownProcesses, proc.IsStopped), outputAt: seen.outputAt, runsCommand: a.runsCommand, words: wordsOf(a.terminal.text())}
	if a.freeze.take(found, now) {
		tellOperator(a.ws, alert.Blocked, a.slug, fmt.Sprintf("agent:%s has shown nothing new for an hour, in the middle of a turn. "+
			"Look with 'termlings attach %[1]s'; 'termlings spawn %[1]s --respawn' starts it again in its conversation.", a.slug))
	}
	if a.freeze.isDue(now) {
		a.Restart(a.freeze.why)
	}
}
