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

func resolve(t *testing.T, config string, m roster.Member) (Set, error) {
	t.Helper()
	ws := workspace.Dir(t.TempDir())
	if err := os.WriteFile(ws.ConfigPath(), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	return Resolve(ws, m)
}

func agentWith(listed []string) roster.Member {
	return roster.Member{Kind: roster.Agent, Slug: "a", Apps: listed}
}

func TestManifests(t *testing.T) {
	const want = "brief org-chart skills messaging requests task workflows calendar brand design social ads memory cms crm media analytics finance eval browser"
	if got := strings.Join(IDs(""), " "); got != want {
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
	some := func() []string { return slices.DeleteFunc(IDs(""), func(string) bool { return random.IntN(2) == 0 }) }
	for i := range 50 {
		off, listed := append(some(), "messaging"), some()
		if i%5 == 0 {
			listed = nil
		}
		set, err := resolve(t, `{"apps": {"defaults": {"`+strings.Join(off, `": false, "`)+`": false}}}`, agentWith(listed))
		for _, id := range IDs("") {
			want := id == "messaging" || id != "eval" && !slices.Contains(off, id) && (listed == nil || slices.Contains(listed, id))
			if err != nil || set.Has(id) != want || (set.Require(id) == nil) != want {
				t.Fatalf("off %q, listed %q: %s should be %v (%v)", off, listed, id, want, err)
			}
		}
	}
}

func TestTheOperatorHasEvalButObeysTheWorkspace(t *testing.T) {
	set, _ := resolve(t, `{"apps": {"defaults": {"crm": false}}}`, roster.Member{Kind: roster.Human})
	if !set.Has("eval") || set.Has("crm") || len(set.Enabled()) != 19 {
		t.Errorf("the operator has %q", set.Enabled())
	}
}

func TestAnAppIsNamedInAnyCaseOrByItsCommand(t *testing.T) {
	set, err := resolve(t, `{"colour": 1, "Apps": {"agents": {"w": {"crm": true}}, "Defaults": {"ADS": false, "ads": true}}}`,
		agentWith([]string{"Org_Chart", "ads", "image"}))
	if got := set.Enabled(); err != nil || !slices.Equal(got, []string{"org-chart", "messaging", "media"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAMisspeltRestrictionGrantsNothing(t *testing.T) {
	for config, want := range map[string]string{
		`{}`: `SOUL.md: apps: unknown app "tasks"; did you mean "task"?`,
		`{"apps": {"defaults": {"browsr": false}}}`:   `workspace.json: apps.defaults: unknown app "browsr"; did you mean "browser"?`,
		`{"apps": {"crm": false}}`:                    `workspace.json: unknown key "apps.crm"; did you mean "apps.defaults.crm"?`,
		`{"apps": {"default": {"crm": false}}}`:       `did you mean "apps.defaults"?`,
		`{"app": {"defaults": {"crm": false}}}`:       `unknown key "app"; did you mean "apps"?`,
		`{"apps": {"agents": {"w": {"crm": false}}}}`: `"apps.agents.w" switches nothing off`,
		`{"setings": {"land": {"check": "make"}}}`:    `did you mean "settings"?`,
		`{"settings": {"lands": {"check": "make"}}}`:  `unknown key "settings.lands"; did you mean "settings.land"?`,
		`{"settings": {"apps": {"defaults": {}}}}`:    `unknown key "settings.apps"; did you mean "apps"?`,
	} {
		set, err := resolve(t, config, agentWith([]string{"crm", "tasks"}))
		if err == nil || !strings.Contains(err.Error()+"; "+diag.HintOf(err), want) || !slices.Equal(set.Enabled(), []string{"messaging"}) {
			t.Errorf("%s: got %q, %v; %s", config, set.Enabled(), err, diag.HintOf(err))
		}
	}
}

func TestADamagedWorkspaceGrantsNothing(t *testing.T) {
	if set, err := resolve(t, `{"apps": {},}`, agentWith(nil)); err == nil || !slices.Equal(set.Enabled(), []string{"messaging"}) {
		t.Errorf("got %q, %v", set.Enabled(), err)
	}
}

func TestClaimed(t *testing.T) {
	for key, want := range map[string]bool{"STRIPE_API_KEY": true, "GEMINI_API_KEY": true, "GEMINI_API_KEY_2": false, "PATH": false} {
		if environ.Matches(Claims(""), key) != want {
			t.Errorf("%s: want %v", key, want)
		}
	}
}
