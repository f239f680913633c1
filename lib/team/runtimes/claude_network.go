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

func connectClaude(own []string, user environ.Env) (c Connection, err error) {
	var settings claudeSettings
	if _, err := disk.Settings.ReadJSON(filepath.Join(claudeFolder(user), "settings.json"), &settings); err != nil {
		return c, err
	}
	state, err := readClaudeState(user)
	if err != nil {
		return c, err
	}
	for _, member := range settings.Env { // these win over the shell's
		user = user.With(member.Key, jsonx.Text(member.Value))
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
	base := cmp.Or(user.Get("ANTHROPIC_BASE_URL"), "https://api.anthropic.com")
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
	case slices.ContainsFunc([]string{"BEDROCK", "VERTEX", "FOUNDRY"}, func(cloud string) bool {
		return !slices.Contains([]string{"", "0", "false"}, user.Get("CLAUDE_CODE_USE_"+cloud))
	}):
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
	case loggedIn:
		return with("")
	}
	return with(savedKey("anthropic", base), keyHeader)
}

// redactClaude takes from settings.json what [connectClaude] has read in it.
func redactClaude(path string, content []byte, _ Connection) ([]byte, error) {
	if filepath.Base(path) != "settings.json" {
		return content, nil
	}
	var settings claudeSettings
	if err := disk.DecodeJSON(path, content, &settings); err != nil {
		return nil, err
	}
	settings.KeyHelper = ""
	for name := range strings.FieldsSeq(claudeKeyVariables + " " + claudeRouteVariables + " " + proxyVariables) {
		settings.Env.Delete(name)
	}
	return jsonx.Indent(settings)
}
