package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"termlings/lib/sys/hosts"
	"termlings/lib/sys/text"
)

// tunnel serves CONNECT, and looks at nothing that passes.
func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	address, err := hosts.ParseAddress(r.Host, 443)
	if err != nil {
		turnAway(w, "termlings: the request names no host", err)
		return
	}
	upstream, why, err := p.open(r.Context(), address)
	if message := p.recordUnlessOwn(address, why, err); err != nil {
		turnAway(w, message, err)
		return
	}
	defer upstream.Close()
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	io.WriteString(conn, "HTTP/1.1 200 Connection established\r\n\r\n")
	io.CopyN(upstream, buffered, int64(buffered.Reader.Buffered()))
	join(conn, upstream)
}

// recordUnlessOwn leaves out of the log the sandbox's calls to its own servers.
func (p *proxy) recordUnlessOwn(address hosts.Address, why string, err error) (message string) {
	if address.IsLoopback() {
		return fmt.Sprintf("termlings: nothing listens on port %d in the sandbox", address.Port)
	}
	return p.record(address, why, err)
}

// open connects to an address, if the sandbox may.
func (p *proxy) open(ctx context.Context, address hosts.Address) (conn net.Conn, why string, err error) {
	if address.IsLoopback() {
		conn, err = p.dialInside(address.Port)
		return conn, "", err
	}
	permit, err := p.judge(address)
	if err != nil {
		return nil, "", err
	}
	via, err := p.usersProxy(ctx, &url.URL{Scheme: "https", Host: address.String()}, address, permit)
	if err != nil {
		return nil, "", err
	}
	conn, err = dialVia(ctx, permit.dialer(address, via), via, address.String())
	return conn, permit.why, err
}

// dialer checks each address as it is connected to, so that DNS cannot change its mind between.
func (permit permit) dialer(name hosts.Address, via *url.URL) *net.Dialer {
	dialer := &net.Dialer{Timeout: 30 * time.Second}
	if via == nil {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			address, err := netip.ParseAddrPort(resolved)
			return cmp.Or(err, permit.check(name, address.Addr()))
		}
	}
	return dialer
}

// usersProxy returns the proxy that the user has for a URL, or nil. That one resolves
// the name by itself, so all that can be checked is what the name leads to from here.
func (p *proxy) usersProxy(ctx context.Context, target *url.URL, address hosts.Address, permit permit) (*url.URL, error) {
	via, err := http.ProxyFromEnvironment(&http.Request{URL: target})
	if err == nil && via == nil && permit.forPackages && p.Needs.Proxy != "" && os.Getenv("HTTPS_PROXY")+os.Getenv("https_proxy") == "" {
		via, err = url.Parse(withScheme(p.Needs.Proxy))
	}
	if err != nil {
		return nil, errors.New("your own proxy's address is not valid") // the cause would quote its password
	}
	if via == nil || permit.private {
		return via, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	resolved, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", address.Host)
	for _, ip := range resolved {
		if err := permit.check(address, ip); err != nil {
			return nil, err
		}
	}
	return via, nil
}

func withScheme(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	return "http://" + address
}

// A route is how one plain request leaves. It travels in the request's context.
type route struct {
	via  *url.URL
	dial func(ctx context.Context, network, address string) (net.Conn, error)
}

type routeKey struct{}

func routeOf(ctx context.Context) route { return ctx.Value(routeKey{}).(route) }

func (p *proxy) routeTo(ctx context.Context, target *url.URL, address hosts.Address) (r route, why string, err error) {
	if address.IsLoopback() {
		return route{dial: func(context.Context, string, string) (net.Conn, error) { return p.dialInside(address.Port) }}, "", nil
	}
	permit, err := p.judge(address)
	if err == nil {
		r.via, err = p.usersProxy(ctx, target, address, permit)
	}
	r.dial = permit.dialer(address, r.via).DialContext
	return r, permit.why, err
}

// fetch serves a request that names a whole URL.
func (p *proxy) fetch(w http.ResponseWriter, r *http.Request) {
	address, err := hosts.ParseAddress(r.URL.Host, map[string]int{"http": 80, "https": 443}[r.URL.Scheme])
	if err != nil || address.Port == 0 {
		turnAway(w, "termlings: the request names no web address", err)
		return
	}
	fail := func(w http.ResponseWriter, _ *http.Request, err error) {
		if r.Context().Err() == nil && err != errSpliced {
			turnAway(w, p.recordUnlessOwn(address, "", err), err)
		}
	}
	route, why, err := p.routeTo(r.Context(), r.URL, address)
	if err != nil {
		fail(w, r, err)
		return
	}
	var upstream net.Conn
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { upstream = got.Conn }}
	relay := httputil.ReverseProxy{
		Rewrite:       func(request *httputil.ProxyRequest) { request.Out.URL.RawQuery = request.In.URL.RawQuery },
		Transport:     p.web,
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		ErrorHandler:  fail,
		BufferPool:    &buffers,
		ModifyResponse: func(response *http.Response) error {
			p.recordUnlessOwn(address, why, nil)
			if !isDownload(response, upstream) {
				return nil
			}
			splice(w, response, upstream)
			return errSpliced
		},
	}
	relay.ServeHTTP(w, r.WithContext(context.WithValue(httptrace.WithClientTrace(r.Context(), trace), routeKey{}, route)))
}

// A bufferPool has larger buffers than net/http's own, which would halve a download's speed.
type bufferPool struct{ pool sync.Pool }

var buffers bufferPool

func (b *bufferPool) Put(buffer []byte) { b.pool.Put(&buffer) }

func (b *bufferPool) Get() []byte {
	if buffer, found := b.pool.Get().(*[]byte); found {
		return *buffer
	}
	return make([]byte, 256<<10)
}

// turnAway puts the message in the status line too, which is all that most programs show.
func turnAway(w http.ResponseWriter, message string, cause error) {
	status := http.StatusBadGateway
	if errors.As(cause, new(*refusal)) {
		status = http.StatusForbidden
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	message = text.Line(message)
	fmt.Fprintf(conn, "HTTP/1.1 %d %s\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%[2]s\n", status, message, len(message)+1)
	// Closing with the request unread would reset the connection, and lose those words.
	EndWriting(conn)
	conn.SetReadDeadline(time.Now().Add(time.Second))
	io.Copy(io.Discard, buffered)
}

// join copies both ways until each side has ended, or one has failed.
func join(a, b net.Conn) {
	pump := func(to, from net.Conn) {
		if _, err := io.Copy(to, from); err != nil {
			to.Close()
			from.Close()
		}
		EndWriting(to)
	}
	var other sync.WaitGroup
	other.Go(func() { pump(a, b) })
	pump(b, a)
	other.Wait()
}

// EndWriting tells the other end of a connection that nothing more will come.
func EndWriting(conn net.Conn) {
	if half, canEnd := conn.(interface{ CloseWrite() error }); canEnd {
		half.CloseWrite()
	}
}
