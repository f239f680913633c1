// Package apps holds the manifest of every app and decides which apps a caller
// has. Help, context, console and gate all read that one resolved list.
package apps

import (
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// Each file is named ORDER-ID.json, which fixes the order of help and context.
//
//go:embed manifests/*.json
var files embed.FS

// A Manifest says everything that other tools know about an app.
type Manifest struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// Required apps cannot be switched off. Agents never have OperatorOnly ones.
	Required     bool   `json:"required"`
	OperatorOnly bool   `json:"operatorOnly"`
	Commands     []Tool `json:"commands"`
	// Context is the lines that teach an agent the app.
	Context []string `json:"context"`
	// Tab and SlashCommands are the app's part of the console.
	Tab           *Tab           `json:"tab"`
	SlashCommands []SlashCommand `json:"slashCommands"`
	// Brief is the key of the app's section in the brief.
	Brief string `json:"brief"`
	// Env lists the variables that belong to the app and are kept from agents.
	// One that ends in * is a prefix.
	Env []string `json:"env"`
	// Open lists the folders of the workspace that agents with the app see directly.
	Open []Folder `json:"open"`
	// Starts lists the actions, besides run-due, that need a trusted workspace. After
	// "*", which stands for all, "!NAME" leaves one out.
	Starts []string `json:"starts,omitempty"`
	// Due is the app's timed work, which the scheduler runs.
	Due *DueWork `json:"due"`

	// The rest is for a workspace's own apps; termlings-app(1) describes it.
	// Program is a file in Dir, and its first arguments. MCP takes its place.
	Program []string `json:"program"`
	MCP     *MCP     `json:"mcp"`
	// Hosts are all that its sandbox reaches.
	Hosts []string `json:"hosts"`
	// Dir is its folder, and Damage why it cannot be used.
	Dir    string `json:"-"`
	Damage error  `json:"-"`
}

// An MCP is a server whose tools are an app's.
type MCP struct {
	Who Who `json:"who"`
	// Server is an entry as termlings-mcp(5) describes it.
	Server json.RawMessage `json:"server"`
}

// A Tool is one command of an app. Those that are built in declare their actions in code.
type Tool struct {
	Name    string   `json:"name"`
	Summary string   `json:"summary"`
	Actions []Action `json:"actions"`
}

// BriefAction prints an own app's section of the brief.
const BriefAction = "brief"

// Action returns the action of that name.
func (t Tool) Action(name string) (Action, bool) {
	i := slices.IndexFunc(t.Actions, func(a Action) bool { return a.Name == name })
	if i < 0 {
		return Action{}, false
	}
	return t.Actions[i], true
}

// An Action is one thing that an own app's command does.
type Action struct {
	Name    string  `json:"name"`
	Summary string  `json:"summary"`
	Who     Who     `json:"who"`
	Inputs  []Input `json:"inputs"`
}

// An Input is a flag of an action, with the keys that "schema" prints for one.
type Input struct {
	Key        string   `json:"key"`
	Type       string   `json:"type"`
	Positional bool     `json:"positional"`
	Required   bool     `json:"required"`
	Choices    []string `json:"choices"`
	Help       string   `json:"help"`
}

// Who says who may run an action, besides the operator.
type Who string

// Audience is the operator alone, unless w says otherwise.
func (w Who) Audience() cli.Audience {
	switch w {
	case "agent":
		return cli.Agent
	case "manager":
		return cli.Manager
	}
	return cli.Operator
}

// DueWork says how the scheduler drives an app; termlings-scheduler(1) has the
// protocol. Both commands run as the operator.
type DueWork struct {
	// Command is a tool and any further words. With "next-due --json" after them
	// it prints {"nextDueAt": MILLISECONDS or null}, and with "run-due --json" it
	// does what is due.
	Command []string `json:"command"`
	// Watch lists the files and folders within .termlings whose changes can move
	// that time.
	Watch []string `json:"watch"`
}

// A Folder is a path within .termlings.
type Folder struct {
	Path     string `json:"path"`
	Writable bool   `json:"writable"`
}

// A Tab is a view of the console.
type Tab struct {
	View  string `json:"view"`
	Label string `json:"label"`
	Order int    `json:"order"`
}

// A SlashCommand is typed in the console's chat.
type SlashCommand struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Command runs with what is typed after the name, or with Alone if nothing is.
	// Without one, the console has a form of that name.
	Command []string `json:"command"`
	Alone   []string `json:"alone"`
}

// All returns every built-in manifest, in the order of help. Callers must not change it.
func All() []Manifest { return all() }

var all = sync.OnceValue(func() []Manifest {
	entries, _ := files.ReadDir("manifests")
	manifests := make([]Manifest, len(entries))
	for i, entry := range entries {
		data, _ := files.ReadFile("manifests/" + entry.Name())
		if err := jsonx.Unmarshal(data, &manifests[i]); err != nil {
			panic(fmt.Sprintf("built-in manifest %s: %v", entry.Name(), err))
		}
	}
	return manifests
})

// IDs returns the id of every app, in the order of help.
func IDs(ws workspace.Dir) (ids []string) {
	for _, m := range Of(ws) {
		ids = append(ids, m.ID)
	}
	return ids
}

// Owning returns the built-in app that a command belongs to.
func Owning(command string) (Manifest, bool) {
	for _, m := range All() {
		if _, found := m.Tool(command); found {
			return m, true
		}
	}
	return Manifest{}, false
}

// Claims returns the variables that belong to apps, as patterns for
// workspace.Matches.
func Claims(ws workspace.Dir) (patterns []string) {
	for _, m := range Of(ws) {
		patterns = append(patterns, m.Env...)
	}
	return patterns
}
