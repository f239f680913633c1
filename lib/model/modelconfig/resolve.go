package modelconfig

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
)

// ErrNoModel is wrapped by the error for no name and no default.
var ErrNoModel = errors.New("no model is connected")

// A Model is all that is needed to call one model.
type Model struct {
	Alias         string   `json:"alias"` // the name that resolves to it
	Provider      string   `json:"provider"`
	Name          string   `json:"model"` // as the service knows it
	Wire          Wire     `json:"wire"`
	BaseURL       string   `json:"baseUrl"`
	ContextWindow int      `json:"contextWindow"`       // in tokens; never 0
	MaxOutput     int      `json:"maxOutput,omitempty"` // 0 leaves it to the service
	Efforts       []string `json:"efforts"`             // those to offer
	Effort        string   `json:"effort,omitempty"`    // the user's default; empty for the model's own
	// These are set where the user's config does not give the value.
	GuessedWindow  bool `json:"guessedWindow,omitempty"`
	GuessedEfforts bool `json:"guessedEfforts,omitempty"`

	// Behind is the service's scheme and host, if BaseURL is that of a sandbox's proxy.
	Behind string `json:"behind,omitempty"`

	Key            string            `json:"-"`
	KeySource      string            `json:"-"` // a variable's name or a file's path
	Headers        map[string]string `json:"-"`
	Body           jsonx.Object      `json:"-"`
	APIVersion     string            `json:"-"`
	Idle           time.Duration     `json:"-"`
	ThinkingBudget int               `json:"-"`
}

// Resolve returns the model for a saved alias, for the PROVIDER/NAME of one
// saved model, or for any other PROVIDER/NAME, whose address and key then come
// from the provider's usual variables. An empty name stands for the default.
func Resolve(name string, env environ.Env) (Model, error) {
	if m, found, err := handedOver(name, env); found || err != nil {
		return m, err
	}
	config, err := Load()
	if err != nil {
		return Model{}, err
	}
	name = strings.TrimSpace(name)
	if name == "" {
		if name, err = config.defaultName(env); err != nil {
			return Model{}, err
		}
	}
	entry, err := config.find(name)
	if err != nil {
		return Model{}, err
	}
	m, err := entry.Resolve(env)
	if err == nil && m.Name == "" {
		err = diag.Hint(fmt.Errorf("%q names no model", name), "write PROVIDER/NAME, or give the saved model a \"model\"")
	}
	if effort, err := m.CheckEffort(config.DefaultEffort); err == nil && slices.Contains(m.Efforts, effort) {
		m.Effort = cmp.Or(m.Effort, effort)
	}
	return m, err
}

func (c Config) defaultName(env environ.Env) (string, error) {
	switch {
	case c.DefaultModel != "":
		return expand(strings.TrimSpace(c.DefaultModel), env.Get)
	case len(c.Models) > 0:
		return c.Models[0].alias(), nil
	}
	example := "anthropic/NAME with ANTHROPIC_API_KEY set, or ollama/NAME"
	for _, p := range slices.Backward(Presets()) {
		if variable, _ := firstSet(env, p.KeyVariables); variable != "" {
			example = fmt.Sprintf("%s/NAME, as %s is set", p.Name, variable)
		}
	}
	return "", diag.Hint(ErrNoModel, "run 'termlings console' and type /connect, or pass -model PROVIDER/NAME (such as %s)", example)
}

func (c Config) find(name string) (Entry, error) {
	if i := c.index(name); i >= 0 {
		return c.Models[i], nil
	}
	provider, model, qualified := strings.Cut(name, "/")
	preset, known := FindPreset(provider)
	if !qualified {
		return Entry{}, diag.Unknown("model", name, c.Aliases(), "write PROVIDER/NAME; the providers are "+strings.Join(presetNames(), ", "))
	} else if !known {
		return Entry{}, diag.Unknown("provider", provider, presetNames(), "the providers are "+strings.Join(presetNames(), ", "))
	}
	var matches Config
	for _, entry := range c.Models {
		if p, _ := FindPreset(entry.Provider); p.Name == preset.Name && strings.EqualFold(entry.Name, model) {
			matches.Models = append(matches.Models, entry)
		}
	}
	switch len(matches.Models) {
	case 0:
		return Entry{Alias: preset.Name + "/" + model, Provider: preset.Name, Name: model, unsaved: true}, nil
	case 1:
		return matches.Models[0], nil
	}
	return Entry{}, diag.Hint(fmt.Errorf("several saved models are %s", name), "name one of %s", strings.Join(matches.Aliases(), ", "))
}

