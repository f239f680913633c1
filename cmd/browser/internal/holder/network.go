package holder

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/lib/sys/loopback"
	"termlings/lib/team/gateway"
)

// A route leads the tabs of one sandboxed agent through its proxy. A browser context
// keeps its proxy's address for good, while an agent's changes with each start, so
// the route listens in between. While the agent does not run, its tabs reach nothing.
type route struct {
	*page.Context

	mu sync.Mutex
	// control is the socket of the proxy that the agent's latest command came with.
	control string
	// refusals are what that proxy has said since they were last taken.
	refusals []string
}

// routeFor returns the route of a request's actor, or nil if no list holds them.
func (h *holder) routeFor(ctx context.Context, r Request) (*route, error) {
	if r.Proxy == "" {
		return nil, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	m := h.member(r.Actor)
	if m.route == nil {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		made, err := h.browser.NewContext(ctx, listener.Addr().String())
		if err != nil {
			listener.Close()
			return nil, err
		}
		m.route = &route{Context: made}
		go m.route.serve(listener)
	}
	m.route.mu.Lock()
	defer m.route.mu.Unlock()
	m.route.control = r.Proxy
	return m.route, nil
}

// contextOf returns the browser context in which a request's actor may have tabs. It
// needs the lock.
func (h *holder) contextOf(r Request) string {
	if r.Proxy == "" {
		return ""
	}
	return h.member(r.Actor).route.ID
}

func (r *route) serve(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			time.Sleep(100 * time.Millisecond) // until a descriptor is free
			continue
		}
		go r.relay(conn)
	}
}

func (r *route) dial() (net.Conn, error) {
	r.mu.Lock()
	control := r.control
	r.mu.Unlock()
	port, err := gateway.Ask(control, gateway.Request{Proxy: true})
	if err != nil {
		return nil, err
	}
	return net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(port))
}

const notRunning = "HTTP/1.1 502 termlings: this tab reaches nothing while its agent is not running\r\nConnection: close\r\n\r\n" +
	"This tab reaches nothing while its agent is not running.\n"

func (r *route) relay(conn net.Conn) {
	defer conn.Close()
	if loopback.IsStranger(conn.RemoteAddr().(*net.TCPAddr).Port, conn.LocalAddr().(*net.TCPAddr).Port) {
		return
	}
	proxy, err := r.dial()
	if err != nil {
		// Only a request gets an answer: the browser also connects in advance.
		if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			io.WriteString(io.MultiWriter(r, conn), notRunning)
		}
		return
	}
	go func() {
		io.Copy(proxy, conn)
		proxy.Close()
	}()
	io.Copy(conn, io.TeeReader(proxy, r))
}

// Write hears the proxy's answers, since the browser shows nobody why a tunnel failed.
func (r *route) Write(answer []byte) (int, error) {
	if why := gateway.TurnedAway(answer); why != "" {
		r.note(why)
	}
	return len(answer), nil
}

func (r *route) note(refusal string) {
	const most = 10
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.refusals) < most && !slices.Contains(r.refusals, refusal) {
		r.refusals = append(r.refusals, refusal)
	}
}

func (r *route) takeRefusals() []string {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	taken := r.refusals
	r.refusals = nil
	return taken
}

func (h *holder) routes() (all []*route) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.members {
		if m.route != nil {
			all = append(all, m.route)
		}
	}
	return all
}

// shareTime bounds the copying of logins, which a command can do without.
const shareTime = 8 * time.Second

// shareLogins brings the profile up to date, and then the context of the tab t, which
// may be nil. With an origin, that goes for its localStorage as well as for cookies.
func (h *holder) shareLogins(ctx context.Context, t *page.Tab, origin string) {
	ctx, cancel := context.WithTimeout(ctx, shareTime)
	defer cancel()
	var last *route
	share := func(r *route, withStorage bool) {
		warnIf(r.ShareCookies(ctx))
		if withStorage {
			warnIf(r.ShareStorage(ctx, origin))
		}
	}
	for _, r := range h.routes() {
		if t != nil && t.Context == r.ID {
			last = r
		} else {
			share(r, slices.Contains(r.Origins(), origin))
		}
	}
	if last != nil {
		share(last, origin != "")
	}
}

// keepLogins saves in the profile what the contexts have, since they end with the browser.
func (h *holder) keepLogins() {
	ctx, cancel := context.WithTimeout(context.Background(), shareTime)
	defer cancel()
	h.shareLogins(ctx, nil, "")
	for _, r := range h.routes() {
		for _, origin := range r.Origins() {
			warnIf(r.ShareStorage(ctx, origin))
		}
	}
}

// driveShared is drive with the logins that everyone shares, and the words of the
// tab's proxy on what was refused. Own is the actor's route, or nil.
func (h *holder) driveShared(ctx context.Context, r Request, t *page.Tab, own *route) (reply Reply, err error) {
	var used *route
	for _, each := range h.routes() {
		if each.ID == t.Context {
			used = each
		}
	}
	var origin string
	if r.Op == Navigate {
		origin = page.Origin(r.Target)
		used.takeRefusals() // the old page's
		own.takeRefusals()
	}
	var admit func(origin string) error
	if own != nil && own != used {
		admit = h.admitFor(r.Actor, own, t)
		if err := admit(origin); err != nil {
			return reply, err
		}
	}
	// Looking at a tab must not free what a guest has started there.
	if admit != nil || r.Op == Navigate {
		t.Restrict(admit)
	}
	h.shareLogins(ctx, t, origin)
	reply, err = h.drive(ctx, r, t)
	if used != nil {
		warnIf(used.ShareCookies(ctx))
		if reached := page.Origin(reply.URL); err == nil && reached != "" && (t.HasStored() || !slices.Contains(used.Origins(), reached)) {
			h.shareLogins(ctx, t, reached)
		}
	}
	reply.Refused = append(own.takeRefusals(), used.takeRefusals()...)
	failed := err != nil && !page.FaultOf(err).Late || reply.Status == 403 || reply.Status == 502
	if r.Op == Navigate && failed && len(reply.Refused) > 0 {
		return reply, notLoaded(reply.Refused[0])
	}
	return reply, err
}
