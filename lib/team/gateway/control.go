package gateway

import (
	"bytes"
	"errors"
	"fmt"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/team/confine"
	"termlings/lib/team/launcher"
	"termlings/lib/team/workspace"
)

// FrameControl is the one kind of frame on a control socket: a [Request], then its [Reply].
const FrameControl frame.Kind = 'n'

// A Request asks a proxy, from outside its sandbox, to listen on the host's loopback.
// With neither field it only makes the proxy take up its list again.
type Request struct {
	// Publish is a port of the sandbox's, to lead to.
	Publish int `json:"publish,omitempty"`
	// Proxy asks for the proxy itself, for a program that fetches for the agent.
	// That port closes when the proxy rests, so ask before each use.
	Proxy bool `json:"proxy,omitempty"`
}

// A Reply gives the port on the host's loopback.
type Reply struct {
	Port  int    `json:"port"`
	Error string `json:"error,omitempty"`
}

// Ask sends a request to the control socket at path, and returns the port.
func Ask(path string, r Request) (port int, err error) {
	conn, err := frame.Dial(path)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	if err := conn.SendJSON(FrameControl, r); err != nil {
		return 0, err
	}
	_, payload, err := conn.Receive()
	if err != nil {
		return 0, fmt.Errorf("the proxy did not answer: %w", err)
	}
	var reply Reply
	if err := jsonx.Unmarshal(payload, &reply); err != nil || reply.Error == "" {
		return reply.Port, err
	}
	return 0, errors.New(reply.Error)
}

// Refresh makes a newly allowed port of the host's appear in the running agents'
// sandboxes. For any other entry the proxies need no telling.
func Refresh(ws workspace.Dir, entry string) {
	if len(hosts.List{entry}.Loopback()) == 0 {
		return
	}
	running, _ := launcher.AllRunning(ws)
	for _, slug := range running {
		Ask(confine.ControlSocket(launcher.CallsDir(ws, slug)), Request{}) // one without a sandbox has no socket
	}
}

// TurnedAway returns the proxy's words if an answer begins with its refusal or failure.
func TurnedAway(answer []byte) (why string) {
	for _, status := range []string{"HTTP/1.1 403 termlings: ", "HTTP/1.1 502 termlings: "} {
		if rest, found := bytes.CutPrefix(answer, []byte(status)); found {
			line, _, _ := bytes.Cut(rest, []byte("\r"))
			return text.Cut(text.Line(string(line)), 500)
		}
	}
	return ""
}
