package guard

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"termlings/lib/sys/disk"
	"termlings/lib/team/confine"
)

// The names in a random tree: ordinary ones, and the parts of guarded ones.
var (
	parts        = []string{"a", "a", "b", "b", "c", ".github", "workflows", ".vscode", ".envrc"}
	guardedNames = []string{".github/workflows", ".vscode", ".envrc"}
)

func randomPath(random *rand.Rand, from []string) string {
	path := make([]string, 1+random.IntN(3))
	for i := range path {
		path[i] = from[random.IntN(len(from))]
	}
	return strings.Join(path, "/")
}

// plant fills top with files and links, and returns their paths and the links' targets.
func plant(top string, random *rand.Rand) (entries []string, links map[string]string) {
	links = map[string]string{}
	for range 14 {
		path := randomPath(random, parts)
		if slices.ContainsFunc(entries, func(old string) bool {
			return strings.HasPrefix(path+"/", old+"/") || strings.HasPrefix(old, path+"/")
		}) {
			continue
		}
		entries = append(entries, path)
		full := filepath.Join(top, path)
		os.MkdirAll(filepath.Dir(full), 0o777)
		switch random.IntN(6) {
		case 0:
			links[path] = randomPath(random, append([]string{"..", "..", "."}, parts...))
		case 1:
			links[path] = top + "/" + randomPath(random, parts)
		case 2:
			links[path] = strings.Repeat("../", strings.Count(path, "/")) + entries[random.IntN(len(entries))]
		default:
			os.WriteFile(full, []byte(path), 0o666)
			continue
		}
		os.Symlink(links[path], full)
	}
	return entries, links
}

// reachable asks the kernel what a tool would read by a guarded name, from any
// directory. It returns the content by the path that was opened.
func reachable(top string, entries []string) map[string]string {
	found := map[string]string{}
	var read func(path string, depth int)
	read = func(path string, depth int) {
		if content, err := os.ReadFile(path); err == nil {
			found[path] = string(content)
		}
		below, _ := os.ReadDir(path)
		for _, entry := range below {
			if depth > 0 {
				read(path+"/"+entry.Name(), depth-1)
			}
		}
	}
	seen := map[string]bool{}
	for _, dir := range entries {
		for dir != "." && !seen[filepath.Dir(dir)] {
			dir = filepath.Dir(dir)
			seen[dir] = true
			for _, name := range guardedNames {
				read(top+"/"+dir+"/"+name, 3)
			}
		}
	}
	return found
}

// Whatever the guard lets through must not matter to any guarded name.
func TestZoneHoldsWhatGuardedNamesLeadTo(t *testing.T) {
	const trees = 200
	deep := filepath.Join(disk.Resolve(t.TempDir()), strings.Repeat("up/", 20)) // so that no link leads out
	free := 0
	heldByLinks := 0
	for seed := range uint64(trees) {
		top := filepath.Join(deep, "top")
		os.RemoveAll(top)
		entries, links := plant(top, rand.New(rand.NewPCG(seed, 0)))
		z := newZone(top, links)
		z.followLinks()
		byName := newZone(top, nil)
		before := reachable(top, entries)
		for _, entry := range entries {
			if !z.holds(entry) {
				free++
				os.Remove(filepath.Join(top, entry))
			} else if !byName.holds(entry) {
				heldByLinks++
			}
		}
		if after := reachable(top, entries); !maps.Equal(before, after) {
			t.Fatalf("seed %d: among %q with the links %q, removing what is not guarded turns\n%q into\n%q", seed, entries, links, before, after)
		}
	}
	if free < trees/2 || heldByLinks < trees/10 {
		t.Errorf("%d entries are free and %d are held through links, which is too few to tell", free, heldByLinks)
	}
}

func FuzzFold(f *testing.F) {
	for _, path := range []string{"", "a//B/./c", "../.GIT. /x", ".ſ\u200dK\u212a", "\xff/ . "} {
		f.Add(path)
	}
	z := newZone("/top", nil)
	f.Fuzz(func(t *testing.T, path string) {
		folded := fold(path)
		for _, same := range []string{folded.String(), strings.ToUpper(path), "./" + path + "/\u200d"} {
			if !slices.Equal(fold(same), folded) {
				t.Fatalf("%q folds to %q, but %q to %q", path, folded, same, fold(same))
			}
		}
		if inside := path + "/.VSCode. /" + path; !z.holds(inside) {
			t.Fatalf("%q is not guarded", inside)
		}
	})
}

func TestWhatIsProtectedInPlaceNeedsApproval(t *testing.T) {
	z := newZone("/top", nil)
	for _, kind := range confine.RunUnasked() {
		if kind.InPlace == "" {
			t.Errorf("nothing of %s is protected in place", kind.Patterns)
		}
	}
	names := confine.GuardedNames()
	for _, pattern := range slices.Concat(names.Settings, names.OfRepository) {
		for _, dir := range []string{"", "sub/deep/"} {
			if file := dir + strings.ReplaceAll(pattern, "*", "chosen"); !z.holds(file) {
				t.Errorf("%s lands without approval", file)
			}
		}
	}
}
