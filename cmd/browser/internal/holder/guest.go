package holder

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/cmd/browser/internal/store"
	"termlings/lib/sys/hosts"
	"termlings/lib/team/gateway"
)

// admitFor returns the judge of the origins that a guest's command wants in another's
// tab, whose connections do not pass the guest's own route. The invite itself grants
// the site that it was made on.
func (h *holder) admitFor(guest store.Actor, own *route, t *page.Tab) func(origin string) error {
	var verdicts sync.Map
	return func(origin string) error {
		joined, err := store.Joined(h.ws, guest)
		if err != nil {
			return err
		}
		grants := func(i store.Invite) bool {
			return page.Origin(i.TabURL) == origin && h.contextOfInviter(i) == t.Context
		}
		if origin == "" || len(joined) == 0 || slices.ContainsFunc(joined, grants) {
			return nil
		}
		verdict, _ := verdicts.LoadOrStore(origin, sync.OnceValue(func() error { return own.admit(origin) }))
		return verdict.(func() error)()
	}
}

// contextOfInviter returns the browser context whose network is the inviter's to lend.
func (h *holder) contextOfInviter(i store.Invite) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.members[i.From()]; m != nil && m.route != nil {
		return m.route.ID
	}
	return ""
}

// admit asks the route's proxy whether its agent may reach an origin.
func (r *route) admit(origin string) error {
	scheme, host, _ := strings.Cut(origin, "://")
	address, err := hosts.ParseAddress(host, map[string]int{"http": 80, "https": 443}[scheme])
	if err != nil {
		return err
	}
	if address.IsLoopback() { // the proxy would answer for the guest's own
		return r.refuse(address.String() + " is the owner's in this tab, and the invite was not made there")
	}
	proxy, err := r.dial()
	if err != nil {
		return err
	}
	defer proxy.Close()
	proxy.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprintf(proxy, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", address)
	status, err := bufio.NewReader(proxy).ReadBytes('\n')
	if why := gateway.TurnedAway(status); why != "" {
		return r.refuse(why)
	}
	return err
}

func (r *route) refuse(why string) error {
	r.note(why)
	return notLoaded(why)
}

func notLoaded(why string) error {
	return page.Fault{What: "the page could not be loaded", Detail: why}
}
