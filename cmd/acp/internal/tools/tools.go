// Package tools holds what a model can do. A call has two halves, so that policy
// can judge it in between: Prepare says what would happen, and Run does it.
package tools

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/sandbox"
)

// Capabilities say what a tool can do. Policy reads them, never a tool's name.
type Capabilities uint8

const (
	Reads     Capabilities = 1 << iota // files; calls that do nothing else may run at once
	Writes                             // the file at [Action.Target]
	Executes                           // [Action.Command]
	Delegates                          // work to a child, under the same policy; such calls may run at once
	CallsOut                           // to another program, with effects unknown; [Action.Command] describes the call
)

// A Tool is one thing that a model can call.
type Tool struct {
	model.Tool
	Can Capabilities
	// Prepare checks the arguments, which are a JSON object, and changes nothing.
	Prepare func(ctx context.Context, arguments json.RawMessage, files *sandbox.Policy) (*Action, error)
}

// An Action is a call that is ready to run.
type Action struct {
	View   sessionlog.View
	Target string // the physical path that it reads or writes
	// Writes are all the physical paths that it writes, of which only Target may need approval.
	Writes  []string
	Command string
	// Fetches means that Command only gets a page: it changes nothing, and can be repeated.
	Fetches bool
	Workdir string
	Task    string // if set, Command is input for this task
	// Escalate asks to run the command on the host, for the reason Why.
	Escalate bool
	Why      string
	// Tool is set by a tool that stands for several, to the one that this call is
	// of. A rule about tools must go by it.
	Tool string
	// Allowed is set for a call out that the user's config allows.
	Allowed bool
	// Run's error is for the model, as a failed result.
	Run func(context.Context, Grant) (Result, error)
}

// A Grant is the rights that an action runs with.
type Grant struct {
	Files   *sandbox.Policy
	Sandbox *sandbox.Options // nil to run a command as this process runs
	// Report shows the user how the call is getting on, until Run returns.
	Report func(Progress)
	// Nudged is closed when the user has more to say, and a wait should end.
	Nudged <-chan struct{}
}

// Progress is the latest output of a running call, or the client's terminal
// that shows it.
type Progress struct {
	Output, Terminal string
	Printed          func() string // asks the client what Terminal has shown so far
}

// A Result is what a call gives the model, and what it changed in the session.
type Result struct {
	Text    string
	Images  []conversation.Image
	Failed  bool
	NewTask string // the id of one that the call began, by which a repeat of it would differ
	Waited  bool   // for a task that still runs, which is no sign of a loop
	Seen    *sessionlog.Seen
	Changed []string          // the physical paths of the files that it wrote
	Refused []string          // the hosts that the sandbox is said to have refused it
	Plan    []sessionlog.Step // nil if unchanged
}

// A Workspace is what the tools of one session share.
type Workspace struct {
	Dir     string // as the user names it
	Outputs string // the folder for output that is too long to return
	// Environ returns the environment of commands, and the names left out of it.
	Environ func() (env, withheld []string)
	// Limit returns the most bytes that a result should have.
	Limit func() int
	// Ledger is what the model has read. With Unchecked, it may change any file.
	Ledger    Ledger
	Unchecked bool
	Client    Client
	Tasks     Tasks
	// Delegate has a child session work on a request, and is nil in a child.
	Delegate Delegate
}

// A Client is what the user's editor does in our place. What it does not offer is nil.
type Client struct {
	ReadFile  func(ctx context.Context, path string) (string, error)
	WriteFile func(ctx context.Context, path, content string) error
	// Terminal runs a command until it ends or ctx does.
	Terminal func(ctx context.Context, argv []string, dir string, report func(Progress)) (output string, status int, err error)
}

// Core returns the tools that every session has.
func (w *Workspace) Core() []Tool {
	core := []Tool{w.readTool(), planTool(), w.taskTool()}
	if w.Delegate != nil {
		core = append(core, w.delegateTool())
	}
	return core
}

// Files returns the tools that find and change files.
func (w *Workspace) Files() []Tool {
	return []Tool{w.listTool(), w.globTool(), w.searchTool(), w.editTool(), w.writeTool()}
}

// FilesByPatch is [Workspace.Files] for a model that was trained to edit with apply_patch.
func (w *Workspace) FilesByPatch() []Tool {
	return []Tool{w.listTool(), w.globTool(), w.searchTool(), w.patchTool(), w.writeTool()}
}

// Shell returns the tools that run commands. Fetching a page is one.
func (w *Workspace) Shell() []Tool { return []Tool{w.shellTool(), w.inputTool(), w.fetchTool()} }

// A place is a path in the forms that tools need.
type place struct {
	physical string
	logical  string // absolute, through the working folder as the user names it
	short    string // relative, if it is in the working folder
	inside   bool
}

func (w *Workspace) locate(files *sandbox.Policy, path string) (place, error) {
	physical, _, err := files.Resolve(path)
	return w.placeOf(files, physical), err
}

func (w *Workspace) placeOf(files *sandbox.Policy, physical string) place {
	relative, err := filepath.Rel(files.Dir(), physical)
	if err != nil || relative == ".." || strings.HasPrefix(relative, "../") {
		return place{physical, physical, physical, false}
	}
	return place{physical, filepath.Join(w.Dir, relative), relative, true}
}
