package holder

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/sys/hosts"
	"termlings/lib/team/gateway"
)

// A guest is an agent with a list of hosts that has acted in another's tab. What it has
// started there may live on in a worker or a socket, so from then on the whole browser
// context is held to its list too, for as long as it lasts.
type guest struct {
	own *route
	// granted are the sites on which its invites were made.
	granted []hosts.Address
}

// looking are the commands that give a page nothing to pass on.
var looking = []Op{Read, Snapshot, Screenshot, Cookies, Console, Expect}

// letAct holds a tab's route to the list of a guest. Used is nil for a tab without one.
func (h *holder) letAct(actor store.Actor, own, used *route) error {
	if used == nil {
		return page.Fault{What: "that tab cannot be held to your list of hosts, so you may only look at it",
			Hint: "run 'termlings browser leave', and open its address in your own tab, which has the same logins"}
	}
	joined, err := store.Joined(h.ws, actor)
	if err != nil {
		return err
	}
	g := guest{own: own}
	for _, i := range joined {
		if i.From() == used.owner {
			g.granted = append(g.granted, hosts.InText(page.Origin(i.TabURL))...)
		}
	}
	used.mu.Lock()
	defer used.mu.Unlock()
	_, isKnown := used.guests[actor.AgentSlug]
	used.guests[actor.AgentSlug] = g
	for conn, address := range used.tunnels {
		if !isKnown && !slices.Contains(g.granted, address) { // it was opened under the owner's list alone
			conn.Close()
		}
	}
	return nil
}

// admit returns why one of the route's guests may not reach an address, or nil.
func (r *route) admit(address hosts.Address) error {
	r.mu.Lock()
	guests := maps.Clone(r.guests)
	r.mu.Unlock()
	for slug, g := range guests {
		if slices.Contains(g.granted, address) {
			continue
		}
		if err := g.own.reaches(address); err != nil {
			return fmt.Errorf("the list of the guest %s holds here too, until %s navigates with no invite open: %w", slug, r.owner, err)
		}
	}
	return nil
}

// reaches asks the route's proxy whether its agent may reach an address.
func (r *route) reaches(address hosts.Address) error {
	if address.IsLoopback() { // the proxy would answer for the guest's own
		return errors.New(address.String() + " is the owner's in this tab, and the invite was not made there")
	}
	proxy, err := r.dial()
	if err != nil {
		return errors.New("that agent is not running")
	}
	defer proxy.Close()
	proxy.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(proxy, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", address)
	status, err := bufio.NewReader(proxy).ReadBytes('\n')
	if why := gateway.TurnedAway(status); why != "" {
		return errors.New(why)
	}
	return err
}

// guestsHaveLeft reports whether a route has had guests, and no invite to it is open.
func (h *holder) guestsHaveLeft(r *route) bool {
	r.mu.Lock()
	hadGuests := len(r.guests) > 0
	r.mu.Unlock()
	if !hadGuests {
		return false
	}
	invites, err := store.Invites(h.ws)
	return err == nil && !slices.ContainsFunc(invites, func(i store.Invite) bool {
		t := h.browser.Tab(i.TabID)
		return i.Status != store.Left && t != nil && t.Context == r.ID
	})
}

func notLoaded(why string) error {
	return page.Fault{What: "the page could not be loaded", Detail: why}
}
