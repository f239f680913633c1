package runtimes

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/pattern"
	"termlings/lib/sys/xdg"
)

// claudeOverrides returns what the agent needs on top of the user's settings. Claude Code's own
// sandbox blocks the socket that leads to the team, and makes placeholders for the very files
// that our guard protects. So ours takes its place.
func claudeOverrides(l Launch) string {
	switch l.Confinement {
	case Whole: // before it fetches a page it would ask its vendor, who may be out of reach
		return `{"sandbox": {"enabled": false}, "skipDangerousModePermissionPrompt": true, "skipWebFetchPreflight": true}`
	case Partial:
		return `{"sandbox": {"enabled": false}}`
	}
	store := jsonx.Quote(l.Workspace.Path("store")) // for a pipeline, which stays in its sandbox
	return `{"sandbox": {"excludedCommands": ["termlings *"], "filesystem": {"allowWrite": [` + string(store) + `]}}}`
}

// addClaudeSettings gives Claude Code, which takes one --settings, the project's local
// settings, the command's and ours together. It returns the command's other arguments.
func addClaudeSettings(start *Start, l Launch, own []string, more string) ([]string, error) {
	rest, named := CutFlag(own, "--settings")
	given, isOutside, err := namedSettings(named, l.Workspace.Project())
	if !isOutside && (errors.Is(err, fs.ErrNotExist) || given.choosesKey()) {
		return own, nil // Claude Code reads the file in the agent's tree, which has only what is committed
	}
	if err != nil {
		return nil, err
	}
	if l.Confinement != Unconfined {
		given.withhold(l.Connection)
	}
	var merged json.RawMessage
	for _, layer := range []any{localSettings(l), given, json.RawMessage(claudeOverrides(l)), json.RawMessage(cmp.Or(more, "{}"))} {
		encoded, err := jsonx.Marshal(layer)
		if err != nil {
			return nil, err
		}
		merged = mergeJSON(merged, encoded)
	}
	path := filepath.Join(filepath.Dir(l.ContextFile), "settings.json")
	start.Files[path] = string(merged)
	start.Argv = append(start.Argv, "--settings", path)
	return rest, nil
}

// namedSettings reads the value of --settings, which is JSON or a file. IsOutside is false
// for a file in the project: an agent may have written that, so it chooses no key.
func namedSettings(named, project string) (settings claudeSettings, isOutside bool, err error) {
	if named == "" || strings.HasPrefix(strings.TrimSpace(named), "{") {
		return settings, true, disk.DecodeJSON("--settings", []byte(cmp.Or(named, "{}")), &settings)
	}
	path := filepath.Clean(xdg.From(project, named))
	if isWithin(project, path) {
		content, found := readInProject(project, strings.TrimPrefix(path, project+"/"))
		if !found {
			return settings, false, fs.ErrNotExist
		}
		return settings, false, disk.DecodeJSON(path, anchorRules(content, filepath.Dir(path)), &settings)
	}
	content, err := disk.Settings.ReadText(path)
	if err == nil {
		err = disk.DecodeJSON(path, anchorRules(content, filepath.Dir(path)), &settings)
	}
	return settings, true, err
}

// localSettings are the operator's for the project, such as the MCP servers that they have
// approved. Git ignores them, so a checkout has none. Variables and allowed commands stay
// behind, since secrets end up there.
func localSettings(l Launch) (settings claudeSettings) {
	content, found := readInProject(l.Workspace.Project(), ".claude/settings.local.json")
	if !found || l.Dir == l.Workspace.Project() || jsonx.Unmarshal(anchorRules(content, l.Dir), &settings) != nil {
		return claudeSettings{}
	}
	return claudeSettings{Model: settings.Model, Unknown: settings.Unknown.Without([]string{"permissions", "allow"})}
}

const anchoredRule pattern.Regexp = `"(Read|Edit|Write)\(/[^/]`

// anchorRules makes absolute the rules such as Read(/private), which start at their own file's root.
func anchorRules(content, root string) []byte {
	quoted := string(jsonx.Quote(root))
	return []byte(anchoredRule.Compiled().ReplaceAllStringFunc(content, func(rule string) string {
		return strings.Replace(rule, "(/", "(/"+quoted[1:len(quoted)-1]+"/", 1)
	}))
}

// mergeJSON layers settings as Claude Code does: objects merge, lists join, and otherwise over wins.
func mergeJSON(base, over json.RawMessage) json.RawMessage {
	var baseList, overList []json.RawMessage
	if json.Unmarshal(base, &baseList) == nil && json.Unmarshal(over, &overList) == nil {
		joined, _ := jsonx.Marshal(append(baseList, overList...))
		return joined
	}
	var object, more jsonx.Object
	if jsonx.Unmarshal(base, &object) != nil || jsonx.Unmarshal(over, &more) != nil {
		return over
	}
	for _, member := range more {
		object.Set(member.Key, mergeJSON(object.Get(member.Key), member.Value))
	}
	merged, _ := jsonx.Marshal(object)
	return merged
}
