package prompt

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"termlings/lib/sys/disk"
)

// promptOf returns the prompt for a project with those files, of which "secret" is hidden.
func promptOf(t *testing.T, files map[string]string) string {
	t.Setenv("HOME", t.TempDir())
	dir := t.TempDir()
	for name, content := range files {
		if err := disk.Write(filepath.Join(dir, name), []byte(content), disk.Disposable); err != nil {
			t.Fatal(err)
		}
	}
	return Session{Dir: dir, Readable: func(path string) bool { return filepath.Base(path) != "secret" }}.Build()
}

func occurs(t *testing.T, prompt string, counts map[string]int) {
	t.Helper()
	for words, want := range counts {
		if got := strings.Count(prompt, words); got != want {
			t.Errorf("%q occurs %d times, not %d", words, got, want)
		}
	}
}

func TestStandingInstructions(t *testing.T) {
	occurs(t, promptOf(t, map[string]string{
		"AGENTS.md":         "shared-rule",
		"CLAUDE.md":         "@AGENTS.md\nclaude-rule, see @docs/style.md. Not `@quoted` or @secret or @nobody\n```\n@quoted\n```",
		".claude/CLAUDE.md": "shared-rule\n",
		"CLAUDE.local.md":   "local-rule",
		"docs/style.md":     "style-rule @../CLAUDE.md",
		"quoted":            "quoted-rule",
		"secret":            "secret-rule",
	}), map[string]int{"shared-rule": 1, "claude-rule": 1, "local-rule": 1, "style-rule": 1, "quoted-rule": 0, "secret-rule": 0})
}

func TestManualSkillsAreNotOffered(t *testing.T) {
	occurs(t, promptOf(t, map[string]string{
		".claude/skills/deploy/SKILL.md":           "---\ndescription: to-production\ndisable-model-invocation: true\n---\n",
		".claude/skills/wipe/SKILL.md":             "wipes-all",
		".claude/skills/wipe/agents/openai.yaml":   "policy:\n  allow_implicit_invocation: false\n",
		".agents/skills/docs/proofreader/SKILL.md": "checks-spelling",
	}), map[string]int{"to-production": 0, "deploy": 0, "wipes-all": 0, "checks-spelling": 1, "/.claude/skills.": 1})
}

func TestSkillsKeepToTheirBudget(t *testing.T) {
	bare := len(promptOf(t, nil))
	for count, wanted := range map[int]string{5: "the end", 25: "long long", 1237: " more)"} {
		files := map[string]string{}
		for i := range count {
			files[fmt.Sprintf(".agents/skills/skill-%d/SKILL.md", i)] = strings.Repeat("long ", 140) + "the end"
		}
		prompt := promptOf(t, files)
		if len(prompt)-bare > skillsBudget+400 || !strings.Contains(prompt, wanted) {
			t.Errorf("%d skills take %d bytes, or lack %q", count, len(prompt)-bare, wanted)
		}
	}
}

func FuzzImports(f *testing.F) {
	f.Add("@a `@b`\n```\n@c")
	f.Fuzz(func(t *testing.T, markdown string) {
		for _, path := range imports(markdown) {
			if !strings.Contains(markdown, "@"+path) {
				t.Error(path)
			}
		}
	})
}
