package apps

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

func resolve(t *testing.T, config string, m roster.Member) (set Set, warnings string, err error) {
	t.Helper()
	ws := workspace.Dir(t.TempDir())
	if err := os.WriteFile(ws.ConfigPath(), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	diag.Divert(func(line string) { warnings += line + "\n" })
	defer diag.Divert(nil)
	set, err = Resolve(ws, m)
	return set, warnings, err
}

func agentWith(listed []string) roster.Member {
	return roster.Member{Kind: roster.Agent, Slug: "a", Apps: listed}
}

func TestManifests(t *testing.T) {
	const want = "brief org-chart skills messaging requests task workflows calendar brand design social ads memory cms crm media analytics finance eval browser"
	if got := strings.Join(IDs(), " "); got != want {
		t.Errorf("the apps are %s", got)
	}
	seen := map[string]bool{}
	for _, core := range Core() {
		seen[core.Name] = true
	}
	for _, m := range All() {
		if len(m.Commands) == 0 || m.Title == "" || (len(m.Context) == 0) != m.OperatorOnly {
			t.Errorf("%s is incomplete", m.ID)
		}
		for _, command := range m.Commands {
			if seen[command.Name] {
				t.Errorf("the command %s has two owners", command.Name)
			}
			seen[command.Name] = true
		}
	}
}

func TestAListOnlyNarrows(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	some := func() []string { return slices.DeleteFunc(IDs(), func(string) bool { return random.IntN(2) == 0 }) }
	for i := range 50 {
		off, listed := append(some(), "messaging"), some()
		if i%5 == 0 {
			listed = nil
		}
		set, _, err := resolve(t, `{"apps": {"defaults": {"`+strings.Join(off, `": false, "`)+`": false}}}`, agentWith(listed))
		for _, id := range IDs() {
			want := id == "messaging" || id != "eval" && !slices.Contains(off, id) && (listed == nil || slices.Contains(listed, id))
			if err != nil || set.Has(id) != want || (set.Require(id) == nil) != want {
				t.Fatalf("off %q, listed %q: %s should be %v (%v)", off, listed, id, want, err)
			}
		}
	}
}

func TestTheOperatorHasEvalButObeysTheWorkspace(t *testing.T) {
	set, _, _ := resolve(t, `{"apps": {"defaults": {"crm": false}}}`, roster.Member{Kind: roster.Human})
	if !set.Has("eval") || set.Has("crm") || len(set.Enabled()) != 19 {
		t.Errorf("the operator has %q", set.Enabled())
	}
}

func TestSpellingAndUnknownKeys(t *testing.T) {
	set, warnings, _ := resolve(t, `{"Apps": {"crm": false, "Defaults": {"ADS": false, "ads": true, "tetris": false}}}`,
		agentWith([]string{"Org_Chart", "ads", "tasks", "image"}))
	if got := set.Enabled(); !slices.Equal(got, []string{"org-chart", "messaging"}) {
		t.Errorf("got %q", got)
	}
	for _, want := range []string{`"apps.crm"`, `workspace.json: ignoring the unknown app "tetris"`, `"tasks"; did you mean "task"?`, `"image"; did you mean "media"?`} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no warning says %s:\n%s", want, warnings)
		}
	}
}

func TestADamagedWorkspaceGrantsNothing(t *testing.T) {
	if set, _, err := resolve(t, `{"apps": {},}`, agentWith(nil)); err == nil || !slices.Equal(set.Enabled(), []string{"messaging"}) {
		t.Errorf("got %q, %v", set.Enabled(), err)
	}
}

func TestClaimed(t *testing.T) {
	for key, want := range map[string]bool{"STRIPE_API_KEY": true, "GEMINI_API_KEY": true, "GEMINI_API_KEY_2": false, "PATH": false} {
		if environ.Matches(Claims(), key) != want {
			t.Errorf("%s: want %v", key, want)
		}
	}
}
