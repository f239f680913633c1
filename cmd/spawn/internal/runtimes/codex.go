package runtimes

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/ids"
	"termlings/lib/jsonx"
	"termlings/lib/routing"
	"termlings/lib/workspace"
)

// Codex does not tell its thread's id, so a marker in the first prompt finds it.
const markerPrefix = "tlm-"

func codex() Runtime {
	return Runtime{
		Name: "codex", Title: "Codex", prompt: "›", Submit: "\t",
		arguments: codexArguments, locate: locateRollout, home: codexPrivateHome,
		Login: Login{codexExpiry, []string{"debug", "models"}},
	}
}

func codexHome(env workspace.Env) string { return configFolder(env, "CODEX_HOME", ".codex") }

func codexArguments(l Launch, own []string) (Start, error) {
	start := Start{Conversation: l.Resume}
	context := l.Context
	if l.Resume == "" {
		start.Conversation = markerPrefix + ids.Hex(12)
		context = "<TERMLINGS-RUNTIME-MARKER>" + start.Conversation + "</TERMLINGS-RUNTIME-MARKER>\n\n" + context
	}
	// With the daemon, one agent's commands can run with another's identity.
	if !routing.HasFlag(own, "--no-daemon") {
		start.Argv = []string{"--no-daemon"}
	}
	// Its login shell resets PATH, and the user's settings may drop the rest.
	for _, key := range []string{"PATH", "TERMLINGS_IPC_DIR", "TERMLINGS_AGENT_SLUG", "TERMLINGS_SESSION_ID", "TERMLINGS_SOCKET"} {
		start.Argv = append(start.Argv, "-c", "shell_environment_policy.set."+key+"="+tomlString(l.Env.Get(key)))
	}
	start.Argv = append(start.Argv, codexPermissions(l, own)...)
	if l.Resume != "" && !routing.HasFlag(own, "-C", "--cd") { // or a change of folder opens a dialog
		start.Argv = append(start.Argv, "-C", l.Dir)
	}
	start.Argv = append(start.Argv, own...)
	switch {
	case len(context) <= longestArgument:
		start.BeginsWorking = true
	case l.Resume == "" && !routing.HasFlag(own, "-p", "--profile"):
		profile := "termlings-" + start.Conversation
		start.Files = map[string]string{filepath.Join(codexHome(l.Env), profile+".config.toml"): "developer_instructions = " + tomlString(context) + "\n"}
		start.Argv = append(start.Argv, "-p", profile)
	default: // a resumed thread ignores new developer instructions
		start.Opening = context
	}
	if l.Resume != "" {
		start.Argv = append(start.Argv, "resume", l.Resume)
	}
	if start.BeginsWorking {
		start.Argv = append(start.Argv, context)
	}
	return start, nil
}

// codexPermissions see to it that Codex's own sandbox does not keep it from
// sending mail, which takes a socket inside our wall and the store outside it.
func codexPermissions(l Launch, own []string) (args []string) {
	if l.Confinement == Unconfined {
		if l.Dir != l.Workspace.Project() {
			args = []string{"-c", "sandbox_workspace_write.writable_roots=[" + tomlString(l.Workspace.Path("store")) + "]"}
		}
		return args
	}
	if l.Confinement == Whole {
		trust := `={trust_level="trusted"}`
		trusted := slices.Compact([]string{tomlString(l.Workspace.Project()) + trust, tomlString(l.Dir) + trust})
		args = []string{"-c", "projects={" + strings.Join(trusted, ",") + "}"}
	}
	bypasses := routing.HasFlag(own, "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--full-auto")
	if l.Confinement == Whole && !bypasses && !routing.HasFlag(own, "-a", "--ask-for-approval", "-s", "--sandbox") {
		return append(args, "--dangerously-bypass-approvals-and-sandbox")
	}
	return append(args, "-c", "sandbox_workspace_write.network_access=true")
}

// tomlString relies on JSON's escapes being a subset of TOML's.
func tomlString(s string) string {
	quoted, _ := jsonx.Marshal(strings.ToValidUTF8(s, "\ufffd"))
	return string(quoted)
}

// locateRollout takes a thread's id or its marker. A thread is stored as
// sessions/YEAR/MONTH/DAY/rollout-TIME-ID.jsonl.
func locateRollout(l Launch, _ []string, conversation string, since int64) (string, error) {
	const idLength, clockSlack = 36, 60_000
	sessions := filepath.Join(codexHome(l.Env), "sessions")
	rollouts, _ := fs.Glob(os.DirFS(sessions), "*/*/*/rollout-*.jsonl")
	for _, name := range slices.Backward(rollouts) {
		path, stem := filepath.Join(sessions, name), strings.TrimSuffix(name, ".jsonl")
		id := stem[max(len(stem)-idLength, 0):]
		if id == conversation {
			return id, nil
		}
		info, err := os.Stat(path)
		if strings.HasPrefix(conversation, markerPrefix) && err == nil && info.ModTime().UnixMilli() > since-clockSlack && opensWith(path, conversation) {
			return id, nil
		}
	}
	return "", fmt.Errorf("no thread %s under %s", conversation, sessions)
}

// opensWith stops at the first tool call: from there on, the marker could be a
// teammate's, seen in the output of ps.
func opensWith(path, marker string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for lines := bufio.NewReader(io.LimitReader(file, 16<<20)); ; {
		line, err := lines.ReadBytes('\n')
		if bytes.Contains(line, []byte(`"call_id":`)) {
			return false
		}
		if found := bytes.Contains(line, []byte(marker)); found || err != nil {
			return found
		}
	}
}
