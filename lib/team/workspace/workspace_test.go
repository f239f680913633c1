package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

// tree makes folders ("a/") and files ("a=content", with @ for the root).
func tree(t *testing.T, entries ...string) (root string) {
	t.Helper()
	root, err := disk.Physical(t.TempDir())
	for _, entry := range entries {
		name, content, isFile := strings.Cut(entry, "=")
		err = errors.Join(err, os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o755))
		if isFile {
			err = errors.Join(err, os.WriteFile(filepath.Join(root, name), []byte(strings.ReplaceAll(content, "@", root)), 0o644))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func worktree(main, top string, more ...string) []string {
	own := main + "/.git/worktrees/w"
	return append(more, top+"/.git=gitdir: @/"+own+"\n", own+"/commondir=../..\n", own+"/gitdir=@/"+top+"/.git\n")
}

func warnings(t *testing.T) *strings.Builder {
	var out strings.Builder
	diag.Divert(func(line string) { out.WriteString(line + "\n") })
	t.Cleanup(func() { diag.Divert(nil) })
	return &out
}

func TestFindFrom(t *testing.T) {
	const ws = "/.termlings/agents/"
	for _, c := range []struct {
		name        string
		entries     []string
		start, want string
		warns       bool
	}{
		{"a subfolder", []string{"p" + ws}, "p/a/b", "p", false},
		{"inside the workspace", []string{"p" + ws}, "p/.termlings/agents", "p", false},
		{"the nearest outside a repository", []string{"p" + ws, "p/a" + ws}, "p/a/b", "p/a", false},
		{"a stray in a repository", []string{"p/.git/HEAD=ref", "p" + ws, "p/a/.termlings/store/"}, "p/a/b", "p", true},
		{"below the top of a repository", []string{"p/.git/HEAD=ref", "p/a" + ws}, "p/a/b", "p/a", false},
		{"a repository of its own", []string{"p/.git/HEAD=ref", "p" + ws, "p/a/.git/HEAD=ref", "p/a" + ws}, "p/a/b", "p/a", false},
		{"above a repository", []string{"p" + ws, "p/a/.git/HEAD=ref"}, "p/a/b", "p", false},
		{"a home with only caches", []string{"home/.termlings/cache/", "home/.termlings/update-check.json={}"}, "home/p", "", false},
		{"a file of that name", []string{"p/.termlings=x"}, "p", "", false},
		{"a worktree with a checked-out copy", worktree("p", "w", "p"+ws, "w"+ws), "w/a", "p", false},
		{"a worktree inside the workspace", worktree("p", "p/.termlings/worktrees/pm", "p"+ws, "p/.termlings/worktrees/pm"+ws), "p/.termlings/worktrees/pm", "p", false},
		{"a worktree of a project in a subfolder", worktree("p", "w", "p/a"+ws), "w/a/b", "p/a", false},
		{"a worktree whose main tree has none", worktree("p", "w", "w"+ws), "w", "w", false},
		{"a .git file that nothing points back at", worktree("p", "w", "p"+ws, "x/.git=gitdir: @/p/.git/worktrees/w"), "x", "", false},
		{"worktrees that hold each other's main tree", worktree("a/m", "b", worktree("b/m", "a")...), "a", "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			root, warned := tree(t, c.entries...), warnings(t)
			got, err := FindFrom(filepath.Join(root, c.start))
			if c.want == "" && !errors.Is(err, ErrNotFound) || c.want != "" && got != Dir(filepath.Join(root, c.want, Name)) {
				t.Errorf("got %q, %v; want that of %q", got, err, c.want)
			}
			if strings.Contains(warned.String(), "ignoring") != c.warns {
				t.Errorf("the warnings are %q", warned)
			}
		})
	}
}

func TestTheVariableOutranksTheFolder(t *testing.T) {
	root := tree(t, "a/.termlings/agents/", "b/.termlings/agents/", "c/")
	t.Chdir(filepath.Join(root, "a"))
	for named, want := range map[string]string{"": "a", "../b/.termlings": "b", root + "/b/.termlings/": "b", "../c": "", "../none": ""} {
		t.Setenv("TERMLINGS_IPC_DIR", named)
		got, err := Find()
		if want == "" && !errors.Is(err, ErrNotFound) || want != "" && got.Project() != filepath.Join(root, want) {
			t.Errorf("%q: got %q, %v; want that of %q", named, got, err, want)
		}
	}
}

func TestUpdateConfigKeepsAndCompletes(t *testing.T) {
	ws := Dir(tree(t, `shop/.termlings/workspace.json={"x": 1, "apps": {"agents": {}, "defaults": {"crm": false}}}`) + "/shop/.termlings")
	if err := ws.UpdateConfig(func(*Config) error { return nil }); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(ws.ConfigPath())
	got := strings.Join(strings.Fields(string(data)), "")
	if !strings.HasPrefix(got, `{"version":2,"projectName":"shop","createdAt":1`) || !strings.HasSuffix(got, `"apps":{"defaults":{"crm":false},"agents":{}},"x":1}`) {
		t.Errorf("got %s", got)
	}
}

func TestANewerOrDamagedConfigIsLeftAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 99}`: "format version 99", "{\n\"apps\": {},\n}": "workspace.json:3:", "": "workspace.json:1:",
		"{\"apps\": {\"defaults\": {\n\"crm\": \"off\"}}}": "workspace.json:2:",
	} {
		ws := Dir(tree(t, "workspace.json="+content))
		_, readErr := ws.Config()
		for _, err := range []error{readErr, ws.UpdateConfig(func(*Config) error { return nil })} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", content, err, want)
			}
		}
		if after, _ := os.ReadFile(ws.ConfigPath()); string(after) != content {
			t.Errorf("%q became %q", content, after)
		}
	}
}

func TestEnviron(t *testing.T) {
	root := tree(t, ".env=T_PROJECT=1", ".termlings/.env=\ufeffT_SET=file\r\nexport T_BLANK='a b' # why\r\nT_TWICE=1\r\nT_TWICE=2\r\nT_UNSET=\r\nT_UNSET=2")
	t.Setenv("T_SET", "shell")
	t.Setenv("T_BLANK", "")
	env, err := Dir(filepath.Join(root, Name)).Environ()
	for key, want := range map[string]string{"T_SET": "shell", "T_BLANK": "a b", "T_TWICE": "1", "T_UNSET": "", "T_PROJECT": ""} {
		if got := env.Get(key); got != want || err != nil {
			t.Errorf("%s is %q, %v; want %q", key, got, err, want)
		}
	}
}

func TestGoal(t *testing.T) {
	for entry, want := range map[string]string{"other=": "", "GOAL.md=\ufeff\r\nShip\r\nit.\r\n": "Ship\nit."} {
		if got, err := Dir(tree(t, entry)).Goal(); got != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
