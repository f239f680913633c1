package main

import (
	"fmt"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
)

// A topic is a page of section 5 or 7. One that is named like a command has its
// section in its name.
type topic struct {
	Name    string `json:"name"`
	Page    page   `json:"page"`
	Summary string `json:"summary"`
}

var topics = []topic{
	{"tour", "termlings.7", "the idea, the parts and recipes"},
	{"changes", "termlings-changes.7", "what is new in each release, and how to upgrade"},
	{"moving", "termlings-moving.7", "coming from Termlings 0.3.19 or caelis 0.0.25"},
	{"troubleshooting", "termlings-troubleshooting.7", "stuck agents, held mail and unusable sandboxes"},
	{"recovery", "termlings-recovery.7", "how a team that is left alone mends itself"},
	{"runtimes", "termlings-runtimes.7", "the programs that an agent can run on"},
	{"security", "termlings-security.7", "what the sandbox protects, and what it does not"},
	{"network", "termlings-network.7", "which hosts a sandbox reaches, and how model keys stay outside it"},
	{"machines", "termlings-machines.7", "running agents on other machines"},
	{"teammates", "termlings-teammates.7", "whose mail an agent may read, and whose records it may change"},
	{"limits", "termlings-limits.7", "the largest size of each input"},
	{"performance", "termlings-performance.7", "measured times and sizes"},
	{"packaging", "termlings-packaging.7", "installing, building, testing and releasing"},
	{"dates", "termlings-dates.7", "how times are typed, and how they repeat"},
	{"sync", "termlings-sync.7", "how apps keep a copy of an outside service"},
	{"tools", "termlings-tools.7", "instruction files, patches and web pages in the built-in runtime"},
	{"lsp", "termlings-lsp.7", "language servers as a model's tools"},
	{"workspace", "termlings-workspace.5", "the .termlings folder"},
	{"soul", "termlings-soul.5", "SOUL.md, which defines a member of the team"},
	{"spawn.5", "termlings-spawn.5", "spawn.json, which says what program each agent runs on"},
	{"config", "termlings-config.5", "models, keys and defaults of the built-in runtime"},
	{"mcp.5", "termlings-mcp.5", "the list of MCP servers"},
	{"design.5", "termlings-design.5", "the format of .design.tsx files"},
	{"mail", "termlings-mail.5", "message history, queues and delivery"},
	{"presence.5", "termlings-presence.5", "session and typing files"},
	{"session", "termlings-session.5", "the log of a session of the built-in runtime"},
	{"activity.5", "termlings-activity.5", "the file of the activity feed"},
	{"browser.5", "termlings-browser.5", "the files of the shared browser"},
	{"calendar.5", "termlings-calendar.5", "the file of events"},
	{"requests", "termlings-requests.5", "the files of requests to the operator"},
	{"schedules", "termlings-schedules.5", "the file of scheduled messages"},
	{"tasks", "termlings-tasks.5", "the files of tasks and their reminders"},
	{"workflows", "termlings-workflows.5", "the files of checklists and their runs"},
}

func printTopics(c *cli.Call) error {
	return c.Print(topics, func() {
		for _, t := range topics {
			c.Printf("  %-15s %s\n", t.Name, t.Summary)
		}
		c.Printf("\n'termlings help TOPIC' opens one.\n")
	})
}

// print prints the topic's page as text, or else says where it is.
func (t topic) print(c *cli.Call, mayRunMan bool) error {
	name, section := t.Page.split()
	path := t.Page.find(mayRunMan)
	if path == "" {
		return diag.Hint(fmt.Errorf("the page %s(%s) is not installed", name, section),
			"add the manual's folder to MANPATH, or read man/%s in the source", t.Page)
	}
	found := struct {
		topic
		Path string `json:"path"`
	}{t, path}
	return c.Print(found, func() {
		if mayRunMan {
			if plain := render(path); plain != "" {
				c.Printf("%s", plain)
				return
			}
		}
		c.Printf("%s(%s): %s\nThe page is %s\n", name, section, t.Summary, path)
	})
}
