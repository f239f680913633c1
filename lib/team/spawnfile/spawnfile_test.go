package spawnfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termlings/lib/team/workspace"
)

// setUp returns a workspace with that spawn.json, on a machine with those programs.
func setUp(t *testing.T, content string, installed ...string) workspace.Dir {
	ws, bin := workspace.Dir(t.TempDir()), t.TempDir()
	t.Setenv("PATH", bin)
	for _, name := range installed {
		must(t, os.WriteFile(filepath.Join(bin, name), nil, 0o755))
	}
	if content != "" {
		must(t, os.WriteFile(Path(ws), []byte(content), 0o644))
	}
	return ws
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func command(t *testing.T, ws workspace.Dir, route func(Config) Route) string {
	t.Helper()
	c, err := Load(ws)
	must(t, err)
	words, err := c.Command(route(c))
	if err != nil {
		return err.Error()
	}
	return strings.Join(words, "|")
}

func TestDefaultIsTheFirstRuntimeInstalled(t *testing.T) {
	for installed, want := range map[string]string{"": "builtin", "codex": "codex", "codex claude": "claude|--effort|medium"} {
		ws := setUp(t, "", strings.Fields(installed)...)
		if got := command(t, ws, func(c Config) Route { return c.RouteFor("pm") }); got != want {
			t.Errorf("with %q installed: got %q, want %q", installed, got, want)
		}
	}
}

func TestCommand(t *testing.T) {
	ws := setUp(t, `{"default": {"runtime": "script"}, "agents": {"pm": {"runtime": "claude", "preset": "high"}, "QA": {"preset": "quiet"}},
	"runtimes": {
		"claude": {"default": {"command": "termlings claude --model opus"}, "high": {"command": "termlings claude --effort=high"},
			"low": {"command": "termlings claude --effort low"}, "bare": {"command": "claude"}},
		"script": {"default": {"command": "sh './my agent.sh' $HOME"}, "quiet": {"command": "termlings claude"}}}}`)
	for route, want := range map[string]string{
		"claude/":       "claude|--effort|medium|--model|opus",
		"claude/low":    "claude|--effort|low",
		" Claude /LOW":  "claude|--effort|low",
		"claude/bare":   "claude",
		"emacs/":        `no runtime named "emacs" (known: builtin, claude, codex, gemini, opencode, pi, script)`,
		"gemini/auto":   "gemini|--approve-all",
		"script/":       "sh|./my agent.sh|$HOME",
		"codex/":        "codex",
		"script/silent": `the runtime script has no preset named "silent" (known: default, quiet)`,
	} {
		runtime, preset, _ := strings.Cut(route, "/")
		if got := command(t, ws, func(Config) Route { return Route{Runtime: runtime, Preset: preset} }); got != want {
			t.Errorf("%s: got %q, want %q", route, got, want)
		}
	}
	for slug, want := range map[string]string{"pm": "claude|--effort=high", "qa": "claude", "other": "sh|./my agent.sh|$HOME"} {
		if got := command(t, ws, func(c Config) Route { return c.RouteFor(slug) }); got != want {
			t.Errorf("%s: got %q, want %q", slug, got, want)
		}
	}
}

func TestDamageIsNamedAndLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"default\": {},\n}":      "spawn.json:3:",
		"{\n\"default\": \"claude\"}": "spawn.json:2:",
		" ":                           "spawn.json:1:",
		`{"runtimes": {"a": null}}`:   "spawn.json: runtimes.a: ",
		`{"runtimes": {"a": {"b": {"command": "termlings"}}}}`: "spawn.json: runtimes.a.b.command: ",
		`{"runtimes": {"a": {"b": {"command": "sh 'x"}}}}`:     "spawn.json: runtimes.a.b.command: ",
	} {
		ws := setUp(t, content)
		if _, err := Load(ws); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
		if after, _ := os.ReadFile(Path(ws)); string(after) != content {
			t.Errorf("%s became %s", content, after)
		}
	}
}

func TestInit(t *testing.T) {
	ws := setUp(t, "")
	if err := Init(ws, "emacs"); err == nil {
		t.Error("an unknown runtime was taken")
	}
	must(t, Init(ws, "codex"))
	if err := Init(ws, "claude"); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a second Init gave %v", err)
	}
	for preset, want := range map[string]string{"default": "codex", "auto": "codex|--dangerously-bypass-approvals-and-sandbox"} {
		if got := command(t, ws, func(Config) Route { return Route{Preset: preset} }); got != want {
			t.Errorf("%s: got %q, want %q", preset, got, want)
		}
	}
}
