package main

import (
	"cmp"
	"os"
	"path/filepath"

	"termlings/lib/sys/frame"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/checkout"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// An agentWall is what --agent adds to a run.
type agentWall struct {
	ws     workspace.Dir
	caller roster.Caller
	// calls is the folder of the socket, if no launcher serves the agent's calls.
	calls string
	// own is nil if the agent works in the project's directory.
	own *checkout.Checkout
}

// openWall adds the agent's policy to options, and its checkout if they name no
// work tree.
func openWall(name string, options *sandbox.Options) (*agentWall, error) {
	ws, err := workspace.Find()
	if err != nil {
		return nil, err
	}
	ws.KeepPrivate()
	if err := trust.Require(ws); err != nil {
		return nil, err
	}
	agent, err := roster.FindAgent(ws, name)
	if err == nil {
		err = confine.MakeOpenFolders(ws, agent)
	}
	if err != nil {
		return nil, err
	}
	w := &agentWall{ws: ws, caller: roster.Caller{Member: agent, Session: "tl-" + ids.Hex(8)}}
	if options.Calls == "" {
		if err := w.findCheckout(options); err != nil {
			return nil, err
		}
	}
	policy, err := confine.Options(ws, agent, options.Dir)
	if err != nil {
		return nil, err
	}
	*options = options.Plus(policy)
	if options.Calls != "" {
		return w, nil
	}
	w.calls = launcher.RuntimeDir(ws, w.caller.Session)
	options.Calls = w.calls
	given, err := checkout.Variables(ws, w.caller, w.own)
	if err != nil {
		return nil, err
	}
	// git finds the tool that serves origin on PATH.
	bin := filepath.Join(w.calls, "bin")
	options.Given = given.With(gate.SocketVariable, filepath.Join(w.calls, gate.SocketName)).With("PATH", bin+":"+given.Get("PATH"))
	if err := launcher.MakeRuntimeDir(w.calls); err != nil {
		return nil, err
	}
	return w, libexec.LinkInto(bin)
}

func (w *agentWall) findCheckout(options *sandbox.Options) (err error) {
	if options.Dir != "" {
		if _, _, found := workspace.CheckoutAt(options.Dir); found {
			w.own, err = checkout.Choose(w.ws, w.caller.Slug, spawnfile.Own)
		}
		return err
	}
	if w.own, err = checkout.InUse(w.ws, w.caller.Slug); err != nil || w.own == nil {
		return err
	}
	options.Dir = w.own.Dir()
	on, err := w.own.On()
	if err != nil {
		return err
	}
	if w.own.Sandbox == "" || w.own.Sandbox == launcher.NoSandbox {
		return w.own.Prepare(cmp.Or(options.Type, "auto"), on)
	}
	return w.own.Prepare(w.own.Sandbox, on)
}

// serve does a launcher's part, if there is none: it answers the agent's calls.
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
	return nil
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
