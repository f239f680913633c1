package remote

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/mux"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/watch"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
)

// A run is our side of one command.
type run struct {
	Command
	session     *mux.Session
	control     *frame.Conn
	carried     *carrier
	transcripts *Transcripts
	received    Receiver
	ports       ports
	input       input
}

// Run runs a command with this process's streams, and returns once it is gone. If this
// process ends first, or the link does, so does the command.
func (m Machine) Run(c Command) (status int, err error) {
	conn, facts, err := dial(m.Workspace, m.On)
	if err != nil {
		return c.lost(err)
	}
	job, carried := m.plan(c, facts)
	r := &run{Command: c, carried: carried, transcripts: &Transcripts{Dir: c.Transcripts, Name: job.Transcripts}}
	if c.Transcripts != "" {
		if r.received.Root, err = os.OpenRoot(c.Transcripts); err != nil {
			return sandbox.StatusFailed, err
		}
		r.received.Admit = r.transcripts.admit
		job.Kept = r.transcripts.List()
	}
	if c.Terminal {
		saved, err := term.MakeRaw(0)
		if err != nil {
			return sandbox.StatusFailed, err
		}
		defer term.Restore(0, saved)
		job.Size = terminalSize()
	}
	if c.Launched {
		r.input.unread = UnreadPath(c.Options.Calls)
	}
	r.session = mux.Start(conn, mux.Near, r.answer)
	defer r.session.Close()
	defer r.ports.close()
	r.control = frame.Over(r.session.Open(Control))
	r.control.SendJSON(FrameJob, job) // a failure shows in the next read
	go r.input.pass(r.session.Open(Input))
	go r.passSignals()
	result, ended := r.follow()
	if !ended {
		return c.lost(lost(m.Workspace, m.On))
	}
	return result.Status, result.errOn(m.On)
}

func (c Command) lost(err error) (int, error) {
	if c.Launched && errors.Is(err, ErrNoLink) {
		disk.Write(LostPath(c.Options.Calls), []byte(err.Error()), disk.Disposable)
	}
	return StatusLost, err
}

func terminalSize() launcher.Size {
	cols, rows, _ := term.GetSize(0)
	return launcher.Size{Cols: cmp.Or(cols, 80), Rows: cmp.Or(rows, 24)}
}

// follow takes the other machine's frames until the result.
func (r *run) follow() (result Result, ended bool) {
	for {
		kind, payload, err := r.control.Receive()
		if err != nil {
			return result, false
		}
		switch kind {
		case FrameOutput:
			_, err = os.Stdout.Write(payload)
		case FrameErrors:
			os.Stderr.Write(payload)
		case FrameTaken:
			taken, _ := strconv.ParseInt(string(payload), 10, 64)
			r.input.noteTaken(taken)
		case FrameListing:
			err = r.carry(payload)
		case FrameProxy:
			err = r.openProxy(payload)
		case FrameResult:
			return result, jsonx.Unmarshal(payload, &result) == nil
		default:
			if r.received.Root != nil {
				r.received.Take(kind, payload) // a copy that fails must not end the agent, and the next start mends it
			}
		}
		if err != nil {
			return Result{Status: sandbox.StatusFailed, Fault: FaultOf(err)}, true
		}
	}
}

// carry answers the list of what the other machine has already.
func (r *run) carry(listing []byte) error {
	if r.carried.theirs != nil {
		return nil
	}
	theirs := Listing{}
	if err := jsonx.Unmarshal(listing, &theirs); err != nil {
		return err
	}
	r.carried.theirs = Listing{}
	maps.Copy(r.carried.theirs, theirs)
	r.transcripts.Theirs = theirs
	var watcher *watch.Watcher
	if r.Watch != "" {
		watcher, _ = watch.New(r.Watch) // without one, a change waits for the next start
	}
	if err := cmp.Or(r.carried.send(r.control), r.transcripts.Restore(r.control)); err != nil && r.session.Err() == nil {
		return err
	}
	if watcher != nil {
		go func() {
			for range watcher.Changed() {
				r.carried.send(r.control)
			}
		}()
	}
	r.control.Send(FrameStart, nil)
	return nil
}

func (r *run) openProxy(payload []byte) error {
	var proxy Proxy
	if err := jsonx.Unmarshal(payload, &proxy); err != nil || r.Gateway == nil {
		return cmp.Or(err, errors.New("it asks for a proxy that it was not given"))
	}
	port, err := r.ports.open(r.session, r.Gateway, proxy.Port)
	r.control.SendJSON(FrameProxy, Proxy{Port: port, Fault: FaultOf(err)})
	return nil
}

// answer serves a stream that the other machine has opened.
func (r *run) answer(stream *mux.Stream) {
	if port, isPort := strings.CutPrefix(stream.Label, Port); isPort {
		r.ports.lead(stream, port)
	} else if stream.Label == Call && r.Options.Calls != "" {
		if launcher, err := frame.Dial(filepath.Join(r.Options.Calls, gate.SocketName)); err == nil {
			frame.Join(stream, launcher)
		}
	}
}

// passSignals sends names, since the numbers differ between systems.
func (r *run) passSignals() {
	for signal := range r.Signals {
		switch {
		case signal == syscall.SIGWINCH && r.Terminal:
			r.control.SendJSON(FrameResize, terminalSize())
		case signal != syscall.SIGWINCH && signal != syscall.SIGTSTP:
			r.control.Send(FrameSignal, []byte(unix.SignalName(signal.(syscall.Signal))))
		}
	}
}
