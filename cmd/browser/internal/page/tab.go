package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"termlings/lib/proto/cdp"
	"termlings/lib/sys/text"
)

// A Tab is one page of the browser. It obeys one command at a time.
type Tab struct {
	ID string
	// Context is the id of its [Context], or "" if it is in the profile.
	Context string
	browser *Browser
	session cdp.Session
	turn    chan struct{}

	owner           string
	remote          map[string]cdp.Session // frames in other processes, by id
	driven          bool                   // whether a command has ever come
	local           bool                   // whether its document is not from the web
	stored          bool                   // whether its page has changed its storage since that was last asked
	crashed, closed bool
	dialog          *Fault
	command         *command
	openedBy        *command
	opening         string // the address of its latest new window
	refs            map[int]node
	pointer         point
	journal         journal
	progress
}

// A Caller is whoever gives a command.
type Caller struct {
	Who string
	// WebOnly keeps them from every page that [OnWeb] does not accept.
	WebOnly bool
}

type command struct {
	Caller
	cancel  context.CancelCauseFunc
	leaving bool
	// final is whether its last input has been sent, which may close the tab.
	final  bool
	opened *Tab
	// chooser, if set, takes the field whose file chooser the page opens.
	chooser *fileField
}

// Info says what a tab shows.
type Info struct {
	TabID string `json:"tabId"`
	URL   string `json:"url"`
	Title string `json:"title"`
	// Status is the HTTP status of the page, if that is known.
	Status int `json:"status,omitempty"`
	// Loading is whether the rest of the document has yet to come.
	Loading bool `json:"loading,omitempty"`
	// Local is whether the page is not on the web.
	Local bool `json:"local,omitempty"`
	// Closed is whether the tab has gone.
	Closed bool `json:"closed,omitempty"`
}

func (t *Tab) locked(change func()) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	change()
}

// Owner returns whom the tab was opened for, or "" if a person opened it.
func (t *Tab) Owner() (owner string) {
	t.locked(func() { owner = t.owner })
	return owner
}

// SetOwner gives the tab to somebody.
func (t *Tab) SetOwner(owner string) { t.locked(func() { t.owner = owner }) }

// HasStored reports whether a page in a [Context] has changed its storage since the last call.
func (t *Tab) HasStored() (stored bool) {
	t.locked(func() { stored, t.stored = t.stored, false })
	return stored
}

// Info asks the browser and not the page, so it works whatever state that is in.
func (t *Tab) Info(ctx context.Context) (Info, error) {
	var got struct{ TargetInfo targetInfo }
	err := t.browser.conn.Call(ctx, "Target.getTargetInfo", cdp.Params{"targetId": t.ID}, &got)
	if refused(err) {
		err = cdp.ErrClosed
	}
	info := Info{TabID: t.ID, URL: cmp.Or(got.TargetInfo.URL, blank), Title: Shorten(got.TargetInfo.Title, maxText)}
	t.locked(func() {
		info.Status = t.status
		info.Loading = t.phase == parsing
		info.Local = t.local || !OnWeb(info.URL)
	})
	return info, err
}

// Close closes the tab, even if its page is hung or wants to stay.
func (t *Tab) Close(ctx context.Context) error {
	if err := t.browser.conn.Call(ctx, "Target.closeTarget", cdp.Params{"targetId": t.ID}, nil); err != nil && !refused(err) {
		return err
	}
	return t.browser.await(ctx, func() bool { return t.closed })
}

// Show puts the tab in front of a person.
func (t *Tab) Show() { t.browser.conn.Send("Target.activateTarget", cdp.Params{"targetId": t.ID}) }

// prepare makes a page act as if it were in front, and keeps file choosers shut, and has
// it report its console.
func prepare(session cdp.Session) {
	session.Send("Page.setInterceptFileChooserDialog", cdp.Params{"enabled": true})
	session.Send("Emulation.setFocusEmulationEnabled", cdp.Params{"enabled": true})
	session.Send("Runtime.enable", nil)
	session.Send("Log.enable", nil)
	session.Send("Network.enable", cdp.Params{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1})
}

// Do gives work the tab's next turn. Work is cut short by whatever would keep the
// page from answering, and its result is void if the caller may not see the page.
// Opened is a tab that the page opened meanwhile, or nil.
func (t *Tab) Do(ctx context.Context, caller Caller, work func(context.Context) error) (info Info, opened *Tab, err error) {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return info, nil, Fault{What: "the tab is still busy with an earlier command", Late: true}
	}
	working, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	c := &command{Caller: caller, cancel: cancel}
	t.locked(func() { t.begin(c) })
	if _, err = t.visible(ctx, caller); err == nil {
		// Unless something records it, a tab in the background is hardly ever
		// drawn: its clicks would lag, and its screenshot never come.
		t.session.Send("Page.startScreencast", cdp.Params{"format": "jpeg", "maxWidth": 16, "maxHeight": 16})
		err = work(working)
		t.session.Send("Page.stopScreencast", nil)
	}
	t.locked(func() { t.command, opened = nil, c.opened })
	if err == nil || errors.Is(context.Cause(working), ErrLocal) {
		err = context.Cause(working)
	}
	after, stop := context.WithTimeout(context.WithoutCancel(ctx), lingering)
	defer stop()
	info, hidden := t.visible(after, caller)
	if errors.Is(hidden, ErrLocal) {
		return Info{}, nil, hidden
	}
	if err = cmp.Or(err, hidden); c.final && errors.Is(err, cdp.ErrClosed) { // as a sign-in window does when it is done
		return Info{TabID: t.ID, Closed: true}, nil, nil
	}
	return info, opened, err
}

