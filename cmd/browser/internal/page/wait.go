package page

import (
	"context"
	"errors"
	"time"

	"termlings/lib/proto/cdp"
)

const (
	// lingering is how long a command waits for what a page may never finish:
	// its last image, a request, or changes to its content.
	lingering = 3 * time.Second
	// longestParse is the same for the document itself.
	longestParse = 10 * time.Second
)

type phase int

const (
	loaded phase = iota
	requesting
	parsing
	finishing
)

// progress is how far a tab is with loading.
type progress struct {
	phase     phase
	committed time.Time
	overdue   bool // whether a command has given up on the document's load
	status    int
	requests  map[string]bool // unanswered, and made during this command
	stirs     int             // counts what has been started
}

// follow takes an event; top is whether that is about the main frame.
func (p *progress) follow(method string, d details, top bool) {
	switch method {
	case "Network.requestWillBeSent":
		if d.Type == "XHR" || d.Type == "Fetch" || d.Type == "Script" || d.Type == "Document" {
			p.requests[d.RequestID] = true
			p.stirs++
		}
	case "Network.loadingFinished", "Network.loadingFailed":
		delete(p.requests, d.RequestID)
	case "Network.responseReceived":
		if top && d.Type == "Document" {
			p.status = d.Response.Status
		}
		if d.Type == "Fetch" { // one whose body nobody reads never finishes
			delete(p.requests, d.RequestID)
		}
	}
	if !top {
		return
	}
	switch method {
	case "Page.frameStartedLoading":
		p.phase = requesting
		p.stirs++
	case "Page.frameNavigated":
		p.phase = parsing
		p.committed = time.Now()
		p.overdue = false
		clear(p.requests)
		if d.Type == "BackForwardCacheRestore" { // it does not load again
			p.phase = loaded
			p.status = 0
		}
		if d.Frame.URL == blank {
			p.status = 0
		}
	case "Page.domContentEventFired":
		if p.phase == parsing {
			p.phase = finishing
		}
	case "Page.navigatedWithinDocument":
		if p.phase == requesting {
			p.phase = finishing
		}
	case "Page.frameStoppedLoading":
		p.phase = loaded
	}
}

// quiet reports whether nothing is under way that is worth waiting for. A load
// that has been waited for once is not.
func (p *progress) quiet() bool {
	return len(p.requests) == 0 && (p.phase == loaded || p.phase != requesting && p.overdue)
}

// until waits for done as [Browser.await] does, but gives up quietly at a time.
func (t *Tab) until(ctx context.Context, deadline time.Time, done func() bool) error {
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	if err := t.browser.await(limited, done); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return context.Cause(ctx)
}

// arrive waits until there is a document that can answer.
func (t *Tab) arrive(ctx context.Context) error {
	if err := t.obstacle(); err != nil {
		return err
	}
	var committed time.Time
	err := t.browser.await(ctx, func() bool { committed = t.committed; return t.phase != requesting })
	if err != nil {
		return err
	}
	return t.until(ctx, committed.Add(longestParse), func() bool { return t.phase != parsing })
}

// Settle waits for whatever the page has set going to come to rest.
func (t *Tab) Settle(ctx context.Context) error {
	var patience time.Time
	defer t.locked(func() { t.overdue = t.overdue || !patience.IsZero() && time.Now().After(patience) })
	for {
		if err := t.arrive(ctx); err != nil {
			return err
		}
		if patience.IsZero() {
			patience = time.Now().Add(lingering)
			if deadline, has := ctx.Deadline(); has {
				patience = time.Now().Add(min(lingering, time.Until(deadline)/2))
			}
		} else if time.Now().After(patience) {
			return nil
		}
		var before, after int
		err := t.until(ctx, patience, func() bool { before = t.stirs; return t.quiet() })
		if err == nil {
			err = t.top().call(ctx, nil, "rest", time.Until(patience).Milliseconds())
		}
		t.locked(func() { after = t.stirs })
		if err == nil && after == before || err != nil && !refused(err) {
			return err
		}
	}
}

// leave has the present document's dialogs answered so that it lets go.
func (t *Tab) leave() { t.locked(func() { t.command.leaving = true }) }

// Navigate loads an address, leaving any dialog or unsaved form behind.
func (t *Tab) Navigate(ctx context.Context, address string) error {
	t.leave()
	var result struct {
		ErrorText  string
		IsDownload bool
	}
	err := t.session.Call(ctx, "Page.navigate", cdp.Params{"url": address}, &result)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		t.session.Send("Page.stopLoading", nil) // until then the old page would take no command
		return Fault{What: "the site did not answer in time", Hint: "allow longer with --timeout", Late: true}
	case err != nil:
		return err
	case result.IsDownload:
		return ErrDownload
	case result.ErrorText != "":
		return Fault{What: "the page could not be loaded", Detail: result.ErrorText}
	}
	return t.Settle(ctx)
}

// Revive dismisses any dialog and stops any load. If the page does not answer
// even then, its tab can only be closed.
func (t *Tab) Revive(ctx context.Context) error {
	var dialog Fault
	t.leave()
	if err := t.obstacle(); errors.As(err, &dialog) {
		t.session.Send("Page.handleJavaScriptDialog", cdp.Params{"accept": false})
	} else if err != nil {
		return err
	}
	t.session.Send("Page.stopLoading", nil)
	ctx, cancel := context.WithTimeoutCause(ctx, lingering, ErrHung)
	defer cancel()
	if err := t.session.Evaluate(ctx, "0", nil); !refused(err) {
		return err
	}
	return nil
}

// Answer closes the open dialog, with reply as the text of a prompt.
func (t *Tab) Answer(ctx context.Context, accept bool, reply string) error {
	var open bool
	t.locked(func() { open, t.dialog = t.dialog != nil, nil })
	if !open {
		return Fault{What: "no dialog is open"}
	}
	return without(reply, t.conclude(ctx, func() error {
		return t.session.Call(ctx, "Page.handleJavaScriptDialog", cdp.Params{"accept": accept, "promptText": reply}, nil)
	}))
}
