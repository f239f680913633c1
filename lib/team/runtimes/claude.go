package runtimes

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
)

func claude() Runtime {
	return Runtime{
		Name:    "claude",
		Title:   "Claude",
		Product: "Claude Code",
		Package: "@anthropic-ai/claude-code",
		Tested:  "2.1.358",
		Terminal: Terminal{
			ReportsState:  true,
			ComposerEmpty: ruledComposer("❯"),
			// Ctrl-X, Enter. As raw bytes right after a paste they can be taken for text.
			Submit:       "\x1b[120;5u\x1b[13u",
			Steers:       true,
			Steer:        "\x1b[120;5u\x1b[13u",
			Interrupt:    escapeKey,
			LongestPaste: 480 << 10,
			Suspends:     true,
		},
		Footprint: Footprint{
			ProjectSettings: []string{".claude", ".mcp.json"},
			Executed:        []string{".claude/settings.json", ".claude/settings.local.json", ".claude/hooks", ".mcp.json"},
			UserSettings:    []string{".claude/settings.json", ".claude/hooks/", ".claude.json"},
			Secrets:         claudeSecrets,
			FolderVariable:  "CLAUDE_CONFIG_DIR",
			TempVariable:    "CLAUDE_CODE_TMPDIR",
			SessionVariables: []string{
				"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SSE_PORT",
				"CLAUDE_CODE_EXECPATH", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_EFFORT", "AI_AGENT",
				"CLAUDE_CODE_CHILD_NOTES_DIR", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN",
				"CLAUDE_CODE_PERSONS_COREDUMP_FILTER", "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
			},
		},
		NeverAsk:    "--dangerously-skip-permissions",
		presetFlags: [][2]string{{"--effort", "medium"}},
	}
}

func claudeDriver() driver {
	return driver{
		variables:   claudeVariables,
		login:       Login{Expiry: claudeExpiry, Refresh: []string{"auth", "status"}, Read: claudeLogin},
		bypass:      claudeBypass,
		check:       checkClaude,
		defuse:      defuseForClaude,
		arguments:   claudeArguments,
		home:        claudeHome,
		transcripts: claudeTranscripts(),
		connect:     connectClaude,
		redact:      redactClaude,
		locate:      locateTranscript,
	}
}

func claudeBypass(args []string) string { return mentioned(args, "bypassPermissions") }

func claudeArguments(l Launch, own []string) (Start, error) {
	// Claude Code takes one appended prompt, so the preset's goes after ours.
	own, extra := CutFlag(own, "--append-system-prompt")
	context := strings.TrimSuffix(strings.Join(slices.Concat([]string{l.Context}, claudeNotes(l), []string{extra}), "\n\n"), "\n\n")
	// Without this, a resumed conversation keeps its first system prompt.
	start := Start{Argv: []string{"--system-prompt-snapshot", "off", "--append-system-prompt-file", l.ContextFile}}
	start.Files = map[string]string{l.ContextFile: context} // as an argument, other users could read it
	switch {
	case HasFlag(own, "--resume", "-r", "--continue", "-c", "--session-id"):
	case l.Resume != "":
		start.Conversation = l.Resume
		start.Argv = append(start.Argv, "--resume", l.Resume)
	default:
		start.Conversation = ids.UUID()
		start.Argv = append(start.Argv, "--session-id", start.Conversation)
	}
	if l.Confinement == Whole {
		start.Env = []string{"IS_SANDBOX=1"} // or it refuses to skip prompts as root
		if !HasFlag(own, "--permission-mode", "--dangerously-skip-permissions") {
			start.Argv = append(start.Argv, "--permission-mode", "bypassPermissions")
		}
	}
	var more string
	if l.Confinement == Unconfined {
		more = skipOnboarding(&start, l, own)
	}
	own, err := addClaudeSettings(&start, l, own, more)
	start.Argv = append(start.Argv, own...)
	return start, err
}

func locateTranscript(l Launch, _ []string, id string, _ int64) (string, error) {
	projects := filepath.Join(claudeFolder(l.Env), "projects")
	folders, err := disk.Folders(projects)
	for _, folder := range folders {
		if disk.Exists(filepath.Join(projects, folder, id+".jsonl")) {
			return id, nil
		}
	}
	if err != nil {
		return "", err
	}
	return "", fmt.Errorf("no transcript %s.jsonl under %s", id, projects)
}

// defuseForClaude escapes each @ that would attach a file, and drops invisible
// characters, over which Claude Code holds a prompt back.
func defuseForClaude(s string) string {
	var out strings.Builder
	previous := '\n'
	for s != "" {
		character, cells := text.Next(s)
		s = s[len(character):]
		joinsEmoji := cells == 2 && !strings.HasSuffix(character, "\u200d")
		for _, r := range character {
			if unicode.Is(unicode.Cf, r) && !(r == '\u200d' && joinsEmoji) {
				continue
			}
			if r == '@' && (unicode.IsSpace(previous) || previous > unicode.MaxASCII && unicode.IsPunct(previous)) {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
			previous = r
		}
	}
	return out.String()
}
