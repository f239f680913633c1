package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/jsonx"
)

func TestAToolsRuleIsForTheToolThatIsCalledInTheEnd(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	g := &Gate{Box: &Box{Warn: func(text string) { t.Error(text) }}, Rules: RulesOf(sessionlog.Session(t.TempDir()), t.TempDir())}
	g.SetMode(Default)
	var asked []string
	for _, call := range []string{"read 1", "read 2", "erase 1", " 1", " 2", " 2"} {
		tool, _, _ := strings.Cut(call, " ")
		_, err := g.Authorize(t.Context(), tools.CallsOut, &tools.Action{Command: call, Tool: tool}, nil, func(context.Context, Question) (Answer, error) {
			asked = append(asked, call)
			return Answer{Allow: true, Always: true}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(asked, []string{"read 1", "erase 1", " 1", " 2"}) {
		t.Errorf("asked about %q", asked)
	}
}

func TestWhatAScriptLacks(t *testing.T) {
	rules := []Rule{{Prefix: "go test"}, {Command: "cd web"}, {Command: "a >b"}, {}, {Prefix: "ls", Unknown: jsonx.Object{}}}
	rules[4].Unknown.Set("only", []byte(`"on Mondays"`))
	for script, want := range map[string]string{
		"cd web && go   test ./...":     "[]",
		"a >b":                          "[]",
		"go testify":                    "[go testify …]",
		"cd web/..; go vet a; go vet b": "[cd web/.. go vet …]",
		"go test $(x)":                  "[go test $(x)]",
		"ls -l":                         "[ls …]",
	} {
		if got := fmt.Sprint(lacking(rules, script)); got != want {
			t.Errorf("%q lacks %s", script, got)
		}
	}
}
