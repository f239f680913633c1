package runtimes

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
)

const claudeLoginFile = ".credentials.json"

// keychainProgram is how Claude Code keeps its login on macOS, so the items trust it and no dialog opens.
var keychainProgram = map[string]string{"darwin": "/usr/bin/security"}[runtime.GOOS]

// claudeKeychainItem returns the user's login for the suffix "-credentials", and for none the
// key that /login has made. It is nil if there is none.
func claudeKeychainItem(user environ.Env, suffix string) []byte {
	if keychainProgram == "" {
		return nil
	}
	service := "Claude Code" + suffix
	if dir := cmp.Or(user.Get("CLAUDE_SECURESTORAGE_CONFIG_DIR"), user.Get("CLAUDE_CONFIG_DIR")); dir != "" {
		sum := sha256.Sum256([]byte(dir))
		service += "-" + hex.EncodeToString(sum[:4])
	}
	args := []string{"find-generic-password", "-w", "-s", service}
	if account := user.Get("USER"); account != "" {
		args = append(args, "-a", account)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second) // a locked keychain asks
	defer cancel()
	item, _, err := disk.Settings.Run(exec.CommandContext(ctx, keychainProgram, args...))
	if err != nil {
		return nil
	}
	item = bytes.TrimSpace(item)
	if decoded, err := hex.DecodeString(string(item)); err == nil { // as it prints what is not plain ASCII
		return decoded
	}
	return item
}

// claudeLogin returns the user's login from where Claude Code looks: the keychain, then a file.
func claudeLogin(user environ.Env) []byte {
	if item := claudeKeychainItem(user, "-credentials"); item != nil {
		return item
	}
	content, _ := disk.Settings.Read(filepath.Join(claudeFolder(user), claudeLoginFile))
	return content
}

func claudeExpiry(user environ.Env) time.Time {
	var credentials struct {
		OAuth struct {
			ExpiresAt int64 `json:"expiresAt"`
		} `json:"claudeAiOauth"`
	}
	jsonx.Unmarshal(claudeLogin(user), &credentials)
	if credentials.OAuth.ExpiresAt == 0 {
		return time.Time{}
	}
	return time.UnixMilli(credentials.OAuth.ExpiresAt)
}

// needsOnboarding reports whether Claude Code would open its first-run dialogs, and whether
// it then has what they ask for: a key, a token or a cloud's account.
func needsOnboarding(own []string, user environ.Env) (needs, canSkip bool) {
	state, err := readClaudeState(user)
	if state.Onboarded || err != nil { // spawn reports a damaged file
		return false, false
	}
	user, settings, _ := claudeEnv(own, user)
	endpoint := claudeEndpoint(user, settings, state)
	return true, endpoint.Key+endpoint.KeyCommand+user.Get("CLAUDE_CODE_OAUTH_TOKEN") != "" || claudeCloud(user) != nil
}

func checkClaude(own []string, user environ.Env) error {
	if needs, canSkip := needsOnboarding(own, user); needs && !canSkip {
		return notSetUp("claude")
	}
	return nil
}

// skipOnboarding is for the host, where Claude Code has the user's own state file, which we do
// not write. It returns settings to add.
func skipOnboarding(start *Start, l Launch, own []string) (settings string) {
	if _, canSkip := needsOnboarding(own, l.Env); !canSkip {
		return ""
	}
	start.Env = append(start.Env, "IS_DEMO=1")
	if l.Trusted {
		start.Env = append(start.Env, "CLAUDE_CODE_SANDBOXED=1") // its only way to be told to trust a directory
	}
	user, usual, _ := claudeEnv(own, l.Env)
	state, _ := readClaudeState(user)
	endpoint := claudeEndpoint(user, usual, state)
	if endpoint.Key == "" || user.Get("ANTHROPIC_AUTH_TOKEN") != "" {
		return ""
	}
	// It takes a key from its variable only after a dialog, but from a command at once.
	start.Env = append(start.Env, modelKeyVariable+"="+endpoint.Key)
	return `{"env": {"ANTHROPIC_API_KEY": ""}, "apiKeyHelper": "printenv ` + modelKeyVariable + `"}`
}
