package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/remote"
	"termlings/lib/team/runtimes"
)

// endPatience is how long a command may take to end once nobody watches it.
const endPatience = 2 * time.Second

// A run is a job that runs a command.
type run struct {
	*job
	transcripts *remote.Transcripts
	// terminal is nil for a command that has pipes.
	terminal *terminal
	signals  chan os.Signal
	// carried gets nil once all has come, or else why it has not.
	carried chan error
}

func (j *job) run() (status int, err error) {
	r := &run{job: j, signals: make(chan os.Signal, 8), carried: make(chan error, 1)}
	r.transcripts = &remote.Transcripts{Dir: j.place.Path(j.Transcripts), Name: j.Transcripts, Theirs: j.Kept}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGTERM, syscall.SIGHUP)
	go r.endWhenUnwatched(ended)
	if err := j.makePlace(); err != nil {
		return sandbox.StatusFailed, err
	}
	if j.Sole {
		ownership, err := j.becomeSole()
		if err != nil {
			return sandbox.StatusFailed, err
		}
		defer ownership.Release()
	}
	defer os.RemoveAll(j.Calls)
	if err := r.prepare(); err != nil {
		return sandbox.StatusFailed, err
	}
	policy, err := confine.NewPolicy(sandbox.Options{
		Type: j.Type, Dir: j.Dir, Home: j.Home, Calls: j.Calls, Grants: j.Grants, Given: j.Given, Workspace: string(remote.WorkspaceIn(j.place)),
	})
	if err != nil {
		return sandbox.StatusFailed, err
	}
	if err := r.signIn(policy); err != nil {
		return sandbox.StatusFailed, err
	}
	command := sandbox.Command{Argv: j.Argv, Terminal: r.terminal != nil, Signals: r.signals}
	if j.Proxied {
		command.Gateway = &j.gateway
	}
	var drain func()
	if r.terminal != nil {
		command.Streams, drain = r.terminal.connect(r)
	} else if command.Streams, drain, err = r.connectPipes(); err != nil {
		return sandbox.StatusFailed, err
	}
	defer r.transcripts.Send(j.control)
	defer drain()
	return policy.Run(command)
}

// prepare returns once all that the command needs is in place.
func (r *run) prepare() (err error) {
	diag.Divert(func(line string) { fmt.Fprintf(r.control.Writer(remote.FrameErrors), "termlings remote: %s\r\n", line) })
	if r.Size.Cols > 0 {
		if r.terminal, err = openTerminal(r.Size); err != nil {
			return err
		}
	}
	if r.Calls != "" {
		if err := r.serveCalls(); err != nil {
			return err
		}
	}
	root, err := os.OpenRoot(string(r.place))
	if err != nil {
		return err
	}
	r.gateway.answers = make(chan remote.Proxy, 1)
	go r.obey(&remote.Receiver{Root: root, Admit: func(name string, _ *remote.Entry) string { return name }})
	if len(r.Carried) == 0 && r.Transcripts == "" {
		return nil
	}
	present := r.transcripts.List()
	for _, name := range r.Carried {
		if name != filepath.Join("agents", r.Agent) { // which only gets more
			present.Add(r.place.Path(name), name, remote.Anything)
		}
	}
	r.control.SendJSON(remote.FrameListing, present) // a failure shows in obey
	if err := <-r.carried; err != nil {
		return err
	}
	// The launcher must know of all that an earlier start has been told.
	return errors.Join(r.linkHome(), r.transcripts.Send(r.control))
}

// signIn keeps the copy of this machine's sign-in fresh from now on.
func (r *run) signIn(policy *sandbox.Policy) error {
	login := confine.Login{Runtime: runtimes.For(r.Login.Runtime), Program: r.Login.Runtime, User: os.Environ(), Policy: policy, Copy: r.Login.Copy}
	if login.Runtime.Login().Read == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(login.Copy), 0o700); err != nil {
		return err
	}
	login.Refresh(context.Background())
	if !disk.Exists(login.Copy) {
		diag.Warnf("%s is not signed in on this machine; run '%s' here once", login.Runtime.Product, login.Program)
	}
	go login.Keep(context.Background(), func() {})
	return nil
}

// obey takes the other machine's frames.
func (r *run) obey(files *remote.Receiver) {
	var failure error
	for {
		kind, payload, err := r.control.Receive()
		if err != nil {
			r.carried <- err
			close(r.gateway.answers)
			return
		}
		switch kind {
		case remote.FrameStart:
			r.carried <- failure
		case remote.FrameSignal:
			r.signal(unix.SignalNum(string(payload)))
		case remote.FrameResize:
			r.terminal.resize(payload)
		case remote.FrameProxy:
			var answer remote.Proxy
			jsonx.Unmarshal(payload, &answer)
			r.gateway.answers <- answer
		default:
			failure = cmp.Or(failure, files.Take(kind, payload))
		}
	}
}

func (r *run) signal(signal syscall.Signal) {
	select {
	case r.signals <- signal:
	default: // it has not started, and has enough waiting
	}
}

// endWhenUnwatched ends the command with the link. The sandbox ends with this process.
func (r *run) endWhenUnwatched(ended <-chan os.Signal) {
	select {
	case <-r.session.Done():
	case <-ended:
	}
	r.signal(syscall.SIGHUP)
	r.signal(syscall.SIGTERM)
	time.Sleep(endPatience)
	r.signal(syscall.SIGKILL)
	time.Sleep(endPatience / 2)
	os.Exit(1)
}

// connectPipes returns the command's streams, and what waits for the end of its output.
func (r *run) connectPipes() (streams [3]*os.File, drain func(), err error) {
	var ours [3]*os.File
	var errs [3]error
	streams[0], ours[0], errs[0] = os.Pipe()
	ours[1], streams[1], errs[1] = os.Pipe()
	ours[2], streams[2], errs[2] = os.Pipe()
	if err := errors.Join(errs[:]...); err != nil {
		return streams, nil, err
	}
	go func() {
		// Input that was cut short must not look whole.
		if _, err := io.Copy(ours[0], <-r.input); err == nil {
			ours[0].Close()
		}
	}()
	var output sync.WaitGroup
	output.Go(func() { io.Copy(r.control.Writer(remote.FrameOutput), ours[1]) })
	output.Go(func() { io.Copy(r.control.Writer(remote.FrameErrors), ours[2]) })
	return streams, func() {
		for _, stream := range streams {
			stream.Close()
		}
		output.Wait()
	}, nil
}
