package page

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"termlings/lib/proto/cdp"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/avatar"
)

const (
	maxContent = 1 << 20 // characters of one document
	maxFrames  = 20
)

// Content is what a page shows.
type Content struct {
	Text string `json:"text"`
	// Password is whether it shows a field for one.
	Password bool `json:"password"`
}

// Read returns the page's visible text, followed by that of its frames.
func (t *Tab) Read(ctx context.Context) (c Content, err error) {
	defer t.release()
	if err := t.arrive(ctx); err != nil {
		return c, err
	}
	left := maxFrames
	err = t.top().read(ctx, &c, &left)
	return c, err
}

func (f *frame) read(ctx context.Context, into *Content, left *int) error {
	var own Content
	if err := f.call(ctx, &own, "read", maxContent); err != nil {
		return err
	}
	into.Text = strings.TrimSpace(into.Text + "\n\n" + own.Text)
	into.Password = into.Password || own.Password
	for index := 0; *left > 0 && len(into.Text) < maxContent; index++ {
		var host element
		if err := f.call(ctx, &host, "frame", index); err != nil || host.object == "" {
			return err
		}
		*left--
		if _, err := briefly(ctx, func(ctx context.Context) error {
			inner, err := f.inner(ctx, cdp.Params{"objectId": host.object})
			if inner == nil {
				return err
			}
			return inner.read(ctx, into, left)
		}); err != nil {
			return err
		}
	}
	return nil
}

// Screenshot returns a PNG of what is in the window, in base64.
func (t *Tab) Screenshot(ctx context.Context) (string, error) {
	if err := t.arrive(ctx); err != nil {
		return "", err
	}
	// A frame in another process is blank until it has been drawn.
	frames := []*frame{t.top()}
	t.locked(func() {
		for id, session := range t.remote {
			frames = append(frames, &frame{tab: t, id: id, session: session})
		}
	})
	var drawing sync.WaitGroup
	for _, f := range frames {
		drawing.Go(func() { briefly(ctx, func(ctx context.Context) error { return f.call(ctx, nil, "painted") }) })
	}
	drawing.Wait()
	var shot struct{ Data string }
	err := t.session.Call(ctx, "Page.captureScreenshot", cdp.Params{"format": "png"}, &shot)
	return shot.Data, err
}

// Cookies returns the cookies of the page and its frames, as the browser words
// them. Unless whole, those that scripts may not read come without their values.
func (t *Tab) Cookies(ctx context.Context, whole bool) ([]jsonx.Object, error) {
	var jar struct{ Cookies []jsonx.Object }
	err := t.arrive(ctx)
	if err == nil {
		err = t.session.Call(ctx, "Network.getCookies", nil, &jar)
	}
	for i := range jar.Cookies {
		if cookie := &jar.Cookies[i]; !whole && string(cookie.Get("httpOnly")) != "false" {
			cookie.Set("value", jsonx.Quote(""))
			cookie.Set("withheld", json.RawMessage("true"))
		}
	}
	return jar.Cookies, err
}

// Cursor shows an avatar and a name, for a while, where the last click was.
func (t *Tab) Cursor(ctx context.Context, name, dna string) error {
	if err := t.arrive(ctx); err != nil {
		return err
	}
	var at point
	t.locked(func() { at = t.pointer })
	return t.top().call(ctx, nil, "cursor", at.X, at.Y, name, pixels(dna))
}

// pixels returns the rows of an avatar as CSS colours, with "" for none.
func pixels(dna string) (rows [][]string) {
	css := func(c *avatar.Color) string {
		if c == nil {
			return ""
		}
		return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
	}
	for _, cells := range avatar.Decode(dna).Cells(avatar.Large, avatar.Pose{}, true) {
		upper, lower := make([]string, len(cells)), make([]string, len(cells))
		for i, cell := range cells {
			upper[i], lower[i] = css(cell.Fg), css(cell.Bg)
			if cell.Text == "▄" {
				upper[i], lower[i] = lower[i], upper[i]
			}
		}
		rows = append(rows, upper, lower)
	}
	return rows
}

// A Viewport is the size of a page's window, in CSS pixels. The zero one is the browser's own.
type Viewport struct {
	Width  int  `json:"width"`
	Height int  `json:"height"`
	Mobile bool `json:"mobile"`
}

// Resize gives the tab a viewport, which lasts through later pages.
func (t *Tab) Resize(ctx context.Context, v Viewport) error {
	err := cmp.Or(t.arrive(ctx), t.session.Call(ctx, "Emulation.setTouchEmulationEnabled", cdp.Params{"enabled": v.Mobile}, nil))
	if err != nil {
		return err
	}
	method, params := "Emulation.setDeviceMetricsOverride", cdp.Params{"width": v.Width, "height": v.Height, "mobile": v.Mobile, "deviceScaleFactor": 0}
	if v == (Viewport{}) {
		method, params = "Emulation.clearDeviceMetricsOverride", nil
	}
	return t.conclude(ctx, func() error { return t.session.Call(ctx, method, params, nil) })
}
