package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"termlings/cmd/spawn/internal/host"
	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/proc"
	"termlings/lib/team/activity"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/remote"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// restartWaits are the waits after each crash in a row. After the last, it is given up.
var restartWaits = []time.Duration{time.Second, 2 * time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute}

// longLife is how long a launch must last for its crash to be the first in a row.
const longLife = time.Hour

// revive starts a crashed agent again. A launcher runs this when its program has
// crashed, the program's supervisor when the launcher has, and a teammate's launcher or
// the scheduler when both have.
func revive(slug string) error {
	ws, err := workspace.Find()
	if err != nil {
		return err
	}
	var failure error
	for {
		crash, goOn := awaitRestart(ws, slug, failure)
		if !goOn {
			return nil
		}
		if failure = startAgain(ws, slug, crash); failure == nil {
			return nil
		}
	}
}

// awaitRestart holds the agent meanwhile, so that stop finds somebody to end.
func awaitRestart(ws workspace.Dir, slug string, failure error) (crash string, goOn bool) {
	if _, running := launcher.Running(ws, slug); failure == nil && running {
		proc.Await(2*time.Second, func() bool { _, running := launcher.Running(ws, slug); return !running }) // the launcher is leaving
	}
	if failure == nil && hasReviver(ws, slug) {
		return "", false
	}
	ownership, err := launcher.Own(ws, slug)
	if err != nil {
		return "", false
	}
	defer ownership.Release()
	var record launcher.Record
	err = launcher.Update(ws, slug, func(r *launcher.Record) error {
		noteCrash(r, failure)
		record = *r
		return nil
	})
	if err != nil || !record.HasCrashed() {
		return "", false
	}
	presence.WithdrawLaunches(ws, slug) // or they would pass for this process's
	agent, err := roster.Read(ws, roster.Agent, slug)
	if errors.Is(err, roster.ErrNoMember) {
		return "", false
	}
	agent.Slug = slug
	if record.End.RestartAt == 0 {
		tried := fmt.Sprintf("%d restarts have not helped", len(restartWaits))
		if record.End.Unlinked {
			tried = "it has not come back"
		}
		host.GiveUp(ws, agent, record.End.Crash+", and "+tried)
		return "", false
	}
	if !errors.Is(failure, remote.ErrNoLink) { // those tries are many
		mail.Announce(ws, mail.Workspace(), fmt.Sprintf("%s is being restarted: %s", cmp.Or(agent.Name, slug), record.End.Crash))
		activity.Log(ws, roster.Caller{Member: agent}, activity.Entry{App: "messaging", Kind: "crashed", Result: "error", Text: "is being restarted: " + record.End.Crash})
	}
	time.Sleep(time.Until(time.UnixMilli(record.End.RestartAt)))
	return record.End.Crash, true
}

// hasReviver reports whether another has planned the restart, or has given up.
func hasReviver(ws workspace.Dir, slug string) bool {
	record, _, _ := launcher.Read(ws, slug)
	end := record.End
	if end == nil || end.RestartAt == end.At { // as the launcher leaves it
		return false
	}
	return end.RestartAt == 0 || time.Since(time.UnixMilli(end.RestartAt)) < launcher.HandOverTime
}

// noteCrash decides when the agent is started again. Failure is that of the last try.
func noteCrash(r *launcher.Record, failure error) {
	now := time.Now()
	r.End = cmp.Or(r.End, &launcher.End{At: now.UnixMilli(), Crash: "its launcher was killed"})
	if !r.HasCrashed() { // somebody has stopped it, or run it to its end, meanwhile
		return
	}
	lived := now.Sub(time.UnixMilli(r.StartedAt))
	if errors.Is(failure, remote.ErrNoLink) {
		noteUnlinked(r.End, failure)
		return
	} else if failure != nil {
		cause, _, _ := strings.Cut(failure.Error(), "\n")
		r.End.Unlinked = false
		r.End.Crash = "it does not start: " + cause
		r.End.Repair = false
	} else if lived > longLife || r.End.Unlinked && lived > paced(time.Minute) {
		r.Crashes = 0
	}
	switch {
	case r.End.Repair:
		r.End.RestartAt = now.UnixMilli()
	case r.Crashes >= len(restartWaits):
		r.End.RestartAt = 0
	default:
		r.End.RestartAt = now.Add(paced(restartWaits[r.Crashes])).UnixMilli()
		r.Crashes++
	}
}

func paced(wait time.Duration) time.Duration { return time.Duration(float64(wait) * host.Pace()) }

// noteUnlinked tries a machine that cannot be reached often, and for long. A link that is
// down says nothing against the agent.
func noteUnlinked(end *launcher.End, failure error) {
	const longestWait, patience = 30 * time.Second, time.Hour
	down := time.Since(time.UnixMilli(end.At))
	end.Crash = failure.Error()
	end.Unlinked = true
	end.Repair = false
	end.RestartAt = time.Now().Add(min(paced(time.Second)+down/4, paced(longestWait))).UnixMilli()
	if down > paced(patience) {
		end.RestartAt = 0
	}
}

// startAgain accepts no risk that the operator had not.
func startAgain(ws workspace.Dir, slug, crash string) error {
	if err := trust.Require(ws); err != nil {
		return err
	}
	agent, err := roster.Read(ws, roster.Agent, slug)
	if err != nil {
		return err
	}
	p, err := plan.Make(ws, plan.Request{Agent: agent, Crash: crash})
	if err != nil {
		return err
	}
	if risk, _ := riskOf(p); risk != "" && !p.Record.RiskAccepted {
		return errors.New("it " + risk)
	}
	return startDetached(p, false).err
}
