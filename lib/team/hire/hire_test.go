package hire

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"testing"

	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

func open(t *testing.T, ws workspace.Dir, caller roster.Caller) *Desk {
	desk, err := Open(ws, caller)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(desk.Close)
	return desk
}

func TestNamesOutlastThePool(t *testing.T) {
	desk, seen := open(t, workspace.Dir(t.TempDir()), roster.Caller{}), map[string]bool{}
	for i := range 120 {
		m := roster.Member{Slug: strconv.Itoa(i), Name: desk.freeName(), DNA: desk.freeDNA()}
		if seen[m.Name] || seen[m.DNA] || len(m.DNA) != 7 {
			t.Fatalf("agent %d is %+v", i, m)
		}
		seen[m.Name], seen[m.DNA] = true, true
		desk.record(m, nil)
	}
}

func TestAnAgentReplacesAndCopiesNothing(t *testing.T) {
	ws := workspace.Dir(t.TempDir())
	boss := roster.Member{Kind: roster.Agent, Slug: "Boss", Manages: true, Apps: []string{"task"}}
	if err := roster.Add(ws, boss); err != nil {
		t.Fatal(err)
	}
	desk := open(t, ws, roster.Caller{Member: boss})
	if _, err := desk.Add(roster.Member{Slug: "boss"}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("a slug in another case gave %v", err)
	}
	_, replaceErr := desk.Replace(roster.Member{Slug: "boss"})
	_, copyErr := desk.Copy("free", []byte("---\n---\n"))
	soul, _ := os.ReadFile(ws.Path("agents/Boss/SOUL.md"))
	if replaceErr == nil || copyErr == nil || string(soul) != string(boss.Markdown()) {
		t.Errorf("Replace gave %v and Copy %v, leaving:\n%s", replaceErr, copyErr, soul)
	}
}
