package skills

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

func TestFind(t *testing.T) {
	root := t.TempDir()
	t.Setenv("HOME", root+"/home")
	for path, content := range map[string]string{
		"project/.agents/skills/deploy":        "---\nname: Deploy\ndescription: Deploy steps: build, then ship\n---\n",
		"project/.agents/skills/broken":        "---\nname: never closed\n",
		"project/.claude/skills/deploy":        "---\ndescription: shadowed\n---\n",
		"project/.claude/skills/folded":        "\ufeff---\r\ndescription: >\r\n  two\r\n  lines\r\n---\r\n",
		"home/.agents/skills/plain":            "# Plain\n\nThe first\nparagraph.\n\nThe second.\n",
		"elsewhere/linked":                     "---\ndescription: 'through a link'\n---\n",
		"home/.claude/skills/ops/ship":         "---\ndescription: in a category\ndisable-model-invocation: true # by hand\n---\n",
		"home/.claude/skills/ops/ship/example": "part of a skill",
		"home/.claude/skills/web/ship":         "of the same name",
	} {
		if err := disk.Write(filepath.Join(root, path, "SKILL.md"), []byte(content), disk.Disposable); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(root+"/elsewhere/linked", root+"/home/.claude/skills/linked"); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("..", root+"/home/.claude/skills/ops/loop"); err != nil {
		t.Fatal(err)
	}
	var got, warnings []string
	diag.Divert(func(line string) { warnings = append(warnings, line) })
	defer diag.Divert(nil)
	for _, s := range Find(Conventional(root + "/project")) {
		got = append(got, strings.Join([]string{s.ID, s.Source, s.Name, s.Description}, "|"))
		if s.Manual != (s.Slug == "ops/ship") {
			t.Errorf("%s: manual is %v", s.Slug, s.Manual)
		}
	}
	want := []string{
		"project:deploy|agents|Deploy|Deploy steps: build, then ship", "project:folded|claude|folded|two lines",
		"personal:plain|agents|plain|The first paragraph.", "personal:linked|claude|linked|through a link",
		"personal:ops/ship|claude|ship|in a category", "personal:web/ship|claude|ship|of the same name",
	}
	if !slices.Equal(got, want) || len(warnings) != 1 || !strings.Contains(warnings[0], "broken/SKILL.md:1") {
		t.Errorf("got %q with warnings %q", got, warnings)
	}
}
