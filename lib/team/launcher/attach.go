package launcher

import (
	"bytes"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/pty"
)

// An Outcome says how an attachment ended.
type Outcome struct {
	// Detached is whether the user left the program running.
	Detached bool
	// Status is the program's exit status, or 128 plus the signal that ended
	// the attachment.
	Status int
	// Signalled is whether it was such a signal.
	Signalled bool
}

// Report tells the user how the attachment to an agent ended, and returns what
// the tool should end with.
func (o Outcome) Report(slug string) error {
	if o.Detached {
		diag.Notef("detached; %s goes on running ('termlings stop %[1]s' ends it)", slug)
	}
	if o.Status != 0 {
		return cli.Exit(o.Status)
	}
	return nil
}

// TerminalSize returns the size of the terminal on standard output, if any.
func TerminalSize() Size {
	cols, rows, _ := term.GetSize(int(os.Stdout.Fd()))
	return Size{max(cols, 0), max(rows, 0)}
}

// Attach connects standard input and output to the terminal of the launcher at
// conn, until the program ends or the user detaches. However it ends, the
// terminal is left as it was found, and standard input is no longer read.
func Attach(conn *frame.Conn) (Outcome, error) {
	defer conn.Close()
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGPIPE)
	defer signal.Stop(signals)
	if saved, err := term.MakeRaw(0); err == nil {
		defer term.Restore(0, saved)
	}
	// A failed send means that the launcher has gone, which show then reports.
	conn.SendJSON(FrameAttach, TerminalSize())

	keys, err := forwardKeys(conn)
	if err != nil {
		return Outcome{}, err
	}
	defer keys.stop()
	type ending struct {
		status int
		err    error
	}
	shown := make(chan ending, 1)
	go func() {
		status, err := show(conn)
		shown <- ending{status, err}
	}()
	for {
		var outcome Outcome
		select {
		case end := <-shown:
			conn.Close()
			keys.stop()
			select {
			case <-keys.detached: // the launcher hung up because it was told to
				return Outcome{Detached: true}, nil
			default:
				return Outcome{Status: end.status}, end.err
			}
		case <-keys.detached:
			outcome.Detached = true
		case received := <-signals:
			if received == syscall.SIGWINCH {
				go conn.SendJSON(frameResize, TerminalSize())
				continue
			}
			outcome.Status = 128 + int(received.(syscall.Signal))
			outcome.Signalled = true
		}
		conn.Close()
		<-shown
		return outcome, nil
	}
}

// show copies the program's output until it ends, then undoes its modes.
func show(conn *frame.Conn) (status int, err error) {
	var undo []byte
	if term.IsTerminal(1) {
		defer func() { os.Stdout.Write(undo) }()
	}
	for {
		kind, payload, err := conn.Receive()
		if err != nil {
			return 0, errors.New("the launcher ended without a word")
		}
		switch kind {
		case FrameOutput:
			if _, err := os.Stdout.Write(payload); errors.Is(err, syscall.EPIPE) {
				return 128 + int(syscall.SIGPIPE), nil
			} else if err != nil {
				return 0, err
			}
		case FrameUndo:
			undo = bytes.Clone(payload)
		case FrameExit:
			return status, jsonx.Unmarshal(payload, &status)
		}
	}
}

type keyboard struct {
	detached chan struct{}
	done     chan struct{}
	input    *pty.Input
}

// forwardKeys sends standard input to conn until it is stopped.
func forwardKeys(conn *frame.Conn) (*keyboard, error) {
	input, err := pty.OpenInput()
	if err != nil {
		return nil, err
	}
	k := &keyboard{make(chan struct{}), make(chan struct{}), input}
	go func() {
		defer close(k.done)
		buffer, isTerminal := make([]byte, 4096), term.IsTerminal(0)
		for {
			n, err := input.Read(buffer, 0)
			if err != nil {
				return
			}
			keys, detach := buffer[:n], false
			if isTerminal {
				keys, detach = cutDetach(keys)
			}
			if len(keys) > 0 && conn.Send(FrameInput, keys) != nil {
				return
			}
			if detach {
				conn.Send(FrameDetach, nil)
				close(k.detached)
				return
			}
		}
	}()
	return k, nil
}

func (k *keyboard) stop() {
	k.input.Cancel()
	<-k.done
	k.input.Close()
}