// Resolve returns the model that the entry describes, saved or not. With no
// Name, the result serves to list what the endpoint offers.
func (e Entry) Resolve(env environ.Env) (Model, error) {
	preset, address, err := e.endpoint(env)
	if err != nil {
		return Model{}, err
	}
	if !slices.Contains([]Wire{"", Chat, Responses, Anthropic, Gemini}, e.Wire) {
		return Model{}, diag.Hint(fmt.Errorf("model %q has the unknown wire %q", e.alias(), e.Wire), "in %s, use chat, responses, anthropic or gemini", ConfigPath())
	}
	if min(e.ContextWindow, e.MaxOutput, e.IdleSeconds, e.ThinkingBudget) < 0 {
		return Model{}, diag.Hint(fmt.Errorf("model %q has a negative limit", e.alias()), "correct it in %s", ConfigPath())
	}
	m := Model{
		Alias: e.alias(), Provider: preset.Name, Wire: cmp.Or(e.Wire, preset.Wire), BaseURL: address,
		Headers: map[string]string{}, Body: e.Body, APIVersion: e.APIVersion, ThinkingBudget: e.ThinkingBudget,
		Idle: time.Duration(min(e.IdleSeconds, 86400)) * time.Second,
	}
	if m.Name, err = expand(e.Name, env.Get); err != nil {
		return Model{}, err
	}
	for name, value := range e.Headers {
		if m.Headers[name], err = expand(value, env.Get); err != nil {
			return Model{}, err
		}
	}
	family := familyOf(m.Name)
	m.ContextWindow = cmp.Or(e.ContextWindow, family.window)
	m.MaxOutput = cmp.Or(e.MaxOutput, family.output)
	m.Efforts = e.Efforts
	m.GuessedWindow = e.ContextWindow == 0
	m.GuessedEfforts = len(e.Efforts) == 0
	if m.GuessedEfforts {
		m.Efforts = strings.Fields(family.efforts)
	}
	m.recall()
	if m.Effort, err = m.CheckEffort(e.Effort); err != nil {
		return Model{}, err
	}
	return m, m.findKey(e, preset, env)
}

// CheckEffort returns the effort as the model names it, or an error that lists
// those it takes. "on" and "off" are understood, and "" and "default" give "".
func (m Model) CheckEffort(effort string) (string, error) {
	effort = strings.ToLower(strings.TrimSpace(effort))
	switch effort {
	case "", "default", "auto":
		return "", nil
	case "on":
		effort = "high"
	case "off":
		effort = "none"
	}
	// A guess goes stale, so the service has the last word on a model that reasons.
	mayTake := m.GuessedEfforts && len(m.Efforts) > 0 && slices.Contains(strings.Fields(allEfforts), effort)
	if mayTake || slices.Contains(m.Efforts, effort) {
		return effort, nil
	}
	return "", diag.Hint(fmt.Errorf("%s has no reasoning effort %q", m.Alias, effort), "it takes %s", strings.Join(append([]string{"default"}, m.Efforts...), ", "))
}

// findKey takes the entry's own key, else the saved one, else the usual
// variable's, which goes only to the server that the environment stands for.
// For a model that is not saved, the variable comes before the saved key.
func (m *Model) findKey(e Entry, preset Preset, env environ.Env) (err error) {
	if m.Key, err = expand(e.APIKey, env.Get); err != nil {
		return err
	}
	m.KeySource = ConfigPath()
	if variable, _ := firstSet(env, preset.KeyVariables); m.Key == "" && (variable == "" || !e.unsaved) {
		if m.Key, err = savedKey(m.Provider, m.BaseURL); err != nil {
			return err
		}
		m.KeySource = keysPath()
	}
	if m.Key == "" && (Entry{Provider: m.Provider}).keyName(env) == keyName(m.Provider, m.BaseURL) {
		m.KeySource, m.Key = firstSet(env, preset.KeyVariables)
	}
	if m.Key, err = cleanKey(m.Key); err != nil {
		return fmt.Errorf("%s: %w", m.KeySource, err)
	}
	if m.Key == "" && preset.NeedsKey && len(m.Headers) == 0 && originOf(m.BaseURL) == originOf(preset.BaseURL) {
		return diag.Hint(fmt.Errorf("no key for %s", preset.Title), "set %s, or type /connect in 'termlings console'", preset.KeyVariables[0])
	}
	return nil
}

func (e Entry) preset() (Preset, error) {
	preset, known := FindPreset(e.Provider)
	if !known {
		return preset, diag.Unknown("provider", e.Provider, presetNames(), "the providers are "+strings.Join(presetNames(), ", "))
	}
	return preset, nil
}

func (e Entry) endpoint(env environ.Env) (preset Preset, address string, err error) {
	if preset, err = e.preset(); err != nil {
		return preset, "", err
	}
	source := "the baseUrl of " + e.alias()
	if address, err = expand(e.BaseURL, env.Get); err != nil {
		return preset, "", err
	}
	if address == "" {
		source, address = firstSet(env, preset.URLVariables)
	}
	address = strings.TrimSpace(cmp.Or(address, preset.BaseURL))
	if address == "" {
		return preset, "", diag.Hint(fmt.Errorf("no address for %s", e.alias()), "set %s, such as http://localhost:8080/v1, or type /connect in 'termlings console'", preset.URLVariables[0])
	}
	if preset.Name == "ollama" && !strings.Contains(address, "://") { // OLLAMA_HOST is HOST or HOST:PORT
		if !strings.Contains(address, ":") {
			address += ":11434"
		}
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return preset, "", diag.Hint(fmt.Errorf("%s is not a web address", source), "it must start with https:// or http://")
	}
	u.Path = strings.TrimRight(u.Path, "/")
	u.RawPath = ""
	for _, action := range []string{"/chat/completions", "/responses", "/messages"} {
		u.Path = strings.TrimSuffix(u.Path, action)
	}
	if preset.Name == "ollama" && !strings.HasSuffix(u.Path, "/v1") {
		u.Path += "/v1"
	}
	return preset, u.String(), nil
}

func firstSet(env environ.Env, names []string) (name, value string) {
	for _, name := range names {
		if value := strings.TrimSpace(env.Get(name)); value != "" {
			return name, value
		}
	}
	return "", ""
}

// expand replaces each ${NAME} in s. An empty or unset variable is an error.
func expand(s string, lookup func(string) string) (string, error) {
	return environ.Expand(s, lookup, func(name string) error {
		return diag.Hint(fmt.Errorf("%s needs the variable %s, which is not set", ConfigPath(), name), "export %s", name)
	})
}
