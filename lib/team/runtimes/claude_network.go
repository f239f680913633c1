package runtimes

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
)

// claudeSettings is settings.json.
type claudeSettings struct {
	Env       jsonx.Object `json:"env,omitempty"`
	KeyHelper string       `json:"apiKeyHelper,omitempty"`
	Model     string       `json:"model,omitempty"`
	Unknown   jsonx.Object `json:",unknown"`
}

const (
	claudeKeyVariables   = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN"
	claudeRouteVariables = "ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS"
	proxyVariables       = "HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy"
)

func readClaudeSettings(user environ.Env) (settings claudeSettings, err error) {
	_, err = disk.Settings.ReadJSON(filepath.Join(claudeFolder(user), "settings.json"), &settings)
	return settings, err
}

// withEnvOf adds the variables of settings, which win over the shell's.
func withEnvOf(settings claudeSettings, user environ.Env) environ.Env {
	for _, member := range settings.Env {
		user = user.With(member.Key, jsonx.Text(member.Value))
	}
	return user
}

// claudeEnv returns the variables and settings that a command has on the host.
func claudeEnv(own []string, user environ.Env) (environ.Env, claudeSettings, error) {
	settings, err := readClaudeSettings(user)
	if err != nil {
		return user, settings, err
	}
	_, named := CutFlag(own, "--settings")
	given, isOutside, err := namedSettings(named, workspaceOf(user).Project())
	user = withEnvOf(settings, user)
	if !isOutside {
		return user, settings, nil
	}
	settings.KeyHelper = cmp.Or(given.KeyHelper, settings.KeyHelper)
	settings.Model = cmp.Or(given.Model, settings.Model)
	return withEnvOf(given, user), settings, err
}

// choosesKey reports whether settings name a model's key, or where to send one.
func (s claudeSettings) choosesKey() bool {
	return s.KeyHelper != "" || len(withEnvOf(s, nil).Only(strings.Fields(claudeKeyVariables+" "+claudeRouteVariables+" CLAUDE_CODE_OAUTH_TOKEN"))) > 0
}

func isSwitchedOn(value string) bool { return !slices.Contains([]string{"", "0", "false"}, value) }

// claudeCloud returns the one that the user has chosen, or nil.
func claudeCloud(user environ.Env) *cloud {
	var c *cloud
	var name string
	switch {
	case isSwitchedOn(user.Get("CLAUDE_CODE_USE_BEDROCK")):
		c, name = bedrock(user, ""), "BEDROCK"
	case isSwitchedOn(user.Get("CLAUDE_CODE_USE_VERTEX")):
		c, name = vertex(user), "VERTEX"
	case isSwitchedOn(user.Get("CLAUDE_CODE_USE_FOUNDRY")):
		c, name = foundry(user), "FOUNDRY"
	default:
		return nil
	}
	c.reach(user.Get("ANTHROPIC_" + name + "_BASE_URL"))
	if isSwitchedOn(user.Get("CLAUDE_CODE_SKIP_" + name + "_AUTH")) { // a gateway signs in for it
		c.needs = sandbox.Grants{}
		c.env = c.env.Plus(user.Only([]string{"ANTHROPIC_AUTH_TOKEN"}))
	}
	return c
}

func claudeBaseURL(user environ.Env) string {
	return cmp.Or(user.Get("ANTHROPIC_BASE_URL"), "https://api.anthropic.com")
}

