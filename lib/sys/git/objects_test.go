package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestObjectsReadWhatGitLists(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		repo := Repo{Dir: t.TempDir(), Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
		run := func(args ...string) string {
			output, err := repo.Run(append([]string{"-c", "user.name=T", "-c", "user.email=t@example.org"}, args...)...)
			if err != nil {
				t.Fatal(err)
			}
			return output
		}
		run("init", "--object-format="+format)
		run("commit", "--allow-empty", "-m", "first")
		for _, name := range []string{"a", "a b/c\nd", "deep/er/still"} {
			os.MkdirAll(filepath.Dir(filepath.Join(repo.Dir, name)), 0o777)
			os.WriteFile(filepath.Join(repo.Dir, name), []byte("in "+name), 0o666)
		}
		run("add", "-A")
		run("commit", "-m", "second\n\nparent "+strings.Repeat("0", 40))
		run("tag", "-m", "a tag", "v1")
		head := repo.Commit("HEAD")
		runs := 0
		objects := &Objects{CatFile: func(ids []string) string {
			runs++
			output, _ := repo.Feed(strings.Join(ids, "\n"), "cat-file", "--batch")
			return output
		}}
		entries, err := repo.Entries(head)
		if err != nil || len(entries) != 3 {
			t.Fatal(entries, err)
		}
		paths := []string{"a", "a b/c\nd", "deep/er/still", "a/below"}
		objects.LoadTrees(map[string][]string{head: paths, repo.Commit("HEAD~"): paths})
		loaded := runs
		for _, path := range paths {
			objects.EntryAt(head, path)
		}
		if loaded != 4 || runs != loaded {
			t.Errorf("%s: git ran %d times for commits and three levels, and %d times after that", format, loaded, runs-loaded)
		}
		for _, want := range entries {
			got, ok := objects.EntryAt(head, want.Path)
			content, _ := objects.Blob(got.ID)
			if !ok || got != want || content != "in "+want.Path || BlobID(content, head) != want.ID {
				t.Errorf("%s: got %v with %q, want %v", format, got, content, want)
			}
		}
		for _, missing := range []string{"b", "a/below", "deep/none/x"} {
			if got, ok := objects.EntryAt(head, missing); !ok || got != (Entry{}) {
				t.Errorf("%s: %s is %v, %v", format, missing, got, ok)
			}
		}
		if got := objects.Parents(head); !slices.Equal(got, []string{repo.Commit("HEAD~")}) {
			t.Errorf("%s: the parents are %v", format, got)
		}
		if got := objects.Parents(run("rev-parse", "v1")); !slices.Equal(got, []string{head}) {
			t.Errorf("%s: the tag names %v", format, got)
		}
	}
}

// Whatever git prints, only a content that hashes to an id is given for it.
func FuzzObjects(f *testing.F) {
	id := BlobID("true", "")
	f.Add(id+" blob 4\ntrue\n", "100644 a\x00"+strings.Repeat("i", 20))
	f.Add(id+" blob 6\nforged\n", "40000 a\x00short")
	f.Add(id+" missing\n"+id+" blob -1\n", "")
	f.Fuzz(func(t *testing.T, printed, tree string) {
		treeID := object{"tree", tree}.id(id)
		commit := object{"commit", "tree " + treeID + "\n"}
		genuine := fmt.Sprintf("%s tree %d\n%s\n%s commit %d\n%s\n", treeID, len(tree), tree, commit.id(id), len(commit.content), commit.content)
		objects := &Objects{CatFile: func([]string) string { return genuine + printed }}
		if content, ok := objects.Blob(id); ok && content != "true" {
			t.Errorf("the blob holds %q", content)
		}
		if entry, ok := objects.EntryAt(commit.id(id), "a"); !ok || entry.ID != "" && !strings.Contains(tree, " a\x00") {
			t.Errorf("the entry is %v, %v", entry, ok)
		}
	})
}
