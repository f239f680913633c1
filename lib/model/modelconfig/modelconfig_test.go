package modelconfig

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/xdg"
)

func configure(t *testing.T, content string) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if content != "" {
		must(t, disk.Write(ConfigPath(), []byte(content), disk.Secret))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// resolves checks "MODEL WIRE ADDRESS KEY", or the error and its hint.
func resolves(t *testing.T, name, env, wanted string) {
	t.Helper()
	m, err := Resolve(name, strings.Fields(env))
	got := fmt.Sprintf("%s %s %s %s.", m.Name, m.Wire, m.BaseURL, m.Key)
	if err != nil {
		got = fmt.Sprint(err, "; ", diag.HintOf(err))
	}
	if !strings.Contains(got, wanted) {
		t.Errorf("%q with %q gave %q, wanted %q", name, env, got, wanted)
	}
}

func TestWithoutConfig(t *testing.T) {
	configure(t, "")
	for _, c := range [][3]string{
		{"openai-compatible/Org/Big", "OPENAI_BASE_URL=http://a.test/v1/chat/completions/ OPENAI_API_KEY=k", "Org/Big chat http://a.test/v1 k."},
		{"openai/x", "OPENAI_API_KEY=k", "x responses https://api.openai.com/v1 k."},
		{"Anthropic/x", "ANTHROPIC_BASE_URL=http://a.test", "x anthropic http://a.test ."},
		{"gemini/x", "GOOGLE_API_KEY=k", "gemini https://generativelanguage.googleapis.com k."},
		{"mimo/x", "MIMO_API_KEY=k", "https://api.xiaomimimo.com/v1 k."},
		{"ollama/q:8b", "", "q:8b chat http://localhost:11434/v1 ."},
		{"ollama/q", "OLLAMA_HOST=box.test", "http://box.test:11434/v1"},
		{"anthropic/x", "", "no key for Anthropic; set ANTHROPIC_API_KEY"},
		{"anthropic/x", "ANTHROPIC_API_KEY=“k”", "ANTHROPIC_API_KEY: the key holds"},
		{"openai-compatible/x", "", "set OPENAI_BASE_URL"},
		{"openai/x", "OPENAI_BASE_URL=a.test:80", "OPENAI_BASE_URL is not a web address"},
		{"antropic/x", "", "anthropic"},
		{"ollama/", "", "names no model"},
		{"big", "", "write PROVIDER/NAME"},
		{"", "DEEPSEEK_API_KEY=k", "type /connect, or pass -model PROVIDER/NAME (such as deepseek/NAME"},
	} {
		resolves(t, c[0], c[1], c[2])
	}
	if _, err := Resolve("", nil); !errors.Is(err, ErrNoModel) || disk.Exists(xdg.Config()) {
		t.Errorf("got %v, or a folder was made", err)
	}
}

func TestVariablesStayUnexpanded(t *testing.T) {
	configure(t, `{"version":1,"mine":1,"defaultModel":" work ","defaultEffort":"off","models":[{"alias":"Work","provider":"openai","model":"x","apiKey":"${WORK_KEY}","note":"n"}]}`)
	resolves(t, "work", "WORK_KEY=hush", " hush.")
	resolves(t, "openai/x", "", "needs the variable WORK_KEY")
	if m, _ := Resolve("", environ.Env{"WORK_KEY=hush"}); m.Effort != "none" || m.ContextWindow != 128_000 {
		t.Errorf("got %+v", m)
	}
	t.Setenv("WORK_KEY", "hush")
	must(t, Update(func(c *Config) error { c.SandboxType = "bwrap"; return nil }))
	saved, _ := os.ReadFile(ConfigPath())
	for _, kept := range []string{"${WORK_KEY}", `"mine"`, `"note"`, "bwrap"} {
		if !strings.Contains(string(saved), kept) {
			t.Errorf("%s is missing from %s", kept, saved)
		}
	}
	if names := KeyVariables(); !slices.Contains(names, "WORK_KEY") || !slices.Contains(names, "ANTHROPIC_API_KEY") {
		t.Errorf("got %v", names)
	}
}

func TestSaveAndDelete(t *testing.T) {
	configure(t, "")
	var aliases []string
	for _, c := range [][2]string{{"X", "a.test"}, {"X", "a.test"}, {"X", "b.test"}, {"X", "b.test/2"}, {"y", "a.test"}} {
		alias, err := Save(Entry{Provider: "openai-compatible", Name: c[0], BaseURL: "http://" + c[1]})
		must(t, err)
		aliases = append(aliases, strings.TrimPrefix(alias, "openai-compatible/"))
	}
	if got := strings.Join(aliases, " "); got != "x x x@b.test x@b.test-2 y" {
		t.Errorf("got %s", got)
	}
	must(t, SaveKey(Entry{Provider: "openai-compatible", BaseURL: "http://a.test"}, nil, " saved\n"))
	for path, wanted := range map[string]os.FileMode{keysPath(): 0o600, ConfigPath(): 0o600, xdg.Config(): 0o700} {
		if info, _ := os.Stat(path); info.Mode().Perm() != wanted {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
	}
	resolves(t, "", "", "X chat http://a.test saved.")
	// Neither the saved key nor the variable's goes to another server.
	resolves(t, "openai-compatible/x@b.test", "OPENAI_API_KEY=k", "http://b.test .")
	resolves(t, "openai-compatible/z", "OPENAI_BASE_URL=http://c.test", "http://c.test .")

	if Delete(nil, "openai-compatible/y", "nothing") == nil {
		t.Error("an unknown alias was accepted")
	}
	must(t, Delete(nil, "openai-compatible/x"))
	resolves(t, "openai-compatible/X", "", "several saved models")
	resolves(t, "openai-compatible/y", "", " saved.")
	must(t, Delete(nil, "openai-compatible/y"))
	if keys, _ := os.ReadFile(keysPath()); strings.Contains(string(keys), "saved") {
		t.Errorf("the key outlived its models: %s", keys)
	}
}

// A key in the environment is the newer wish, unless a saved model is asked for.
func TestWhichKeyWins(t *testing.T) {
	configure(t, `{"models":[{"provider":"openai","model":"kept"}]}`)
	must(t, SaveKey(Entry{Provider: "openai"}, nil, "saved"))
	resolves(t, "openai/kept", "OPENAI_API_KEY=k", " saved.")
	resolves(t, "openai/other", "OPENAI_API_KEY=k", " k.")
	resolves(t, "openai/other", "", " saved.")
}

func TestBadConfigIsKept(t *testing.T) {
	for content, wanted := range map[string]string{"{\n\"models\": [}": "config.json:2", `{"version":2}`: "upgrade termlings"} {
		configure(t, content)
		resolves(t, "ollama/x", "", wanted)
		_, err := Save(Entry{Provider: "ollama", Name: "x"})
		if after, _ := os.ReadFile(ConfigPath()); err == nil || string(after) != content {
			t.Errorf("got %v, and the file is now %s", err, after)
		}
	}
}
