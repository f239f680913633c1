package runtimes

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/sys/toml"
)

// modelKeyVariable holds a key, or its stand-in, that a runtime would not take from its usual variable.
const modelKeyVariable = "TERMLINGS_MODEL_KEY"

// codexBedrock starts the names of Codex's providers for Bedrock.
const codexBedrock = "amazon-bedrock"

// codexAuth is auth.json.
type codexAuth struct {
	Mode    string       `json:"auth_mode,omitempty"`
	Key     string       `json:"OPENAI_API_KEY,omitempty"`
	Tokens  jsonx.Object `json:"tokens,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

// codexSettings returns the user's, then those of the profile, then those of -c.
func codexSettings(own []string, user environ.Env) (settings toml.Values, err error) {
	names := []string{"config.toml"}
	profile := cmp.Or(flagValues(own, "-p", "--profile")...)
	if profile != "" {
		names = append(names, profile+".config.toml")
	}
	for _, name := range names {
		path := filepath.Join(codexHome(user), name)
		content, err := disk.Settings.ReadText(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		values, err := toml.Parse(path, content)
		if err != nil {
			return nil, err
		}
		settings = append(settings, values...)
	}
	settings = append(settings, settings.Below("profiles."+cmp.Or(profile, settings.Get("profile")))...)
	for _, override := range flagValues(own, "-c", "--config") {
		values, _ := toml.Parse("", override) // a bare word counts as a string for Codex too
		settings = append(settings, values...)
	}
	return settings, nil
}

func connectCodex(own []string, user environ.Env) (c Connection, err error) {
	settings, err := codexSettings(own, user)
	if err != nil {
		return c, err
	}
	dotEnv, err := codexDotEnv(user)
	if err != nil {
		return c, err
	}
	user = user.Plus(dotEnv)
	c.ProxyEnv = dotEnv.Only(strings.Fields(proxyVariables + " SSL_CERT_FILE"))
	c.Model = cmp.Or(append(flagValues(own, "-m", "--model"), settings.Get("model"))...)
	c.Provider = cmp.Or(settings.Get("model_provider"), "openai")
	c.Optional = strings.Fields("chatgpt.com *.chatgpt.com *.openai.com github.com:* api.github.com raw.githubusercontent.com")
	c.Withheld = []string{"OPENAI_API_KEY", "CODEX_API_KEY"}
	c.Withheld = append(c.Withheld, codexProviderKeys(user)...)
	provider := settings.Below("model_providers." + c.Provider)
	signsInByItself := len(provider.Below("auth"))+len(provider.Below("aws"))+len(provider.Below("gateway_oauth")) > 0
	switch {
	case strings.HasPrefix(c.Provider, codexBedrock) && !HasFlag(own, "--oss"):
		cloud := bedrock(user, provider.Get("aws.region"))
		cloud.reach(provider.Get("base_url"))
		cloud.connect(&c)
	case HasFlag(own, "--oss") || len(provider) == 0 && c.Provider != "openai":
		const ollama, lmStudio = "localhost:11434", "localhost:1234"
		c.Hosts = append(hosts.ListOf(hosts.InText(user.Get("CODEX_OSS_BASE_URL"))), ollama, lmStudio)
		if port := user.Get("CODEX_OSS_PORT"); port != "" {
			c.Hosts = append(c.Hosts, "localhost:"+port)
		}
	case signsInByItself:
		c.Hosts = hosts.ListOf(hosts.InText(provider.Get("base_url")))
	case len(provider) == 0 || provider.Get("requires_openai_auth") == "true" && provider.Get("env_key") == "":
		err = c.useOpenAI(settings, provider, user)
	default:
		err = c.useProvider(provider, user)
	}
	c.Env = dotEnv.Without(func(key string) bool { return !c.isHarmless(key, dotEnv.Get(key)) }).Plus(c.Env)
	return c, err
}

// isHarmless reports whether a variable of the user's .env may go into the sandbox.
func (c Connection) isHarmless(key, value string) bool {
	const suspect = "*key* *token* *secret* *pass* *auth* *credential* *cookie* *_pat *_proxy"
	return !matchesAny(suspect, key) && !slices.Contains(c.Withheld, key) && !holdsSecret("", value, c)
}

// useOpenAI is for a provider that takes the user's login, be it a key or ChatGPT's.
func (c *Connection) useOpenAI(settings, provider toml.Values, user environ.Env) error {
	var auth codexAuth
	if _, err := disk.Settings.ReadJSON(filepath.Join(codexHome(user), "auth.json"), &auth); err != nil {
		return err
	}
	named := cmp.Or(provider.Get("base_url"), settings.Get("openai_base_url"), user.Get("OPENAI_BASE_URL"))
	base := cmp.Or(named, "https://api.openai.com/v1")
	// Codex names its item of the keyring after its folder, so no grant would help.
	if store := settings.Get("cli_auth_credentials_store"); store == "keyring" || store == "auto" && auth.Key == "" && len(auth.Tokens) == 0 {
		return diag.Hint(errors.New("the login of Codex is in the system's keyring, which no sandbox can open"),
			`set cli_auth_credentials_store = "file" in %s and run 'codex login'; or start it with --no-sandbox`, filepath.Join(codexHome(user), "config.toml"))
	}
	key := cmp.Or(auth.Key, user.Get("CODEX_API_KEY"), user.Get("OPENAI_API_KEY"), savedKey("openai", base))
	if len(auth.Tokens) > 0 && auth.Mode != "apikey" {
		key = ""
	}
	if key == "" {
		c.Hosts = hosts.ListOf(hosts.InText(named + " " + cmp.Or(settings.Get("chatgpt_base_url"), "https://chatgpt.com")))
		return nil
	}
	setting := "openai_base_url"
	if len(provider) > 0 {
		setting = "model_providers." + c.Provider + ".base_url"
	}
	c.addCodexEndpoint(newEndpoint(base, key), setting, provider, user)
	return nil
}

func (c *Connection) useProvider(provider toml.Values, user environ.Env) error {
	key := provider.Get("experimental_bearer_token")
	if variable := provider.Get("env_key"); variable != "" {
		key = user.Get(variable)
		if key == "" {
			return diag.Hint(fmt.Errorf("the provider %s of Codex has its key in %s, which is not set", c.Provider, variable), "export %s, or put it in %s", variable, filepath.Join(codexHome(user), ".env"))
		}
	}
	table := "model_providers." + c.Provider
	endpoint := newEndpoint(cmp.Or(provider.Get("base_url"), "https://api.openai.com/v1"), key)
	c.addCodexEndpoint(endpoint, table+".base_url", provider, user)
	c.arguments = append(c.arguments, "-c", table+".env_key="+tomlString(modelKeyVariable))
	c.Env = environ.Env{modelKeyVariable + "=" + endpoint.StandIn}
	return nil
}

func (c *Connection) addCodexEndpoint(endpoint Endpoint, setting string, provider toml.Values, user environ.Env) {
	for _, header := range provider.Below("http_headers") {
		endpoint.Headers[header.Key] = header.Text
	}
	for _, header := range provider.Below("env_http_headers") {
		if value := user.Get(header.Text); value != "" {
			endpoint.Headers[header.Key] = value
		}
	}
	c.Endpoints = []Endpoint{endpoint}
	c.arguments = []string{"-c", setting + "=" + tomlString(endpoint.inside())}
}

// codexProviderKeys returns the variables in which the user's providers have their keys.
func codexProviderKeys(user environ.Env) (names []string) {
	files, _ := disk.Files(codexHome(user), "config.toml")
	for _, file := range append(files, "") {
		content, _ := disk.Settings.ReadText(filepath.Join(codexHome(user), file+"config.toml"))
		values, _ := toml.Parse("", content)
		for _, v := range values.Below("model_providers") {
			if strings.HasSuffix(v.Key, ".env_key") || strings.Contains(v.Key, ".env_http_headers.") {
				names = append(names, v.Text)
			}
		}
	}
	return names
}

func redactCodex(path string, content []byte, c Connection) ([]byte, error) {
	if filepath.Base(path) == "auth.json" {
		var auth codexAuth
		if err := disk.DecodeJSON(path, content, &auth); err != nil {
			return nil, err
		}
		auth.Key = ""
		return jsonx.Indent(auth)
	}
	if filepath.Ext(path) != ".toml" {
		return content, nil
	}
	decoded, err := text.Decode(path, content)
	if err != nil {
		return nil, err
	}
	values, err := toml.Parse(path, decoded)
	for _, v := range slices.Backward(values) {
		isKey := matchesAny("model_providers.*.experimental_bearer_token model_providers.*.http_headers.*", v.Key)
		sendsItself := !c.Metered() && strings.HasPrefix(v.Key, "model_providers."+c.Provider+".")
		if isKey && !sendsItself {
			decoded = decoded[:v.Start] + `"withheld"` + decoded[v.End:]
		} else if file := namedFile(path, v); file != "" { // the copy lies in another directory
			decoded = decoded[:v.Start] + tomlString(file) + decoded[v.End:]
		}
	}
	return []byte(decoded), err
}
