// Inbox shows the mail that agents have not yet taken, and why it is held.
package main

import (
	"errors"
	"strings"
	"time"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
)

type input struct {
	Slug   string `cli:"slug,arg" alias:"agent" names:"agent" help:"the agent; by default the caller, or for the operator everyone"`
	Take   bool   `cli:"take" help:"print your own mail now and remove it from the queue"`
	Resume bool   `cli:"resume" help:"for the operator: end the pause of mail from agents"`
	Retry  bool   `cli:"retry" help:"for the operator: queue again the mail that was set aside"`
}

type inbox struct {
	Agent   string      `json:"agent"`
	Held    string      `json:"held,omitempty"`
	Paused  bool        `json:"paused,omitempty"`
	Pending []mail.Item `json:"pending"`
	// Failed was set aside, since each turn on it failed.
	Failed []mail.Item `json:"failed,omitempty"`
}

func main() {
	gate.Main(cli.Tool{Name: "inbox", Summary: "show mail that is waiting", Related: []string{"message", "conversation"}, Actions: []cli.Action{{
		Name: "show", Summary: "show mail that an agent has not taken, and why it is held", Who: cli.Agent, Run: gate.Do(show),
		Examples: []string{"termlings inbox", "termlings inbox developer --json"},
	}}})
}

func show(c *gate.Call, in input) error {
	mail.Adopt(c.WS)
	if in.Resume || in.Retry {
		return resume(c, in)
	}
	if in.Slug == "" && !in.Take && !c.Caller.IsAgent() {
		return showAll(c)
	}
	agent, err := c.Agent(in.Slug)
	switch {
	case in.Take && (!c.Caller.IsAgent() || in.Slug != "" && agent.Slug != c.Caller.Slug):
		return diag.Hint(errors.New("only an agent can take mail, and only its own"), "leave out --take to look at it")
	case in.Take:
		return take(c)
	case err != nil:
		return err
	}
	if err := c.Caller.May("read the mail of "+agent.Slug, agent.Address()); err != nil {
		return diag.Hint(err, "'termlings inbox' shows your own")
	}
	one, err := read(c, []roster.Member{agent})
	if err != nil {
		return err
	}
	one[0].Pending = mail.ReaderOf(c.Caller, c.Apps).Visible(agent, one[0].Pending)
	one[0].Failed = mail.ReaderOf(c.Caller, c.Apps).Visible(agent, one[0].Failed)
	return c.Print(one[0], func() { printInboxes(c, one) })
}

func showAll(c *gate.Call) error {
	agents, err := roster.List(c.WS, roster.Agent)
	if err != nil {
		return err
	}
	all, err := read(c, agents)
	if err != nil {
		return err
	}
	return c.Print(all, func() { printInboxes(c, all) })
}

func read(c *gate.Call, agents []roster.Member) (inboxes []inbox, err error) {
	snapshot, err := presence.Read(c.WS, agents)
	for _, status := range snapshot.Statuses {
		box := inbox{Agent: status.Agent, Paused: mail.Paused(c.WS, status.Agent)}
		if box.Pending, err = mail.Pending(c.WS, status.Agent); err != nil {
			return nil, err
		}
		if box.Failed, err = mail.Failed(c.WS, status.Agent); err != nil {
			return nil, err
		}
		if len(box.Pending) > 0 {
			box.Held = status.WhyHeld()
		}
		inboxes = append(inboxes, box)
	}
	return inboxes, err
}

func printInboxes(c *gate.Call, inboxes []inbox) {
	empty := true
	for _, box := range inboxes {
		if box.Paused && !strings.Contains(box.Held, "--resume") {
			c.Printf("%s gets only people's mail until 'termlings inbox %s --resume'.\n", cli.Bold(box.Agent), box.Agent)
		}
		if len(box.Failed) > 0 {
			c.Printf("%s has %s set aside, on which each turn failed; 'termlings inbox %s --retry' queues that again.\n",
				cli.Bold(box.Agent), text.Count(len(box.Failed), "message"), box.Agent)
		}
		if len(box.Pending) == 0 {
			continue
		}
		empty = false
		c.Printf("%s has %s waiting: %s\n", cli.Bold(box.Agent), text.Count(len(box.Pending), "message"), box.Held)
		var rows [][]any
		for _, item := range box.Pending {
			age := cli.Span(time.Since(time.UnixMilli(item.TS)))
			rows = append(rows, []any{"", cli.Dim(item.ID), cli.Right(age), item.FromName, text.Cut(text.Line(item.Text), 60)})
		}
		c.Table(nil, rows)
	}
	if empty {
		c.Printf("No mail is waiting.\n")
	}
}

func resume(c *gate.Call, in input) error {
	if c.Caller.IsAgent() {
		return diag.Hint(errors.New("only the operator may end a pause, or queue mail again"), "ask with 'termlings message human:default'")
	} else if in.Take {
		return errors.New("--take goes with neither --resume nor --retry")
	}
	agents, err := roster.List(c.WS, roster.Agent)
	if in.Slug != "" {
		agents = make([]roster.Member, 1)
		agents[0], err = c.Agent(in.Slug)
	}
	if err != nil {
		return err
	}
	var result struct {
		Resumed []string `json:"resumed"`
		// Retried has the ids of the mail that is queued again.
		Retried []string `json:"retried,omitempty"`
	}
	for _, agent := range agents {
		if in.Retry {
			items, retryErr := mail.Retry(c.WS, agent.Slug)
			err = errors.Join(err, retryErr)
			result.Retried = append(result.Retried, mail.IDs(items)...)
		}
		if in.Resume && mail.Paused(c.WS, agent.Slug) {
			err = errors.Join(err, mail.Resume(c.WS, agent.Slug))
			result.Resumed = append(result.Resumed, agent.Slug)
		}
	}
	if err != nil {
		return err
	}
	return c.Print(result, func() {
		if in.Retry {
			c.Printf("Queued %s again.\n", text.Count(len(result.Retried), "message"))
		}
		if in.Resume && len(result.Resumed) == 0 {
			c.Printf("No mail is paused.\n")
		}
		for _, slug := range result.Resumed {
			c.Printf("%s gets mail from agents again.\n", slug)
		}
	})
}

// take removes mail only after it has been written out.
func take(c *gate.Call) error {
	defer mail.Reserve(c.WS, c.Caller.Slug, 3*time.Second)()
	items, err := mail.Untyped(c.WS, c.Caller.Slug)
	if err != nil {
		return err
	}
	err = c.Print(inbox{Agent: c.Caller.Slug, Pending: items}, func() {
		if len(items) == 0 {
			c.Printf("No mail is waiting.\n")
		}
		for _, item := range items {
			c.Printf("%s\n", item.Envelope(c.WS))
		}
	})
	if err = errors.Join(err, c.Flush()); err != nil || len(items) == 0 {
		return err
	}
	return mail.Remove(c.WS, c.Caller.Slug, items)
}
