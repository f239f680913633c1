package runtimes

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/pattern"
	"termlings/lib/sys/xdg"
)

func opencode() Runtime {
	return hosted(Runtime{
		Name:    "opencode",
		Title:   "opencode",
		Product: "opencode",
		Package: "opencode-ai",
		Tested:  "1.19.5",
		Footprint: Footprint{
			ProjectSettings: []string{".opencode", "opencode.json*"},
			Executed: []string{
				"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
				".opencode/plugin", ".opencode/plugins", ".opencode/tool", ".opencode/tools",
			},
			UserSettings:     []string{".config/opencode/"},
			Secrets:          func(user environ.Env) []string { return pathsIn(opencodeData(user), "auth.json", "mcp-auth.json") },
			FolderVariable:   "OPENCODE_CONFIG_DIR",
			SessionVariables: []string{"OPENCODE", "OPENCODE_PID", "OPENCODE_CLIENT"},
		},
	}, acpMode{args: []string{"acp"}})
}

func opencodeDriver() driver {
	return driver{
		variables: opencodeVariables,
		arguments: opencodeArguments,
		home:      opencodeHome,
		connect:   connectOpencode,
		redact:    redactOpencode,
	}
}

func opencodeVariables(user environ.Env) []string {
	setup, _ := readOpencode(nil, user) // connect reports a damaged file
	return append(setup.accounts.variables(), "OPENCODE_*")
}

// opencodeProviders is a table for [knownAccounts].
const opencodeProviders = `
anthropic       https://api.anthropic.com/v1                      -                      ANTHROPIC_API_KEY
openai          https://api.openai.com/v1                         chatgpt.com            OPENAI_API_KEY
google          https://generativelanguage.googleapis.com/v1beta  -                      GOOGLE_GENERATIVE_AI_API_KEY GEMINI_API_KEY GOOGLE_API_KEY
openrouter      https://openrouter.ai/api/v1                      -                      OPENROUTER_API_KEY
deepseek        https://api.deepseek.com                          -                      DEEPSEEK_API_KEY
xai             https://api.x.ai/v1                               -                      XAI_API_KEY
groq            https://api.groq.com/openai/v1                    -                      GROQ_API_KEY
mistral         https://api.mistral.ai/v1                         -                      MISTRAL_API_KEY
cerebras        https://api.cerebras.ai/v1                        -                      CEREBRAS_API_KEY
moonshotai      https://api.moonshot.ai/v1                        -                      MOONSHOT_API_KEY
minimax         https://api.minimax.io/anthropic/v1               -                      MINIMAX_API_KEY
zai             https://api.z.ai/api/paas/v4                      -                      ZHIPU_API_KEY
zai-coding-plan https://api.z.ai/api/coding/paas/v4               -                      ZHIPU_API_KEY
opencode        -                                                 opencode.ai            OPENCODE_API_KEY
opencode-go     -                                                 opencode.ai            OPENCODE_API_KEY
github-copilot  -                                                 api.githubcopilot.com
`

const (
	// opencodeInline holds settings that outrank those of every file.
	opencodeInline = "OPENCODE_CONFIG_CONTENT"
	opencodeFiles  = "config.json opencode.json opencode.jsonc"
)

func opencodeFolder(user environ.Env) string {
	return filepath.Join(configFolder(user, "XDG_CONFIG_HOME", ".config"), "opencode")
}

func opencodeData(user environ.Env) string {
	return filepath.Join(configFolder(user, "XDG_DATA_HOME", ".local/share"), "opencode")
}

// opencodeArguments names the context as instructions, which outlast a summary of the conversation.
func opencodeArguments(l Launch, own []string) (Start, error) {
	var inline jsonx.Object
	err := decodeCommented(opencodeInline, []byte(l.Env.Get(opencodeInline)), &inline)
	if err == nil && l.Confinement == Unconfined { // otherwise connect has done that
		var setup opencodeSetup
		setup, err = readOpencode(own, l.Env)
		inline = setup.choosingModel(inline)
	}
	var instructions []string
	jsonx.Unmarshal(inline.Get("instructions"), &instructions)
	inline.Set("instructions", encoded(append(instructions, l.ContextFile)))
	own, _ = CutFlag(own, "--model")
	own, _ = CutFlag(own, "-m")
	// It serves its interface on a port, to any user of the machine unless there is a password.
	env := []string{opencodeInline + "=" + string(encoded(inline)), "OPENCODE_SERVER_PASSWORD=" + ids.Hex(32)}
	return Start{Argv: own, Env: env, Files: map[string]string{l.ContextFile: l.Context}}, err
}

