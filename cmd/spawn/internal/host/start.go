package host

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/proc"
	"termlings/lib/team/launcher"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
)

// Name, in place of the program's own, makes spawn a launcher. An argument
// would not do, since agents choose those of the calls that are served for them.
const Name = "termlings-launcher"

// The frames between spawn and the launcher that it starts. An inline launcher
// then speaks the control protocol on the same connection.
const (
	framePlan    frame.Kind = 'P'
	frameStarted frame.Kind = 'S'
)

// Started is a launcher's account of its start.
type Started struct {
	AlreadyRunning bool           `json:"alreadyRunning"`
	State          presence.State `json:"state"`
	Why            string         `json:"why"`
	// End is set if the program has already ended.
	End *launcher.End `json:"end"`

	Error string `json:"error"`
	Hint  string `json:"hint"`
}

// Start runs a launcher, detached from this process, and waits for its account.
// The caller closes the connection, or attaches to it if the plan is inline.
func Start(p plan.Plan) (*frame.Conn, Started, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, Started{}, err
	}
	conn, theirs, err := frame.Pair()
	if err != nil {
		return nil, Started{}, err
	}
	cmd := exec.Command(self, p.Caller.Slug)
	// It starts as the operator, even if a manager asked for it.
	cmd.Args[0] = Name
	cmd.Env = roster.Caller{}.Environ(p.Workspace, os.Environ())
	cmd.Dir = p.Workspace.Project()
	cmd.ExtraFiles = []*os.File{theirs}
	err = proc.Detach(cmd)
	theirs.Close()
	var started Started
	if err == nil {
		started, err = handOver(conn, p)
	}
	if err != nil {
		conn.Close()
	}
	return conn, started, err
}

func handOver(conn *frame.Conn, p plan.Plan) (started Started, err error) {
	if err := conn.SendJSON(framePlan, p); err != nil {
		return started, err
	}
	_, payload, err := conn.Receive()
	if err != nil {
		return started, fmt.Errorf("the launcher ended without a word: %w", err)
	}
	if err := jsonx.Unmarshal(payload, &started); err != nil || started.Error == "" {
		return started, err
	}
	err = errors.New(started.Error)
	if started.Hint != "" {
		err = diag.Hint(err, "%s", started.Hint)
	}
	return started, err
}

// Main is the launcher's side of [Start]. It returns the exit status.
func Main() int {
	starter := frame.Inherited(3)
	var p plan.Plan
	_, payload, err := starter.Receive()
	if err == nil {
		err = jsonx.Unmarshal(payload, &p)
	}
	if err == nil {
		err = run(p, starter)
	}
	if err != nil {
		starter.SendJSON(frameStarted, Started{Error: err.Error(), Hint: diag.HintOf(err)})
		return 1
	}
	return 0
}
