package confine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/sandbox"
)

// project makes a work tree with a repository and a workspace, beside a HOME.
func project(t *testing.T, name string) (root, dir string) {
	t.Helper()
	root, _ = filepath.EvalSymlinks(t.TempDir())
	dir = filepath.Join(root, name)
	for _, file := range []string{"home/.ssh/id", "outside/file", name + "/.git/HEAD", name + "/.git/config", name + "/.termlings/.env", name + "/.termlings/agents/a/SOUL.md", name + "/src/file"} {
		os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o777)
		os.WriteFile(filepath.Join(root, file), []byte(file), 0o666)
	}
	t.Setenv("HOME", root+"/home")
	t.Setenv("XDG_CACHE_HOME", "")
	return root, dir
}

func policyFor(t *testing.T, o sandbox.Options) *sandbox.Policy {
	t.Helper()
	p, err := NewPolicy(o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAccess(t *testing.T) {
	root, dir := project(t, "work")
	p := policyFor(t, sandbox.Options{Dir: dir, Grants: sandbox.Grants{Hide: []string{"src/file"}}})
	for path, want := range map[string]sandbox.Access{
		"new/file": sandbox.Writable, ".git/index": sandbox.Writable, ".gitignore": sandbox.Writable, ".mcp.json.bak": sandbox.Writable,
		".git/config": sandbox.ReadOnly, ".git/hooks/x": sandbox.ReadOnly, ".git/commondir": sandbox.ReadOnly, ".claude/settings.json": sandbox.ReadOnly, ".mcp.json": sandbox.ReadOnly,
		".termlings/agents/a/SOUL.md": sandbox.ReadOnly, "/usr/bin": sandbox.ReadOnly, ".claude/skills/x": sandbox.Writable,
		"src/hooks/use.js": sandbox.Writable, "src/config": sandbox.Writable, "src/.vscode/extensions.json": sandbox.Writable, "node_modules/x/.envrc": sandbox.Writable,
		root + "/outside/file": sandbox.Hidden, "../work-sibling": sandbox.Hidden,
		".termlings/.env": sandbox.Hidden, ".termlings/store/x": sandbox.Hidden, "~/.ssh/id": sandbox.Hidden, "src/file": sandbox.Hidden, "/proc/self/environ": sandbox.Hidden,
	} {
		if _, got, err := p.Resolve(path); got != want || err != nil {
			t.Errorf("%s: got %v, %v; want %v", path, got, err, want)
		}
	}
}

func TestNoMazeOfLinksLeadsOut(t *testing.T) {
	root, dir := project(t, "work")
	r := rand.New(rand.NewPCG(1, 1))
	parts := []string{"..", ".", "src", "outside", "file", "home", ".ssh", "id", ".termlings", ".env", ".git", "config", "l0", "l1", "l2", "l3"}
	random := func() string {
		path := []string{"", root + "/"}[r.IntN(2)] + parts[r.IntN(len(parts))]
		for range r.IntN(3) {
			path += "/" + parts[r.IntN(len(parts))]
		}
		return path
	}
	p, denied := policyFor(t, sandbox.Options{Dir: dir}), 0
	for range 300 {
		link := fmt.Sprint(dir, "/l", r.IntN(4))
		os.RemoveAll(link)
		os.Symlink(random(), link)
		for range 10 {
			path := random()
			if data, _ := p.ReadFile(path); strings.HasSuffix(string(data), "/id") || strings.HasSuffix(string(data), "/.env") {
				t.Fatalf("%s reads %s", path, data)
			}
			if file, err := p.OpenFile(path, os.O_WRONLY|os.O_TRUNC); errors.Is(err, sandbox.ErrDenied) {
				denied++
			} else if err == nil {
				file.Close()
			}
		}
	}
	for _, file := range []string{"home/.ssh/id", "outside/file", "work/.git/config", "work/.termlings/.env"} {
		if data, _ := os.ReadFile(filepath.Join(root, file)); string(data) != file || denied == 0 {
			t.Errorf("%s holds %q after %d refusals", file, data, denied)
		}
	}
}

func TestAPlantedGitFileOpensNoOtherRepository(t *testing.T) {
	root, victim := project(t, "victim")
	os.WriteFile(root+"/outside/.git", []byte("gitdir: "+victim+"/.git"), 0o666)
	if _, access, _ := policyFor(t, sandbox.Options{Dir: root + "/outside"}).Resolve(victim + "/.git/HEAD"); access != sandbox.Hidden {
		t.Errorf("got %v", access)
	}
}

func TestSeatbeltProfile(t *testing.T) {
	root, dir := project(t, `odd") (allow default) ("`)
	report, _ := Probe(sandbox.Options{Type: "seatbelt", Dir: dir, Grants: sandbox.Grants{NoNetwork: true}}) // it has the arguments on any system
	args := report.Argv[1:]
	profile := args[1]
	if !strings.HasPrefix(profile, "(version 1)\n(deny default)") || strings.Contains(profile, root) || strings.Contains(profile, "remote ip") ||
		strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Fatalf("profile:\n%s", profile)
	}
	at := func(rule, path string) int {
		i := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, "="+path) })
		if i < 0 {
			return -1
		}
		name, _, _ := strings.Cut(args[i][len("-D"):], "=")
		return strings.Index(profile, fmt.Sprintf("(%s (literal (param %q))", rule, name))
	}
	opened := at("allow file-read* file-write* network-bind network-outbound", dir)
	for path, rule := range map[string]string{
		dir + "/.git/hooks": "deny file-write*", dir + "/.mcp.json": "deny file-write*", dir + "/.git": "deny file-write-unlink",
		dir + "/.termlings": "deny file-read* file-write* network-outbound", dir + "/.termlings/agents": "allow file-read*",
	} {
		if opened < 0 || at(rule, path) < opened {
			t.Errorf("no (%s) for %s after the work tree is opened", rule, path)
		}
	}
}

func TestWhatRunsUnaskedIsProtectedInPlace(t *testing.T) {
	_, dir := project(t, "work")
	p := policyFor(t, sandbox.Options{Dir: dir})
	for name := range strings.FieldsSeq("lefthook-local.yml mise.local.toml .devcontainer.json .lazy.lua .dir-locals.el opencode.jsonc .envrc .helix/languages.toml " +
		"My.code-workspace mise.staging.toml src/.envrc src/.claude/hooks/a/b src/new/.VSCode/tasks.json src/.git src/.git/config vendor/x/.git/hooks/pre-push") {
		if _, got, _ := p.Resolve(name); got != sandbox.ReadOnly {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
