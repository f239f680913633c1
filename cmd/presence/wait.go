package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/watch"
	"termlings/lib/team/gate"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
)

func wait(c *gate.Call, in waitInput) error {
	if in.All == (in.Slug != "") {
		return diag.Hint(errors.New("name the agent to wait for, or give --all"), "'termlings presence' lists them")
	}
	var slugs []string
	if !in.All {
		slugs = []string{in.Slug}
	}
	watcher, err := watch.New(append(presence.Paths(c.WS), mail.QueueFolder(c.WS))...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	var timeout <-chan time.Time
	if in.Timeout > 0 {
		timeout = time.After(in.Timeout)
	}
	for {
		snapshot, laggard, err := in.look(c, slugs)
		switch {
		case err != nil:
			return err
		case laggard == nil:
			for _, s := range snapshot.Statuses {
				err = cmp.Or(err, c.Stream(s, func() { c.Printf("%s is %s\n", s.Agent, s.State) }))
			}
			return err
		case laggard.State == presence.Failed && laggard.Until == 0 && laggard.Held == "" && slices.Contains(in.Until, "idle"):
			return fmt.Errorf("%s has failed: %s", laggard.Agent, laggard.Why)
		}
		select {
		case <-watcher.Changed():
		case <-snapshot.Expired():
		case <-timeout:
			return fmt.Errorf("timed out after %s; %s is %s: %s", in.Timeout, laggard.Agent, laggard.State, laggard.Story())
		}
	}
}

// look returns an agent that is not yet in such a state, if there is one.
func (in waitInput) look(c *gate.Call, slugs []string) (snapshot presence.Snapshot, laggard *presence.Status, err error) {
	if snapshot, err = read(c, slugs); err != nil {
		return snapshot, nil, err
	}
	waitsForStart := slices.Contains(in.Until, "online") || slices.Contains(in.Until, "offline")
	snapshot.Statuses = slices.DeleteFunc(snapshot.Statuses, func(s presence.Status) bool {
		return in.All && s.State == presence.Offline && !s.IsUnlinked() && !waitsForStart
	})
	// The queues come last, since mail stays there until its agent is idle again, and
	// whoever has sent it was at work until then.
	for _, s := range snapshot.Statuses {
		queued, _, err := mail.Next(c.WS, s.Agent, 0, nil)
		if err != nil {
			return snapshot, nil, err
		}
		if len(queued) > 0 {
			s.Held = s.WhyHeld()
		}
		aboutToWork := s.State == presence.Idle && (len(queued) > 0 || s.Held != "" && !s.Paused)
		arrived := slices.Contains(in.Until, string(s.State)) && !aboutToWork || s.Online && slices.Contains(in.Until, "online")
		if !arrived && (laggard == nil || s.State == presence.Failed) {
			laggard = &s
		}
	}
	if laggard != nil || !in.All {
		return snapshot, laggard, nil
	}
	// A whole turn, and the mail that it sent, may have slipped between two of those looks.
	again, err := read(c, nil)
	for _, s := range again.Statuses {
		if s.Online && !slices.ContainsFunc(snapshot.Statuses, func(before presence.Status) bool { return before.Agent == s.Agent && before.Since == s.Since }) {
			return in.look(c, slugs)
		}
	}
	return snapshot, nil, err
}
