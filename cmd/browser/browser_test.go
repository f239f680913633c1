package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"termlings/cmd/browser/internal/page"
)

func TestPartsFitTheirBudgetAndMakeUpTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	words := func(most int) string {
		return strings.Repeat([]string{"a", "茶", `"`, "\x1b"}[random.IntN(4)], random.IntN(most))
	}
	for range 40 {
		whole := view{Title: words(140), URL: words(3000), Text: words(bodyText)}
		for i := range 1 + random.IntN(25) {
			whole.Nodes = append(whole.Nodes, page.Node{Ref: fmt.Sprint("r", i), Role: "combobox", Tag: "select", Interactive: true, Text: words(140), Options: []string{words(140)}})
		}
		for _, render := range []func(view) string{view.tree, view.json} {
			budget := minTokens + random.IntN(random.IntN(2000)+1)
			for offset := 0; offset < len(whole.Nodes); {
				part := whole.fit(offset, budget, render)
				if used := tokens(render(part)); used > budget || len(part.Nodes) == 0 || part.Nodes[0].Ref != fmt.Sprint("r", offset) {
					t.Fatalf("%d tokens of %d, from %d: %s", used, budget, offset, render(part))
				}
				offset += len(part.Nodes)
				if offset+part.Omitted != len(whole.Nodes) || part.Omitted > 0 && part.Next != offset {
					t.Fatalf("after %d: %+v", offset, part)
				}
			}
		}
	}
}

func TestFill(t *testing.T) {
	values := map[string]string{"q": "a b&c=d#{q}", "path": "x/y", "url": "http://a.test/?b=c"}
	for address, wanted := range map[string]string{
		"https://a.test/{path}?q={q}": "https://a.test/x/y?q=a%20b%26c%3Dd%23%7Bq%7D",
		"{url}&d={path}":              "http://a.test/?b=c&d=x/y",
		`https://a.test/?j={"a":1}{`:  `https://a.test/?j={"a":1}{`,
		"https://a.test/{missing}":    "",
	} {
		if got, _ := fill(address, func(key string) (string, bool) { value, found := values[key]; return value, found }); got != wanted {
			t.Errorf("%s: got %s", address, got)
		}
	}
}

func TestLoginSign(t *testing.T) {
	for text, wanted := range map[string]bool{"Please Sign-In.": true, "LOG\nIN": true, "A blog in the design industry": false, "Sign out": false} {
		if got := loginSign(page.Content{Text: text}); (got != "") != wanted {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestCheckFilter(t *testing.T) {
	for filter, allowed := range map[string]bool{
		`.env | {env: .include} | select(. == "import \" env")`: true,
		"env.HOME": false, "[$ENV]": false, `import "a" as $a; $a`: false, `include"a";.`: false, " ": false,
	} {
		if err := checkFilter(filter); (err == nil) != allowed {
			t.Errorf("%s: %v", filter, err)
		}
	}
}

// These filters skip checkFilter, which is only for the wording.
func TestJQHasOnlyItsInput(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("needs jq")
	}
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("HOME", folder)
	t.Setenv("KEY", "classified")
	for name, content := range map[string]string{"data.json": `"classified"`, "code.jq": `module {a: "classified"}; def f: "classified";`, ".jq": `def f: "classified";`} {
		os.WriteFile(filepath.Join(folder, name), []byte(content), 0o666)
	}
	run := func(filter string, limit time.Duration) string {
		argv, _ := jqCommand(filter)
		output, err := runBounded(argv, `{"a": [1, 2]}`, limit)
		if err != nil {
			return "error: " + err.Error()
		}
		return string(output)
	}
	for filter, wanted := range map[string]string{
		".a # a comment": "[1,2]", ".a[]": "[1,2]", "empty": "[]", "-1": "-1",
		"[env.KEY, $ENV.KEY]": "[null,null]",
		fmt.Sprintf(`import "data" as $d {search: %q}; $d`, folder): "error",
		fmt.Sprintf(`include "code" {search: %q}; f`, folder):       "error",
		`"code" | modulemeta`:       "error",
		"f":                         "error",
		"--version":                 "error",
		`range(1e9) | "a" * 100000`: "error: it printed more than",
	} {
		if got := run(filter, time.Minute); !strings.HasPrefix(got, wanted) || strings.Contains(got, "classified") {
			t.Errorf("%s: got %.200s", filter, got)
		}
	}
	if got := run(`reduce range(30) as $i ("a"; . + .) | length`, time.Minute); runtime.GOOS == "linux" && !strings.Contains(got, "memory") {
		t.Errorf("a string of 1 GiB gave %s", got)
	}
	if got := run("def f: f; f", 100*time.Millisecond); !strings.Contains(got, "it ran for more than") {
		t.Error(got)
	}
}
