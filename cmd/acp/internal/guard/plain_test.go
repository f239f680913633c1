package guard

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

func TestPlain(t *testing.T) {
	for script, want := range map[string]string{
		"go test ./...":                          `[["go" "test" "./..."]]`,
		"a 'x; $y' \"z z\"|b&&c||d;e\nf 2>&1 -v": `[["a" "'x; $y'" "\"z z\""] ["b"] ["c"] ["d"] ["e"] ["f" "-v"]]`,
		"make >/dev/null 2>/dev/null":            `[["make"]]`,
	} {
		if commands, ok := Plain(script); !ok || fmt.Sprintf("%q", commands) != want {
			t.Errorf("%q gave %q", script, commands)
		}
	}
	for _, script := range []string{
		"", ";", "a $(b)", "a `b`", `a "$b"`, "a \"`b`\"", "a $b", "a >b", "a <b", "a >/dev/null.x", "a 2>&12", "a <(b)", "a & b", "a &>b", "a |& b", "(a)", "{ a; }",
		"A=1 a", "a 'b", `a "b`, `a \; b`, `a "\"; b"`, "a #'\nb\n'", "a <<E\nb\nE", "if a; then b; fi", "! a", "'a' b", "a* b", "a {b,c}", "a\rb", "a\x00", "a \xff",
	} {
		if commands, ok := Plain(script); ok {
			t.Errorf("%q passed as %q", script, commands)
		}
	}
}

func TestPrefix(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./...": "go test", "pytest -x a.py": "pytest", "./gradlew build": "./gradlew", "npm run build -- -w": "npm run build", "gh pr view 3": "gh pr view",
		"git": "", "git -c a=b push": "", "git config a b": "", "npm run": "", "uv run python a": "", "docker compose run a": "", "docker run -it a": "",
		"uv run python3 a": "", "npx node a": "", "yarn bash": "", "pipenv run python3.12 a": "", "flock a b": "", "/usr/bin/time a": "", "nodejs a": "",
		"python3.12 a.py": "", "/usr/bin/env a": "", "sudo ls": "", "rm a": "", "cd a": "", ". a": "",
	} {
		if got := strings.Join(Prefix(strings.Fields(command)), " "); got != want {
			t.Errorf("%q gave %q, not %q", command, got, want)
		}
	}
}

// TestPlainAgreesWithTheShell has the shell run random scripts in which no program exists.
func TestPlainAgreesWithTheShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("needs bash")
	}
	pieces := strings.Split("aa,aa,bb,bb, , , , ,;,\n,',',\",\",\\,#,$,`,(,),=,2>&1,>/dev/null,é,{,}", ",")
	r := rand.New(rand.NewPCG(1, 2))
	script, want := "PATH=/nowhere; command_not_found_handle() { echo \"$1 $#\" >&3; }; exec 3>&1\n", ""
	for found := 0; found < 200; {
		var random string
		for range 2 + r.IntN(10) {
			random += pieces[r.IntN(len(pieces))]
		}
		commands, ok := Plain(random)
		if !ok || strings.Contains(strings.ReplaceAll("\n"+random, " ", ""), "\n;") || strings.Contains(strings.ReplaceAll(random, " ", ""), ";;") {
			continue // or the shell finds an empty command, and runs nothing
		}
		found++
		script += "eval " + text.Quote(random) + "\n"
		for _, words := range commands {
			want += fmt.Sprintln(words[0], len(words))
		}
	}
	cmd := exec.Command(bash, "-c", script)
	cmd.Dir = t.TempDir()
	got, _ := cmd.Output()
	if len(got) == 0 {
		t.Skip("this bash has no command_not_found_handle")
	}
	if string(got) != want {
		t.Errorf("the shell ran\n%s\nand not\n%s", got, want)
	}
}

func FuzzPlain(f *testing.F) {
	f.Add("a 'b; c' \"d\" | e 2>&1 && f")
	f.Fuzz(func(t *testing.T, script string) {
		commands, ok := Plain(script)
		if !ok {
			return
		}
		lenient, _ := parse(script)
		if len(lenient) != len(commands) {
			t.Fatalf("%q has %d commands for the guard, and %d here", script, len(lenient), len(commands))
		}
		for i, words := range commands {
			Prefix(words)
			if lenient[i].inner != nil || lenient[i].words[0] != words[0] {
				t.Fatalf("%q is %+v for the guard, and %q here", script, lenient[i], words)
			}
		}
	})
}
