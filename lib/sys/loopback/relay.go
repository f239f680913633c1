package loopback

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/frame"
)

// A RelayRequest is the one frame that is sent to a [Loopback.Relay].
type RelayRequest struct {
	// Port is the sandbox's.
	Port int `json:"port"`
	// LeadsTo is the port of our own loopback that it is to lead to. If it is 0, the
	// request is for a connection to Port, which then follows the answer.
	LeadsTo int `json:"leadsTo"`
}

// AnswerRelay gives the port that was chosen or reached, or 0 for a failure. It is no
// frame, so that its reader takes nothing of what follows.
func AnswerRelay(w io.Writer, port int) error {
	return binary.Write(w, binary.BigEndian, uint16(port))
}

// RelayAnswer is the reverse of [AnswerRelay].
func RelayAnswer(r io.Reader) int {
	var port uint16
	binary.Read(r, binary.BigEndian, &port)
	return int(port)
}

func (l Loopback) askRelay(request RelayRequest) (conn *os.File, port int, err error) {
	if conn, err = frame.DialFile(l.Relay); err != nil {
		return nil, 0, err
	}
	if frame.Over(conn).SendJSON('r', request) == nil {
		port = RelayAnswer(conn)
	}
	if port == 0 {
		conn.Close()
		return nil, 0, unix.ECONNREFUSED
	}
	return conn, port, nil
}

func (l Loopback) listenThroughRelay(port int) (listener *os.File, chosen int, err error) {
	listener, here, err := Loopback{}.Listen(0)
	if err != nil {
		return nil, 0, err
	}
	conn, chosen, err := l.askRelay(RelayRequest{Port: port, LeadsTo: here})
	if err != nil {
		listener.Close()
		return nil, 0, fmt.Errorf("listen on port %d of the sandbox: %w", port, err)
	}
	conn.Close()
	return listener, chosen, nil
}
