package page

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"strings"

	"termlings/lib/proto/cdp"
	"termlings/lib/sys/hosts"
)

// A mirror keeps a set of values alike in a context and in the profile. It holds each
// side as it was last seen.
type mirror[V comparable] struct{ own, profile map[string]V }

// changes returns the values that differ from before, with nil for one that has gone.
func changes[V comparable](before, now map[string]V) map[string]*V {
	changed := map[string]*V{}
	for key := range before {
		changed[key] = nil
	}
	for key, value := range now {
		changed[key] = &value
		if old, had := before[key]; had && old == value {
			delete(changed, key)
		}
	}
	return changed
}

func applied[V any](values map[string]V, changed map[string]*V) map[string]V {
	after := map[string]V{}
	maps.Copy(after, values)
	for key, value := range changed {
		if value == nil {
			delete(after, key)
		} else {
			after[key] = *value
		}
	}
	return after
}

// merge returns what to change on each side, and the mirror after that. Where both
// have changed, the profile wins. What stays is never given to the profile.
func (m mirror[V]) merge(own, profile map[string]V, stays func(key string) bool) (toOwn, toProfile map[string]*V, next mirror[V]) {
	toOwn = changes(m.profile, profile)
	toProfile = changes(m.own, own)
	maps.DeleteFunc(toProfile, func(key string, _ *V) bool {
		_, both := toOwn[key]
		return both || stays(key)
	})
	return toOwn, toProfile, mirror[V]{applied(own, toOwn), applied(profile, toProfile)}
}

// isLoopback finds the hosts that are another server for each agent.
func isLoopback(host string) bool {
	return hosts.Address{Host: strings.Trim(host, ".[]")}.IsLoopback()
}

// A cookie has the fields that the browser both reports and takes.
type cookie struct {
	Name         string    `json:"name"`
	Value        string    `json:"value"`
	Domain       string    `json:"domain"`
	Path         string    `json:"path"`
	Expires      float64   `json:"expires"` // -1 without a date
	Secure       bool      `json:"secure"`
	HTTPOnly     bool      `json:"httpOnly"`
	SameSite     string    `json:"sameSite,omitempty"`
	Priority     string    `json:"priority,omitempty"`
	SourceScheme string    `json:"sourceScheme,omitempty"`
	SourcePort   int       `json:"sourcePort,omitempty"`
	PartitionKey partition `json:"partitionKey,omitzero"`
}

type partition struct {
	TopLevelSite         string `json:"topLevelSite"`
	HasCrossSiteAncestor bool   `json:"hasCrossSiteAncestor"`
}

func (b *Browser) readCookies(ctx context.Context, contextID string) (map[string]cookie, error) {
	var jar struct{ Cookies []cookie }
	err := b.conn.Call(ctx, "Storage.getCookies", inContext(contextID, cdp.Params{}), &jar)
	byKey := map[string]cookie{}
	for _, c := range jar.Cookies {
		c.Expires = math.Floor(c.Expires) // a fraction would not come back the same
		byKey[fmt.Sprintf("%s %q %q %v", c.Domain, c.Path, c.Name, c.PartitionKey)] = c
	}
	return byKey, err
}

// writeCookies deletes a cookie by giving it a date in the past.
func (b *Browser) writeCookies(ctx context.Context, contextID string, present map[string]cookie, changed map[string]*cookie) error {
	var list []cookie
	for key, c := range changed {
		if c != nil {
			list = append(list, *c)
		} else if old, had := present[key]; had {
			old.Expires = 1
			list = append(list, old)
		}
	}
	set := func(cookies ...cookie) error {
		return b.conn.Call(ctx, "Storage.setCookies", inContext(contextID, cdp.Params{"cookies": cookies}), nil)
	}
	if len(list) == 0 {
		return nil
	}
	if err := set(list...); !refused(err) {
		return err
	}
	for _, c := range list { // one that the browser will not take must not cost the others
		if err := set(c); err != nil && !refused(err) {
			return err
		}
	}
	return nil
}

