// Console talks to an agent, as a client of the Agent Client Protocol.
package main

import (
	"errors"
	"fmt"
	"os"

	"termlings/cmd/console/internal/line"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/gate"
)

type input struct {
	Request          string  `cli:"request,rest" help:"the first request of the conversation"`
	Continue         bool    `cli:"continue" alias:"c" help:"continue this folder's latest session"`
	Input            *string `cli:"input,text" alias:"p" value:"TEXT" help:"run one turn and print the answer; standard input is added to it"`
	Format           string  `cli:"format" choices:"text,json,jsonl" default:"text" help:"the answer, one object, or every event"`
	Session          string  `cli:"session" value:"NAME" names:"session" help:"continue this session, or start it"`
	OutputSchema     string  `cli:"outputSchema" value:"FILE" help:"run one turn, whose answer must be JSON that fits this JSON Schema"`
	Verbose          bool    `cli:"verbose" help:"tell of each tool call on standard error"`
	UI               string  `cli:"ui" choices:"auto,tui,line" default:"auto" help:"the full screen, or a plain prompt"`
	ACP              string  `cli:"acp" value:"COMMAND" help:"talk to this ACP agent instead of our own"`
	ApproveAll       bool    `cli:"approveAll" help:"with --acp, allow whatever the agent asks permission for"`
	SessionFile      string  `cli:"sessionFile" value:"FILE" help:"continue the session that this file names, and keep it naming the current one"`
	SystemPromptFile string  `cli:"systemPromptFile" value:"FILE" help:"add this file to the agent's instructions"`
	Teammate         bool    `cli:"teammate" help:"for spawn: the agent tab alone, taking mail and reporting its state"`
	Connect          bool    `cli:"connect" help:"set up a model, as /connect does, and exit"`
	NoColor          bool    `cli:"noColor" help:"use no colours"`
	Version          bool    `cli:"version" help:"print the version"`
	acp.Flags
	teamFlags
}

func main() {
	gate.Main(cli.Tool{Name: "console", Summary: "talk to an agent", Actions: []cli.Action{{
		Name: "run", Summary: "talk to an agent about this folder, or give it one task", Run: cli.Do(run),
		Examples: []string{
			"termlings console",
			"git diff | termlings console -input 'review this'",
			"termlings console -model ollama/qwen3 -session fix -p 'make the tests pass'",
			"termlings console --continue 'now add a test'",
		},
	}}})
}

func run(c *cli.Call, in input) error {
	if in.Version {
		return c.PrintVersion()
	}
	if in.NoColor {
		os.Setenv("NO_COLOR", "1")
	}
	in.Team = in.Team || in.Spawn
	if in.Team && in.Request != "" {
		return diag.Hint(fmt.Errorf("the team's console takes no request, such as %q", in.Request), "send it with 'termlings message AGENT TEXT'")
	}
	if in.Team {
		if open, err := in.prepareTeam(in.plainPrompt()); !open {
			return err
		}
	}
	if c.JSON && in.Format == "text" {
		in.Format = "json"
	}
	options, err := in.talkOptions()
	switch fullScreen := cli.IsTerminal(os.Stdin) && cli.IsTerminal(os.Stdout); {
	case err != nil:
		return err
	case in.Connect:
		return in.connect(options, fullScreen)
	case in.Input != nil || in.Format != "text" || in.OutputSchema != "" || in.UI == "auto" && !cli.IsTerminal(os.Stdin):
		return in.runHeadless(c, options)
	case in.plainPrompt(), in.UI == "auto" && !fullScreen:
		return in.converse(line.Run, options)
	case !fullScreen:
		return diag.Hint(errors.New("-ui tui needs a terminal"), "use -ui line, or -input TEXT")
	}
	return in.converse(in.showScreen, options)
}

// plainPrompt reports whether even a terminal gets no full screen.
func (in input) plainPrompt() bool {
	return in.UI == "line" || in.UI == "auto" && os.Getenv("TERM") == "dumb"
}
