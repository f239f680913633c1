package delivery

import (
	"math/rand/v2"
	"testing"
	"time"

	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
)

// calm returns a simulation in which nothing happens unasked.
func calm(t *testing.T) *simulation {
	s := newSimulation(t, rand.New(rand.NewPCG(1, 20)))
	s.start("")
	return s
}

// beginTurn waits until a turn runs whose prompt the model has.
func (s *simulation) beginTurn() {
	for range 100 {
		s.now = s.now.Add(time.Minute)
		s.step()
		s.run(false)
		s.step()
		if s.screen.InTurn && s.recorded {
			s.spoken = true
			return
		}
	}
	s.fail("no turn has begun")
}

func (s *simulation) failTurn(message string) {
	s.beginTurn()
	s.endTurn(Failed, message)
	s.step()
}

func (s *simulation) waitOut() {
	for range 3 {
		s.now = s.now.Add(time.Hour)
		s.report = s.machine.Beat(s.now)
	}
}

// A run waits for as long as a retry is promised.
func TestNoRetryIsPromisedOnceNothingIsLeftToTry(t *testing.T) {
	for message, want := range map[string]presence.State{"500": presence.Failed, "limit": ""} {
		s := calm(t)
		s.queue = []mail.Item{{ID: "m"}}
		s.failTurn(message)
		if s.report.Until.IsZero() {
			s.fail("%s: no retry is planned", message)
		}
		s.queue = nil // the operator clears it
		s.waitOut()
		if s.report.State != want || !s.report.Until.IsZero() || len(s.progress.Typed) > 0 {
			s.fail("%s: it still waits for %v", message, s.progress.Typed)
		}
	}
}

func TestAPersonWhoTakesOverEndsTheTrouble(t *testing.T) {
	s := calm(t)
	s.queue = []mail.Item{{ID: "m"}}
	s.failTurn("500")
	s.beginTurn()
	s.interrupt(true)
	s.waitOut()
	if s.report.State != "" {
		s.fail("it is not idle")
	}
}

func TestARefusedKeyIsToldAtOnceAfterOtherFailures(t *testing.T) {
	s := calm(t)
	s.queue = []mail.Item{{ID: "m"}}
	s.failTurn("500")
	s.failTurn("401")
	if s.alerts != 1 {
		s.fail("%d alerts", s.alerts)
	}
}

func TestAnAgentWithNoTaskKeepsLookingForReadyOnes(t *testing.T) {
	s := calm(t)
	s.waitOut()
	if behind := s.now.Sub(s.toldReadyTo); behind <= 0 || behind > time.Minute {
		s.fail("it has looked up to %v ago", behind)
	}
}
