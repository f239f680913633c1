package remote

import (
	"errors"
	"fmt"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/mux"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/team/launcher"
	"termlings/lib/team/workspace"
)

// An Action is what a job is for.
type Action string

const (
	Run    Action = "run"
	Probe  Action = "probe"
	Find   Action = "find"
	Leave  Action = "leave"
	Remove Action = "remove"
)

// A Job is the first frame of its [Control] stream. Its paths are the other machine's.
type Job struct {
	Action Action `json:"action"`
	// Place is that of the [Machine], and Agent the name of the clone within it.
	Place string `json:"place"`
	Agent string `json:"agent"`

	// These are as in [sandbox.Options].
	Type   string         `json:"type"`
	Dir    string         `json:"dir"`
	Home   string         `json:"home"`
	Calls  string         `json:"calls"`
	Grants sandbox.Grants `json:"grants"`
	Given  environ.Env    `json:"given"`

	Argv []string `json:"argv"`
	// Size is that of its terminal, or zero if it gets pipes.
	Size    launcher.Size `json:"size"`
	Proxied bool          `json:"proxied"`
	// Sole first ends the place's last job that was so marked, which may not have
	// noticed yet that its link is gone.
	Sole bool `json:"sole"`

	// Carried are the names, within the place, of what is copied there. HomeLinks lead to
	// some of those from names in Home.
	Carried   []string          `json:"carried"`
	HomeLinks map[string]string `json:"homeLinks"`
	// Transcripts names the directory whose transcripts are copied back, and Kept are
	// those that we have.
	Transcripts string  `json:"transcripts"`
	Kept        Listing `json:"kept"`
	Login       Login   `json:"login"`
}

// A Login has the other machine give a runtime its own user's sign-in, unless it is zero.
type Login struct {
	Runtime string `json:"runtime"`
	// Copy is the file in which the runtime looks.
	Copy string `json:"copy"`
}

// WorkspaceIn returns the empty workspace that stands for ours in a place.
func WorkspaceIn(place workspace.Checkouts) workspace.Dir {
	return workspace.Dir(place.Path("project", workspace.Name))
}

// The labels of a job's streams. We open the first three.
const (
	Control  = "control"
	Input    = "input"
	Loopback = "loopback" // a [loopback.RelayRequest], and what follows from it
	Call     = "call"
	// Port is followed by the number of the sandbox's port that was called.
	Port = "port "
)

// The frames of the Control stream, besides those of files.
const (
	FrameJob     frame.Kind = 'j'
	FrameListing frame.Kind = 'l' // from there, if anything is carried: a Listing
	FrameStart   frame.Kind = 's' // all has been carried
	FrameProxy   frame.Kind = 'n' // a Proxy, asked from there and answered from here
	FrameSignal  frame.Kind = 'k' // a signal's name
	FrameResize  frame.Kind = 'r'
	FrameOutput  frame.Kind = '1'
	FrameErrors  frame.Kind = '2'
	FrameTaken   frame.Kind = 't' // how many bytes of input the command has read
	FrameResult  frame.Kind = 'x'
)

// A Proxy is the request and the answer of [sandbox.Gateway.Open].
type Proxy struct {
	Port int `json:"port"`
	Fault
}

// A Result is a job's last frame.
type Result struct {
	Status int            `json:"status"`
	Found  bool           `json:"found"`
	Report sandbox.Report `json:"report"`
	Fault
}

// A Fault is an error on its way between the machines.
type Fault struct {
	Error string `json:"error"`
	Hint  string `json:"hint"`
}

// FaultOf is zero for nil.
func FaultOf(err error) Fault {
	if err == nil {
		return Fault{}
	}
	return Fault{err.Error(), diag.HintOf(err)}
}

// Err is the reverse of [FaultOf].
func (f Fault) Err() error {
	if f.Error == "" {
		return nil
	}
	err := errors.New(text.Safe(f.Error))
	if f.Hint == "" {
		return err
	}
	return diag.Hint(err, "%s", text.Safe(f.Hint))
}

// errOn says on which machine a job has failed.
func (r Result) errOn(on string) error {
	if r.Error == "" {
		return nil
	}
	return fmt.Errorf("on %s: %w", Label(on), r.Err())
}

// ask does a job that has only a result.
func ask(ws workspace.Dir, on string, job func(Facts) Job) (result Result, err error) {
	if _, err := Hold(ws, on); err != nil {
		return result, err
	}
	conn, facts, err := dial(ws, on)
	if err != nil {
		return result, err
	}
	session := mux.Start(conn, mux.Near, func(*mux.Stream) {})
	defer session.Close()
	const patience = 10 * time.Minute // for a large clone to be deleted
	defer time.AfterFunc(patience, session.Close).Stop()
	control := frame.Over(session.Open(Control))
	if err := control.SendJSON(FrameJob, job(facts)); err != nil {
		return result, lost(ws, on)
	}
	if control.ReceiveJSON(&result) != nil {
		return result, lost(ws, on)
	}
	return result, result.errOn(on)
}