// encoded is for values that cannot fail to be.
func encoded(v any) json.RawMessage {
	data, _ := jsonx.Marshal(v)
	return data
}

// The entries of ~/.config/opencode; see [lending].
const (
	opencodeSettingsEntries = opencodeFiles + " agents.md agent agents command commands mode modes skill skills plugin plugins tool tools"
	opencodeStateEntries    = "node_modules package.json package-lock.json"
)

func opencodeHome(user environ.Env, at Place) (Home, error) {
	folder := cmp.Or(user.Get("OPENCODE_CONFIG_DIR"), opencodeFolder(user))
	home := lending{folder: folder, settings: opencodeSettingsEntries, state: opencodeStateEntries}.borrow(at, "OPENCODE_CONFIG_DIR")
	home.Env = append(home.Env, "OPENCODE_DISABLE_AUTOUPDATE=1")
	path := user.Get("OPENCODE_CONFIG")
	if path == "" {
		return home, nil
	}
	var settings jsonx.Object
	err := readCommented(path, &settings)
	home.Files = map[string]string{"own-config.json": string(encoded(withoutOpencodeKeys(settings)))}
	home.Env = append(home.Env, "OPENCODE_CONFIG="+filepath.Join(at.Dir, "own-config.json"))
	return home, err
}

func redactOpencode(path string, content []byte, _ Connection) ([]byte, error) {
	if !matchesAny(opencodeFiles, filepath.Base(path)) {
		return content, nil
	}
	var settings jsonx.Object
	if err := decodeCommented(path, content, &settings); err != nil {
		return nil, err
	}
	return jsonx.Indent(withoutOpencodeKeys(settings))
}

func withoutOpencodeKeys(settings jsonx.Object) jsonx.Object {
	return withoutMembers(settings, "provider", []string{"options", "apiKey"}, []string{"options", "headers"})
}

// opencodeSettings is one layer of them.
type opencodeSettings struct {
	Model     string   `json:"model"`
	Enabled   []string `json:"enabled_providers"`
	Disabled  []string `json:"disabled_providers"`
	Providers map[string]struct {
		API       string   `json:"api"`
		Variables []string `json:"env"`
		Options   struct {
			URL     string            `json:"baseURL"`
			Key     string            `json:"apiKey"`
			Headers map[string]string `json:"headers"`
		} `json:"options"`
	} `json:"provider"`
}

// An opencodeSetup is what the user's settings, login and environment come to.
type opencodeSetup struct {
	accounts accounts
	stored   map[string]credential
	// model is PROVIDER/NAME or "". Settled means that the user's settings name it.
	model             string
	settled           bool
	enabled, disabled []string
}

func readOpencode(own []string, user environ.Env) (s opencodeSetup, err error) {
	s.accounts = knownAccounts(opencodeProviders, user)
	for provider, variable := range map[string]string{"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL"} {
		a := s.accounts.of(provider)
		a.url = cmp.Or(user.Get(variable), a.url)
	}
	err = readCommented(filepath.Join(opencodeData(user), "auth.json"), &s.stored)
	for _, provider := range slices.Sorted(maps.Keys(s.stored)) {
		a := s.accounts.of(provider)
		a.subscribed = s.stored[provider].Type == "oauth"
		a.key = cmp.Or(s.stored[provider].Key, a.key)
	}
	paths := pathsIn(opencodeFolder(user), strings.Fields(opencodeFiles)...)
	if path := user.Get("OPENCODE_CONFIG"); path != "" {
		paths = append(paths, path)
	}
	if folder := user.Get("OPENCODE_CONFIG_DIR"); folder != "" {
		paths = append(paths, pathsIn(folder, "opencode.json", "opencode.jsonc")...)
	}
	for _, path := range paths {
		var layer opencodeSettings
		err = cmp.Or(err, readCommented(path, &layer))
		s.add(layer, filepath.Dir(path), user)
	}
	var inline opencodeSettings
	err = cmp.Or(err, decodeCommented(opencodeInline, []byte(user.Get(opencodeInline)), &inline))
	s.add(inline, opencodeFolder(user), user)
	named := cmp.Or(flagValues(own, "-m", "--model")...)
	s.settled = named == "" && s.model != ""
	s.model = cmp.Or(named, s.model, recentOpencodeModel(user))
	for _, a := range s.accounts {
		if slices.Contains(s.disabled, a.provider) || s.enabled != nil && !slices.Contains(s.enabled, a.provider) {
			*a = account{provider: a.provider, variables: a.variables}
		}
	}
	return s, err
}

const opencodeReference pattern.Regexp = `\{(env|file):[^}]+\}`

