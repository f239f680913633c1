package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMakeTempSweepsOnlyWhatWasLeft(t *testing.T) {
	root := t.TempDir()
	t.Setenv("TMPDIR", root)
	left, users := filepath.Join(root, tempPrefix+"123"), filepath.Join(root, tempPrefix+"notes")
	stays := map[string]bool{left: false, users: true}
	for dir := range stays {
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		dir, remove, err := MakeTemp()
		if err != nil {
			t.Fatal(err)
		}
		defer remove()
		stays[dir] = true
	}
	for dir, want := range stays {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: should stay: %v, but stat gives %v", dir, want, err)
		}
	}
}
