// Package serve is the proxy of one sandbox. Its gateway starts it with the sockets
// that it is to serve, and it ends when the sandbox does, or has long been unused.
package serve

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"
	"time"

	"termlings/cmd/proxy/internal/netlog"
	"termlings/cmd/proxy/internal/registries"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/loopback"
	"termlings/lib/team/gateway"
	"termlings/lib/team/usage"
)

type proxy struct {
	gateway.Config
	inside loopback.Loopback
	// ctx ends with the sandbox.
	ctx        context.Context
	log        netlog.Writer
	registries registries.Finder
	meter      *usage.Meter
	// web fetches plain HTTP for the sandbox, and models calls its endpoints.
	web, models *http.Transport
	// used has each address that the sandbox has been let through to.
	used sync.Map
	keys commandKeys
	// calls are the model calls under way.
	calls    sync.WaitGroup
	unlogged backlog

	// controlling guards forwarded, the host's ports that appear inside, and outside,
	// the ports that were opened for each request.
	controlling sync.Mutex
	forwarded   map[int]bool
	outside     map[gateway.Request]int

	lingerer
}

// Main returns the exit status.
func Main() int {
	p := &proxy{forwarded: map[int]bool{}, outside: map[gateway.Request]int{}}
	p.left = make(chan struct{})
	config, err := io.ReadAll(os.Stdin)
	if err == nil {
		err = jsonx.Unmarshal(config, &p.Config)
	}
	if err == nil {
		err = p.run()
	}
	if err != nil {
		diag.Report(err)
		return 1
	}
	return 0
}

// inherited keeps the descriptor from the programs that the proxy runs.
func inherited(fd int) *os.File {
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "descriptor "+strconv.Itoa(fd))
}

func (p *proxy) run() error {
	signal.Ignore(syscall.SIGPIPE) // with its gateway killed, it must still write the usage log
	ctx, end := context.WithCancel(context.Background())
	defer end()
	p.ctx = ctx
	lifeline := inherited(p.Sockets.Lifeline)
	go func() {
		io.Copy(io.Discard, lifeline)
		end()
	}()
	p.inside.Owner = p.Sockets.Owner
	p.inside.Relay = p.Sockets.Relay
	if p.Sockets.Namespace != 0 {
		p.inside.Namespace = inherited(p.Sockets.Namespace)
	}
	p.log.WS = p.Workspace
	p.meter = usage.NewMeter(p.Workspace)
	p.makeClients()
	release := p.hold()
	if err := p.listen(); err != nil {
		return err
	}
	release()
	select {
	case <-ctx.Done():
		p.calls.Wait()
	case <-p.left:
	}
	return p.unlogged.write(p.Workspace)
}

func (p *proxy) listen() error {
	for _, forward := range p.Sockets.Forwards {
		p.forwarded[forward.Port] = true
		if err := p.serveFile(inherited(forward.Socket), p.forwardTo(forward.Port)); err != nil {
			return err
		}
	}
	p.forwardNewPorts()
	if p.Sockets.Control != 0 {
		if err := p.serveFile(inherited(p.Sockets.Control), p.serveControl); err != nil {
			return err
		}
	}
	return p.serveHTTP(inherited(p.Sockets.Proxy), p.inside.Namespace == nil)
}

func (p *proxy) serveControl(conn net.Conn) {
	file, err := conn.(*net.UnixConn).File()
	if err != nil {
		return
	}
	defer file.Close()
	p.control(frame.Over(file))
}

func (p *proxy) listenOn(file *os.File) (net.Listener, error) {
	defer file.Close()
	inner, err := net.FileListener(file)
	if err != nil {
		return nil, err
	}
	return p.watch(inner.(listener)), nil
}

// serveFile passes each connection of a listening socket to handle.
func (p *proxy) serveFile(file *os.File, handle func(net.Conn)) error {
	listener, err := p.listenOn(file)
	if err != nil {
		return err
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				time.Sleep(100 * time.Millisecond) // until a descriptor is free
				continue
			}
			release := p.hold()
			go func() {
				defer release()
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return nil
}

// serveHTTP serves the proxy's own protocol. On the host's loopback it serves only our user.
func (p *proxy) serveHTTP(file *os.File, onHost bool) error {
	listener, err := p.listenOn(file)
	if err != nil {
		return err
	}
	var releases sync.Map
	server := &http.Server{
		Handler:     http.HandlerFunc(p.serveRequest),
		BaseContext: func(net.Listener) context.Context { return p.ctx },
		IdleTimeout: linger,
		ErrorLog:    log.New(io.Discard, "", 0),
		ConnState: func(conn net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				releases.Store(conn, p.hold())
				if onHost && loopback.IsStranger(conn.RemoteAddr().(*net.TCPAddr).Port, conn.LocalAddr().(*net.TCPAddr).Port) {
					conn.Close()
				}
			case http.StateHijacked, http.StateClosed:
				release, _ := releases.LoadAndDelete(conn)
				release.(func())()
			}
		},
	}
	go server.Serve(listener)
	return nil
}

func (p *proxy) serveRequest(w http.ResponseWriter, r *http.Request) {
	defer p.hold()()
	switch endpoint, isModelCall := p.endpointOf(r); {
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	case isModelCall:
		p.callModel(w, r, endpoint)
	case r.URL.IsAbs():
		p.fetch(w, r)
	default:
		refuseModelCall(w, http.StatusUnauthorized, "authentication_error", "this is the sandbox's proxy, and the request has no stand-in key of this start's")
	}
}
