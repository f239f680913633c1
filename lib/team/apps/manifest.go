// Package apps holds the manifest of every app and decides which apps a caller
// has. Help, context, console and gate all read that one resolved list.
package apps

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"termlings/lib/sys/jsonx"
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
	Required     bool      `json:"required"`
	OperatorOnly bool      `json:"operatorOnly"`
	Commands     []Command `json:"commands"`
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

// A Command is one tool of an app.
type Command struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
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
}

// All returns every manifest, in the order of help. Callers must not change it.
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
func IDs() (ids []string) {
	for _, m := range All() {
		ids = append(ids, m.ID)
	}
	return ids
}

// Owning returns the app that a command belongs to.
func Owning(command string) (Manifest, bool) {
	for _, m := range All() {
		if slices.ContainsFunc(m.Commands, func(c Command) bool { return c.Name == command }) {
			return m, true
		}
	}
	return Manifest{}, false
}

// Claims returns the variables that belong to apps, as patterns for
// workspace.Matches.
func Claims() (patterns []string) {
	for _, m := range All() {
		patterns = append(patterns, m.Env...)
	}
	return patterns
}
