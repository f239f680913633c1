// Presence says which agents are online and what they are doing.
package main

import (
	"cmp"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/watch"
	"termlings/lib/team/gate"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
)

type listInput struct {
	Slugs []string `cli:"slug,rest" alias:"agent" names:"agent" help:"the agents to show; by default all"`
	Watch bool     `cli:"watch" alias:"follow" help:"go on, and print a line for each change"`
}

type waitInput struct {
	Slug    string        `cli:"slug,arg" alias:"agent" names:"agent" help:"the agent"`
	All     bool          `cli:"all" help:"wait until all agents that have been started are in such a state at once"`
	Until   []string      `cli:"until,commas" value:"STATE" default:"idle" choices:"idle,working,blocked,failed,limited,unknown,online,offline" help:"the state, or several with commas"`
	Timeout time.Duration `cli:"timeout" help:"fail after this long; by default, never"`
}

func main() {
	gate.Main(cli.Tool{Name: "presence", Summary: "who is online, working, idle or blocked", Default: "list", Actions: []cli.Action{{
		Name: "list", Summary: "print a line for each agent: its state, and why", Run: gate.Do(list),
		Examples: []string{"termlings presence", "termlings presence --json"},
	}, {
		Name: "explain", Summary: "say which rule has given an agent its state", Run: gate.Do(explain),
		Examples: []string{"termlings presence explain developer"},
	}, {
		Name: "wait", Summary: "wait until an agent is in a state", Run: gate.Do(wait),
		Notes:    []string{"An agent with mail waiting does not yet count as idle. One that has failed for good ends the wait with an error."},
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
		rows = append(rows, []any{cli.Bold(s.Agent), s.Name, styled(s), cli.Right(age), cli.Dim(s.Story())})
	}
	c.Table(nil, rows)
	for _, trouble := range presence.Troubles(c.WS, nil) {
		diag.Warnf("%s", trouble)
	}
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
	case presence.Failed:
		return cli.Bad(word)
	case presence.Blocked, presence.Limited:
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
			change.Held, change.Report = "", "" // not worth a line of their own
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
