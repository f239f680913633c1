package holder

import (
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/team/activity"
	"termlings/lib/team/roster"
)

const idleAfter = 5 * time.Minute

// seen notes that an agent has given a command.
func (h *holder) seen(actor store.Actor, op Op, at page.Info) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !actor.IsAgent() || h.ended || !h.housed() {
		return
	}
	m, now := h.member(actor), time.Now().UnixMilli()
	if m.presence.SessionID != actor.SessionID {
		h.mark(m, "closed", "new-session")
	}
	if p := m.presence; p.Status == "" || p.Status == "closed" {
		m.presence = store.Presence{Actor: actor, StartedAt: now}
	}
	p := &m.presence
	p.TabID = at.TabID
	p.LastAction = string(op)
	p.LastActionAt = now
	p.LastSeenAt = now
	p.IdleAt = 0
	if at.URL != "" {
		p.URL = page.Bare(at.URL)
	}
	h.mark(m, "active", "")
	if m.idle == nil {
		m.idle = time.AfterFunc(idleAfter, func() { h.rest(m) })
	}
	m.idle.Reset(idleAfter)
}

func (h *holder) rest(m *member) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m.presence.Status == "active" && h.housed() {
		h.mark(m, "idle", "")
	}
}

// mark stores a member's presence, and puts a change of its status in the feed.
func (h *holder) mark(m *member, status, reason string) {
	p, now := &m.presence, time.Now().UnixMilli()
	if !p.IsAgent() || p.Status == "closed" {
		return
	}
	changed, entry := p.Status != status, activity.Entry{App: "browser", Level: "detail"}
	p.Status = status
	switch status {
	case "active":
		entry.Kind, entry.Text = "presence-opened", "is using the browser"
	case "idle":
		p.IdleAt = now
		entry.Kind = "presence-idle"
		entry.Text = "has stopped using the browser"
	default:
		p.EndedAt = now
		p.EndReason = reason
		entry.Kind = "presence-closed"
		entry.Text = "has left the browser"
	}
	warnIf(store.WritePresence(h.ws, *p))
	if changed {
		entry.Meta = Meta{TabID: p.TabID}
		activity.Log(h.ws, roster.Caller{Member: roster.Member{Kind: roster.Agent, Slug: p.AgentSlug, Name: p.AgentName, DNA: p.AgentDNA}, Session: p.SessionID}, entry)
	}
}

// Meta is the browser's own part of an entry in the feed.
type Meta struct {
	TabID string `json:"tabId,omitempty"`
	Error string `json:"error,omitempty"`
}
