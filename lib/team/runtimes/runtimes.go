// Package runtimes is the table of what differs between the programs that an
// agent can run on.
package runtimes

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/environ"
	"termlings/lib/team/runtimes/names"
	"termlings/lib/team/workspace"
)

// A Runtime is one row of the table. The zero Runtime stands for any other
// terminal program.
type Runtime struct {
	Name    string // of the program
	Title   string // in messages
	Product string // in the description of a preset
	// Package is what npm installs it from, and Tested the version that make interop runs.
	Package string
	Tested  string

	Terminal  Terminal
	Footprint Footprint
	// NeverAsk is the arguments that switch off its permission prompts.
	NeverAsk string
	// UnderLandlock warns of what it cannot do there.
	UnderLandlock string
	// Definition is nil unless the row is from spawn.json.
	Definition *Definition

	acp         *acpMode    // nil for a program that runs on the terminal itself
	presetFlags [][2]string // flags and values for a preset that leaves them out
	tool        string      // one of ours, which runs in place of the name
}

// A Footprint is the files and variables that a runtime uses.
type Footprint struct {
	// ProjectSettings are its paths within a project. Executed are those among them,
	// and UserSettings those in the home directory, whose commands it runs unasked.
	// Among the latter, a directory ends in a slash.
	ProjectSettings []string
	Executed        []string
	UserSettings    []string
	// Secrets returns the paths of the user's sign-in and sockets.
	Secrets func(user environ.Env) []string
	// FolderVariable moves its settings, and TempVariable its temporary files.
	FolderVariable string
	TempVariable   string
	// SessionVariables tell a program that it was started by a session of this
	// runtime. Under one of them, Claude Code may save no transcript.
	SessionVariables []string
}

// A Launch is what one start needs to tell a runtime.
type Launch struct {
	Context     string
	ContextFile string // holds Context once the program starts
	Env         environ.Env
	Workspace   workspace.Dir
	Dir         string
	Home        string // the agent's own folder for this runtime
	Resume      string // the id of the conversation to continue, or ""
	Confinement Confinement
	// DirThere is the path of Dir on another machine, or "". Moves means that the checkout
	// is about to go to another machine, to come back, or to be made anew there.
	DirThere string
	Moves    bool
	// Connection is zero outside a sandbox.
	Connection Connection
	// Trusted answers the runtime's question whether to trust Dir.
	Trusted bool
}

// A Confinement says how far a sandbox stands in for permission prompts.
type Confinement int

const (
	Unconfined Confinement = iota
	Partial                // also a whole sandbox on the operator's own files
	Whole                  // the runtime asks nothing, unless its command says otherwise
)

// A Start says how to run the program.
type Start struct {
	Argv []string `json:"argv"`
	// Wrapped means that Argv starts with something other than the runtime's program.
	Wrapped bool `json:"wrapped"`
	// Read are the programs that Argv starts in turn, if their paths are given.
	Read []string `json:"read"`
	// Conversation is what [Runtime.Locate] can later find this one by.
	Conversation string `json:"conversation"`
	// Files are written before the start, and removed at the end.
	Files map[string]string `json:"files"`
	// NeverAsks means that it will show no permission prompt.
	NeverAsks bool `json:"neverAsks"`
	// Opening is typed before any mail.
	Opening string `json:"opening"`
	// Env is added to the program's environment, after Unset is taken from it.
	Env   []string `json:"env"`
	Unset []string `json:"unset"`
}

// All returns the table, the preferred runtime first.
func All() []Runtime { return []Runtime{claude(), codex(), gemini(), opencode(), pi(), builtin()} }

// For returns the runtime of a program, which is recognised by its name.
func For(program string) Runtime {
	for _, runtime := range All() {
		if runtime.Name == filepath.Base(program) {
			return runtime
		}
	}
	return Runtime{}
}

// A Name is a runtime's name, as the value of a flag.
type Name string

// Choices returns the name of every runtime.
func (Name) Choices() []string { return names.All() }

// Installed reports whether the program is ours or is on PATH.
func (r Runtime) Installed() bool {
	_, err := exec.LookPath(r.Name)
	return r.tool != "" || err == nil
}

// Installed returns the outside runtimes that are on PATH, the preferred one first.
func Installed() (names []string) {
	for _, runtime := range All() {
		if runtime.tool == "" && runtime.Installed() {
			names = append(names, runtime.Name)
		}
	}
	return names
}

// WithPresetFlags adds to a preset's command the flags that it leaves out.
func (r Runtime) WithPresetFlags(command []string) []string {
	for _, flag := range r.presetFlags {
		if !HasFlag(command, flag[0]) {
			command = slices.Insert(command, 1, flag[:]...)
		}
	}
	return command
}

// Known reports whether r has a row of its own.
func (r Runtime) Known() bool { return r.Name != "" }

// Locate returns the id under which a conversation begun at since, in
// milliseconds, can be resumed. Its error says where it looked.
func (r Runtime) Locate(command []string, l Launch, conversation string, since int64) (string, error) {
	return r.driver().locate(l, command[1:], conversation, since)
}

// Defuse changes text so that the runtime takes all of it as text.
func (r Runtime) Defuse(text string) string {
	if defuse := r.driver().defuse; defuse != nil {
		return defuse(text)
	}
	return text
}

// mentioned returns the first of values that is part of an argument, in any
// letter case.
func mentioned(args []string, values ...string) string {
	all := strings.ToLower(strings.Join(args, " "))
	for _, value := range values {
		if strings.Contains(all, strings.ToLower(value)) {
			return value
		}
	}
	return ""
}

// InheritedVariables returns the variables that describe the session or terminal
// that spawn was run from. An agent's program is in neither.
func InheritedVariables() []string {
	names := []string{"TMUX", "TMUX_PANE", "STY", "WINDOWID", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "OLDPWD"}
	for _, runtime := range All() {
		names = append(names, runtime.Footprint.SessionVariables...)
	}
	return names
}

func configFolder(env environ.Env, variable, fallback string) string {
	if dir := env.Get(variable); dir != "" {
		return dir
	}
	return filepath.Join(env.Get("HOME"), fallback)
}
