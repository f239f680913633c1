package holder

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/team/roster"
)

// mostTabs is how many tabs one member may have. Beyond that the oldest closes.
const mostTabs = 12

// A member is somebody who has used this browser.
type member struct {
	store.Actor
	// tabs are those they have worked in, the present one last.
	tabs     []*page.Tab
	movedAt  int64
	presence store.Presence
	idle     *time.Timer
	// route is nil until they have called from a sandbox with a list of hosts.
	route *route
}

// member and all that takes one need the lock.
func (h *holder) member(actor store.Actor) *member {
	m := h.members[actor.Address()]
	if m == nil {
		m = &member{}
		h.members[actor.Address()] = m
	}
	m.Actor = actor
	return m
}

// own returns the member's present tab, or nil.
func (h *holder) own(m *member) *page.Tab {
	m.tabs = slices.DeleteFunc(m.tabs, func(t *page.Tab) bool { return h.browser.Tab(t.ID) == nil || t.Owner() != m.Address() })
	if len(m.tabs) == 0 {
		return nil
	}
	return m.tabs[len(m.tabs)-1]
}

func (h *holder) move(m *member, to *page.Tab) {
	m.tabs = append(slices.DeleteFunc(m.tabs, func(t *page.Tab) bool { return t == to }), to)
	m.movedAt = time.Now().UnixMilli()
}

func (h *holder) owners() (list []store.Owner) {
	for _, m := range h.members {
		if t := h.own(m); t != nil {
			list = append(list, store.Owner{TabID: t.ID, UpdatedAt: m.movedAt, Actor: m.Actor})
		}
	}
	slices.SortFunc(list, func(a, b store.Owner) int { return strings.Compare(a.Address(), b.Address()) })
	return list
}

func (h *holder) openFor(ctx context.Context, r Request) (*page.Tab, error) {
	m := h.member(r.Actor)
	t, err := h.browser.Open(ctx, m.Address(), h.contextOf(r))
	if err == nil {
		h.move(m, t)
	}
	return t, err
}

// choose returns the tab that a request means, if its actor may use it.
func (h *holder) choose(ctx context.Context, r Request) (*page.Tab, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	m := h.member(r.Actor)
	joined, err := store.Joined(h.ws, r.Actor)
	switch {
	case err != nil:
		return nil, err
	case r.Tab != "":
		return h.named(r, joined)
	case len(joined) > 0 && h.browser.Tab(joined[0].TabID) == nil:
		_, err := store.Leave(h.ws, joined[0].ID)
		warnIf(err)
		return nil, page.Fault{What: "the tab that you were invited to has closed, so nothing was done", Hint: "later commands go to your own tab"}
	case len(joined) > 0:
		r.Tab = joined[0].TabID
		return h.named(r, joined)
	}
	if t := h.own(m); t != nil && t.Context == h.contextOf(r) { // they may have been started again with other rules
		return t, nil
	} else if r.Op == Close {
		return nil, page.Fault{What: "you have no tab"}
	}
	return h.openFor(ctx, r)
}

func (h *holder) named(r Request, joined []store.Invite) (*page.Tab, error) {
	t, tabs := h.browser.Tab(strings.ToUpper(r.Tab)), h.browser.Tabs()
	if index, err := strconv.Atoi(r.Tab); t == nil && err == nil && index >= 0 && index < len(tabs) {
		t = tabs[index]
	}
	if t == nil {
		return nil, page.Fault{What: "there is no such tab", Detail: page.Shorten(r.Tab, 40), Hint: "list them with 'termlings browser tabs'"}
	}
	if r.Actor.IsAgent() && t.Owner() != r.Actor.Address() && !slices.ContainsFunc(joined, func(i store.Invite) bool { return i.TabID == t.ID }) {
		return nil, notYours(t, fmt.Sprintf("ask them to run 'termlings browser invite %s', and accept that", r.Actor.AgentSlug))
	}
	// What a guest opens from another's tab has that one's network, and so ends with the invite.
	lent := slices.ContainsFunc(joined, func(i store.Invite) bool {
		host := h.browser.Tab(i.TabID)
		return host != nil && host.Context == t.Context
	})
	if r.Proxy != "" && t.Context != h.contextOf(r) && !lent && r.Op != Close {
		return nil, page.Fault{What: "that tab is not held to your list of hosts", Hint: "leave out --tab"}
	}
	return t, nil
}

func notYours(t *page.Tab, hint string) error {
	return page.Fault{What: "that tab belongs to " + cmp.Or(t.Owner(), roster.OperatorAddress), Hint: hint}
}

func (h *holder) list(ctx context.Context, actor store.Actor) (reply Reply, err error) {
	invites, err := store.Invites(h.ws)
	if err != nil {
		return reply, err
	}
	var usual string
	h.mu.Lock()
	if t := h.own(h.member(actor)); t != nil {
		usual = t.ID
	}
	reply.Owners = h.owners()
	h.mu.Unlock()
	if joined, _ := store.Joined(h.ws, actor); len(joined) > 0 {
		usual = joined[0].TabID
	}
	for index, t := range h.browser.Tabs() {
		info, _ := t.Info(ctx) // it may be closing
		info = shownTo(actor, info)
		line := Tab{ID: strconv.Itoa(index), TargetID: t.ID, Title: info.Title, URL: info.URL, Active: t.ID == usual, Owner: t.Owner()}
		if actor.IsAgent() && line.Owner != actor.Address() && !line.Active {
			line = line.Discreet()
		}
		for _, invite := range invites {
			if invite.TabID == t.ID && invite.Status != store.Left {
				line.InviteCount++
			}
		}
		reply.Tabs = append(reply.Tabs, line)
	}
	return reply, cmp.Or(h.conn.Err(), ctx.Err())
}

// Discreet returns t without the part of its address that may hold typed text or
// a token. A page that has no title goes by its address.
func (t Tab) Discreet() Tab {
	if t.URL != "" {
		t.URL = page.Bare(t.URL)
	}
	if strings.ContainsAny(t.Title, "?#") && strings.Contains(t.Title, "/") || !page.OnWeb(t.URL) {
		t.Title = ""
	}
	return t
}

// shownTo keeps even the name of a local page from an agent.
func shownTo(actor store.Actor, info page.Info) page.Info {
	if info.Local && actor.IsAgent() {
		return page.Info{TabID: info.TabID, Local: true}
	}
	return info
}

// follow moves the actor on to a tab that their own has opened, and reports
// whether it did.
func (h *holder) follow(ctx context.Context, actor store.Actor, from, opened *page.Tab) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	m := h.member(actor)
	joined, _ := store.Joined(h.ws, actor)
	follows := h.own(m) == from && len(joined) == 0
	if follows {
		h.move(m, opened)
	}
	theirs := slices.DeleteFunc(h.browser.Tabs(), func(t *page.Tab) bool { return t.Owner() != m.Address() || t == from || t == opened || t == h.own(m) })
	for _, t := range theirs[:max(0, len(theirs)+2-mostTabs)] {
		if info, err := t.Info(ctx); err == nil && !info.Local {
			t.Close(ctx)
		}
	}
	return follows
}
