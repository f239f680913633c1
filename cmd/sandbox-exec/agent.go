package main

import (
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// An agentWall is what --agent adds to a run.
type agentWall struct {
	ws     workspace.Dir
	caller roster.Caller
	// calls is the folder of the socket, if no launcher serves the agent's calls.
	calls string
}

func openWall(name string, options *sandbox.Options) (*agentWall, error) {
	ws, err := workspace.Find()
	if err != nil {
		return nil, err
	}
	agent, err := roster.FindAgent(ws, name)
	if err == nil {
		err = confine.MakeOpenFolders(ws, agent)
	}
	if err != nil {
		return nil, err
	}
	own, err := confine.Options(ws, agent, options.Dir)
	if err != nil {
		return nil, err
	}
	w := &agentWall{ws: ws, caller: roster.Caller{Member: agent, Session: "tl-" + ids.Hex(8)}}
	*options = options.Plus(own)
	if options.Calls != "" {
		return w, nil
	}
	w.calls = launcher.RuntimeDir(ws, w.caller.Session)
	options.Calls = w.calls
	return w, launcher.MakeRuntimeDir(w.calls)
}

// serve does a launcher's part, if there is none: it answers the agent's calls
// and gives it its identity.
func (w *agentWall) serve(policy *sandbox.Policy) error {
	if w.calls == "" {
		return nil
	}
	socket := filepath.Join(w.calls, gate.SocketName)
	listener, err := frame.Listen(socket)
	if err != nil {
		return err
	}
	go listener.Serve(confine.Server(w.ws, w.caller, policy).Serve)
	env, err := w.ws.Environ()
	env = w.caller.Environ(w.ws, env).With(gate.SocketVariable, socket)
	os.Clearenv()
	for _, variable := range env {
		key, value, _ := strings.Cut(variable, "=")
		os.Setenv(key, value)
	}
	return err
}

// tellOperator is for an agent's terminal, which nobody reads.
func (w *agentWall) tellOperator(what string) {
	mail.Send(w.ws, mail.Draft{From: mail.Workspace(), To: roster.OperatorAddress, Text: "In the sandbox of " + w.caller.Slug + ": " + what + "."})
}

func (w *agentWall) close() {
	if w.calls != "" {
		os.RemoveAll(w.calls)
	}
}
