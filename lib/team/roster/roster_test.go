package roster

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/text"
	"termlings/lib/team/workspace"
)

func TestASoulAsPeopleSaveIt(t *testing.T) {
	want := Member{Kind: Agent, Slug: "w", Name: "Wren", DNA: "05e6f10", Role: "C#: a, b", Manages: true, SortOrder: -1, Apps: []string{"task", "brief"}, Body: "One\n\n---\nTwo"}
	const start, end = "---\nname: Wren\ndna: 05e6f10\nrole: C#: a, b\nmanage_agents: true\nsort_order: -1\n", "---\n\nOne\n\n---\nTwo\n"
	clean := start + "apps: [task, brief]\n" + end
	for _, soul := range []string{
		clean,
		"\ufeff\n" + strings.ReplaceAll(start, "\n", " \r\n") + "apps: task, brief\r\n" + strings.ReplaceAll(end, "\n", "\r\n"),
		start + "Apps: # few\n  - \"task\" # why: because\n\n# - crm\n  - 'brief'\n" + end,
		start + "apps:\n- task\n- brief\n" + end,
		start + "apps: [\n  task,\n  brief,\n]\n" + end,
		start + "apps: \"task, brief\"\nname: Second\n" + end,
		"---\nNAME: “Wren”\ndna: '05e6f10' # x\nrole: >\n  C#: a,\n  b\nManage-Agents: YES\nsort order: -1\napps:[task,brief]\n" + end,
	} {
		if got, err := Parse("SOUL.md", []byte(soul), Agent, "w"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\ngot %+v, %v", soul, got, err)
		}
	}
}

// No list means every app, so a list that is there must never read as none.
func TestADoubtfulListGrantsNothing(t *testing.T) {
	for soul, want := range map[string]string{
		"apps: [task]\n":                          "SOUL.md:1:",
		"---\napps: [task]\n":                     "SOUL.md:1:",
		"---\nname: x\napps [task]\n---\n":        "SOUL.md:3:",
		"---\nname: x\n  apps: [task]\n---\n":     "SOUL.md:3:",
		"---\napps:\n  crm: false\n---\n":         "SOUL.md:3:",
		"---\nname: x\napps: {crm: false}\n---\n": "SOUL.md:3:",
		"---\nname: x\n- apps: [task]\n---\n":     "SOUL.md:3:",
		"---\napps:\nname: x\n---\n":              "",
		"---\napps: []\n---\n":                    "",
	} {
		m, err := Parse("SOUL.md", []byte(soul), Agent, "w")
		if want == "" && (err != nil || m.Apps == nil || len(m.Apps) > 0) || want != "" && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%q: got %q, %v; want %q", soul, m.Apps, err, want)
		}
	}
}

func TestAMisnamedListIsAnError(t *testing.T) {
	for key, isMisnamed := range map[string]bool{
		"app": true, "aps": true, "allowed_apps": true, "allowedApps": true, "applications": true, "app-list": true,
		"app_url": false, "maps": false, "approach": false,
	} {
		_, err := Parse("SOUL.md", []byte("---\n"+key+": task\n---\n"), Agent, "w")
		if isMisnamed != (err != nil) || isMisnamed && diag.HintOf(err) != `did you mean "apps"?` {
			t.Errorf("%s: %v; %s", key, err, diag.HintOf(err))
		}
	}
}

func TestMarkdownReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{"a", "設", " ", "\n", "---", "apps: crm", "manage_agents: true", `"`, "'", "“", "”", `\`, "#", ":", "|", ">", "-", "["}
	phrase := func() (s string) {
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 3000 {
		m := Member{Kind: Agent, Slug: "s", Name: "N" + phrase(), DNA: "0000001", Title: phrase(), Role: phrase(), Body: phrase()}
		if random.IntN(2) == 0 {
			m.Apps = []string{"task"}[:random.IntN(2)]
		}
		got, err := Parse("SOUL.md", m.Markdown(), Agent, "s")
		m.Name = text.Line(m.Name)
		m.Title = text.Line(m.Title)
		m.Role = text.Line(m.Role)
		m.Body = strings.TrimSpace(m.Body)
		if err != nil || !reflect.DeepEqual(got, m) {
			t.Fatalf("%s\nreads as %+v, %v", m.Markdown(), got, err)
		}
	}
}

func sample(t *testing.T) workspace.Dir {
	ws := workspace.Dir(t.TempDir())
	diag.Divert(func(string) {})
	t.Cleanup(func() { diag.Divert(nil) })
	var err error
	for _, m := range []Member{
		{Kind: Agent, Slug: "Lead", Name: "Ines", DNA: "0c41a7e", Title: "Project Lead", SortOrder: -1, Manages: true},
		{Kind: Agent, Slug: "a", Name: "b", Title: "Writer"},
		{Kind: Agent, Slug: "b", Name: "設計", Title: "Writer"},
		{Kind: Agent, Slug: "torn"},
		{Kind: Human, Slug: "marta", Name: "Marta Silva"},
	} {
		err = errors.Join(err, Add(ws, m))
	}
	if err = errors.Join(err, os.WriteFile(ws.Path("agents/torn/SOUL.md"), []byte("---\n"), 0o644), os.Mkdir(ws.Path("agents/empty"), 0o755),
		os.Mkdir(ws.Path("agents/moved"), 0o755), os.Symlink("nowhere", ws.Path("agents/moved/SOUL.md"))); err != nil {
		t.Fatal(err)
	}
	return ws
}

func TestFindAgent(t *testing.T) {
	ws := sample(t)
	for name, want := range map[string]string{"lead": "Lead", "AGENT:LEAD": "Lead", "0C41A7E": "Lead", "project lead": "Lead", "b": "b", "設計": "b"} {
		if m, err := FindAgent(ws, name); m.Slug != want {
			t.Errorf("%q: got %q, %v; want %q", name, m.Slug, err, want)
		}
	}
	for name, want := range map[string]string{"writer": "fits both", "torn": "SOUL.md:1:", "Torn": "SOUL.md:1:", "moved": "moved/SOUL.md"} {
		if _, err := FindAgent(ws, name); err == nil || errors.Is(err, ErrNoMember) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
	for _, name := range []string{"", "empty", "marta", "../humans/marta", strings.Repeat("x", 300)} {
		if _, err := FindAgent(ws, name); !errors.Is(err, ErrNoMember) || strings.Contains(diag.HintOf(err), "empty") {
			t.Errorf("%q: got %v (%s)", name, err, diag.HintOf(err))
		}
	}
}

func TestRoster(t *testing.T) {
	ws := sample(t)
	roster, err := Load(ws)
	var slugs []string
	for _, m := range roster.Agents {
		slugs = append(slugs, m.Slug)
	}
	if err != nil || !slices.Equal(slugs, []string{"Lead", "a", "b"}) {
		t.Errorf("the agents are %q, %v", slugs, err)
	}
	for reportsTo, want := range map[string]string{
		"": "", "N/A": "", "Owner": OperatorAddress, "agent:lead": "agent:Lead", "ines": "agent:Lead",
		"marta silva": "human:marta", "Agent:Gone": "agent:gone", "The Board": "The Board",
	} {
		if got := roster.Manager(Member{ReportsTo: reportsTo}); got != want {
			t.Errorf("%q: got %q, want %q", reportsTo, got, want)
		}
	}
	if operator := Operator(ws); operator.Name != "Marta Silva" || operator.Address() != OperatorAddress {
		t.Errorf("the operator is %+v", operator)
	}
	if err := Add(ws, Member{Kind: Agent, Slug: "torn"}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("adding over a damaged agent gave %v", err)
	}
}

func TestIdentify(t *testing.T) {
	ws := sample(t)
	for _, c := range []struct {
		slug, session, dna, want string
		fails                    bool
	}{
		{"", "", "0c41a7e", OperatorAddress, false},
		{"a", "", "0c41a7e", "agent:a", false},
		{"", "tl-1", "0c41a7e", "agent:Lead", false},
		{"", "tl-1", "", "agent:tl-1", true},
		{"Ines", "", "", "agent:Ines", true},
		{"torn", "", "", "agent:torn", true},
	} {
		t.Setenv("TERMLINGS_AGENT_SLUG", c.slug)
		t.Setenv("TERMLINGS_SESSION_ID", c.session)
		t.Setenv("TERMLINGS_AGENT_DNA", c.dna)
		got, err := Identify(ws)
		if got.Address() != c.want || (err != nil) != c.fails || got.Manages != (c.want == "agent:Lead") || c.fails && got.Apps == nil {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestEnvironHoldsOneIdentity(t *testing.T) {
	parent := environ.Env{"TERMLINGS_AGENT_SLUG=parent", "TERMLINGS_CONTEXT_FILE=x", "TERMLINGS_SESSION_ID=tl-1", "EDITOR=vi"}
	if got := (Caller{}).Environ("/w", parent); !slices.Equal(got, environ.Env{"EDITOR=vi", "TERMLINGS_IPC_DIR=/w"}) {
		t.Errorf("the operator has %q", got)
	}
	got := Caller{Member: Member{Kind: Agent, Slug: "child"}, Session: "tl-2"}.Environ("/w", parent)
	if got.Get("TERMLINGS_AGENT_SLUG") != "child" || got.Get("TERMLINGS_SESSION_ID") != "tl-2" || got.Get("TERMLINGS_CONTEXT_FILE") != "" {
		t.Errorf("the child has %q", got)
	}
}
