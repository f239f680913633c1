package main

import (
	"cmp"
	"slices"
	"strings"

	"termlings/lib/app/requests"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/team/gate"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
)

type orgBrief struct {
	Humans         []member `json:"humans"`
	Agents         []agent  `json:"agents"`
	TotalHumans    int      `json:"totalHumans"`
	TotalAgents    int      `json:"totalAgents"`
	OnlineAgents   int      `json:"onlineAgents"`
	OfflineAgents  int      `json:"offlineAgents"`
	ActiveSessions int      `json:"activeSessions"`
}

type member struct {
	ID        string `json:"id"`
	Slug      string `json:"slug"`
	Name      string `json:"name"`
	Title     string `json:"title"`
	Role      string `json:"role"`
	Team      string `json:"team"`
	ReportsTo string `json:"reportsTo"`
}

type agent struct {
	member
	DNA string `json:"dna"`
	presence.Presence
	State presence.State `json:"state"`
}

func orgSection(s scene) section {
	b := orgBrief{ActiveSessions: len(s.sessions)}
	for _, n := range s.members {
		m := member{n.Address(), n.Slug, n.Name, cmp.Or(n.Title, "-"), cmp.Or(n.Role, "-"), cmp.Or(n.Team, "-"), cmp.Or(n.ReportsTo, "-")}
		if n.Kind == roster.Human {
			b.Humans = append(b.Humans, m)
			continue
		}
		m.Title = cmp.Or(n.TitleShort, m.Title)
		b.Agents = append(b.Agents, agent{m, n.DNA, n.Presence, n.Status.State})
		if n.Online {
			b.OnlineAgents++
		}
	}
	b.TotalHumans = len(b.Humans)
	b.TotalAgents = len(b.Agents)
	b.OfflineAgents = len(b.Agents) - b.OnlineAgents
	return b
}

func (b orgBrief) print(c *gate.Call) {
	const shown = 12
	title(c, "Team", "%s, %d online", text.Count(b.TotalAgents, "agent"), b.OnlineAgents)
	var rows [][]any
	for _, h := range b.Humans {
		rows = append(rows, []any{h.ID, h.Name, short(h.Title)})
	}
	for _, a := range b.Agents {
		rows = append(rows, []any{a.ID, a.Name, short(a.Title), a.State})
	}
	indented(c, firstFew(rows, shown))
	if len(rows) > shown {
		suggest(c, "org-chart")
	}
}

type requestsBrief struct {
	Pending int              `json:"pending"`
	Latest  []pendingRequest `json:"latestPending"`
}

type pendingRequest struct {
	ID        string  `json:"id"`
	Type      string  `json:"type"`
	FromSlug  *string `json:"fromSlug"`
	FromName  string  `json:"fromName"`
	CreatedAt int64   `json:"createdAt"`
	Subject   string  `json:"subject"`
}

func requestsSection(s scene) (section, error) {
	var b requestsBrief
	all, err := requests.List(s.WS)
	charge := s.Caller.Charge()
	for _, r := range all {
		if r.Status == requests.Pending && charge.Has(r.ReplyAddress(s.WS)) {
			b.Latest = append(b.Latest, pendingRequest{r.ID, r.Type, orNull(r.FromSlug), r.FromName, r.TS, r.Subject()})
		}
	}
	b.Pending = len(b.Latest)
	b.Latest = firstFew(b.Latest, most)
	return b, err
}

func (b requestsBrief) print(c *gate.Call) {
	title(c, "Requests", "%d pending", b.Pending)
	var rows [][]any
	for _, r := range b.Latest {
		rows = append(rows, []any{cli.Dim(r.ID), *cmp.Or(r.FromSlug, &r.FromName), short(r.Subject)})
	}
	indented(c, rows)
	if b.Pending > 0 && !c.Caller.IsAgent() {
		suggest(c, "request answer ID")
	}
}

type messagingBrief struct {
	Channels         int          `json:"channels"`
	ChannelMessages  int          `json:"channelMessages"`
	DMThreads        int          `json:"dmThreads"`
	DMMessages       int          `json:"dmMessages"`
	LatestActivityAt *int64       `json:"latestActivityAt"`
	HottestChannels  []mail.Tally `json:"hottestChannels"`
	HottestThreads   []mail.Tally `json:"hottestThreads"`
}

func messagingSection(s scene) (section, error) {
	channels, dms, err := mail.Tallies(s.WS, mail.ReaderOf(s.Caller, s.Apps))
	var latest int64
	sum := func(tallies []mail.Tally) (count int, hottest []mail.Tally) {
		for _, tally := range tallies {
			count = count + tally.Count
			latest = max(latest, tally.LastTS)
		}
		slices.SortStableFunc(tallies, func(a, b mail.Tally) int { return cmp.Compare(b.LastTS, a.LastTS) })
		return count, firstFew(tallies, 3)
	}
	b := messagingBrief{Channels: len(channels), DMThreads: len(dms)}
	b.ChannelMessages, b.HottestChannels = sum(channels)
	b.DMMessages, b.HottestThreads = sum(dms)
	b.LatestActivityAt = orNull(latest)
	return b, err
}

func (b messagingBrief) print(c *gate.Call) {
	if b.LatestActivityAt == nil {
		title(c, "Messages", "none")
		return
	}
	var channels []string
	for _, channel := range b.HottestChannels {
		channels = append(channels, "#"+channel.Name)
	}
	title(c, "Messages", "%d direct, %d in %s; the last at %s", b.DMMessages, b.ChannelMessages,
		text.Line(strings.TrimSpace("channels "+strings.Join(channels, " "))), cli.Clock(*b.LatestActivityAt))
	suggest(c, "conversation recent --limit 20")
}
