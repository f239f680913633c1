// Spawn starts agents, each on a terminal kept by its own launcher process.
package main

import (
	"os"

	"termlings/cmd/spawn/internal/host"
	"termlings/lib/sys/cli"
	"termlings/lib/team/gate"
)

type input struct {
	Words         []string `cli:"slug,rest" names:"agent" help:"the agents to start; or a runtime and preset of spawn.json"`
	Agents        []string `cli:"agent,commas" value:"SLUG" names:"agent" help:"an agent to start"`
	All           bool     `cli:"all" help:"start every agent; for the operator, the scheduler too"`
	Guided        bool     `cli:"guided" help:"first ask for a model or about a sign-in, if the team lacks one"`
	Inline        bool     `cli:"inline" help:"run one agent in this terminal"`
	Respawn       bool     `cli:"respawn" help:"restart the agent if it is running"`
	New           bool     `cli:"new" help:"begin a new conversation, with the settings of spawn.json"`
	Conversation  string   `cli:"conversation" value:"ID" help:"restart in an earlier conversation, or in the one that is \"previous\""`
	Checkout      string   `cli:"checkout" choices:"own,shared" value:"KIND" help:"work in a clone of its own, or in the project's directory"`
	Worktree      bool     `cli:"worktree" help:"the same as --checkout own"`
	On            string   `cli:"on" value:"COMMAND" help:"run on the machine that this command reaches, such as 'ssh build-1'; or here"`
	DryRun        bool     `cli:"dryRun" help:"print what would run, as JSON, and start nothing"`
	PrintService  bool     `cli:"printService" help:"print a systemd unit or launchd plist that starts the team after a reboot"`
	Quiet         bool     `cli:"quiet" alias:"q" help:"print nothing on success"`
	NoSandbox     bool     `cli:"noSandbox" help:"run on the host, unconfined"`
	SandboxType   string   `cli:"sandboxType" choices:"auto,bwrap,landlock,seatbelt" value:"TYPE" help:"the sandbox's backend"`
	AllowHostYolo bool     `cli:"allowHostYolo" help:"do not ask before lifting permission prompts where the wall is partial or off"`
	Command       []string `cli:"command,tail" help:"a program to run in place of the agent's preset"`
}

func main() {
	if os.Args[0] == host.Name {
		os.Exit(host.Main())
	}
	if os.Args[0] == host.ReviverName {
		if revive(os.Args[1]) != nil {
			os.Exit(1)
		}
		return
	}
	gate.Main(cli.Tool{Name: "spawn", Summary: "start agents", Related: []string{"attach", "stop", "presence"}, Actions: []cli.Action{{
		Name: "run", Summary: "start agents in the background, or one in this terminal", Run: gate.Do(spawn),
		Examples: []string{"termlings spawn --all", "termlings spawn developer --respawn", "termlings spawn codex --agent developer --inline", "termlings spawn --agent support -- ./bot.sh"},
	}}})
}
