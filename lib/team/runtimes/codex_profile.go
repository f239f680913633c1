package runtimes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/toml"
)

const (
	profileSuffix   = ".config.toml"
	instructionsKey = "developer_instructions"
)

// addCodexContext gives the context as developer instructions, after the user's own, which
// Codex repeats after /compact and /clear. They go in a profile, since other users could read
// an argument. Codex takes one profile, so ours holds the user's. It returns the command's
// other arguments.
func addCodexContext(start *Start, l Launch, own []string, context string) ([]string, error) {
	user := l.usersEnv("CODEX_HOME")
	usersName := cmp.Or(flagValues(own, "-p", "--profile")...)
	profile, err := readProfile(l, usersName)
	isMissing := errors.Is(err, fs.ErrNotExist) // which is for Codex to judge
	if err != nil && !isMissing {
		return nil, err
	}
	base, _ := disk.Settings.ReadText(filepath.Join(codexHome(user), "config.toml"))
	project, _ := readInProject(l.Workspace.Project(), ".codex/config.toml")
	rest, overrides := cutOverride(own, instructionsKey)
	theirs := cmp.Or(overrides, instructionsIn(project), instructionsIn(profile), instructionsIn(base), `""`)

	// A project's settings win over any profile, and on the host ours can be read by other users.
	if isMissing || instructionsIn(project) != "" || l.Confinement == Unconfined && holdsSecret(profileSuffix, profile, l.Connection) {
		pointer := "You are one of a team of agents. If your identity and the team's rules are not in this conversation, first read " + l.ContextFile + "."
		start.Argv = append(start.Argv, "-c", instructionsKey+"="+appendToLiteral(theirs, pointer))
		start.Argv = append(start.Argv, codexHookTrust(l, own, usersName, usersName)...)
		if l.Resume == "" || !threadHas(l) {
			start.Opening = context
		}
		return rest, nil
	}
	name := "termlings-" + start.Conversation
	start.Files = map[string]string{filepath.Join(codexHome(l.Env), name+profileSuffix): withInstructions(profile, appendToLiteral(theirs, context))}
	start.Argv = slices.Concat(start.Argv, []string{"-p", name}, codexHookTrust(l, own, usersName, name))
	if l.Resume != "" && !threadHas(l) { // a resumed thread keeps its old instructions until it is compacted
		start.Opening = context
	}
	rest, _ = CutFlag(rest, "-p")
	rest, _ = CutFlag(rest, "--profile")
	return rest, nil
}

// readProfile returns one of the user's as the agent may see it.
func readProfile(l Launch, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	path := filepath.Join(codexHome(l.usersEnv("CODEX_HOME")), name+profileSuffix)
	content, err := disk.Settings.ReadText(path)
	if err != nil || l.Confinement == Unconfined {
		return content, err
	}
	redacted, err := redactCodex(path, []byte(content), l.Connection)
	return string(redacted), err
}

// cutOverride removes each -c for a key, and returns the last one's value as a TOML string, or "".
func cutOverride(args []string, key string) (rest []string, literal string) {
	for i := 0; i < len(args); i++ {
		flag, setting, isJoined := strings.Cut(args[i], "=")
		if !isJoined && i+1 < len(args) {
			setting = args[i+1]
		}
		value, found := strings.CutPrefix(setting, key+"=")
		if !found || flag != "-c" && flag != "--config" {
			rest = append(rest, args[i])
			continue
		}
		literal = cmp.Or(instructionsIn(setting), tomlString(value)) // Codex takes bare words too
		if !isJoined {
			i++
		}
	}
	return rest, literal
}

// instructionsIn returns a file's developer instructions as a TOML string in double quotes, or "".
func instructionsIn(content string) string {
	values, _ := toml.Parse("", content)
	for _, v := range values {
		literal := content[v.Start:v.End]
		if v.Key == instructionsKey && strings.HasPrefix(literal, `"`) {
			return literal
		} else if v.Key == instructionsKey && strings.HasPrefix(literal, "'") {
			return tomlString(v.Text)
		}
	}
	return ""
}

// appendToLiteral adds a paragraph to a TOML string in double quotes, and leaves its escapes to Codex.
func appendToLiteral(literal, paragraph string) string {
	if literal == `""` {
		return tomlString(paragraph)
	}
	closer := `"`
	if strings.HasPrefix(literal, `"""`) {
		closer = `"""`
	}
	more := tomlString("\n\n" + paragraph)
	return strings.TrimSuffix(literal, closer) + more[1:len(more)-1] + closer
}

func withInstructions(profile, literal string) string {
	values, _ := toml.Parse("", profile)
	for _, v := range values {
		if v.Key == instructionsKey {
			return profile[:v.Start] + literal + profile[v.End:]
		}
	}
	return instructionsKey + " = " + literal + "\n" + profile
}

// threadHas reports whether the context that the resumed thread was given last is the present one.
func threadHas(l Launch) bool {
	const mark = "<TERMLINGS-SOUL>"
	path := newest(filepath.Join(codexHome(l.Env), "sessions"), rolloutPattern, time.Time{}, func(path string) bool { return threadOf(path) == l.Resume })
	type message struct {
		Role    string          `json:"role"`
		Content json.RawMessage `json:"content"`
	}
	for raw, err := range disk.ReadLogBackward[json.RawMessage](path) {
		if err != nil {
			break
		}
		if !bytes.Contains(raw, []byte(mark)) && !bytes.Contains(raw, []byte(`"compacted"`)) {
			continue
		}
		var line struct {
			Type    string `json:"type"`
			Payload struct {
				message
				History []message `json:"replacement_history"`
			} `json:"payload"`
		}
		json.Unmarshal(raw, &line)
		for _, m := range slices.Backward(append(line.Payload.History, line.Payload.message)) {
			if given := textOf(m.Content); (m.Role == "developer" || m.Role == "user") && strings.Contains(given, mark) {
				return strings.Contains(given, l.Context)
			}
		}
		if line.Type == "compacted" {
			break
		}
	}
	return false
}

// codexHookTrust carries over the user's answers about hooks, which Codex keeps by the path
// of each hook's file. An answer holds only for the very command that they saw.
func codexHookTrust(l Launch, own []string, usersProfile, profile string) []string {
	user := l.usersEnv("CODEX_HOME")
	theirs, ours := disk.Resolve(codexHome(user))+"/", disk.Resolve(codexHome(l.Env))+"/"
	moved := strings.NewReplacer(theirs+usersProfile+profileSuffix, ours+profile+profileSuffix, theirs, ours, l.Workspace.Project()+"/.codex/", l.Dir+"/.codex/")
	settings, _ := codexSettings(own, user) // Codex itself reports a faulty file
	answers := map[string]string{}
	for _, v := range settings.Below("hooks.state") {
		if hook, found := strings.CutSuffix(v.Key, ".trusted_hash"); found && moved.Replace(hook) != hook {
			enabled := settings.Get("hooks.state."+hook+".enabled") != "false"
			answers[moved.Replace(hook)] = fmt.Sprintf("{trusted_hash=%s,enabled=%t}", tomlString(v.Text), enabled)
		}
	}
	if len(answers) == 0 {
		return nil
	}
	var entries []string
	for _, hook := range slices.Sorted(maps.Keys(answers)) {
		entries = append(entries, tomlString(hook)+"="+answers[hook])
	}
	return []string{"-c", "hooks.state={" + strings.Join(entries, ",") + "}"}
}
