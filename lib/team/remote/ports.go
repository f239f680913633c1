package remote

import (
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/loopback"
	"termlings/lib/sys/mux"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/launcher"
)

// ports is the [loopback.Loopback.Relay] of a sandbox on another machine.
type ports struct {
	// dir holds the socket.
	dir      string
	listener *frame.Listener
	// leads has the port of ours that each of the sandbox's leads to. The other machine
	// reaches no other.
	leads sync.Map
}

func (p *ports) open(session *mux.Session, gateway sandbox.Gateway, port int) (chosen int, err error) {
	p.close()
	p.dir = filepath.Join(launcher.RuntimeRoot(), "relay-"+ids.Hex(12))
	if err := launcher.MakeRuntimeDir(p.dir); err != nil {
		return 0, err
	}
	socket := filepath.Join(p.dir, "relay")
	if p.listener, err = frame.Listen(socket); err != nil {
		return 0, err
	}
	go p.listener.Serve(func(conn *frame.Conn) { p.relay(conn, session) })
	return gateway.Open(loopback.Loopback{Relay: socket}, port)
}

func (p *ports) close() {
	if p.listener != nil {
		p.listener.Close()
		os.RemoveAll(p.dir)
	}
}

func (p *ports) relay(conn *frame.Conn, session *mux.Session) {
	var request loopback.RelayRequest
	if conn.ReceiveJSON(&request) != nil {
		return
	}
	stream := session.Open(Loopback)
	defer stream.Close()
	frame.Over(stream).SendJSON(FrameJob, request)
	if request.LeadsTo == 0 {
		frame.Join(conn, stream)
		return
	}
	port := loopback.RelayAnswer(stream)
	p.leads.Store(strconv.Itoa(port), request.LeadsTo)
	loopback.AnswerRelay(conn, port)
}

// lead serves a connection that the sandbox has made to one of its ports.
func (p *ports) lead(stream *mux.Stream, port string) {
	ours, found := p.leads.Load(port)
	if !found {
		return
	}
	socket, err := loopback.Loopback{}.Dial(ours.(int))
	if err != nil {
		return
	}
	if conn, err := frame.Adopt(socket); err == nil {
		frame.Join(stream, conn)
	}
}