// conclude sends a command's last input, and waits for the page.
func (t *Tab) conclude(ctx context.Context, send func() error) error {
	t.locked(func() { t.command.final = true })
	if err := send(); err != nil {
		return err
	}
	return t.Settle(ctx)
}

func (t *Tab) begin(c *command) {
	t.command = c
	t.journal.atCommand = t.journal.count
	clear(t.requests)
	if !t.driven {
		t.driven = true
		prepare(t.session)
		for _, session := range t.remote {
			prepare(session)
		}
	}
}

func (t *Tab) visible(ctx context.Context, caller Caller) (Info, error) {
	info, err := t.Info(ctx)
	if err == nil && info.Local && caller.WebOnly {
		return Info{}, ErrLocal
	}
	return info, err
}

// obstacle returns why the page cannot answer, or nil.
func (t *Tab) obstacle() (err error) {
	t.locked(func() {
		if t.crashed {
			err = cdp.ErrCrashed
		} else if t.dialog != nil {
			err = *t.dialog
		}
	})
	return err
}

// interrupt ends the command that is running here, or that opened this tab.
func (t *Tab) interrupt(cause error) {
	if t.command != nil {
		t.command.cancel(cause)
	} else if t.openedBy != nil && errors.Is(cause, ErrDownload) {
		t.openedBy.cancel(cause)
	}
}

func (t *Tab) hear(event cdp.Event, d details) {
	top := event.SessionID == t.session.ID
	switch event.Method {
	case "Inspector.targetCrashed":
		if top {
			t.crashed, t.dialog = true, nil
			t.interrupt(cdp.ErrCrashed)
		}
	case "Inspector.targetReloadedAfterCrash":
		t.crashed = t.crashed && !top
	case "Page.javascriptDialogOpening":
		t.hearDialog(d)
	case "Page.javascriptDialogClosed":
		t.dialog = nil
	case "Page.fileChooserOpened":
		if t.command == nil || t.command.chooser == nil {
			t.interrupt(errChooser)
		} else {
			*t.command.chooser = fileField{t.browser.conn.SessionOf(event.SessionID), cdp.Params{"backendNodeId": d.BackendNodeID}, d.Mode == "selectMultiple"}
		}
	case "DOMStorage.domStorageItemAdded", "DOMStorage.domStorageItemUpdated", "DOMStorage.domStorageItemRemoved", "DOMStorage.domStorageItemsCleared":
		t.stored = true
	case "Page.windowOpen":
		t.opening = d.URL
	case "Page.frameAttached":
		t.browser.frames[d.FrameID] = t
	case "Page.frameDetached":
		if d.Reason == "remove" {
			delete(t.browser.frames, d.FrameID)
		}
	case "Page.frameNavigated":
		t.hearDocument(d)
	}
	if !t.local {
		t.journal.hear(event)
	}
	t.follow(event.Method, d, d.FrameID == t.ID || d.Frame.ID == t.ID || top && d.FrameID+d.Frame.ID == "")
}

func (t *Tab) hearDialog(d details) {
	if t.command != nil && t.command.leaving {
		t.session.Send("Page.handleJavaScriptDialog", cdp.Params{"accept": d.Type == "beforeunload"})
		return
	}
	t.dialog = &Fault{
		What:   "the page is waiting on a dialog",
		Detail: fmt.Sprintf("%s “%s”", d.Type, Shorten(text.Line(d.Message), 500)),
		Hint:   "answer it with 'termlings browser dialog accept' or 'termlings browser dialog dismiss'",
	}
	t.interrupt(*t.dialog)
}

func (t *Tab) hearDocument(d details) {
	maps.DeleteFunc(t.refs, func(_ int, n node) bool { return n.frame.within(d.Frame.ID) })
	if d.Frame.ID != t.ID {
		return
	}
	if t.command != nil {
		t.command.leaving = false // the new page's dialogs are for the caller
	}
	t.pointer = point{}
	t.journal.turnPage(t.command != nil)
	t.local = !OnWeb(cmp.Or(d.Frame.UnreachableURL, d.Frame.URL))
	if t.local && t.command != nil && t.command.WebOnly {
		t.command.cancel(ErrLocal)
	}
}