func connectClaude(own []string, user environ.Env) (c Connection, err error) {
	user, settings, err := claudeEnv(own, user)
	if err != nil {
		return c, err
	}
	state, err := readClaudeState(user)
	if err != nil {
		return c, err
	}
	_, named := CutFlag(own, "--model")
	if model := cmp.Or(named, user.Get("ANTHROPIC_MODEL"), settings.Model); strings.Contains(model, "-") { // "opus" is an alias
		c.Model = model
	}
	c.ProxyEnv = user.Only(strings.Fields(proxyVariables + " NODE_EXTRA_CA_CERTS"))
	c.Optional = strings.Fields("*.anthropic.com claude.ai *.claude.ai *.claude.com *.datadoghq.com *.sentry.io github.com:* raw.githubusercontent.com")
	c.Withheld = strings.Fields(claudeKeyVariables + " " + claudeRouteVariables)
	endpoint := claudeEndpoint(user, settings, state)
	if endpoint.Key == "" && endpoint.KeyCommand == "" {
		c.Hosts = hosts.ListOf(hosts.InText(endpoint.BaseURL))
		c.Env = user.Only(strings.Fields(claudeRouteVariables))
		if cloud := claudeCloud(user); cloud != nil {
			cloud.connect(&c)
		}
		return c, nil
	}
	for line := range strings.Lines(user.Get("ANTHROPIC_CUSTOM_HEADERS")) {
		if name, value, found := strings.Cut(line, ":"); found {
			endpoint.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	c.Endpoints = []Endpoint{endpoint}
	c.Withheld = append(c.Withheld, "CLAUDE_CODE_OAUTH_TOKEN")
	// For a token, unlike a key, Claude Code opens no dialog.
	c.Env = environ.Env{"ANTHROPIC_BASE_URL=" + endpoint.inside(), "ANTHROPIC_AUTH_TOKEN=" + endpoint.StandIn}
	return c, nil
}

// claudeEndpoint chooses a key as Claude Code does. It has none if a login or a cloud
// provider pays.
func claudeEndpoint(user environ.Env, settings claudeSettings, state claudeState) Endpoint {
	const keyHeader, tokenHeader = "X-Api-Key", "Authorization"
	base := claudeBaseURL(user)
	with := func(key string, headers ...string) Endpoint {
		endpoint := newEndpoint(base, key)
		endpoint.KeyHeaders = headers
		return endpoint
	}
	key := user.Get("ANTHROPIC_API_KEY")
	loggedIn := user.Get("CLAUDE_CODE_OAUTH_TOKEN") != "" || state.Unknown.Get("oauthAccount") != nil || !claudeExpiry(user).IsZero()
	// A key that is only in the environment must not move a subscriber's bill unasked.
	keyChosen := key != "" && (!loggedIn || slices.Contains(state.KeyResponses.Approved, key[max(len(key)-20, 0):]))
	switch {
	case claudeCloud(user) != nil:
		return with("")
	case user.Get("ANTHROPIC_AUTH_TOKEN") != "":
		return with(user.Get("ANTHROPIC_AUTH_TOKEN"), tokenHeader)
	case keyChosen:
		return with(key, keyHeader)
	case settings.KeyHelper != "":
		endpoint := with("", keyHeader, tokenHeader)
		endpoint.KeyCommand = settings.KeyHelper
		return endpoint
	case state.APIKey != "":
		return with(state.APIKey, keyHeader)
	case loggedIn && claudeExpiry(user).IsZero() && user.Get("CLAUDE_CODE_OAUTH_TOKEN") == "": // a login by key, on macOS
		return with(string(claudeKeychainItem(user, "")), keyHeader)
	case loggedIn:
		return with("")
	}
	return with(savedKey("anthropic", base), keyHeader)
}

// withhold takes from settings what [connectClaude] has read in them, and the place of the
// user's memory, which the agent cannot write.
func (s *claudeSettings) withhold(c Connection) {
	s.KeyHelper = ""
	for name := range strings.FieldsSeq(claudeKeyVariables + " " + claudeRouteVariables + " " + proxyVariables) {
		s.Env.Delete(name)
	}
	if c.Metered() {
		s.Env.Delete("CLAUDE_CODE_OAUTH_TOKEN")
	}
	s.Unknown.Delete("autoMemoryDirectory")
}

func redactClaude(path string, content []byte, c Connection) ([]byte, error) {
	switch filepath.Base(path) {
	case "CLAUDE.md":
		return []byte(withAbsoluteImports(path, string(content))), nil
	case "settings.json":
		var settings claudeSettings
		if err := disk.DecodeJSON(path, content, &settings); err != nil {
			return nil, err
		}
		settings.withhold(c)
		return jsonx.Indent(settings)
	}
	return content, nil
}
