package runtimes

import (
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
)

// claudeState is .claude.json. A copy, less its key and other projects, spares
// an agent the dialogs that the user has answered and gives it their MCP servers.
type claudeState struct {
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

func claudeHome(user environ.Env, at Place) (Home, error) {
	folder := claudeFolder(user)
	home := borrowing(at, folder, "settings.json", "CLAUDE.md", "skills", "agents", "commands", "hooks", "plugins", "rules", "output-styles")
	login := at.Copies
	if !at.Connection.Metered() {
		home.Copies[filepath.Join(at.Copies, ".credentials.json")] = filepath.Join(folder, ".credentials.json")
	}
	if runtime.GOOS == "darwin" && !at.Connection.Metered() { // where the variable chooses an item of the keychain
		login = user.Get("CLAUDE_CONFIG_DIR")
		home.Read = append(home.Read, filepath.Join(user.Get("HOME"), "Library", "Keychains"))
	}
	home.Env = []string{"CLAUDE_CONFIG_DIR=" + at.Dir, "CLAUDE_SECURESTORAGE_CONFIG_DIR=" + login}
	// It cannot replace itself in a sandbox, and its call to npm would become a request that ends a run.
	home.Env = append(home.Env, "DISABLE_AUTOUPDATER=1")
	state, err := readClaudeState(user)
	if err != nil {
		return home, err
	}
	projects := map[string]claudeProject{at.WorkTree: {}}
	for path, project := range state.Projects {
		if strings.HasPrefix(at.WorkTree+"/", path+"/") {
			projects[path] = project
		}
	}
	for path, project := range projects {
		project.Trusted = project.Trusted || at.Trusted
		projects[path] = project
	}
	state.APIKey = ""
	state.KeyResponses = keyResponses{} // they hold the ends of keys
	state.Projects = projects
	content, err := jsonx.Indent(state)
	home.Files = map[string]string{".claude.json": string(content)}
	return home, err
}

func readClaudeState(user environ.Env) (state claudeState, err error) {
	_, err = disk.ReadJSON(filepath.Join(configFolder(user, "CLAUDE_CONFIG_DIR", ""), ".claude.json"), &state)
	return state, err
}

func claudeExpiry(user environ.Env) time.Time {
	var credentials struct {
		OAuth struct {
			ExpiresAt int64 `json:"expiresAt"`
		} `json:"claudeAiOauth"`
	}
	disk.ReadJSON(filepath.Join(claudeFolder(user), ".credentials.json"), &credentials)
	if credentials.OAuth.ExpiresAt == 0 {
		return time.Time{}
	}
	return time.UnixMilli(credentials.OAuth.ExpiresAt)
}

func checkClaude(_ []string, env environ.Env) error {
	var state struct {
		Onboarded bool `json:"hasCompletedOnboarding"`
	}
	_, err := disk.ReadJSON(filepath.Join(configFolder(env, "CLAUDE_CONFIG_DIR", ""), ".claude.json"), &state)
	if state.Onboarded || err != nil { // spawn reports a damaged file
		return nil
	}
	return notSetUp("claude")
}

func claudeSecrets(user environ.Env) []string {
	home := user.Get("HOME")
	return []string{filepath.Join(home, ".claude.json"), filepath.Join(claudeFolder(user), ".credentials.json"), filepath.Join(home, ".claude", "ide")}
}
