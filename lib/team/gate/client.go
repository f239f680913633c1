package gate

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
)

// SocketName is the name of the socket in its folder, and SocketVariable gives
// its path to an agent.
const (
	SocketName     = "calls"
	SocketVariable = "TERMLINGS_SOCKET"
)

const (
	frameCall      frame.Kind = 'c' // a request
	frameWantInput frame.Kind = 'w'
	frameInput     frame.Kind = '0' // empty at the end
	frameOutput    frame.Kind = '1'
	frameError     frame.Kind = '2'
	frameExit      frame.Kind = 'x'
)

// A request holds no identity and no environment: neither would be believed.
type request struct {
	Tool     string   `json:"tool"`
	Args     []string `json:"args"`
	Dir      string   `json:"dir"`
	Terminal bool     `json:"terminal"` // standard input is one
}

// forward has the tool run outside with this process's streams, and returns its
// exit status. Standard input is read only if the tool asks for it, since it is
// often the terminal on which the agent's mail arrives.
func forward(conn *frame.Conn, tool string, args []string) (status int, err error) {
	defer conn.Close()
	dir, _ := os.Getwd()
	if err := conn.SendJSON(frameCall, request{tool, args, dir, term.IsTerminal(0)}); err != nil {
		return 0, err
	}
	for {
		kind, payload, err := conn.Receive()
		if err != nil {
			return 0, errors.New("the launcher ended before the call did")
		}
		switch kind {
		case frameWantInput:
			go func() {
				io.Copy(frames{conn, frameInput}, struct{ io.Reader }{os.Stdin})
				conn.Send(frameInput, nil)
			}()
		case frameOutput:
			if _, err := os.Stdout.Write(payload); err != nil {
				return 0, err
			}
		case frameError:
			os.Stderr.Write(payload)
		case frameExit:
			return status, jsonx.Unmarshal(payload, &status)
		}
	}
}

// frames is a stream within a connection.
type frames struct {
	conn *frame.Conn
	kind frame.Kind
}

func (f frames) Write(p []byte) (int, error) { return len(p), f.conn.Send(f.kind, p) }
