package runtimes

import (
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/jsonx"
)

// claudeState is .claude.json. A copy, less its key and other projects, spares
// an agent the dialogs that the user has answered and gives it their MCP servers.
type claudeState struct {
	Onboarded    bool                     `json:"hasCompletedOnboarding,omitempty"`
	KeyResponses keyResponses             `json:"customApiKeyResponses"`
	Projects     map[string]claudeProject `json:"projects"`
	APIKey       string                   `json:"primaryApiKey,omitempty"`
	Unknown      jsonx.Object             `json:",unknown"`
}

type keyResponses struct {
	Approved []string `json:"approved"`
	Rejected []string `json:"rejected"`
}

type claudeProject struct {
	Trusted bool         `json:"hasTrustDialogAccepted"`
	Unknown jsonx.Object `json:",unknown"`
}

func claudeFolder(env environ.Env) string { return configFolder(env, "CLAUDE_CONFIG_DIR", ".claude") }

func claudeVariables(environ.Env) []string {
	return []string{"ANTHROPIC_*", "CLAUDE_CODE_*", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_PROMPT_CACHING",
		"MAX_THINKING_TOKENS", "MAX_MCP_OUTPUT_TOKENS", "MCP_TIMEOUT", "MCP_TOOL_TIMEOUT", "API_TIMEOUT_MS", "BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_TIMEOUT_MS"}
}

// The entries of ~/.claude; see [lending].
const (
	claudeSettingsEntries = "settings.json claude.md keybindings.json skills agents commands hooks plugins rules output-styles"
	claudeStateEntries    = "projects plans todos tasks teams jobs ide chrome local downloads uploads feedback statsig telemetry traces rm-guard " +
		"config.json settings?*.json remote-settings.json policy-limits.json"
)

func claudeHome(user environ.Env, at Place) (Home, error) {
	folder, project := claudeFolder(user), workspaceOf(user).Project()
	settings, err := readClaudeSettings(user)
	if err != nil {
		return Home{}, err
	}
	mentions, _ := jsonx.Marshal(settings.Unknown)
	lent := lending{folder: folder, settings: claudeSettingsEntries, state: claudeStateEntries, mentions: string(mentions), keyCommand: settings.KeyHelper}
	home := lent.borrow(at, "CLAUDE_CONFIG_DIR")
	home.Read = append(home.Read, claudeImports(filepath.Join(folder, "CLAUDE.md"), project)...)
	if memory := claudeMemory(user, project); memory != "" && !isWithin(project, memory) {
		home.Read = append(home.Read, memory)
	}
	switch login := filepath.Join(at.Copies, claudeLoginFile); {
	case at.Connection.Metered():
	case keychainProgram != "" || at.Elsewhere: // Claude Code reads the file when it finds nothing in the keychain
		home.LoginCopy = login
	default:
		home.Copies[login] = filepath.Join(folder, claudeLoginFile)
	}
	// It cannot replace itself in a sandbox, and its call to npm would become a request that ends a run.
	home.Env = append(home.Env, "CLAUDE_SECURESTORAGE_CONFIG_DIR="+at.Copies, "DISABLE_AUTOUPDATER=1")
	if cloud := claudeCloud(withEnvOf(settings, user)); cloud != nil && !at.Connection.Metered() {
		cloud.needs.Keep = slices.DeleteFunc(cloud.needs.Keep, func(key string) bool { return settings.Env.Get(key) != nil })
		cloud.warnOfLacks(user)
	}
	state, err := readClaudeState(user)
	if err != nil {
		return home, err
	}
	_, canSkip := needsOnboarding(nil, user)
	state.Onboarded = state.Onboarded || canSkip || at.Connection.Metered() || at.Elsewhere
	state.APIKey = ""
	state.KeyResponses = keyResponses{} // they hold the ends of keys
	state.Projects = projectsFor(state.Projects, project, at)
	state.Unknown.Delete("githubRepoPaths")
	content, err := jsonx.Indent(state)
	home.Files = map[string]string{".claude.json": string(content)}
	return home, err
}

// projectsFor gives the work tree what the user has chosen for the project, such as its MCP
// servers. Claude Code keeps those under the top of a repository. Of the directories above,
// only their trust counts.
func projectsFor(all map[string]claudeProject, project string, at Place) map[string]claudeProject {
	projects := map[string]claudeProject{}
	for path, entry := range all {
		if entry.Trusted && strings.HasPrefix(at.WorkTree+"/", path+"/") {
			projects[path] = claudeProject{Trusted: true}
		}
	}
	tree, dirs := at.WorkTree, []string{project}
	if _, inRepository := gitdir.Find(project); inRepository {
		dirs = gitdir.Upward(project)
	}
	for _, dir := range dirs {
		entry := all[dir]
		entry.Trusted = entry.Trusted || at.Trusted
		entry.Unknown = slices.DeleteFunc(entry.Unknown, func(m jsonx.Member) bool { return m.Key == "history" || strings.HasPrefix(m.Key, "last") })
		projects[tree] = entry
		tree = filepath.Dir(tree)
	}
	return projects
}

func readClaudeState(user environ.Env) (state claudeState, err error) {
	_, err = disk.ReadJSON(filepath.Join(configFolder(user, "CLAUDE_CONFIG_DIR", ""), ".claude.json"), &state)
	return state, err
}

func claudeSecrets(user environ.Env) []string {
	home := user.Get("HOME")
	return []string{filepath.Join(home, ".claude.json"), filepath.Join(claudeFolder(user), claudeLoginFile), filepath.Join(home, ".claude", "ide")}
}
