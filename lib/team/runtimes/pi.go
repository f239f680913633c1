package runtimes

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
)

// pi has no ACP, and reports its state on the terminal.
func pi() Runtime {
	return Runtime{
		Name:    "pi",
		Title:   "pi",
		Product: "pi",
		Package: "@earendil-works/pi-coding-agent",
		Tested:  "1.11.0",
		Terminal: Terminal{
			ReportsState:  true,
			ComposerEmpty: bareComposer,
			Submit:        "\x1b[13;3u", // Alt-Enter
			Interrupt:     escapeKey,
			LongestPaste:  480 << 10,
			Suspends:      true,
		},
		Footprint: Footprint{
			ProjectSettings:  []string{".pi"},
			Executed:         []string{".pi/settings.json", ".pi/mcp.json", ".pi/extensions"},
			UserSettings:     []string{".pi/agent/settings.json", ".pi/agent/mcp.json", ".pi/agent/models.json", ".pi/agent/extensions/"},
			Secrets:          func(user environ.Env) []string { return pathsIn(piFolder(user), "auth.json", "models.json") },
			FolderVariable:   "PI_CODING_AGENT_DIR",
			SessionVariables: []string{"PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE", "PI_PROVIDER", "PI_MODEL", "PI_REASONING_LEVEL"},
		},
	}
}

func piDriver() driver {
	return driver{
		variables:   piVariables,
		check:       checkPi,
		arguments:   piArguments,
		home:        piHome,
		transcripts: transcriptFormat{find: findPiSession, decode: piDecoder},
		connect:     connectPi,
		locate:      locatePiSession,
	}
}

func piVariables(user environ.Env) []string {
	all, _ := piAccounts(user) // connect reports a damaged file
	return append(all.variables(), "PI_*")
}

// piProviders is a table for [knownAccounts].
const piProviders = `
anthropic      https://api.anthropic.com                         -                                   ANTHROPIC_API_KEY
openai         https://api.openai.com/v1                         -                                   OPENAI_API_KEY
google         https://generativelanguage.googleapis.com/v1beta  -                                   GEMINI_API_KEY
openrouter     https://openrouter.ai/api/v1                      -                                   OPENROUTER_API_KEY
deepseek       https://api.deepseek.com                          -                                   DEEPSEEK_API_KEY
xai            https://api.x.ai/v1                               -                                   XAI_API_KEY
groq           https://api.groq.com/openai/v1                    -                                   GROQ_API_KEY
cerebras       https://api.cerebras.ai/v1                        -                                   CEREBRAS_API_KEY
moonshotai     https://api.moonshot.ai/v1                        -                                   MOONSHOT_API_KEY
minimax        https://api.minimax.io/anthropic                  -                                   MINIMAX_API_KEY
zai            https://api.z.ai/api/coding/paas/v4               -                                   ZAI_API_KEY
opencode       -                                                 opencode.ai                         OPENCODE_API_KEY
opencode-go    -                                                 opencode.ai                         OPENCODE_API_KEY
openai-codex   -                                                 chatgpt.com
github-copilot -                                                 *.githubcopilot.com,api.github.com
`

func piFolder(user environ.Env) string { return configFolder(user, "PI_CODING_AGENT_DIR", ".pi/agent") }

// piExtension points pi at the proxy. Its port is known only to variables, and pi's
// settings take no address from one.
const piExtension = `export default function (pi) {
	for (const [name, baseUrl] of Object.entries(JSON.parse(process.env.TERMLINGS_PROVIDERS))) pi.registerProvider(name, { baseUrl });
}
`

func piArguments(l Launch, own []string) (Start, error) {
	start := Start{Argv: []string{"--append-system-prompt", l.ContextFile}, Env: []string{"PI_PROGRAM_STATUS=1"}}
	if !HasFlag(own, "--session", "--session-id", "--session-dir", "--no-session", "--continue", "-c", "--resume", "-r", "--fork") {
		start.Conversation = cmp.Or(l.Resume, ids.UUID())
		start.Argv = append(start.Argv, "--session-dir", filepath.Join(l.Home, "sessions"), "--session-id", start.Conversation)
	}
	if l.Trusted && !HasFlag(own, "--approve", "-a", "--no-approve", "-na") {
		start.Argv = append(start.Argv, "--approve")
	}
	if l.Connection.Metered() {
		extension := filepath.Join(filepath.Dir(l.ContextFile), "termlings-proxy.js")
		addresses := map[string]string{}
		for _, endpoint := range l.Connection.Endpoints {
			addresses[endpoint.Provider] = endpoint.inside()
		}
		start.Files = map[string]string{extension: piExtension}
		start.Env = append(start.Env, "TERMLINGS_PROVIDERS="+string(encoded(addresses)))
		start.Argv = append(start.Argv, "--extension", extension)
	}
	start.Argv = append(start.Argv, own...)
	return start, nil
}

