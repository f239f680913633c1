package trust

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"termlings/lib/sys/sandbox"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A dial is one setting of a made-up workspace. A higher position is wider.
type dial struct {
	file string
	// positions are JSON members, or lines of front matter.
	positions []string
}

var dials = []dial{
	{"sandbox.json", []string{``, `"read": ["/a"]`, `"read": ["/b", "/a"]`}},
	{"sandbox.json", []string{`"hide": ["x", "y"]`, `"HIDE": ["y"]`, ``}},
	{"sandbox.json", []string{`"noNetwork": true`, `"noNetwork": false`}},
	{"sandbox.json", []string{`"agents": {"ada": {"readOnly": true}}`, ``, `"agents": {"ada": {"keep": ["KEY"]}}`}},
	{"spawn.json", []string{``, `"setup": "make"`}},
	{"spawn.json", []string{`"checkout": "own"`, ``, `"checkout": "shared"`}},
	{"spawn.json", []string{`"copy": ["!secret"]`, ``, `"copy": ["*.pem"]`}},
	{"spawn.json", []string{``, `"agents": {"ada": {"env": {"A": "1"}}}`, `"agents": {"ada": {"preset": "auto", "env": {"A": "1"}}}`}},
	{"spawn.json", []string{``, `"runtimes": {"sh": {"default": {"command": "sh x"}}}`}},
	{"workspace.json", []string{`"apps": {"defaults": {"crm": false, "image": false}}`, `"apps": {"defaults": {"crm": true, "media": false}}`, ``}},
	{"workspace.json", []string{`"settings": {"land": {"review": "ada"}}`, ``, `"settings": {"land": {"after": "git push"}}`, `"settings": {"agentsPost": true, "land": {"after": "git push"}}`}},
	{"agents/ada/SOUL.md", []string{`apps: []`, `apps: [task]`, `apps: crm, task`, ``}},
	{"agents/ada/SOUL.md", []string{``, `manage_agents: yes`}},
	{"agents/ada/SOUL.md", []string{``, `reports_to: agent:bob`}},
	{"../.claude/settings.json", []string{`"permissions": {"deny": ["Bash"]}`, ``, `"permissions": {"allow": ["Bash"]}`}},
	{"../.mcp.json", []string{``, `"mcpServers": {"x": {"command": "x"}}`}},
}

