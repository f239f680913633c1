package page

import (
	"context"
	"sync"

	"termlings/lib/proto/cdp"
)

// A Context is a part of the browser whose pages, workers and popups all connect
// through one proxy. Only a context can have a proxy of its own, and it cannot use the
// profile's storage, so logins are copied; see [Context.ShareCookies].
type Context struct {
	ID      string
	browser *Browser

	// mu is held while logins are copied.
	mu      sync.Mutex
	cookies mirror[cookie]
	// storage has the localStorage of each origin that has been visited.
	storage map[string]*mirror[string]
	// databases has, by origin, the profile's IndexedDB as it was last copied.
	databases map[string]map[string]string
}

// NewContext makes one that reaches everything, localhost included, through the HTTP
// proxy at HOST:PORT.
func (b *Browser) NewContext(ctx context.Context, proxy string) (*Context, error) {
	var created struct{ BrowserContextID string }
	if err := b.conn.Call(ctx, "Target.createBrowserContext", cdp.Params{"proxyServer": "http://" + proxy, "proxyBypassList": "<-loopback>"}, &created); err != nil {
		return nil, err
	}
	c := &Context{ID: created.BrowserContextID, browser: b, storage: map[string]*mirror[string]{}, databases: map[string]map[string]string{}}
	b.mu.Lock()
	b.proxied[c.ID] = true
	b.mu.Unlock()
	return c, b.denyDownloads(ctx, c.ID)
}

// Dispose closes the context's tabs, and ends its workers.
func (c *Context) Dispose(ctx context.Context) error {
	return c.browser.conn.Call(ctx, "Target.disposeBrowserContext", inContext(c.ID, cdp.Params{}), nil)
}

// inContext adds a context's id to a call's parameters. The profile's own is "".
func inContext(id string, params cdp.Params) cdp.Params {
	if id != "" {
		params["browserContextId"] = id
	}
	return params
}

func (b *Browser) denyDownloads(ctx context.Context, contextID string) error {
	return b.conn.Call(ctx, "Browser.setDownloadBehavior", inContext(contextID, cdp.Params{"behavior": "deny", "eventsEnabled": true}), nil)
}

// withoutWebRTC runs before a proxied page's own scripts. WebRTC looks names up by
// itself, and a question to DNS can carry words out.
const withoutWebRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection"
