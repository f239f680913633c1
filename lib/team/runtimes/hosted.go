package runtimes

import (
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
)

// approveAll is the console's flag that answers each of an agent's permission prompts with yes.
const approveAll = "--approve-all"

// AgentFlag is the console's flag that takes an [AgentCommand].
const AgentFlag = "--acp"

// AgentCommand returns the words that start an ACP agent as one argument.
func AgentCommand(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.Quote(word)
	}
	return strings.Join(quoted, " ")
}

// An acpMode says how a program is made to speak ACP.
type acpMode struct {
	// args go after the program's name.
	args []string
	// permissionFlags are those with which a command says what is to be asked.
	permissionFlags []string
}

// hosted completes the row of an ACP agent. It runs under our console, which reports its
// state, takes its mail and keeps its transcript. The row's arguments, if it has any, are those of
// the agent. Unless they put the context in a file, the console passes that on.
func hosted(r Runtime, mode acpMode) Runtime {
	r.acp = &mode
	r.Terminal = builtin().Terminal
	r.Terminal.Steers = false // ACP has no way to add to a running turn
	r.NeverAsk = approveAll
	return r
}

func (c Command) startHosted(l Launch) (start Start, err error) {
	mode := c.Runtime.acp
	own := slices.DeleteFunc(slices.Clone(c.Words[1:]), func(arg string) bool { return HasFlag([]string{arg}, approveAll) })
	if !HasFlag(own, mode.args...) {
		own = slices.Concat(mode.args, own)
	}
	start.Argv = own
	if arguments := c.Runtime.driver().arguments; arguments != nil {
		if start, err = arguments(l, own); err != nil {
			return start, err
		}
	}
	agent := slices.Concat(c.Wrapper, c.Words[:1], start.Argv)
	if filepath.IsAbs(agent[0]) {
		start.Read = []string{agent[0]}
	}
	program, err := libexec.Path("console")
	console := consoleStart(l, sessionPrefix(l))
	start.Conversation = console.Conversation
	start.Argv = slices.Concat([]string{program}, console.Argv, []string{AgentFlag, AgentCommand(agent)})
	if len(start.Files) == 0 {
		start.Argv = append(start.Argv, "--system-prompt-file", l.ContextFile)
	}
	start.NeverAsks = l.Confinement == Whole && !HasFlag(own, mode.permissionFlags...)
	if HasFlag(c.Words, approveAll) {
		start.NeverAsks = !slices.Contains(c.Words, approveAll+"=false")
	}
	if start.NeverAsks {
		start.Argv = append(start.Argv, approveAll)
	}
	return start, err
}

// sessionPrefix marks a session file with what decides where an agent looks for its sessions:
// its directory, and whether its home is the user's.
func sessionPrefix(l Launch) string {
	return fmt.Sprintf("current-%08x-", crc32.ChecksumIEEE(fmt.Append(nil, l.Dir, l.Confinement == Unconfined)))
}

var errMoved = errors.New("it began in another directory or sandbox, or on another machine")

// locateHostedSession leaves it to the agent to find the session that the file names.
func locateHostedSession(l Launch, _ []string, file string, _ int64) (string, error) {
	if l.Moves || !strings.HasPrefix(filepath.Base(file), sessionPrefix(l)) {
		return "", errMoved
	}
	if id, _ := disk.Settings.ReadText(file); strings.TrimSpace(id) == "" {
		return "", fmt.Errorf("no session that the agent can continue is named in %s", file)
	}
	return file, nil
}
