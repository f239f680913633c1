package runtimes

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/text"
)

// approveAll is the console's flag that answers each of an agent's permission prompts with yes.
const approveAll = "--approve-all"

// An acpMode says how a program is made to speak ACP.
type acpMode struct {
	// args go after the program's name.
	args []string
	// permissionFlags are those with which a command says what is to be asked.
	permissionFlags []string
}

// hosted completes the row of an ACP agent. It runs under our console, which reports its
// state, takes its mail and keeps its transcript.
func hosted(r Runtime, mode acpMode) Runtime {
	r.acp = &mode
	r.Terminal = builtin().Terminal
	r.Terminal.Steers = false // ACP has no way to add to a running turn
	r.NeverAsk = approveAll
	r.locate = locateHostedSession
	return r
}

func (c Command) startHosted(l Launch) (Start, error) {
	mode := c.Runtime.acp
	console, err := libexec.Path("console")
	start := consoleStart(l)
	start.Argv = append([]string{console}, start.Argv...)
	own := slices.DeleteFunc(slices.Clone(c.Words[1:]), func(arg string) bool { return HasFlag([]string{arg}, approveAll) })
	start.NeverAsks = l.Confinement == Whole && !HasFlag(own, mode.permissionFlags...)
	if HasFlag(c.Words, approveAll) {
		start.NeverAsks = !slices.Contains(c.Words, approveAll+"=false")
	}
	if start.NeverAsks {
		start.Argv = append(start.Argv, approveAll)
	}
	if !HasFlag(own, mode.args...) {
		own = slices.Concat(mode.args, own)
	}
	agent := slices.Concat(c.Wrapper, c.Words[:1], own)
	if filepath.IsAbs(agent[0]) {
		start.Read = agent[:1]
	}
	var quoted []string
	for _, word := range agent {
		quoted = append(quoted, text.Quote(word))
	}
	start.Argv = append(start.Argv, "--acp", strings.Join(quoted, " "))
	return start, err
}

// locateHostedSession leaves it to the agent to find the session that the file names.
func locateHostedSession(_ Launch, _ []string, file string, _ int64) (string, error) {
	if _, err := disk.Settings.ReadText(file); err != nil {
		return "", fmt.Errorf("no session is named in %s", file)
	}
	return file, nil
}
