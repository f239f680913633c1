package runtimes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
)

// TestKeysStayOutside goes through the places in which users keep a key. The one
// that must be chosen is "secret-chosen", and none may reach the sandbox.
func TestKeysStayOutside(t *testing.T) {
	const subscriber = `{"claudeAiOauth": {"expiresAt": 1}}`
	const provider = "model_provider = 'own'\n[model_providers.own]\nbase_url = 'https://own.test/v1'\n"
	for name, c := range map[string]struct {
		command, env string
		files        map[string]string
		// address is that of the endpoint, or else the host that is tunnelled to.
		address string
	}{
		"Claude, variable":          {"claude", "ANTHROPIC_API_KEY=secret-chosen", nil, "https://api.anthropic.com"},
		"Claude, settings":          {"claude", "ANTHROPIC_API_KEY=secret-other", map[string]string{".claude/settings.json": `{"env": {"ANTHROPIC_AUTH_TOKEN": "secret-chosen", "ANTHROPIC_BASE_URL": "https://gate.test/a"}}`}, "https://gate.test/a"},
		"Claude, login by key":      {"claude", "", map[string]string{".claude.json": `{"primaryApiKey": "secret-chosen"}`}, "https://api.anthropic.com"},
		"Claude, approved":          {"claude", "ANTHROPIC_API_KEY=secret-chosen", map[string]string{".claude/.credentials.json": subscriber, ".claude.json": `{"customApiKeyResponses": {"approved": ["secret-chosen"]}}`}, "https://api.anthropic.com"},
		"Claude, subscriber":        {"claude", "ANTHROPIC_API_KEY=secret-other", map[string]string{".claude/.credentials.json": subscriber}, "api.anthropic.com:443"},
		"Claude, our config":        {"claude", "", map[string]string{"termlings/credentials.json": `{"keys": {"anthropic https://api.anthropic.com": "secret-chosen"}}`}, "https://api.anthropic.com"},
		"Codex, login by key":       {"codex", "OPENAI_API_KEY=secret-other", map[string]string{".codex/auth.json": `{"OPENAI_API_KEY": "secret-chosen"}`}, "https://api.openai.com/v1"},
		"Codex, subscriber":         {"codex", "OPENAI_API_KEY=secret-other", map[string]string{".codex/auth.json": `{"OPENAI_API_KEY": "secret-third", "tokens": {"access_token": "a"}}`}, "chatgpt.com:443"},
		"Codex, provider":           {"codex", "OWN=secret-chosen UNUSED=secret-other", map[string]string{".codex/config.toml": provider + "env_key = 'OWN'\nhttp_headers.x = 'secret-header'\n[model_providers.unused]\nenv_key = 'UNUSED'"}, "https://own.test/v1"},
		"Codex, its own .env":       {"codex", "OWN=secret-other", map[string]string{".codex/config.toml": provider + "env_key = 'OWN'", ".codex/.env": "OWN=secret-chosen\nMCP_TOKEN=secret-third"}, "https://own.test/v1"},
		"Codex, token in a profile": {"codex -p work", "", map[string]string{".codex/work.config.toml": provider + "experimental_bearer_token = 'secret-chosen'"}, "https://own.test/v1"},
		"builtin":                   {"builtin -model gemini/any", "GEMINI_API_KEY=secret-chosen", nil, "https://generativelanguage.googleapis.com"},
		"any program":               {"aider", "DEEPSEEK_API_KEY=secret-chosen", nil, "https://api.deepseek.com/v1"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			useKeychain(t, "")
			t.Setenv("XDG_CONFIG_HOME", dir)
			for name, content := range c.files {
				if err := disk.Write(filepath.Join(dir, name), []byte(content), disk.Disposable); err != nil {
					t.Fatal(err)
				}
			}
			command := strings.Fields(c.command)
			user := append(environ.Env{"HOME=" + dir}, strings.Fields(c.env)...)
			runtime := For(command[0])
			connection, err := runtime.Connect(command, user, user)
			if err != nil {
				t.Fatal(err)
			}
			if !connection.Metered() && !slices.Contains(connection.Hosts, c.address) ||
				connection.Metered() && (connection.Endpoints[0].BaseURL != c.address || connection.Endpoints[0].Key != "secret-chosen") {
				t.Errorf("got %+v", connection.Network)
			}
			if seen := seenInside(t, runtime, connection, user); strings.Contains(seen, "secret-") {
				t.Errorf("the sandbox gets %s", seen)
			}
		})
	}
}

func seenInside(t *testing.T, runtime Runtime, c Connection, user environ.Env) string {
	env := user.Only(runtime.Variables(user)).Without(func(key string) bool { return slices.Contains(c.Withheld, key) })
	home, err := runtime.Home(user, Place{Dir: "/own", Copies: "/copies", Connection: c})
	if err != nil {
		t.Fatal(err)
	}
	seen := fmt.Sprint(env, c.Env, c.arguments, home.Env, home.Files)
	for _, original := range home.Copies {
		if content, err := os.ReadFile(original); err == nil {
			if content, err = runtime.Redact(original, content, c); err != nil {
				t.Fatal(err)
			}
			seen += string(content)
		}
	}
	return seen
}
