package apps

import (
	"slices"

	"termlings/lib/sys/cli"
)

// A Command is a name, and what help says of it.
type Command struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
}

// A CoreCommand is a tool that belongs to no app, and so cannot be switched off.
type CoreCommand struct {
	Command
	Group string
	// Who may run it. One that runs [cli.Inside] needs no workspace and no admission.
	Who cli.Audience
}

// Core returns the tools that belong to no app, in the order of help.
func Core() []CoreCommand {
	const setUp, run, parts = "Set up", "Run the team", "Parts"
	return []CoreCommand{
		{Command{"init", "make a workspace with a team in it"}, setUp, cli.Operator},
		{Command{"trust", "see what a workspace would run, and let it"}, setUp, cli.Operator},
		{Command{"create", "add an agent"}, setUp, cli.Manager},
		{Command{"agents", "install ready-made agents and teams, and remove agents"}, setUp, cli.Manager},
		{Command{"app", "make and list your own apps"}, setUp, cli.Agent},
		{Command{"allow", "grant agents' sandboxes a path, a variable or a host"}, setUp, cli.Operator},
		{Command{"doctor", "check this machine and the workspace"}, setUp, cli.Operator},
		{Command{"run", "give the team a goal, and wait for its report"}, run, cli.Operator},
		{Command{"spawn", "start agents"}, run, cli.Manager},
		{Command{"presence", "who is online, working, idle or blocked"}, run, cli.Agent},
		{Command{"web", "watch the team in a browser"}, run, cli.Operator},
		{Command{"attach", "connect this terminal to an agent's"}, run, cli.Operator},
		{Command{"land", "check an agent's commits and put them on your branch"}, run, cli.Agent},
		{Command{"checkout", "list, compare, enter and remove agents' checkouts"}, run, cli.Agent},
		{Command{"port", "reach a server that an agent has started"}, run, cli.Operator},
		{Command{"usage", "the tokens and money that the team has spent"}, run, cli.Agent},
		{Command{"proxy", "which hosts agents have reached, and were refused"}, run, cli.Inside},
		{Command{"stop", "stop agents"}, run, cli.Manager},
		{Command{"activity", "the feed of what the team has done"}, run, cli.Agent},
		{Command{"scheduler", "fire events, scheduled messages and reminders"}, run, cli.Operator},
		{Command{"console", "give our own agent a task"}, run, cli.Inside},
		{Command{"sessions", "list, export and import our own agent's sessions"}, run, cli.Inside},
		{Command{"sandbox-exec", "run any command in a sandbox"}, parts, cli.Inside},
		{Command{"avatar", "draw an agent's avatar, as text or SVG"}, parts, cli.Agent},
		{Command{"acp", "serve our own agent to an editor"}, parts, cli.Inside},
		{Command{"mcp", "add, sign in to and use MCP servers"}, parts, cli.Inside},
		{Command{"complete", "complete command lines in bash, zsh and fish"}, parts, cli.Inside},
		{Command{"resolve-apps", "which apps an agent has, and why"}, parts, cli.Agent},
		{Command{"render-context", "print an agent's system context"}, parts, cli.Agent},
	}
}

// Audience returns who may run one of the command's actions.
func (c CoreCommand) Audience(action string) cli.Audience {
	if slices.Contains([]string{"checkout shell", "checkout remove", "land work", "app new"}, c.Name+" "+action) {
		return cli.Operator
	}
	return c.Who
}

// CoreNamed returns the core command of that name.
func CoreNamed(name string) (CoreCommand, bool) {
	for _, command := range Core() {
		if command.Name == name {
			return command, true
		}
	}
	return CoreCommand{}, false
}

func coreSlashCommands() []SlashCommand {
	return []SlashCommand{
		{Name: "usage", Description: "what the team has spent", Command: []string{"usage"}},
		{Name: "land", Description: "list landings, or show, approve or reject one", Command: []string{"land"}, Alone: []string{"list"}},
	}
}
