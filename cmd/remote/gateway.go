package main

import (
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/loopback"
	"termlings/lib/sys/mux"
	"termlings/lib/team/remote"
)

// A gateway is a [sandbox.Gateway] whose proxy is on the other machine.
type gateway struct {
	job *job
	// answers takes what that machine says to each opening.
	answers chan remote.Proxy

	mu     sync.Mutex
	inside loopback.Loopback
	// ports are those that lead there.
	ports map[int]*frame.Listener
}

// Open implements [sandbox.Gateway].
func (g *gateway) Open(inside loopback.Loopback, port int) (chosen int, err error) {
	g.mu.Lock()
	for _, listener := range g.ports {
		listener.Close()
	}
	g.inside = inside
	g.ports = map[int]*frame.Listener{}
	g.mu.Unlock()
	g.job.control.SendJSON(remote.FrameProxy, remote.Proxy{Port: port})
	answer, answered := <-g.answers
	if !answered {
		return 0, remote.ErrNoLink
	}
	return answer.Port, answer.Err()
}

// Passes implements [sandbox.Gateway].
func (g *gateway) Passes(port int) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.ports[port] != nil
}

// answer serves a [loopback.RelayRequest].
func (g *gateway) answer(stream *mux.Stream) {
	conn := frame.Over(stream)
	var request loopback.RelayRequest
	if conn.ReceiveJSON(&request) != nil {
		return
	}
	if request.LeadsTo != 0 {
		loopback.AnswerRelay(stream, g.listen(request.Port))
		return
	}
	g.mu.Lock()
	inside, isOpen := g.inside, g.ports != nil
	g.mu.Unlock()
	if !isOpen {
		return
	}
	socket, err := inside.Dial(request.Port)
	if err != nil {
		return
	}
	if server, err := frame.Adopt(socket); err == nil {
		loopback.AnswerRelay(stream, request.Port)
		frame.Join(stream, server)
	}
}

// listen returns the port that leads to the other machine from now on, or 0.
func (g *gateway) listen(port int) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ports[port] != nil {
		return port
	}
	shared := g.inside.Namespace == nil
	socket, chosen, err := g.inside.Listen(port)
	if err != nil && shared && port != 0 { // the proxy still leads there
		diag.Warnf("%v", err)
		return port
	} else if err != nil || g.ports == nil {
		return 0
	}
	listener, err := frame.AdoptListener(socket)
	if err != nil {
		return 0
	}
	g.ports[chosen] = listener
	go listener.Serve(func(conn *frame.Conn) {
		if !shared || !isStrangers(conn, chosen) {
			frame.Join(conn, g.job.session.Open(remote.Port+strconv.Itoa(chosen)))
		}
	})
	return chosen
}

func isStrangers(conn *frame.Conn, port int) bool {
	var caller unix.Sockaddr
	conn.Control(func(fd int) { caller, _ = unix.Getpeername(fd) })
	return loopback.IsStranger(loopback.PortOf(caller), port)
}
