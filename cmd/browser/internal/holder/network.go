package holder

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"termlings/cmd/browser/internal/page"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/loopback"
	"termlings/lib/team/gateway"
)

// A route leads the tabs of one sandboxed agent through its proxy. A browser context
// keeps its proxy's address for good, while an agent's changes with each start, so
// the route listens in between. While the agent does not run, its tabs reach nothing.
type route struct {
	*page.Context
	owner    string
	listener net.Listener

	mu sync.Mutex
	// control is the socket of the proxy that the agent's latest command came with.
	control string
	// refusals are what that proxy has said since they were last taken.
	refusals []string
	// guests are by slug. Tunnels are the open ones, with where they lead.
	guests  map[string]guest
	tunnels map[net.Conn]hosts.Address
}

// routeFor returns the route of a request's actor, or nil if no list holds them.
func (h *holder) routeFor(ctx context.Context, r Request) (*route, error) {
	if r.Proxy == "" {
		return nil, nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	m := h.member(r.Actor)
	if old := m.route; old == nil || r.Op == Navigate && r.Tab == "" && h.guestsHaveLeft(old) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		made, err := h.browser.NewContext(ctx, listener.Addr().String())
		if err != nil {
			listener.Close()
			return nil, err
		}
		m.route = &route{Context: made, owner: m.Address(), listener: listener, guests: map[string]guest{}, tunnels: map[net.Conn]hosts.Address{}}
		go m.route.serve()
		if old != nil { // with all that the guests have started
			warnIf(old.Dispose(ctx))
			old.listener.Close()
		}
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

func (r *route) serve() {
	for {
		conn, err := r.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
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

// turnAway answers as a proxy would.
func (r *route) turnAway(conn net.Conn, status int, why string) {
	fmt.Fprintf(io.MultiWriter(r, conn), "HTTP/1.1 %d termlings: %s\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n%[2]s\n", status, why)
}

func (r *route) relay(conn net.Conn) {
	defer conn.Close()
	if loopback.IsStranger(conn.RemoteAddr().(*net.TCPAddr).Port, conn.LocalAddr().(*net.TCPAddr).Port) {
		return
	}
	proxy, err := r.dial()
	if err != nil {
		// Only a request gets an answer: the browser also connects in advance.
		if _, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			r.turnAway(conn, http.StatusBadGateway, "this tab reaches nothing while its agent is not running")
		}
		return
	}
	go func() {
		r.passRequests(proxy, conn)
		proxy.Close()
	}()
	io.Copy(conn, io.TeeReader(proxy, r))
}

// passRequests reads each, since one connection carries plain requests to any host.
func (r *route) passRequests(proxy, conn net.Conn) {
	for from := bufio.NewReader(conn); ; {
		request, err := http.ReadRequest(from)
		if err != nil {
			return
		}
		isTunnel := request.Method == http.MethodConnect
		address, _ := hosts.ParseAddress(request.Host, 80) // the proxy refuses what is none
		if isTunnel {
			defer r.track(conn, address)() // first, so that no new guest misses it
		}
		if err := r.admit(address); err != nil {
			r.turnAway(conn, http.StatusForbidden, err.Error())
			return
		}
		if request.WriteProxy(proxy) != nil {
			return
		}
		if isTunnel {
			io.Copy(proxy, from)
			return
		}
	}
}

func (r *route) track(tunnel net.Conn, address hosts.Address) (forget func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tunnels[tunnel] = address
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.tunnels, tunnel)
	}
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
	}
	if own != nil && own != used && !slices.Contains(looking, r.Op) {
		if err := h.letAct(r.Actor, own, used); err != nil {
			return reply, err
		}
	}
	h.shareLogins(ctx, t, origin)
	reply, err = h.drive(ctx, r, t)
	if used != nil {
		warnIf(used.ShareCookies(ctx))
		if reached := page.Origin(reply.URL); err == nil && reached != "" && (t.HasStored() || !slices.Contains(used.Origins(), reached)) {
			h.shareLogins(ctx, t, reached)
		}
	}
	reply.Refused = used.takeRefusals()
	failed := err != nil && !page.FaultOf(err).Late || reply.Status == 403 || reply.Status == 502
	if r.Op == Navigate && failed && len(reply.Refused) > 0 {
		return reply, notLoaded(reply.Refused[0])
	}
	return reply, err
}
