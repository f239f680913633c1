package page

import (
	"context"
	"time"

	"termlings/lib/proto/cdp"
)

// Travel goes that many pages forward in the tab's history, or back if it is
// negative. With 0 it loads the present page afresh.
func (t *Tab) Travel(ctx context.Context, steps int, webOnly bool) error {
	if err := t.Revive(ctx); err != nil {
		return err
	}
	var history struct {
		CurrentIndex int
		Entries      []struct {
			ID  int
			URL string
		}
	}
	if err := t.session.Call(ctx, "Page.getNavigationHistory", nil, &history); err != nil {
		return err
	}
	i := history.CurrentIndex + steps
	if i < 0 || i >= len(history.Entries) || steps < 0 && i == 0 && history.Entries[0].URL == blank {
		return Fault{What: "the tab's history goes no further", Hint: navigateHint}
	}
	if webOnly && !OnWeb(history.Entries[i].URL) {
		return Fault{What: "that page is not on the web", Hint: navigateHint}
	}
	method, params := "Page.navigateToHistoryEntry", cdp.Params{"entryId": history.Entries[i].ID}
	if steps == 0 {
		method, params = "Page.reload", cdp.Params{"ignoreCache": true}
	}
	var before int
	t.locked(func() { before = t.stirs })
	if err := t.session.Call(ctx, method, params, nil); err != nil {
		return err
	}
	// The browser answers before the page has begun to load.
	if err := t.until(ctx, time.Now().Add(lingering), func() bool { return t.stirs != before }); err != nil {
		return err
	}
	return t.Settle(ctx)
}
