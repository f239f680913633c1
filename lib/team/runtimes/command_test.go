package runtimes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/text"
)

func TestParse(t *testing.T) {
	for _, c := range []struct{ route, command, want string }{
		{"claude", "claude -c", "claude [] [] [claude -c]"},
		{"claude", "/opt/codex -m x", "codex [] [] [/opt/codex -m x]"},
		{"", "env A=1 B=x=y claude -c", "claude [A=1 B=x=y] [] [claude -c]"},
		{"", "env A=1 termlings builtin", "builtin [A=1] [] [builtin]"},
		{"", "env A=1 ./bot.sh", "env [] [] [env A=1 ./bot.sh]"},
		{"", "nice claude", "nice [] [] [nice claude]"},
		{"claude", "env -u A claude -c", "claude [] [env -u A] [claude -c]"},
		{"claude", "env A=1 mise exec node@22 -- claude -c", "claude [A=1] [mise exec node@22 --] [claude -c]"},
		{"claude", "mise exec claude@2 -- claude -c", "claude [] [mise exec claude@2 --] [claude -c]"},
		{"claude", "npx -y @anthropic-ai/claude-code@2.1.0 -c", "claude [] [npx -y] [@anthropic-ai/claude-code@2.1.0 -c]"},
		{"builtin", "nice termlings builtin -model x", "builtin [] [nice] [builtin -model x]"},
		{"codex", "./start.sh -m x", "codex [] [] [./start.sh -m x]"},
		{"codex", "sh start.sh -c x=1", "codex [] [sh] [start.sh -c x=1]"},
		{"claude", `bash -lc 'nvm use 22; claude "$@"'`, `claude [] [bash -lc nvm use 22; claude "$@"] [claude]`},
		{"claude", `sh -c 'claude "$@"' sh -c`, `claude [] [sh -c claude "$@"] [sh -c]`},
		{"claude", `sh -c claude`, "the shell's script would drop the arguments that give claude its context"},
	} {
		words, _ := text.Fields(c.command)
		parsed, err := Parse(words, For(c.route))
		got := fmt.Sprint(parsed.Name(), " ", parsed.Env, parsed.Wrapper, parsed.Words)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s under %q: got %s", c.command, c.route, got)
		}
	}
}

// Whatever the words, there is a program, and the user's last word is not lost.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"env A=1", "env A=1 termlings claude", "sh -c $@", "x claude@1 -- claude", "- -", "@"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, command string) {
		words := strings.Split(command, " ")
		c, err := Parse(slices.Clone(words), claude())
		if err == nil && (len(c.Words) == 0 || !slices.Contains(slices.Concat(c.Wrapper, c.Words), words[len(words)-1])) {
			t.Errorf("%q became %q and %q", words, c.Wrapper, c.Words)
		}
	})
}
