package caelis

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
)

// config leaves out the permission mode and sandbox type, in which caelis keeps
// the flags of its last run.
type config struct {
	Default   string     `json:"default_model"`
	Providers []provider `json:"providers"`
}

type provider struct {
	Alias      string            `json:"alias"`
	Provider   string            `json:"provider"`
	API        string            `json:"api"`
	Model      string            `json:"model"`
	BaseURL    string            `json:"base_url"`
	Headers    map[string]string `json:"headers"`
	MaxOutput  int               `json:"max_output_tokens"`
	Window     int               `json:"context_window_tokens"`
	Efforts    []string          `json:"supported_reasoning_efforts"`
	Effort     string            `json:"reasoning_effort"`
	OpenRouter jsonx.Object      `json:"openrouter"`
	Auth       struct {
		Ref    string `json:"credential_ref"`
		Token  string `json:"token"`
		Header string `json:"header_key"`
	} `json:"auth"`
}

type credentials struct {
	ByRef map[string]struct {
		Token string `json:"token"`
	} `json:"credentials"`
}

func importModels(dir string) (items []Item) {
	var theirs config
	var keys credentials
	_, err := disk.ReadJSON(filepath.Join(dir, "caelis_config.json"), &theirs)
	if err == nil {
		_, err = disk.ReadJSON(filepath.Join(dir, "caelis_credentials.json"), &keys)
	}
	if err != nil {
		return []Item{itemOf("model", "all", "", err)}
	}
	if i := slices.IndexFunc(theirs.Providers, func(p provider) bool { return strings.EqualFold(p.Alias, theirs.Default) }); i > 0 {
		theirs.Providers[0], theirs.Providers[i] = theirs.Providers[i], theirs.Providers[0] // a first model becomes our default
	}
	for _, p := range theirs.Providers {
		entry, key, lost := p.convert(keys.ByRef[p.Auth.Ref].Token)
		var details []string
		otherKey, err := modelconfig.Add(entry, os.Environ(), key)
		if otherKey {
			details = append(details, "without its key, as another key is saved for that server")
		}
		if lost != nil {
			details = append(details, "without the header "+strings.Join(lost, ", ")+", which holds a key: add it as ${VARIABLE} in "+modelconfig.ConfigPath())
		}
		items = append(items, itemOf("model", cmp.Or(p.Alias, p.Provider+"/"+p.Model), strings.Join(details, "; "), err))
	}
	return items
}

// convert returns an entry that holds no key, the key, and the headers that had to be left out.
func (p provider) convert(stored string) (entry modelconfig.Entry, key string, lost []string) {
	entry = modelconfig.Entry{
		Alias: p.Alias, Provider: p.Provider, Name: p.Model, BaseURL: p.BaseURL, Body: p.OpenRouter,
		ContextWindow: max(p.Window, 0), MaxOutput: max(p.MaxOutput, 0), Efforts: p.Efforts, Headers: map[string]string{},
	}
	if p.API == "volcengine_coding_plan" {
		entry.Provider = p.API
	} else if p.API == "openai" && p.BaseURL != "" && !strings.HasPrefix(p.BaseURL, "https://api.openai.com/") {
		entry.Wire = modelconfig.Chat // all that such a server is known to speak
	}
	if slices.Contains(p.Efforts, p.Effort) {
		entry.Effort = p.Effort
	}
	key = cmp.Or(stored, p.Auth.Token)
	if strings.Contains(key, "${") {
		entry.APIKey, key = key, ""
	}
	for _, name := range slices.Sorted(maps.Keys(p.Headers)) {
		token, bearer := strings.CutPrefix(p.Headers[name], "Bearer ")
		switch {
		case !namesKey(name) || strings.Contains(token, "${"):
			entry.Headers[name] = p.Headers[name]
		case bearer && key == "" && strings.EqualFold(name, "Authorization"):
			key = token
		default:
			lost = append(lost, name)
		}
	}
	if !slices.Contains([]string{"", "authorization", "x-api-key", "x-goog-api-key"}, strings.ToLower(p.Auth.Header)) {
		lost = append(lost, p.Auth.Header)
	}
	return entry, key, lost
}

func namesKey(header string) bool {
	return slices.ContainsFunc([]string{"auth", "key", "token", "secret", "cookie", "password"}, func(word string) bool {
		return strings.Contains(strings.ToLower(header), word)
	})
}
