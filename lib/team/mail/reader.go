package mail

import (
	"slices"

	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
)

// A Reader is somebody who reads mail, and how much of it is theirs to read. An
// agent reads the channels and its own messages. It also reads those of the agents
// in its charge, less the notices of apps that it lacks.
type Reader struct {
	self   roster.Member
	charge roster.Charge
	apps   apps.Set
}

// ReaderOf returns the reader for a caller that has those apps.
func ReaderOf(c roster.Caller, has apps.Set) Reader { return Reader{c.Member, c.Charge(), has} }

func (r Reader) mayRead(m Message) bool {
	concerns := func(agent roster.Member) bool { return m.Is(agent) || m.IsTo(agent) }
	if r.charge.Everyone || m.Kind == "chat" || concerns(r.self) {
		return true
	}
	return slices.ContainsFunc(r.charge.Agents, concerns) && r.hasAppOf(m.Text)
}

func (r Reader) hasAppOf(text string) bool { return appOf(text) == "" || r.apps.Has(appOf(text)) }

// Visible returns those of the items in agent's queue that r may read.
func (r Reader) Visible(agent roster.Member, items []Item) []Item {
	return slices.DeleteFunc(items, func(item Item) bool {
		return !r.mayRead(Message{Sender: item.Sender, TargetSlug: agent.Slug, Text: item.Text})
	})
}

// For narrows c to what r may read.
func (c Conversation) For(r Reader) Conversation {
	if !r.charge.Everyone {
		selects := c.matches
		c.matches = func(m Message) bool { return selects(m) && r.mayRead(m) }
		c.sparse = true
	}
	return c
}