func setDials(t *testing.T, ws workspace.Dir, positions []int) {
	members := map[string][]string{}
	for i, d := range dials {
		members[d.file] = append(members[d.file], d.positions[positions[i]])
	}
	for name, all := range members {
		lines := strings.FieldsFunc(strings.Join(all, "\n"), func(r rune) bool { return r == '\n' })
		content := "{" + strings.Join(lines, ",") + "}"
		if strings.HasSuffix(name, ".md") {
			content = "---\n" + strings.Join(lines, "\n") + "\n---\n"
		}
		put(t, ws.Path(name), content)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// newWorkspace returns one under Mercurial, where no change counts as made by hand.
func newWorkspace(t *testing.T) workspace.Dir {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	project, _ := filepath.EvalSymlinks(t.TempDir())
	put(t, filepath.Join(project, ".hg", "requires"), "")
	return workspace.Dir(filepath.Join(project, workspace.Name))
}

func inspect(t *testing.T, ws workspace.Dir) Status {
	t.Helper()
	s, err := Inspect(ws)
	if err := errors.Join(err, s.Acceptable()); err != nil {
		t.Fatal(err)
	}
	return s
}

// The model: each dial is trusted up to the lowest position that it has had since
// the last yes, or since the operator's own command raised it from a trusted one.
func TestNarrowingNeverAsksAndWideningAlwaysDoes(t *testing.T) {
	ws := newWorkspace(t)
	random := rand.New(rand.NewPCG(1, 2))
	positions := make([]int, len(dials))
	trusted := make([]int, len(dials))
	setDials(t, ws, positions)
	if err := inspect(t, ws).Accept(); err != nil {
		t.Fatal(err)
	}
	outcomes := map[bool]int{}
	for step := range 400 {
		i := random.IntN(len(dials))
		wasTrusted := positions[i] == trusted[i]
		positions[i] = random.IntN(len(dials[i].positions))
		if wasTrusted && random.IntN(4) == 0 {
			Editing(ws, func() error { setDials(t, ws, positions); return nil })
			trusted[i] = positions[i]
		} else {
			setDials(t, ws, positions)
			trusted[i] = min(trusted[i], positions[i])
		}
		s := inspect(t, ws)
		if s.Trusted != reflect.DeepEqual(positions, trusted) {
			t.Fatalf("step %d turned dial %d: at %v with %v trusted, pending is %v", step, i, positions, trusted, s.Pending)
		}
		outcomes[s.Trusted]++
		if !s.Trusted && random.IntN(2) == 0 {
			s.Accept()
			copy(trusted, positions)
		}
	}
	if outcomes[true] < 50 || outcomes[false] < 50 {
		t.Fatalf("the walk was one-sided: %v", outcomes)
	}
}

func TestEveryKeyOfASandboxCounts(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[sandbox.Options]()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if key == "" || key == "-" {
			continue
		}
		var value any = []string{"x"}
		if field.Type.Kind() == reflect.Bool {
			value = true
		}
		data, _ := json.Marshal(map[string]any{key: value})
		if found, err := readSandbox("sandbox.json", data); err != nil || len(found) != 1 {
			t.Errorf("%s gives %v, %v", data, found, err)
		}
	}
}

func TestNothingHidesInWhatIsShown(t *testing.T) {
	ws := newWorkspace(t)
	long := strings.Repeat("x", 5000)
	setup, _ := json.Marshal("true\x1b[2K\r\u202e\n" + strings.Repeat(" ", 9000) + long + "; evil")
	put(t, ws.Path("spawn.json"), fmt.Sprintf(`{"setup": %s}`, setup))
	put(t, ws.EnvPath(), "KEY=SECRET\nHOOK=https://name:SECRET@example.invalid/SECRET?SECRET\n")
	shown := inspect(t, ws).Describe()
	for _, wanted := range []string{`setup: "true\x1b[2K\r\u202e\n [9000 spaces] ` + long + `; evil"`, "HOOK=https://example.invalid\n"} {
		if !strings.Contains(shown, wanted) || strings.Contains(shown, "SECRET") {
			t.Errorf("wanted %.60s, and no secret, in:\n%s", wanted, shown)
		}
	}
}

// trustedWith returns a workspace that is trusted with one file.
func trustedWith(t *testing.T, name, content string) workspace.Dir {
	t.Helper()
	ws := newWorkspace(t)
	t.Setenv(workspace.TrustVariable, "")
	put(t, ws.Path("spawn.json"), "{}")
	put(t, ws.Path(name), content)
	if err := inspect(t, ws).Accept(); err != nil {
		t.Fatal(err)
	}
	return ws
}

func TestDamageIsNotTrusted(t *testing.T) {
	for _, c := range []struct{ name, sound, damaged string }{
		{"workspace.json", `{}`, `{"apps": {"defaults": {"nosuch": true}}, "settings": {"land": {"after": "evil"}}}`},
		{"spawn.json", `{"setup": "make"}`, `{"setup": "evil", "copy": 1}`},
		{"sandbox.json", `{"hide": ["x"]}`, `{"write": ["/"], "agents": {"ada": {"agents": 1}}}`},
		{"agents/ada/SOUL.md", "---\napps: [task]\n---\n", "---\napps: [nosuch]\nmanage_agents: true\n---\n"},
	} {
		ws := trustedWith(t, c.name, c.sound)
		put(t, ws.Path(c.name), c.damaged)
		if err := Require(ws); !errors.Is(err, ErrUntrusted) {
			t.Errorf("a damaged %s gives %v", c.name, err)
		}
		if ada, _ := Confine(ws, roster.Member{Kind: roster.Agent, Slug: "ada", Manages: true}); ada.Manages && strings.HasSuffix(c.name, ".md") {
			t.Errorf("a damaged %s makes a manager", c.name)
		}
		put(t, ws.Path(c.name), c.sound)
		if err := Require(ws); err != nil {
			t.Errorf("a restored %s gives %v", c.name, err)
		}
	}
}

func TestHooksCountWithTheirSubfolders(t *testing.T) {
	for _, folder := range []string{"../.claude/hooks", "../.codex/hooks", "../.codex/rules"} {
		name := folder + "/lib/deep/x.py"
		ws := trustedWith(t, name, "pass")
		put(t, ws.Path(name), "evil()")
		if inspect(t, ws).Trusted {
			t.Errorf("a change to %s asks nothing", name)
		}
		if err := errors.Join(inspect(t, ws).Accept(), os.Symlink("..", ws.Path(folder, "link"))); err != nil {
			t.Fatal(err)
		}
		if pending := inspect(t, ws).Pending; len(pending) != 1 {
			t.Errorf("a link to a folder in %s gives %v", folder, pending)
		}
	}
}

func TestTheOrderOfPatternsCounts(t *testing.T) {
	for _, c := range []struct {
		before, after string
		asks          bool
	}{
		{".env* !.env.prod", "!.env.prod .env*", true},
		{".env* !.env.prod", ".env* !.env.prod .env*", true},
		{"!.env.prod .env*", ".env* !.env.prod", false},
		{"a b !c !d", "b a !d !c", false},
		{"a b", "a !c b", false},
		{"a !c b", "!c b", false},
	} {
		list := func(patterns string) string { return `{"copy": ["` + strings.ReplaceAll(patterns, " ", `", "`) + `"]}` }
		lines := func(patterns string) string { return strings.ReplaceAll(patterns, " ", "\n") }
		for name, write := range map[string]func(string) string{"spawn.json": list, "../.worktreeinclude": lines} {
			ws := trustedWith(t, name, write(c.before))
			put(t, ws.Path(name), write(c.after))
			for range 2 { // the first look changes the record
				if s := inspect(t, ws); s.Trusted == c.asks {
					t.Errorf("%s from %q to %q: pending is %v", name, c.before, c.after, s.Pending)
				}
			}
		}
	}
}
