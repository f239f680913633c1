// Package runtimes is the table of what differs between the programs that an
// agent can run on.
package runtimes

import (
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/libexec"
	"termlings/lib/routing"
	"termlings/lib/screen"
	"termlings/lib/workspace"
)

// A Runtime is one row of the table. The zero Runtime stands for any other
// terminal program.
type Runtime struct {
	Name  string
	Title string
	// Submit is the key that sends the composer's text and answers no dialog.
	Submit string
	Login  Login

	prompt    string // the glyph that starts the composer
	tool      string // one of ours, which runs in place of the name
	defuse    func(text string) string
	arguments func(l Launch, own []string) (Start, error)
	home      func(user workspace.Env, dir, workTree string, trusted bool) (Home, error)
	locate    func(l Launch, own []string, conversation string, since int64) (id string, err error)
}

// A Launch is what one start needs to tell a runtime.
type Launch struct {
	Context     string
	ContextFile string // holds Context once the program starts
	Env         workspace.Env
	Workspace   workspace.Dir
	Dir         string
	Home        string // the agent's own folder for this runtime
	Resume      string // the id of the conversation to continue, or ""
	Confinement Confinement
}

// A Confinement says how far a sandbox stands in for permission prompts.
type Confinement int

const (
	Unconfined Confinement = iota
	Partial
	Whole // the runtime asks nothing, unless its command says otherwise
)

// A Start says how to run the program.
type Start struct {
	Argv []string `json:"argv"`
	// Conversation is what [Runtime.Locate] can later find this one by.
	Conversation string `json:"conversation"`
	// Files are written before the start, and removed at the end.
	Files map[string]string `json:"files"`
	// BeginsWorking means that the program takes a turn of its own at once.
	BeginsWorking bool `json:"beginsWorking"`
	// Opening is typed before any mail.
	Opening string `json:"opening"`
	// Env is added to the program's environment, after Unset is taken from it.
	Env   []string `json:"env"`
	Unset []string `json:"unset"`
}

// Linux takes at most 131,071 bytes in one argument.
const longestArgument = 131071

// For returns the runtime of a program, which is recognised by its name.
func For(program string) Runtime {
	switch filepath.Base(program) {
	case "claude":
		return claude()
	case "codex":
		return codex()
	case "builtin":
		return builtin()
	}
	return Runtime{}
}

// Known reports whether r has a row of its own.
func (r Runtime) Known() bool { return r.Name != "" }

// Start adds to a command what gives the agent its context and conversation.
func (r Runtime) Start(command []string, l Launch) (Start, error) {
	if !r.Known() {
		return Start{Argv: command}, nil
	}
	start, err := r.arguments(l, command[1:])
	program := command[0]
	if r.tool != "" && err == nil {
		program, err = libexec.Path(r.tool)
	}
	start.Argv = append([]string{program}, start.Argv...)
	return start, err
}

// Locate returns the id under which a conversation begun at since, in
// milliseconds, can be resumed. Its error says where it looked.
func (r Runtime) Locate(command []string, l Launch, conversation string, since int64) (string, error) {
	return r.locate(l, command[1:], conversation, since)
}

// Defuse changes text so that the runtime takes all of it as text.
func (r Runtime) Defuse(text string) string {
	if r.defuse == nil {
		return text
	}
	return r.defuse(text)
}

// ComposerEmpty reports whether the screen shows the composer with nothing in
// it but a dimmed hint. Menus reuse its glyph, and a draft can start with a
// blank line or have the cursor at its start, so every part of this matters.
func (r Runtime) ComposerEmpty(s *screen.Screen) bool {
	const textColumn = 2
	cols, rows := s.Size()
	col, row, _ := s.Cursor()
	isRule := func(row int) bool { return row >= 0 && row < rows && strings.HasPrefix(s.Line(row), "─") }
	if col != textColumn || s.Cell(0, row).Text != r.prompt || !isRule(row-1) || !isRule(row+1) {
		return false
	}
	for x := textColumn; x < cols; x++ {
		cell := s.Cell(x, row)
		drawnCursorOnHint := x == textColumn && cell.Style.Inverse && x+1 < cols && s.Cell(x+1, row).Style.Dim
		if strings.TrimSpace(cell.Text) != "" && !cell.Style.Dim && !drawnCursorOnHint {
			return false
		}
	}
	return true
}

// BypassFlag returns the argument of command that switches off the runtime's
// permission prompts or its own sandbox, or "".
func BypassFlag(command []string) string {
	for _, flag := range []string{"--dangerously-skip-permissions", "--dangerously-bypass-approvals-and-sandbox", "--yolo"} {
		if routing.HasFlag(command, flag) {
			return flag
		}
	}
	if !For(command[0]).Known() {
		return ""
	}
	for i, word := range command {
		for _, value := range []string{"bypassPermissions", "danger-full-access", "full_control", "full-control", "full_access", "full-access"} {
			if strings.Contains(strings.ToLower(word), strings.ToLower(value)) {
				return value
			}
		}
		asks := slices.Contains([]string{"-a", "--ask-for-approval"}, command[max(i-1, 0)]) ||
			strings.HasPrefix(word, "-a") || strings.HasPrefix(word, "--ask-for-approval") || strings.Contains(word, "approval_policy")
		if asks && strings.Contains(word, "never") {
			return "--ask-for-approval never"
		}
	}
	return ""
}

// InheritedMarker reports whether a variable describes the session or terminal
// that spawn was run from. Under one of these, Claude Code may save no
// transcript, or a program may address a terminal that it is not in.
func InheritedMarker(key string) bool {
	return slices.Contains([]string{
		"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT",
		"CLAUDE_CODE_EXECPATH", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_EFFORT", "AI_AGENT",
		"CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN",
		"CLAUDE_CODE_PERSONS_COREDUMP_FILTER", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
		"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_TOOL_CALL_ID", "CODEX_CI", "CODEX_VERSION", "CODEX_PERMISSION_PROFILE",
		"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED",
		"TMUX", "TMUX_PANE", "STY", "WINDOWID", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "OLDPWD",
	}, key)
}

func configFolder(env workspace.Env, variable, fallback string) string {
	if dir := env.Get(variable); dir != "" {
		return dir
	}
	return filepath.Join(env.Get("HOME"), fallback)
}
