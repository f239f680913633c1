package apps

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/environ"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const plainManifest = `{"program": ["run"], %s "commands": [{"name": %q, "summary": "s", "actions": [{"name": "go", "summary": "s"}]}]}`

func withOwn(t *testing.T, manifests map[string]string) workspace.Dir {
	ws := workspace.Dir(t.TempDir())
	for id, manifest := range manifests {
		os.MkdirAll(ws.Path(OwnFolder, id), 0o777)
		os.WriteFile(ws.Path(OwnFolder, id, "run"), nil, 0o777)
		if err := os.WriteFile(ws.Path(OwnFolder, id, ManifestName), []byte(manifest), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return ws
}

func TestFaultsOfAManifest(t *testing.T) {
	for fields, want := range map[string]string{
		``: "",
		`"env": ["SHOP_*", "GITHUB_TOKEN"], "hosts": ["*.example.com"], "due": {"command": ["shop"]},`: "",
		`"id": "task",`:                 "the folder is",
		`"operatorOnyl": true,`:         "unknown field",
		`"Dir": "/",`:                   "unknown field",
		`"required": true,`:             "only for built-in",
		`"env": ["*"],`:                 "neither a name",
		`"env": ["S*"],`:                "neither a name",
		`"env": ["META_*"],`:            "built-in ads",
		`"env": ["STRIPE_API_KEY"],`:    "built-in finance",
		`"env": ["ANTHROPIC_API_KEY"],`: "a model",
		`"env": ["LD_PRELOAD"],`:        "the system",
		`"hosts": ["*"],`:               "name each",
		`"brief": "tasks",`:             "brief must be",
		`"mcp": {"server": {}},`:        "either program or mcp",
		`"due": {"command": ["task"]},`: "own commands",
		`"due": {"command": ["shop"], "watch": ["store/shop/../tasks"]},`:  "not within",
		`"slashCommands": [{"name": "x", "command": ["trust", "--yes"]}],`: "app's own",
		`"slashCommands": [{"name": "task", "command": ["shop"]}],`:        "built-in task",
		`"slashCommands": [{"name": "land", "command": ["shop"]}],`:        "the console",
	} {
		m := parseOwn("/apps/shop", fmt.Appendf(nil, plainManifest, fields, "shop"))
		if (want == "") != (m.Damage == nil) || want != "" && !strings.Contains(m.Damage.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, m.Damage, want)
		}
	}
}

func TestNoAppTakesWhatIsAnothers(t *testing.T) {
	ws := withOwn(t, map[string]string{
		"a":     fmt.Sprintf(plainManifest, `"env": ["SHOP_*"],`, "a"),
		"b":     fmt.Sprintf(plainManifest, `"env": ["SHOP_KEY"],`, "b"),
		"c":     fmt.Sprintf(plainManifest, "", "c"),
		"d":     fmt.Sprintf(plainManifest, "", "c"),
		"e":     fmt.Sprintf(plainManifest, "", "spawn"),
		"fine":  fmt.Sprintf(plainManifest, "", "fine"),
		"task":  fmt.Sprintf(plainManifest, "", "g"),
		"tasks": fmt.Sprintf(plainManifest, "", "h"),
	})
	os.Rename(withOwn(t, map[string]string{"x": fmt.Sprintf(plainManifest, "", "x")}).Path(OwnFolder, "x"), ws.Path("elsewhere"))
	os.Symlink("../elsewhere", ws.Path(OwnFolder, "x"))
	set, err := Resolve(ws, roster.Member{Kind: roster.Human})
	if want := append(IDs(""), "fine"); err != nil || !slices.Equal(set.Enabled(), want) {
		t.Errorf("got %v, %v", set.Enabled(), err)
	}
	if !environ.Matches(Claims(ws), "SHOP_OTHER") {
		t.Error("the keys of a damaged app are no longer kept from agents")
	}
}

func TestWhatTermlingsUsesIsReserved(t *testing.T) {
	inStore := regexp.MustCompile(`(?:Path\("store"|\bStore), "([a-z-]+)"|"store/([a-z-]+)[/"]`)
	var names []string
	for _, top := range []string{"../../../cmd", "../../../lib"} {
		filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
			if filepath.Dir(path) == "../../../cmd" {
				names = append(names, entry.Name())
			} else if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				source, _ := os.ReadFile(path)
				for _, match := range inStore.FindAllStringSubmatch(string(source), -1) {
					names = append(names, match[1]+match[2])
				}
			}
			return nil
		})
	}
	if !slices.Contains(names, "message-queue") || !slices.Contains(names, "spawn") {
		t.Fatalf("found only %v", names)
	}
	for _, name := range names {
		if CheckName(name) == nil {
			t.Errorf("an app could be named %s; add that to storeNames or reservedNames", name)
		}
	}
	for _, preset := range modelconfig.Presets() {
		for _, key := range preset.KeyVariables {
			if checkKey(key) == nil && !environ.Matches(Claims(""), key) {
				t.Errorf("an app could claim %s", key)
			}
		}
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(fmt.Sprintf(plainManifest, `"env": ["SHOP_*"], "due": {"command": ["shop"]},`, "shop"))
	f.Add(`{"mcp": {"who": "agent", "server": {"url": "https://example.com/${PART}"}}}`)
	f.Add(`{"mcp": {}, "commands": []}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		m := parseOwn("/apps/shop", []byte(manifest))
		if m.ID != "shop" || m.Dir != "/apps/shop" || m.Required || m.Open != nil || (m.Damage == nil) != (len(m.Commands) > 0) {
			t.Errorf("got %+v", m)
		}
	})
}
