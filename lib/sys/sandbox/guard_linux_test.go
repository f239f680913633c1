package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

// Two sandboxes share a tree. The idle one's guard takes the other's change for
// the user's, and must not bring it back once it has been undone.
func TestAGuardDoesNotRestoreWhatAnotherHasUndone(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	path := filepath.Join(dir, ".envrc")
	os.WriteFile(path, []byte("the user's"), 0o666)
	defaults := Defaults{ProjectSettings: []string{".envrc"}, SetAside: t.TempDir()}
	var guards [2]*guard
	for i := range guards {
		p, err := NewPolicy(defaults, Options{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		guards[i] = p.newGuard(&job{breach: func(string) {}}, func(string) bool { return false })
		guards[i].writes = newWrites(func() {})
	}
	busy, idle := guards[0], guards[1]
	busy.writes.(*writes).begin()
	os.WriteFile(path, []byte("planted"), 0o666)
	if idle.look() {
		t.Fatal("the idle guard undid a change that it could not tell from the user's")
	}
	if !busy.look() {
		t.Fatal("the busy guard let the change stay")
	}
	idle.writes.(*writes).begin()
	idle.look()
	if content, _ := os.ReadFile(path); string(content) != "the user's" {
		t.Errorf("the file holds %q", content)
	}
}
