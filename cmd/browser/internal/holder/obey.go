package holder

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"termlings/cmd/browser/internal/page"
	"termlings/lib/proto/cdp"
)

func (h *holder) obey(ctx context.Context, r Request) (reply Reply, err error) {
	switch r.Op {
	case List:
		return h.list(ctx, r.Actor)
	case Navigate:
		if r.Target, err = page.Address(r.Target, r.Actor.IsAgent()); err != nil {
			return reply, err
		}
	}
	own, err := h.routeFor(ctx, r)
	if err != nil {
		return reply, err
	}
	t, err := h.choose(ctx, r)
	if err == nil && r.Op == Navigate {
		t, err = h.fit(ctx, r, t)
	}
	if err != nil {
		return reply, err
	}
	if slices.Contains([]Op{Locate, Show, Use, Close}, r.Op) {
		reply.Place, err = h.manage(ctx, r, t)
	} else {
		reply, err = h.driveShared(ctx, r, t, own)
	}
	reply.TabID = t.ID
	reply.Owner = t.Owner()
	if r.Op != Locate {
		h.seen(r.Actor, r.Op, reply.Info)
	}
	return reply, cmp.Or(h.conn.Err(), err)
}

func callerOf(r Request) page.Caller {
	return page.Caller{Who: r.Actor.Address(), WebOnly: r.Actor.IsAgent()}
}

func (h *holder) manage(ctx context.Context, r Request, t *page.Tab) (at Place, err error) {
	info, err := t.Info(ctx)
	at.Info = shownTo(r.Actor, info)
	switch foreign := t.Owner() != r.Actor.Address(); {
	case err != nil:
	case r.Op == Show:
		t.Show()
	case r.Op == Use && foreign && (r.Actor.IsAgent() || t.Owner() != ""), r.Op == Close && foreign && r.Actor.IsAgent():
		err = notYours(t, "name it with --tab in each command; 'termlings browser leave' ends an invite")
	case r.Op == Use:
		t.SetOwner(r.Actor.Address())
		h.mu.Lock()
		defer h.mu.Unlock()
		h.move(h.member(r.Actor), t)
	case r.Op == Close && info.Local && r.Actor.IsAgent():
		err = page.ErrLocal
	case r.Op == Close:
		at.Closed = true
		err = t.Close(ctx)
	}
	return at, err
}

// fit returns a tab that can navigate: t, or a new one for its owner. A crashed or
// hung tab is closed. One that a person has pointed at a local page becomes theirs.
func (h *holder) fit(ctx context.Context, r Request, t *page.Tab) (*page.Tab, error) {
	_, _, err := t.Do(ctx, callerOf(r), t.Revive)
	local := errors.Is(err, page.ErrLocal)
	if !local && !errors.Is(err, page.ErrHung) && !errors.Is(err, cdp.ErrCrashed) {
		return t, err
	}
	if t.Owner() != r.Actor.Address() || local && r.Tab != "" {
		fault := page.FaultOf(err)
		fault.Hint = "use another tab; 'termlings browser leave' ends an invite"
		return nil, fault
	}
	h.mu.Lock()
	fresh, err := h.openFor(ctx, r)
	h.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if local {
		t.SetOwner("")
		return fresh, nil
	}
	return fresh, t.Close(ctx)
}

func (h *holder) drive(ctx context.Context, r Request, t *page.Tab) (reply Reply, err error) {
	var opened *page.Tab
	reply.Info, opened, err = t.Do(ctx, callerOf(r), func(ctx context.Context) error { return act(ctx, r, t, &reply) })
	if err == nil && !slices.Contains([]Op{Read, Screenshot, Cookies, Console}, r.Op) {
		const most = 5
		found := t.Errors(r.Op == Snapshot, r.Text)
		reply.Errors = found[:min(len(found), most)]
		reply.MoreErrors = len(found) - len(reply.Errors)
	}
	if !slices.Contains([]Op{Click, Type, Press, Answer}, r.Op) || err != nil || opened == nil {
		return reply, err
	}
	info, _, err := opened.Do(ctx, callerOf(r), opened.Settle)
	switch {
	case errors.Is(err, cdp.ErrClosed):
		return reply, nil
	case errors.Is(err, page.ErrLocal):
		err = page.Fault{What: "that opened a page that is not on the web, so its tab was closed"}
		fallthrough
	case errors.Is(err, page.ErrDownload):
		opened.Close(ctx)
	default: // a dialog or a slow page there is for the next command to deal with
		reply.Opened = &info
		reply.Followed = h.follow(ctx, r.Actor, t, opened)
		err = nil
	}
	return reply, err
}

func act(ctx context.Context, r Request, t *page.Tab, reply *Reply) (err error) {
	switch r.Op {
	case Navigate:
		return t.Navigate(ctx, r.Target)
	case Click:
		return t.Click(ctx, r.Target)
	case Travel:
		return t.Travel(ctx, r.Amount, r.Actor.IsAgent())
	case Hover:
		return t.Hover(ctx, r.Target)
	case Scroll:
		return t.Scroll(ctx, r.Target, r.Amount)
	case Expect:
		return t.Expect(ctx, r.Expectation)
	case Upload:
		return t.Upload(ctx, r.Target, r.Paths)
	case Resize:
		return t.Resize(ctx, r.Viewport)
	case Console:
		reply.Console = t.Console()
	case Focus:
		return t.Focus(ctx, r.Target)
	case Type:
		return t.Type(ctx, r.Target, r.Text, r.Confirm)
	case Press:
		return t.Press(ctx, r.Target)
	case Answer:
		return t.Answer(ctx, r.Confirm, r.Text)
	case Cursor:
		return t.Cursor(ctx, r.Text, r.Target)
	case Snapshot:
		if reply.Nodes, err = t.Snapshot(ctx, r.Shape); err != nil {
			return err
		}
		fallthrough
	case Read:
		reply.Content, err = t.Read(ctx)
	case Screenshot:
		reply.Image, err = t.Screenshot(ctx)
	case Cookies:
		reply.Cookies, err = t.Cookies(ctx, !r.Actor.IsAgent())
	default:
		err = page.Fault{What: "the running browser was started by another version", Hint: restartHint}
	}
	return err
}
