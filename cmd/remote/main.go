// Remote is both ends of a link to another machine, and the jobs at its far end.
package main

import (
	"errors"
	"os"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/mux"
	"termlings/lib/team/presence"
	"termlings/lib/team/remote"
	"termlings/lib/team/workspace"
)

type input struct {
	Serve bool `cli:"serve" help:"be the far end of a link, on standard input and output"`
}

func main() {
	switch os.Args[0] {
	case remote.LinkName:
		keepLink(workspace.Dir(os.Args[1]), os.Args[2], os.Args[3])
		return
	case jobName:
		doJob()
		return
	}
	cli.Main(cli.Tool{Name: "remote", Summary: "run agents for another machine (internal)", Actions: []cli.Action{
		{Name: "run", Summary: "run the sandboxes of a workspace that is on another machine", Who: cli.Inside, Run: cli.Do(serveIfAsked)},
	}})
}

func serveIfAsked(_ *cli.Call, in input) error {
	if !in.Serve {
		return diag.Hint(errors.New("only other tools run this one"), "to start an agent elsewhere, use 'termlings spawn SLUG --on COMMAND'")
	}
	return serve()
}

// Either end gives a link up after that many heartbeats with no sign of the other.
const missableBeats = 6

func keepAlive(session *mux.Session) { session.KeepAlive(presence.Heartbeat, missableBeats) }
