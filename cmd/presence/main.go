// Presence says which agents are online and what they are doing.
package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/watch"
	"termlings/lib/team/gate"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
)

type listInput struct {
	Slugs []string `cli:"slug,rest" alias:"agent" names:"agent" help:"the agents to show; by default all"`
	Watch bool     `cli:"watch" alias:"follow" help:"go on, and print a line for each change"`
}

type waitInput struct {
	Slug    string        `cli:"slug,arg,required" alias:"agent" names:"agent" help:"the agent"`
	Until   []string      `cli:"until,commas" value:"STATE" default:"idle" choices:"idle,working,blocked,unknown,online,offline" help:"the state, or several with commas"`
	Timeout time.Duration `cli:"timeout" help:"fail after this long; by default, never"`
}

func main() {
	gate.Main(cli.Tool{Name: "presence", Summary: "who is online, working, idle or blocked", Default: "list", Actions: []cli.Action{{
		Name: "list", Summary: "print a line for each agent: its state, and why", Run: gate.Do(list),
		Examples: []string{"termlings presence", "termlings presence --json"},
	}, {
		Name: "wait", Summary: "wait until an agent is in a state", Run: gate.Do(wait),
		Notes:    []string{"An agent with mail waiting does not yet count as idle."},
		Examples: []string{"termlings presence wait developer --until idle,offline --timeout 10m"},
	}}})
}

func read(c *gate.Call, slugs []string) (presence.Snapshot, error) {
	var agents []roster.Member
	var err error
	if len(slugs) == 0 {
		agents, err = roster.List(c.WS, roster.Agent)
	}
	for _, slug := range slugs {
		agent, findErr := c.Agent(slug)
		agents = append(agents, agent)
		err = cmp.Or(err, findErr)
	}
	if err != nil {
		return presence.Snapshot{}, err
	}
	return presence.Read(c.WS, agents)
}

func list(c *gate.Call, in listInput) error {
	if in.Watch {
		return follow(c, in.Slugs)
	}
	snapshot, err := read(c, in.Slugs)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, s := range snapshot.Statuses {
		if c.JSON {
			if err := c.Stream(s, nil); err != nil {
				return err
			}
			continue
		}
		var age string
		if s.Since != 0 {
			age = cli.Span(time.Since(time.UnixMilli(s.Since)))
		}
		rows = append(rows, []any{cli.Bold(s.Agent), s.Name, styled(s), cli.Right(age), cli.Dim(s.Why)})
	}
	c.Table(nil, rows)
	if len(snapshot.Statuses) == 0 {
		diag.Notef("this workspace has no agents; add one with 'termlings create'")
	}
	return nil
}

func styled(s presence.Status) cli.Styled {
	word := string(s.State)
	if s.Typing {
		word += ", typing"
	}
	switch s.State {
	case presence.Working:
		return cli.Good(word)
	case presence.Blocked:
		return cli.Notice(word)
	case presence.Offline:
		return cli.Dim(word)
	}
	return cli.Bold(word)
}

func follow(c *gate.Call, slugs []string) error {
	watcher, err := watch.New(presence.Paths(c.WS)...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	cli.EndWithReader()
	shown := map[string]presence.Status{}
	for {
		snapshot, err := read(c, slugs)
		if err != nil {
			return err
		}
		for _, s := range snapshot.Statuses {
			change := s
			change.Held = "" // not worth a line of its own
			if shown[s.Agent] == change {
				continue
			}
			shown[s.Agent] = change
			if err := c.Stream(s, func() {
				c.Printf("%s  %s  %s  %s\n", cli.Dim(time.Now().Format(time.TimeOnly)), cli.Bold(s.Agent), styled(s), cli.Dim(s.Why))
			}); err != nil {
				return err
			}
		}
		select {
		case <-watcher.Changed():
		case <-snapshot.Expired():
		}
	}
}

func wait(c *gate.Call, in waitInput) error {
	agent, err := c.Agent(in.Slug)
	if err != nil {
		return err
	}
	queue, err := mail.QueuePath(c.WS, agent.Slug)
	if err != nil {
		return err
	}
	watcher, err := watch.New(append(presence.Paths(c.WS), queue)...)
	if err != nil {
		return err
	}
	defer watcher.Close()
	var timeout <-chan time.Time
	if in.Timeout > 0 {
		timeout = time.After(in.Timeout)
	}
	for {
		// The queue first: a launcher publishes "working" before it empties the queue.
		pending, _, pendingErr := mail.Next(c.WS, agent.Slug, 0)
		snapshot, err := presence.Read(c.WS, []roster.Member{agent})
		if err = cmp.Or(pendingErr, err); err != nil {
			return err
		}
		s := snapshot.Statuses[0]
		aboutToWork := s.State == presence.Idle && len(pending) > 0
		if slices.Contains(in.Until, string(s.State)) && !aboutToWork || s.Online && slices.Contains(in.Until, "online") {
			return c.Stream(s, func() { c.Printf("%s is %s\n", s.Agent, s.State) })
		}
		select {
		case <-watcher.Changed():
		case <-snapshot.Expired():
		case <-timeout:
			if aboutToWork {
				s.Why = "it has mail waiting: " + s.WhyHeld()
			}
			return fmt.Errorf("timed out after %s; %s is %s: %s", in.Timeout, s.Agent, s.State, s.Why)
		}
	}
}