// add lays the settings of a file in dir over those so far.
func (s *opencodeSetup) add(layer opencodeSettings, dir string, user environ.Env) {
	expand := func(a *account, value string) string {
		return opencodeReference.Compiled().ReplaceAllStringFunc(value, func(reference string) string {
			kind, name, _ := strings.Cut(strings.Trim(reference, "{}"), ":")
			if kind == "env" {
				a.variables = append(a.variables, name)
				return user.Get(name)
			}
			content, _ := disk.Settings.ReadText(xdg.From(dir, name)) // opencode reports a missing one
			return strings.TrimSpace(content)
		})
	}
	s.model = cmp.Or(expand(&account{}, layer.Model), s.model)
	if layer.Enabled != nil {
		s.enabled = layer.Enabled
	}
	if layer.Disabled != nil {
		s.disabled = layer.Disabled
	}
	for _, provider := range slices.Sorted(maps.Keys(layer.Providers)) {
		a, given := s.accounts.of(provider), layer.Providers[provider]
		for _, variable := range given.Variables {
			a.variables = append(a.variables, variable)
			a.key = cmp.Or(a.key, user.Get(variable))
		}
		if url := expand(a, cmp.Or(given.Options.URL, given.API)); url != "" {
			a.url = url
			a.ownURL = true
		}
		a.key = cmp.Or(expand(a, given.Options.Key), a.key)
		for name, value := range given.Options.Headers {
			a.headers[name] = expand(a, value)
		}
	}
}

// recentOpencodeModel returns the one that the user last picked in opencode's own screen, or "".
func recentOpencodeModel(user environ.Env) string {
	var state struct {
		Recent []struct {
			Provider string `json:"providerID"`
			Model    string `json:"modelID"`
		} `json:"recent"`
	}
	disk.Settings.ReadJSON(filepath.Join(configFolder(user, "XDG_STATE_HOME", ".local/state"), "opencode", "model.json"), &state)
	if len(state.Recent) == 0 {
		return ""
	}
	return state.Recent[0].Provider + "/" + state.Recent[0].Model
}

// choosingModel keeps opencode from sending the user's code to its free service, which under ACP
// it prefers to every provider that they have set up.
func (s opencodeSetup) choosingModel(inline jsonx.Object) jsonx.Object {
	var providers []string
	for _, a := range s.accounts {
		if a.isSetUp() {
			providers = append(providers, a.provider)
		}
	}
	switch {
	case s.settled: // a project's settings may name another
	case s.model != "":
		inline.Set("model", jsonx.Quote(s.model))
	case len(providers) > 0:
		inline.Set("enabled_providers", encoded(providers))
	}
	return inline
}

func connectOpencode(own []string, user environ.Env) (Connection, error) {
	setup, err := readOpencode(own, user)
	if err != nil {
		return Connection{}, err
	}
	provider, model, _ := strings.Cut(setup.model, "/")
	free := setup.accounts.of("opencode")
	if !free.isSetUp() && (provider == free.provider || provider == "" && !slices.ContainsFunc(setup.accounts, (*account).isSetUp)) {
		free.subscribed = true // it needs no key
	}
	c, direct, err := setup.accounts.connect("opencode", provider)
	c.Model = model
	c.Optional = strings.Fields("opencode.ai *.opencode.ai models.dev github.com:* api.github.com")
	c.TriesRegistry = true // for the package that plugins import
	c.Withheld = append(c.Withheld, "OPENCODE_CONFIG", "OPENCODE_AUTH_CONTENT")
	var inline jsonx.Object
	decodeCommented(opencodeInline, []byte(user.Get(opencodeInline)), &inline) // it has been read once
	inline = setup.choosingModel(withoutOpencodeKeys(inline))
	reachable := slices.Clone(c.Direct)
	for _, endpoint := range c.Endpoints {
		options := []string{"provider", endpoint.Provider, "options"}
		inline = inline.With(append(options, "baseURL"), jsonx.Quote(endpoint.inside()))
		inline = inline.With(append(options, "apiKey"), jsonx.Quote(endpoint.StandIn))
		reachable = append(reachable, endpoint.Provider)
	}
	for _, a := range direct {
		if a.key != "" && !a.subscribed {
			inline = inline.With([]string{"provider", a.provider, "options", "apiKey"}, jsonx.Quote(a.key))
		}
	}
	if provider == "" || slices.Contains(reachable, provider) { // else it may have been granted, as a cloud is
		inline.Set("enabled_providers", encoded(reachable))
	}
	c.Env = environ.Env{opencodeInline + "=" + string(encoded(inline)), "OPENCODE_AUTH_CONTENT=" + directCredentials(setup.stored, c)}
	return c, err
}
