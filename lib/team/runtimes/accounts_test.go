package runtimes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/environ"
)

// inside returns all the text that a sandboxed runtime is given.
func inside(t *testing.T, r Runtime, user environ.Env, c Connection) string {
	home, err := r.Home(user, Place{Dir: t.TempDir(), Copies: "/copies", Connection: c})
	if err != nil {
		t.Fatal(err)
	}
	own := user.Only(r.Variables(user)).Without(func(key string) bool { return slices.Contains(c.Withheld, key) })
	all := fmt.Sprint(own.Plus(c.Env), home.Files)
	for _, original := range home.Copies {
		content, _ := os.ReadFile(original)
		content, err = r.Redact(original, content, c)
		if err != nil {
			t.Fatal(err)
		}
		all += string(content)
	}
	return all
}

func TestAccounts(t *testing.T) {
	const opencodeAuth, opencodeConfig = ".local/share/opencode/auth.json", ".config/opencode/opencode.json"
	const login = `{"type": "oauth", "access": "ACCESS", "refresh": "SECRET"}`
	for name, c := range map[string]struct {
		runtime   Runtime
		files     map[string]string
		variables []string
		// calls are the proxy's, as ADDRESS=KEY, and then the program's own hosts.
		calls, holds string
	}{
		"gemini's key in its own .env": {gemini(), map[string]string{".gemini/.env": "GEMINI_API_KEY=SECRET\nGEMINI_MODEL=pro"}, nil,
			"https://generativelanguage.googleapis.com=SECRET", "GEMINI_MODEL=pro"},
		"gemini's login outranks a key": {gemini(), map[string]string{".gemini/oauth_creds.json": "ACCESS",
			".gemini/settings.json": `{"security": {"auth": {"selectedType": "oauth-personal"}}}`}, []string{"GEMINI_API_KEY=SECRET"},
			"cloudcode-pa.googleapis.com oauth2.googleapis.com www.googleapis.com", "ACCESS"},
		"opencode with nothing": {opencode(), nil, nil, "opencode.ai", `"enabled_providers":["opencode"]`},
		"opencode with a key keeps off the free service": {opencode(), nil, []string{"ANTHROPIC_API_KEY=SECRET"},
			"https://api.anthropic.com/v1=SECRET", `"enabled_providers":["anthropic"]`},
		"opencode's own provider": {opencode(), map[string]string{opencodeConfig: `{"provider": {"x": {"options":
			{"baseURL": "https://x.test/v1", "apiKey": "{env:X_KEY}", "headers": {"A": "SECRET"}}}}}`}, []string{"X_KEY=SECRET"},
			"https://x.test/v1=SECRET", "termlings-stand-in"},
		"opencode's login outranks an idle key": {opencode(), map[string]string{opencodeAuth: `{"openai": ` + login + `, "xai": {"type": "api", "key": "SECRET"}}`}, nil,
			"chatgpt.com api.openai.com:443", "ACCESS"},
		"opencode's last model decides": {opencode(), map[string]string{opencodeAuth: `{"openai": {"type": "oauth", "access": "SECRET"}}`,
			".local/state/opencode/model.json": `{"recent": [{"providerID": "xai", "modelID": "m"}]}`}, []string{"XAI_API_KEY=SECRET"},
			"https://api.x.ai/v1=SECRET", `"model":"xai/m"`},
		"pi's stored key outranks a variable": {pi(), map[string]string{".pi/agent/auth.json": `{"openai": {"type": "api_key", "key": "SECRET"},
			"unheard-of": {"type": "api_key", "key": "SECRET"}}`}, []string{"OPENAI_API_KEY=SECRET2"},
			"https://api.openai.com/v1=SECRET", "termlings-stand-in"},
		"pi's command for a key": {pi(), map[string]string{".pi/agent/models.json": `{"providers": {"groq": {"apiKey": "!cat SECRET"}}}`}, nil,
			"https://api.groq.com/openai/v1=cat SECRET", "termlings-stand-in"},
		"pi's login": {pi(), map[string]string{".pi/agent/auth.json": `{"anthropic": ` + login + `}`}, []string{"ANTHROPIC_API_KEY=SECRET"},
			"api.anthropic.com:443", "ACCESS"},
	} {
		user := userWith(t, c.files, c.variables...)
		connection, err := c.runtime.Connect([]string{c.runtime.Name}, user, nil)
		var calls []string
		for _, e := range connection.Endpoints {
			calls = append(calls, e.BaseURL+"="+e.Key+e.KeyCommand)
		}
		if got := strings.Join(append(calls, connection.Hosts...), " "); err != nil || got != c.calls {
			t.Errorf("%s: it calls %s, %v", name, got, err)
		}
		if given := inside(t, c.runtime, user, connection); strings.Contains(given, "SECRET") || !strings.Contains(given, c.holds) {
			t.Errorf("%s: it holds %s", name, given)
		}
	}
}

func TestChosenProviderWithoutAddress(t *testing.T) {
	user := userWith(t, map[string]string{".pi/agent/auth.json": `{"x": {"type": "api_key", "key": "k"}}`})
	if _, err := pi().Connect([]string{"pi", "--model", "x/m"}, user, nil); err == nil || !strings.Contains(err.Error(), "provider x") {
		t.Errorf("got %v", err)
	}
}

func TestWithoutComments(t *testing.T) {
	in := "{/*/ a\n*/\"u\": \"http://x/*y*/\\\",]\", // b\n\"l\": [1, /* c */],}"
	var got map[string]any
	if err := json.Unmarshal(withoutComments([]byte(in)), &got); err != nil || fmt.Sprint(got) != `map[l:[1] u:http://x/*y*/",]]` {
		t.Errorf("got %v, %v", got, err)
	}
}

// Plain JSON stays as it is, and every text keeps its lines.
func FuzzWithoutComments(f *testing.F) {
	for _, seed := range []string{`{"a": "//", "b": [1, 2]}`, "/*", `"\`, "[1,\n// x\n]"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		out := withoutComments(in)
		if json.Valid(in) && !bytes.Equal(in, out) || bytes.Count(in, []byte("\n")) != bytes.Count(out, []byte("\n")) {
			t.Errorf("%q became %q", in, out)
		}
	})
}
