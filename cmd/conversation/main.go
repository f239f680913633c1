// Conversation prints message history.
package main

import (
	"cmp"
	"slices"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/activity"
	"termlings/lib/team/gate"
	"termlings/lib/team/mail"
)

type input struct {
	Target string `cli:"target,arg" default:"recent" names:"target" help:"recent, agent:SLUG, human:SLUG, channel:NAME or a session id"`
	Limit  int    `cli:"limit" default:"80" min:"1" help:"how many of the newest to show"`
	All    bool   `cli:"all" help:"show every message"`
}

type result struct {
	Target   string         `json:"target"`
	Total    int            `json:"total"`
	Shown    int            `json:"shown"`
	Messages []mail.Message `json:"messages"`
}

func main() {
	gate.Main(cli.Tool{Name: "conversation", Summary: "read message history", Related: []string{"message", "inbox"}, Actions: []cli.Action{{
		Name: "read", Summary: "print the newest messages, oldest first", Who: cli.Agent, Run: gate.Do(read),
		Examples: []string{"termlings conversation recent --limit 20", "termlings conversation agent:developer --json"},
	}}})
}

func read(c *gate.Call, in input) error {
	conversation, err := mail.Select(c.WS, in.Target)
	if err != nil {
		return err
	}
	conversation = conversation.For(mail.ReaderOf(c.Caller, c.Apps))
	r := result{Target: conversation.Label}
	for m, err := range conversation.Newest() {
		if err != nil {
			return err
		}
		r.Total++
		if r.Total > in.Limit && !in.All {
			break
		}
		r.Messages = append(r.Messages, m)
	}
	if c.JSON && r.Total > len(r.Messages) { // only JSON gives the total
		if r.Total, err = conversation.Count(); err != nil {
			return err
		}
	}
	slices.Reverse(r.Messages)
	r.Shown = len(r.Messages)
	if c.Caller.IsAgent() {
		activity.Log(c.WS, c.Caller, activity.Entry{App: "messaging", Kind: "conversation-read", Text: "read " + r.Target, Surface: "thread"})
	}
	return c.Print(r, func() {
		if r.Total == 0 {
			diag.Notef("no messages")
		} else if r.Total > r.Shown {
			diag.Notef("showing the newest %d; --limit shows more", r.Shown)
		}
		for _, m := range r.Messages {
			to := cmp.Or(m.TargetName, m.Target, "#"+m.Channel)
			c.Printf("%s  %s → %s\n  %s\n", cli.Dim(cli.Clock(m.TS)), cli.Bold(text.Line(m.FromName)), text.Line(to),
				strings.ReplaceAll(mail.Readable(m.Text), "\n", "\n  "))
		}
	})
}
