// Package page keeps track of a browser's tabs, and reads and drives their pages
// as a person would: by what is shown, with the mouse and the keys.
package page

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"termlings/lib/proto/cdp"
)

// A Browser is the open tabs of one running browser.
type Browser struct {
	conn *cdp.Browser

	// mu guards what follows, and the state of every tab.
	mu       sync.Mutex
	changed  chan struct{} // closed and replaced at each event
	tabs     []*Tab        // the oldest first
	sessions map[string]*Tab
	frames   map[string]*Tab
	proxied  map[string]bool // the ids of the contexts
	lastRef  int
}

// Watch takes charge of the tabs of conn, present and future.
func Watch(ctx context.Context, conn *cdp.Browser) (*Browser, error) {
	b := &Browser{conn: conn, changed: make(chan struct{}), sessions: map[string]*Tab{}, frames: map[string]*Tab{}, proxied: map[string]bool{}}
	conn.Listen(b.hear)
	if err := b.denyDownloads(ctx, ""); err != nil {
		return nil, err
	}
	return b, conn.Call(ctx, "Target.setAutoAttach", attaching("page"), nil)
}

// attaching pauses each new target of those kinds until it has been set up.
func attaching(kinds ...string) cdp.Params {
	var filter []cdp.Params
	for _, kind := range kinds {
		filter = append(filter, cdp.Params{"type": kind})
	}
	return cdp.Params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter}
}

// Tabs returns the open tabs, the oldest first.
func (b *Browser) Tabs() []*Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.tabs)
}

// Tab returns the open tab with that id, or nil.
func (b *Browser) Tab(id string) *Tab {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.tab(id)
}

func (b *Browser) tab(id string) *Tab {
	if i := slices.IndexFunc(b.tabs, func(t *Tab) bool { return t.ID == id }); i >= 0 {
		return b.tabs[i]
	}
	return nil
}

// Open adds a blank tab behind the one that a person is looking at, in a
// [Context] or with "" in the profile.
func (b *Browser) Open(ctx context.Context, owner, contextID string) (*Tab, error) {
	var created struct{ TargetID string }
	if err := b.conn.Call(ctx, "Target.createTarget", inContext(contextID, cdp.Params{"url": blank, "background": len(b.Tabs()) > 0}), &created); err != nil {
		return nil, err
	}
	var t *Tab
	if err := b.await(ctx, func() bool { t = b.tab(created.TargetID); return t != nil }); err != nil {
		return nil, err
	}
	t.SetOwner(owner)
	// A tab that is sent elsewhere before its blank page answers may crash.
	return t, t.session.Evaluate(ctx, "0", nil)
}

// await returns once done does, which runs under the lock after each event.
func (b *Browser) await(ctx context.Context, done func() bool) error {
	for {
		b.mu.Lock()
		finished, changed := done(), b.changed
		b.mu.Unlock()
		if finished {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-b.conn.Done():
			return b.conn.Err()
		}
	}
}

type targetInfo struct{ TargetID, Type, Subtype, Title, URL, OpenerID, BrowserContextID string }

// details are the parameters of all the events that matter here.
type details struct {
	SessionID, FrameID, RequestID    string
	Type, Message, URL, Reason, Mode string
	BackendNodeID                    int
	TargetInfo                       targetInfo
	Frame                            struct{ ID, ParentID, URL, UnreachableURL string }
	Response                         struct{ Status int }
}

func (b *Browser) hear(event cdp.Event) {
	var d details
	json.Unmarshal(event.Params, &d) // another event may give one of these names another type
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.sessions[event.SessionID]
	switch {
	case event.Method == "Target.attachedToTarget":
		b.attach(t, b.conn.SessionOf(d.SessionID), d.TargetInfo)
	case event.Method == "Target.detachedFromTarget":
		b.detach(d.SessionID)
	case event.Method == "Fetch.requestPaused": // that of withStorage
		b.conn.SessionOf(event.SessionID).Send("Fetch.fulfillRequest", cdp.Params{"requestId": d.RequestID, "responseCode": 200, "body": "",
			"responseHeaders": []cdp.Params{{"name": "Content-Type", "value": "text/html"}, {"name": "Cache-Control", "value": "no-store"}}})
	case event.Method == "Browser.downloadWillBegin" && b.frames[d.FrameID] != nil:
		b.frames[d.FrameID].interrupt(ErrDownload)
	case t != nil:
		t.hear(event, d)
	}
	close(b.changed)
	b.changed = make(chan struct{})
}

// attach sets up a new tab, or a frame of t that has a process of its own.
func (b *Browser) attach(t *Tab, session cdp.Session, info targetInfo) {
	defer session.Send("Runtime.runIfWaitingForDebugger", nil)
	switch {
	case info.Type == "worker":
		return
	case t != nil:
		t.remote[info.TargetID] = session
	case info.Type == "page" && info.Subtype == "":
		t = b.newTab(session, info)
	default:
		return
	}
	b.sessions[session.ID], b.frames[info.TargetID] = t, t
	session.Send("Inspector.enable", nil)
	session.Send("Page.enable", nil)
	session.Send("Target.setAutoAttach", attaching("iframe", "worker")) // a worker waits whether or not it is named
	if t.Context != "" {
		session.Send("Page.addScriptToEvaluateOnNewDocument", cdp.Params{"source": withoutWebRTC, "runImmediately": true})
		session.Send("DOMStorage.enable", nil)
	}
	if t.driven {
		prepare(session)
	}
}

func (b *Browser) newTab(session cdp.Session, info targetInfo) *Tab {
	t := &Tab{ID: info.TargetID, browser: b, session: session, turn: make(chan struct{}, 1), remote: map[string]cdp.Session{}}
	t.requests = map[string]bool{}
	if b.proxied[info.BrowserContextID] {
		t.Context = info.BrowserContextID
	}
	b.tabs = append(b.tabs, t)
	// A local page can write what it holds into a blank tab, so that is nobody's.
	if opener := b.tab(info.OpenerID); opener != nil && !opener.local {
		t.owner, t.driven = opener.owner, opener.driven
		if opener.opening != blank && OnWeb(opener.opening) {
			t.phase = requesting
		}
		if opener.command != nil {
			t.owner, t.openedBy = opener.command.Who, opener.command
			opener.command.opened = t
		}
	}
	return t
}

func (b *Browser) detach(session string) {
	t := b.sessions[session]
	if t == nil {
		return
	}
	delete(b.sessions, session)
	maps.DeleteFunc(t.remote, func(_ string, s cdp.Session) bool { return s.ID == session })
	if session == t.session.ID {
		t.closed = true
		if t.command != nil {
			t.command.cancel(cdp.ErrClosed)
		}
		b.tabs = slices.DeleteFunc(b.tabs, func(other *Tab) bool { return other == t })
		for _, index := range []map[string]*Tab{b.sessions, b.frames} {
			maps.DeleteFunc(index, func(_ string, other *Tab) bool { return other == t })
		}
	}
}
