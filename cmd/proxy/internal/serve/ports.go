package serve

import (
	"net"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/loopback"
	"termlings/lib/team/gateway"
)

// hostPort returns the entry that lets the sandbox reach a port of the host's loopback.
func (p *proxy) hostPort(port int) (address hosts.Address, allowed bool) {
	list := slices.Concat(p.Own(), p.Now())
	for _, named := range list.Loopback() {
		if named.Port == port {
			return named, true
		}
	}
	address = hosts.Address{Host: "localhost", Port: port}
	return address, list.Allows(address)
}

func (p *proxy) dialHost(port int) (net.Conn, error) {
	address, allowed := p.hostPort(port)
	if !allowed {
		return nil, syscall.ECONNREFUSED
	}
	if strings.HasSuffix(address.Host, ".localhost") {
		address.Host = "localhost"
	}
	conn, err := net.Dial("tcp", address.String())
	p.record(address, "an allowed port of this machine", err)
	return conn, err
}

// dialInside reaches "localhost" as a program in the sandbox would.
func (p *proxy) dialInside(port int) (net.Conn, error) {
	file, err := p.inside.Dial(port)
	if err != nil {
		return p.dialHost(port)
	}
	defer file.Close()
	return net.FileConn(file)
}

func relayTo(dial func(port int) (net.Conn, error), port int) func(net.Conn) {
	return func(conn net.Conn) {
		upstream, err := dial(port)
		if err != nil {
			conn.(*net.TCPConn).SetLinger(0) // a reset, which is the nearest thing to a refusal
			return
		}
		defer upstream.Close()
		join(conn, upstream)
	}
}

func (p *proxy) forwardTo(port int) func(net.Conn) { return relayTo(p.dialHost, port) }

// forwardNewPorts makes those that were allowed since the sandbox started appear in it.
func (p *proxy) forwardNewPorts() {
	if !p.inside.IsApart() {
		return
	}
	for _, address := range p.Now().Loopback() {
		if p.forwarded[address.Port] {
			continue
		}
		listener, _, err := p.inside.Listen(address.Port)
		if err == nil {
			err = p.serveFile(listener, p.forwardTo(address.Port))
		}
		if err != nil {
			diag.Warnf("%v", err)
			continue
		}
		p.forwarded[address.Port] = true
		p.hold()
	}
}

// control answers one request from outside the sandbox.
func (p *proxy) control(conn *frame.Conn) {
	defer p.hold()()
	var request gateway.Request
	_, payload, err := conn.Receive()
	if err != nil || jsonx.Unmarshal(payload, &request) != nil {
		return
	}
	var reply gateway.Reply
	if reply.Port, err = p.listenOutside(request); err != nil {
		reply.Error = err.Error()
	}
	conn.SendJSON(gateway.FrameControl, reply)
}

// listenOutside returns the port of the host's loopback that serves a request from now on.
func (p *proxy) listenOutside(request gateway.Request) (port int, err error) {
	p.controlling.Lock()
	defer p.controlling.Unlock()
	p.forwardNewPorts()
	if port, open := p.outside[request]; open || request == (gateway.Request{}) {
		return port, nil
	}
	if !request.Proxy && !p.inside.IsApart() { // its servers are on the host's loopback already
		return request.Publish, nil
	}
	listener, port, err := loopback.Loopback{}.Listen(0)
	if err != nil {
		return 0, err
	}
	if request.Proxy {
		err = p.serveHTTP(listener, true)
	} else {
		err = p.serveFile(listener, relayTo(p.dialInside, request.Publish))
	}
	if err != nil {
		return 0, err
	}
	p.outside[request] = port
	if !request.Proxy {
		p.hold()
	}
	return port, nil
}
