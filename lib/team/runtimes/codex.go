package runtimes

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
)

// Codex does not tell its thread's id, so a marker in the first prompt finds it.
const markerPrefix = "tlm-"

func codex() Runtime {
	return Runtime{
		Name:    "codex",
		Title:   "Codex",
		Product: "Codex",
		Package: "@openai/codex",
		Tested:  "0.177.3",
		Terminal: Terminal{
			ReportsState:  true,
			ComposerEmpty: ruledComposer("›"),
			Submit:        "\t",
			Steers:        true,
			SteerApproves: true,
			Steer:         "\r",
			Interrupt:     escapeKey,
			LongestPaste:  480 << 10,
			Suspends:      true,
		},
		Footprint: Footprint{
			ProjectSettings: []string{".codex"},
			Executed:        []string{".codex/config.toml", ".codex/hooks.json", ".codex/rules"},
			UserSettings:    []string{".codex/config.toml"},
			Secrets:         codexSecrets,
			FolderVariable:  "CODEX_HOME",
			SessionVariables: []string{
				"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_TOOL_CALL_ID", "CODEX_CI", "CODEX_VERSION", "CODEX_PERMISSION_PROFILE",
				"CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED",
			},
		},
		NeverAsk:      "--dangerously-bypass-approvals-and-sandbox",
		UnderLandlock: "Codex's own sandbox does not start inside Landlock, so it will have to ask before each command",
	}
}

func codexDriver() driver {
	return driver{
		variables:   codexVariables,
		login:       Login{Expiry: codexExpiry, Refresh: []string{"debug", "models"}, Read: codexLogin},
		bypass:      codexBypass,
		check:       checkCodex,
		arguments:   codexArguments,
		home:        codexPrivateHome,
		transcripts: codexTranscripts(),
		connect:     connectCodex,
		redact:      redactCodex,
		locate:      locateRollout,
	}
}

func codexBypass(args []string) string {
	for i, word := range args {
		followsFlag := i > 0 && (args[i-1] == "-a" || args[i-1] == "--ask-for-approval")
		holdsFlag := strings.HasPrefix(word, "-a") || strings.HasPrefix(word, "--ask-for-approval") || strings.Contains(word, "approval_policy")
		if (followsFlag || holdsFlag) && strings.Contains(word, "never") {
			return "--ask-for-approval never"
		}
	}
	return mentioned(args, "danger-full-access", "full_access", "full-access")
}

func codexHome(env environ.Env) string { return configFolder(env, "CODEX_HOME", ".codex") }

func codexArguments(l Launch, own []string) (Start, error) {
	start := Start{Conversation: l.Resume}
	l.Context = strings.Join(append([]string{l.Context}, localInstructions(l, "AGENTS.override.md")...), "\n\n")
	context := l.Context
	if l.Resume == "" {
		start.Conversation = markerPrefix + ids.Hex(12)
		context = "<TERMLINGS-RUNTIME-MARKER>" + start.Conversation + "</TERMLINGS-RUNTIME-MARKER>\n\n" + context
	}
	// With the daemon, one agent's commands can run with another's identity.
	if !HasFlag(own, "--no-daemon") {
		start.Argv = []string{"--no-daemon"}
	}
	// Its login shell resets PATH, and the user's settings may drop the rest.
	for _, key := range []string{"PATH", "TERMLINGS_IPC_DIR", "TERMLINGS_AGENT_SLUG", "TERMLINGS_SESSION_ID", "TERMLINGS_SOCKET"} {
		start.Argv = append(start.Argv, "-c", "shell_environment_policy.set."+key+"="+tomlString(l.Env.Get(key)))
	}
	start.Argv = slices.Concat(start.Argv, codexPermissions(l, own), codexOwnFiles(l, own))
	if l.Resume != "" {
		start.Argv = append(start.Argv, codexPresentLimits(slices.Concat(start.Argv, own), l.usersEnv("CODEX_HOME"))...)
	}
	if l.Resume != "" && !HasFlag(own, "-C", "--cd") { // or a change of folder opens a dialog
		start.Argv = append(start.Argv, "-C", l.Dir)
	}
	own, err := addCodexContext(&start, l, own, context)
	if err != nil {
		return start, err
	}
	start.Argv = slices.Concat(start.Argv, own, l.Connection.arguments)
	if l.Resume != "" {
		start.Argv = append(start.Argv, "resume", l.Resume)
	}
	return start, nil
}

// codexPermissions see to it that Codex's own sandbox does not keep it from
// sending mail, which takes a socket inside our wall and the store outside it.
func codexPermissions(l Launch, own []string) (args []string) {
	if l.Trusted {
		trust := `={trust_level="trusted"}`
		trusted := slices.Compact([]string{tomlString(l.Workspace.Project()) + trust, tomlString(l.Dir) + trust})
		args = []string{"-c", "projects={" + strings.Join(trusted, ",") + "}"}
	}
	if l.Confinement == Unconfined {
		if l.Dir != l.Workspace.Project() {
			args = append(args, "-c", "sandbox_workspace_write.writable_roots=["+tomlString(l.Workspace.Path("store"))+"]")
		}
		return args
	}
	if l.Confinement == Whole && !setsBothLimits(own) && !HasFlag(own, "-a", "--ask-for-approval", "-s", "--sandbox") {
		return append(args, "--dangerously-bypass-approvals-and-sandbox")
	}
	return append(args, "-c", "sandbox_workspace_write.network_access=true")
}

func setsBothLimits(args []string) bool {
	return HasFlag(args, "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--full-auto")
}

// codexPresentLimits spells out the user's settings. A resumed thread would keep those of
// its last turn, which may have been lifted behind a wall that is not there now.
func codexPresentLimits(given []string, env environ.Env) (args []string) {
	if setsBothLimits(given) {
		return nil
	}
	settings, _ := codexSettings(given, env) // Codex itself reports a faulty file
	if !HasFlag(given, "-a", "--ask-for-approval") {
		args = append(args, "-a", cmp.Or(settings.Get("approval_policy"), "on-request"))
	}
	if !HasFlag(given, "-s", "--sandbox") {
		args = append(args, "-s", cmp.Or(settings.Get("sandbox_mode"), "workspace-write"))
	}
	return args
}

// tomlString relies on JSON's escapes being a subset of TOML's.
func tomlString(s string) string {
	quoted, _ := jsonx.Marshal(strings.ToValidUTF8(s, "\ufffd"))
	return string(quoted)
}

// locateRollout takes a thread's id or its marker.
func locateRollout(l Launch, _ []string, conversation string, since int64) (string, error) {
	const clockSlack = 60_000
	sessions := filepath.Join(codexHome(l.Env), "sessions")
	rollouts, _ := fs.Glob(os.DirFS(sessions), rolloutPattern)
	for _, name := range slices.Backward(rollouts) {
		path := filepath.Join(sessions, name)
		id := threadOf(name)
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
