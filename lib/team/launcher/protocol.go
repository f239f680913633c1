package launcher

import (
	"errors"
	"fmt"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/frame"
	"termlings/lib/team/workspace"
)

// The frames of a launcher's control socket.
const (
	FrameAttach frame.Kind = 'a' // to the launcher, first: a Size
	FramePrint  frame.Kind = 'p' // to the launcher, first; answered by one FrameOutput
	FrameInput  frame.Kind = 'i' // keys
	frameResize frame.Kind = 'r' // a Size
	FrameDetach frame.Kind = 'd' // the client leaves on purpose
	FrameOutput frame.Kind = 'o' // bytes for the terminal
	FrameUndo   frame.Kind = 'u' // what to write on leaving, from now on
	FrameExit   frame.Kind = 'x' // the program's exit status, as JSON
)

// A Size is a terminal's size in cells. Zero means unknown.
type Size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

// ErrNotRunning is wrapped by the error for an agent that has no launcher.
var ErrNotRunning = errors.New("is not running")

// Dial connects to an agent's launcher.
func Dial(ws workspace.Dir, slug string) (*frame.Conn, error) {
	if _, running := Running(ws, slug); !running {
		return nil, diag.Hint(fmt.Errorf("%s %w", slug, ErrNotRunning), "start it with 'termlings spawn %s'", slug)
	}
	record, _, err := Read(ws, slug)
	if err != nil {
		return nil, err
	}
	if record.End != nil {
		return nil, diag.Hint(fmt.Errorf("%s %w", slug, ErrNotRunning), "it is about to be restarted; 'termlings spawn %s' does that now", slug)
	}
	conn, err := frame.Dial(record.Socket)
	return conn, diag.Hint(err, "the launcher makes its socket again within seconds; try again")
}

// Screen returns what an agent's terminal shows, as text.
func Screen(ws workspace.Dir, slug string) (string, error) {
	conn, err := Dial(ws, slug)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	var screen []byte
	if err = conn.Send(FramePrint, nil); err == nil {
		_, screen, err = conn.Receive()
	}
	if err != nil {
		return "", fmt.Errorf("the launcher of %s did not answer: %w", slug, err)
	}
	return string(screen), nil
}