// The entries of ~/.pi/agent; see [lending]. Some of its state is written anew.
const (
	piSettingsEntries = "keybindings.json mcp.json agents.md extensions skills prompts themes npm git bin"
	piStateEntries    = "settings.json trust.json models*.json"
)

func piHome(user environ.Env, at Place) (Home, error) {
	folder := piFolder(user)
	home := lending{folder: folder, settings: piSettingsEntries, state: piStateEntries}.borrow(at, "PI_CODING_AGENT_DIR")
	home.Env = append(home.Env, "PI_SKIP_VERSION_CHECK=1")
	home.Files = map[string]string{}
	for _, name := range []string{"settings.json", "trust.json"} { // it makes a lock beside these, and beside auth.json
		if content, err := disk.Settings.ReadText(filepath.Join(folder, name)); err == nil {
			home.Files[name] = content
		}
	}
	var models jsonx.Object
	var stored map[string]credential
	err := cmp.Or(readCommented(filepath.Join(folder, "models.json"), &models), readCommented(filepath.Join(folder, "auth.json"), &stored))
	home.Files["auth.json"] = directCredentials(stored, at.Connection)
	models = withoutMembers(models, "providers", []string{"apiKey"}, []string{"headers"})
	for _, endpoint := range at.Connection.Endpoints {
		models = models.With([]string{"providers", endpoint.Provider, "baseUrl"}, jsonx.Quote("http://localhost")) // until piExtension runs
		models = models.With([]string{"providers", endpoint.Provider, "apiKey"}, jsonx.Quote(endpoint.StandIn))
	}
	if models.Get("providers") == nil {
		models.Set("providers", json.RawMessage("{}"))
	}
	home.Files["models.json"] = string(encoded(models))
	return home, err
}

// piAccounts prefers a stored key to that of models.json, and that to a variable, as pi does.
func piAccounts(user environ.Env) (accounts, error) {
	all := knownAccounts(piProviders, user)
	expand := func(a *account, value string) string {
		return os.Expand(value, func(name string) string {
			if name == "$" || name == "!" {
				return name
			}
			a.variables = append(a.variables, name)
			return user.Get(name)
		})
	}
	setKey := func(a *account, value string) {
		if command, isCommand := strings.CutPrefix(value, "!"); isCommand {
			a.key = ""
			a.keyCommand = command
		} else if key := expand(a, value); key != "" {
			a.key = key
			a.keyCommand = ""
		}
	}
	var models struct {
		Providers map[string]struct {
			URL     string            `json:"baseUrl"`
			Key     string            `json:"apiKey"`
			Headers map[string]string `json:"headers"`
		} `json:"providers"`
	}
	var stored map[string]credential
	err := cmp.Or(readCommented(filepath.Join(piFolder(user), "models.json"), &models), readCommented(filepath.Join(piFolder(user), "auth.json"), &stored))
	for _, provider := range slices.Sorted(maps.Keys(models.Providers)) {
		a, given := all.of(provider), models.Providers[provider]
		a.url = cmp.Or(given.URL, a.url)
		a.ownURL = given.URL != ""
		setKey(a, given.Key)
		for name, value := range given.Headers {
			a.headers[name] = expand(a, value)
		}
	}
	for _, provider := range slices.Sorted(maps.Keys(stored)) {
		a := all.of(provider)
		a.subscribed = stored[provider].Type == "oauth"
		setKey(a, stored[provider].Key)
	}
	return all, err
}

func connectPi(own []string, user environ.Env) (Connection, error) {
	var settings struct {
		Provider string `json:"defaultProvider"`
		Model    string `json:"defaultModel"`
	}
	all, err := piAccounts(user)
	if err = cmp.Or(err, readCommented(filepath.Join(piFolder(user), "settings.json"), &settings)); err != nil {
		return Connection{}, err
	}
	if _, pattern := CutFlag(own, "--model"); pattern != "" { // which may match loosely, so it names no model to us
		_, provider := CutFlag(own, "--provider")
		prefix, _, _ := strings.Cut(pattern, "/")
		settings.Provider = cmp.Or(provider, prefix)
		settings.Model = ""
	}
	c, direct, err := all.connect("pi", settings.Provider)
	c.Model = settings.Model
	c.Optional = strings.Fields("pi.dev *.pi.dev github.com:* api.github.com")
	for _, a := range direct {
		if !a.subscribed {
			c.Env = c.Env.Plus(user.Only(a.variables))
		}
	}
	return c, err
}

func checkPi(_ []string, env environ.Env) error {
	if all, err := piAccounts(env); err != nil || slices.ContainsFunc(all, (*account).isSetUp) { // spawn reports a damaged file
		return nil
	}
	return notSetUp("pi")
}
