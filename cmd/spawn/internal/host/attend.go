package host

import (
	"context"
	"os"
	"strconv"
	"time"

	"termlings/cmd/spawn/internal/delivery"
	"termlings/lib/sys/watch"
	"termlings/lib/sys/when"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/usage"
)

// PaceVariable scales the waits of recovery, for tests.
const PaceVariable = "TERMLINGS_RECOVERY_PACE"

// Pace returns the factor on those waits.
func Pace() float64 {
	if pace, err := strconv.ParseFloat(os.Getenv(PaceVariable), 64); err == nil && pace > 0 {
		return pace
	}
	return 1
}

// An attendant steps the machine, and publishes what it says.
type attendant struct {
	*world
	machine *delivery.Machine
	// queueChanged is nil if the queue cannot be watched, and is then read at each heartbeat.
	queueChanged <-chan struct{}
	close        func()
	rescuer      *presence.Rescuer
	freeze       freeze
	// ownProcesses are those that the runtime had when it first reported its state.
	ownProcesses []int
}

func (h *host) newAttendant() *attendant {
	ws, slug := h.plan.Workspace, h.plan.Caller.Slug
	progress := mail.ReadProgress(ws, slug)
	w := &world{host: h, ws: ws, slug: slug, meter: usage.NewMeter(ws), brake: brake{ws: ws, slug: slug, turns: progress.Turns}}
	a := &attendant{world: w, close: func() {}, rescuer: presence.NewRescuer(ws)}
	warned(launcher.SetInline(ws, slug, h.plan.Inline))
	mail.MakeQueue(ws, slug) // the watch works without
	path, _ := mail.QueuePath(ws, slug)
	if watcher, err := watch.New(path); warned(err) == nil {
		a.queueChanged = watcher.Changed()
		a.close = watcher.Close
	}
	start := delivery.Start{Progress: progress, Resumed: h.plan.Resumed, Crash: h.plan.Crash, Repaired: h.plan.Repaired, Opening: h.plan.Start.Opening, Pace: Pace()}
	a.machine = delivery.New(w, start, time.Now())
	h.status.beat()
	a.publish(a.machine.Beat(time.Now()))
	return a
}

func (a *attendant) publish(report delivery.Report) {
	if a.freeze.why != "" && a.seen.inTurn {
		report.State = presence.Failed
		report.Why = a.freeze.why
		if a.revives() {
			report.Until = a.freeze.restartAt
		}
	}
	if a.lostTools != "" {
		report.State = presence.Failed
		report.Why = a.lostTools
	}
	a.status.show(a.seen, report)
	if a.ownProcesses == nil && a.seen.reported {
		a.ownProcesses = a.family()
	}
}

// attend runs until ctx ends. With nothing happening it wakes only for the heartbeat.
func (a *attendant) attend(ctx context.Context) {
	defer a.close()
	changes := a.terminal.subscribe()
	var memory sweeper
	timer := time.NewTimer(0)
	for beatAt := time.Now().Add(presence.Heartbeat); ; {
		select {
		case <-changes:
		case <-a.queueChanged:
			a.queue = nil
		case <-timer.C:
		case <-ctx.Done():
			return
		}
		var report delivery.Report
		switch now := time.Now(); {
		case a.stopping.Load(): // what a program does as it is stopped is no turn's end
			return
		case now.Before(beatAt):
			report = a.machine.Step(now)
		case a.heartbeat():
			report = a.beat(now)
			memory.sweep(a.seen)
			beatAt = now.Add(presence.Heartbeat)
		default:
			return
		}
		a.publish(report)
		timer.Reset(min(time.Until(when.Earliest(beatAt, report.Wake)), a.status.steadyFor(a.seen)))
	}
}

func (a *attendant) beat(now time.Time) delivery.Report {
	if a.queueChanged == nil {
		a.queue = nil
	}
	// A person may have begun another conversation, and a long turn spends as it goes.
	if now.Sub(a.seen.keyAt) < 2*presence.Heartbeat || a.seen.inTurn {
		if transcript := a.transcript(); a.unmetered() {
			a.logUsage(transcript)
		}
	}
	a.lookAround()
	a.mindFreeze(now)
	a.status.beat()
	return a.machine.Beat(now)
}

// finish is called once the program has ended, and attend has returned.
func (a *attendant) finish() {
	if !a.stopping.Load() || !a.Look().Reports {
		a.machine.End(time.Now(), a.terminal.observe().readAllAtEnd)
	}
	if transcript := a.transcript(); a.unmetered() {
		a.logUsage(transcript)
	}
}
