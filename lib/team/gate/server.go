package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const mostCalls = 64

// A Server runs the calls of one agent.
type Server struct {
	// Admit refuses a tool that must not run for this agent.
	Admit func(tool string) error
	// Env and Dir are the environment, identity included, and folder of each tool.
	Env []string
	Dir string
	// Confinement is passed on in each call's [Origin].
	Confinement Confinement

	running atomic.Int32
}

// Serve answers one connection.
func (s *Server) Serve(conn *frame.Conn) {
	defer s.running.Add(-1)
	var r request
	status, err := 1, fmt.Errorf("more than %d calls are running at once", mostCalls)
	if s.running.Add(1) <= mostCalls {
		if r, err = receiveRequest(conn); err == nil {
			status, err = s.run(conn, r)
		}
	}
	if err != nil {
		conn.Send(frameError, []byte(text.Safe(fmt.Sprintf("termlings %s: %v\n", r.Tool, err))))
		status = 1
	}
	conn.SendJSON(frameExit, status)
}

func receiveRequest(conn *frame.Conn) (r request, err error) {
	kind, payload, err := conn.Receive()
	if err == nil && kind != frameCall {
		err = errors.New("this socket takes only calls")
	}
	return r, cmp.Or(err, jsonx.Unmarshal(payload, &r))
}

func (s *Server) run(conn *frame.Conn, r request) (status int, err error) {
	if err := s.Admit(r.Tool); err != nil {
		return 0, err
	}
	path, err := libexec.Path(r.Tool)
	if err != nil {
		return 0, err
	}
	lifeline, theirs, err := frame.Files()
	if err != nil {
		return 0, err
	}
	defer lifeline.Close()
	origin, _ := jsonx.Marshal(Origin{cmp.Or(r.Dir, s.Dir), s.Confinement, r.Terminal})
	cmd := exec.Command(path, r.Args...)
	cmd.Dir = s.Dir
	cmd.Env = append(s.Env[:len(s.Env):len(s.Env)], originVariable+"="+string(origin))
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.Stdout, cmd.Stderr = frames{conn, frameOutput}, frames{conn, frameError}
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	theirs.Close()
	if err != nil {
		return 0, err
	}
	go func() {
		if n, _ := lifeline.Read(make([]byte, 1)); n == 1 {
			conn.Send(frameWantInput, nil)
		}
	}()
	go func() {
		copyInput(conn, input)
		cmd.Process.Signal(syscall.SIGTERM) // the caller has gone, or the tool has
	}()
	cmd.Wait()
	if ended := cmd.ProcessState.Sys().(syscall.WaitStatus); ended.Signaled() {
		return 128 + int(ended.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// copyInput closes input only at its proper end, so that a tool never acts on
// half of it.
func copyInput(conn *frame.Conn, input io.WriteCloser) {
	for {
		kind, payload, err := conn.Receive()
		switch {
		case err != nil:
			return
		case kind == frameInput && len(payload) == 0:
			input.Close()
		case kind == frameInput:
			input.Write(payload)
		}
	}
}

// AsOperator returns env without any agent's identity or socket, for a process
// that acts for the workspace, whoever caused it to start.
func AsOperator(ws workspace.Dir, env environ.Env) environ.Env {
	return roster.Caller{}.Environ(ws, env).Without(func(key string) bool { return key == SocketVariable })
}
