package runtimes

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
)

func gemini() Runtime {
	return hosted(Runtime{
		Name:    "gemini",
		Title:   "Gemini",
		Product: "Gemini CLI",
		Package: "@google/gemini-cli",
		Tested:  "0.72.0",
		Footprint: Footprint{
			ProjectSettings: []string{".gemini"},
			Executed:        []string{".gemini/settings.json"},
			UserSettings:    []string{".gemini/settings.json", ".gemini/extensions/"},
			Secrets: func(user environ.Env) []string {
				return pathsIn(geminiFolder(user), "oauth_creds.json", "gemini-credentials.json", "mcp-oauth-tokens.json", ".env")
			},
			FolderVariable:   "GEMINI_CLI_HOME",
			SessionVariables: []string{"GEMINI_CLI", "GEMINI_CLI_NO_RELAUNCH", "GEMINI_CLI_IDE_SERVER_PORT", "GEMINI_CLI_IDE_AUTH_TOKEN", "GEMINI_CLI_IDE_WORKSPACE_PATH"},
		},
	}, acpMode{args: []string{"--acp"}, permissionFlags: []string{"--approval-mode"}})
}

func geminiDriver() driver {
	return driver{
		variables: geminiVariables,
		bypass:    geminiBypass,
		check:     checkGemini,
		arguments: geminiArguments,
		home:      geminiHome,
		connect:   connectGemini,
	}
}

func geminiVariables(environ.Env) []string {
	return []string{"GEMINI_*", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}
}

func geminiFolder(user environ.Env) string {
	return filepath.Join(configFolder(user, "GEMINI_CLI_HOME", ""), ".gemini")
}

func geminiBypass(args []string) string {
	if HasFlag(args, "-y") {
		return "-y"
	}
	return mentioned(args, "yolo")
}

// geminiArguments gives the context as the GEMINI.md of a further directory, which outlasts
// a summary of the conversation. Gemini CLI reads that only in a folder that it trusts.
func geminiArguments(l Launch, own []string) (Start, error) {
	start := Start{Argv: own}
	if l.Trusted {
		dir := filepath.Join(filepath.Dir(l.ContextFile), "team")
		start.Argv = append(start.Argv, "--include-directories", dir)
		start.Files = map[string]string{filepath.Join(dir, "GEMINI.md"): l.Context}
		start.Env = []string{"GEMINI_CLI_TRUST_WORKSPACE=true"}
	}
	return start, nil
}

// The entries of ~/.gemini; see [lending].
const (
	geminiSettingsEntries = "settings.json trustedfolders.json gemini.md commands skills agents extensions policies hooks"
	geminiStateEntries    = "projects.json state.json google_accounts.json installation_id user_id antigravity*"
)

func geminiHome(user environ.Env, at Place) (Home, error) {
	folder := geminiFolder(user)
	home := lending{folder: folder, settings: geminiSettingsEntries, state: geminiStateEntries}.borrow(at, "GEMINI_CLI_HOME")
	home.Links[".gemini"] = "."                         // its variable names the folder above its own
	home.Env = append(home.Env, "GEMINI_SANDBOX=false") // that would start a container
	home.Files = map[string]string{"oauth_creds.json": "{}"}
	if login, err := disk.Settings.ReadText(filepath.Join(folder, "oauth_creds.json")); err == nil && slices.Contains(at.Connection.Direct, geminiLogin) {
		home.Files["oauth_creds.json"] = login // renewing a copy leaves the user's valid
	}
	return home, nil
}

// The ways to sign in that need no key.
const (
	geminiLogin  = "oauth-personal"
	geminiVertex = "vertex-ai"
)

type geminiSettings struct {
	Security struct {
		Auth struct {
			SelectedType string `json:"selectedType"`
		} `json:"auth"`
	} `json:"security"`
	Model jsonx.Object `json:"model"`
}

// geminiDotenv returns what the user's own .env sets, unless the environment does.
func geminiDotenv(user environ.Env) (env environ.Env) {
	path := filepath.Join(geminiFolder(user), ".env")
	if !disk.Exists(path) {
		path = filepath.Join(filepath.Dir(geminiFolder(user)), ".env")
	}
	variables, _ := environ.Read(path) // Gemini CLI is more lenient, and a missing key is reported
	for _, v := range variables {
		if user.Get(v.Key) == "" {
			env = env.With(v.Key, v.Value)
		}
	}
	return env
}

func connectGemini(own []string, user environ.Env) (c Connection, err error) {
	var settings geminiSettings
	if err := readCommented(filepath.Join(geminiFolder(user), "settings.json"), &settings); err != nil {
		return c, err
	}
	dotenv := geminiDotenv(user)
	user = user.Plus(dotenv)
	c.Env = dotenv.Only([]string{"GEMINI_MODEL", "GOOGLE_GENAI_*", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"})
	c.Withheld = []string{"GEMINI_API_KEY", "GEMINI_CLI_CUSTOM_HEADERS", "GOOGLE_GEMINI_BASE_URL"}
	c.Optional = strings.Fields("play.googleapis.com github.com:* api.github.com")
	model := cmp.Or(append(flagValues(own, "-m", "--model"), user.Get("GEMINI_MODEL"), jsonx.Text(settings.Model.Get("name")))...)
	if strings.HasPrefix(model, "gemini-") { // "auto" and "pro" are aliases
		c.Model = model
	}
	switch method := settings.Security.Auth.SelectedType; method {
	case geminiLogin:
		c.Direct = []string{method}
		c.Hosts = strings.Fields("cloudcode-pa.googleapis.com oauth2.googleapis.com www.googleapis.com")
	case geminiVertex:
		c.Direct = []string{method}
		c.Hosts = strings.Fields("aiplatform.googleapis.com oauth2.googleapis.com")
		if location := user.Get("GOOGLE_CLOUD_LOCATION"); location != "" {
			c.Hosts = append(c.Hosts, location+"-aiplatform.googleapis.com")
		}
	default:
		c.useGeminiKey(user)
	}
	return c, nil
}

func (c *Connection) useGeminiKey(user environ.Env) {
	gateway := user.Get("GOOGLE_GEMINI_BASE_URL")
	base := cmp.Or(gateway, "https://generativelanguage.googleapis.com")
	key := cmp.Or(user.Get("GEMINI_API_KEY"), savedKey("gemini", base))
	if key == "" && gateway == "" {
		return
	}
	endpoint := newEndpoint(base, key)
	for header := range strings.SplitSeq(user.Get("GEMINI_CLI_CUSTOM_HEADERS"), ",") {
		if name, value, found := strings.Cut(header, ":"); found {
			endpoint.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	c.Endpoints = []Endpoint{endpoint}
	c.Env = c.Env.With("GOOGLE_GEMINI_BASE_URL", endpoint.inside()).With("GEMINI_API_KEY", endpoint.StandIn)
}

func checkGemini(args []string, env environ.Env) error {
	if c, err := connectGemini(args, env); err != nil || c.Metered() || len(c.Direct) > 0 { // spawn reports a damaged file
		return nil
	}
	return diag.Hint(fmt.Errorf("gemini %w", ErrNotSetUp), "export GEMINI_API_KEY, or run 'gemini' once by itself and sign in with Google")
}

func pathsIn(folder string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}