// ShareCookies gives the context and the profile each other's changes. Those that the
// context has from localhost stay in it.
func (c *Context) ShareCookies(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	own, ownErr := c.browser.readCookies(ctx, c.ID)
	profile, err := c.browser.readCookies(ctx, "")
	if err = errors.Join(ownErr, err); err != nil {
		return err
	}
	toOwn, toProfile, next := c.cookies.merge(own, profile, func(key string) bool {
		domain, _, _ := strings.Cut(key, " ")
		return isLoopback(domain)
	})
	err = errors.Join(c.browser.writeCookies(ctx, c.ID, own, toOwn), c.browser.writeCookies(ctx, "", profile, toProfile))
	if err == nil {
		c.cookies = next
	}
	return err
}

// Origin returns that of a web address, or "".
func Origin(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || !OnWeb(address) {
		return ""
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host)
}

// Origins returns those for which [Context.ShareStorage] has been called.
func (c *Context) Origins() (origins []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for origin := range c.storage {
		origins = append(origins, origin)
	}
	return origins
}

// ShareStorage is [Context.ShareCookies] for one origin's localStorage. The context
// also gets the changes of the profile's IndexedDB.
func (c *Context) ShareStorage(ctx context.Context, origin string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.storage[origin] == nil {
		c.storage[origin] = new(mirror[string])
	}
	parsed, err := url.Parse(origin)
	if err != nil {
		return err
	}
	return c.browser.withStorage(ctx, c.ID, origin, func(ownPage cdp.Session, own map[string]string) error {
		return c.browser.withStorage(ctx, "", origin, func(profilePage cdp.Session, profile map[string]string) error {
			toOwn, toProfile, next := c.storage[origin].merge(own, profile, func(string) bool { return isLoopback(parsed.Hostname()) })
			err := errors.Join(writeStorage(ctx, ownPage, toOwn), writeStorage(ctx, profilePage, toProfile))
			if err == nil {
				*c.storage[origin] = next
			}
			return errors.Join(err, c.copyDatabases(ctx, origin, profilePage, ownPage))
		})
	})
}

//go:embed databases.js
var databasesScript string

func (c *Context) copyDatabases(ctx context.Context, origin string, from, to cdp.Session) error {
	var now map[string]string
	if err := from.Evaluate(ctx, databasesScript+".read()", &now); err != nil {
		return err
	}
	changed := changes(c.databases[origin], now)
	if len(changed) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(changed) // it holds only strings
	if err := to.Evaluate(ctx, databasesScript+".write("+string(encoded)+")", nil); err != nil {
		return err
	}
	c.databases[origin] = now
	return nil
}

// withStorage opens an unseen, empty page of an origin, which is the only way to its
// localStorage. [Browser.hear] answers its request, so nothing is sent.
func (b *Browser) withStorage(ctx context.Context, contextID, origin string, work func(page cdp.Session, items map[string]string) error) error {
	var opened struct{ TargetID, SessionID string }
	if err := b.conn.Call(ctx, "Target.createTarget", inContext(contextID, cdp.Params{"url": blank, "background": true, "hidden": true}), &opened); err != nil {
		return err
	}
	defer b.conn.Send("Target.closeTarget", cdp.Params{"targetId": opened.TargetID})
	if err := b.conn.Call(ctx, "Target.attachToTarget", cdp.Params{"targetId": opened.TargetID, "flatten": true}, &opened); err != nil {
		return err
	}
	page := b.conn.SessionOf(opened.SessionID)
	page.Send("Network.enable", nil)
	page.Send("Network.setBypassServiceWorker", cdp.Params{"bypass": true})
	if err := page.Call(ctx, "Fetch.enable", nil, nil); err != nil {
		return err
	}
	if err := page.Call(ctx, "Page.navigate", cdp.Params{"url": origin + "/"}, nil); err != nil {
		return err
	}
	var items map[string]string
	const read = "Object.fromEntries(Array.from({length: localStorage.length}, (_, i) => [localStorage.key(i), localStorage.getItem(localStorage.key(i))]))"
	if err := page.Evaluate(ctx, read, &items); err != nil {
		return err
	}
	return work(page, items)
}

func writeStorage(ctx context.Context, page cdp.Session, changed map[string]*string) error {
	encoded, _ := json.Marshal(changed) // it holds only strings
	return page.Evaluate(ctx, "for (const [key, value] of Object.entries("+string(encoded)+")) value === null ? localStorage.removeItem(key) : localStorage.setItem(key, value)", nil)
}
