package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"termlings/lib/sys/disk"
)

// Seatbelt reports no writes, so the guard has only the files' times to go by.
func TestAGuardThatSeesNoWritesSearchesAtTheEnd(t *testing.T) {
	dir := disk.Resolve(t.TempDir())
	write := func(name string) string {
		path := filepath.Join(dir, name)
		os.MkdirAll(filepath.Dir(path), 0o777)
		os.WriteFile(path, []byte("[core]\nfsmonitor = x\n"), 0o666)
		return path
	}
	stays := []string{write("old/.envrc")}
	names := Names{Settings: []string{".envrc", "*.code-workspace"}, Packages: []string{"node_modules"}}
	p, err := NewPolicy(Defaults{Anywhere: names, SetAside: t.TempDir()}, Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	g := p.newGuard(&job{breach: func(string) {}}, func(string) bool { return false })
	stop := g.start(func() {})
	for info, _ := os.Stat(write("clock")); !info.ModTime().After(g.since); info, _ = os.Stat(write("clock")) {
		time.Sleep(time.Millisecond)
	}
	stays = append(stays, write("node_modules/x/.envrc"), write("sub/config"))
	goes := []string{write("sub/.envrc"), write("My.code-workspace"), write("node_modules/x/.git/config")}
	stop()
	for _, path := range stays {
		if !disk.Exists(path) {
			t.Errorf("%s is gone", path)
		}
	}
	for _, path := range goes {
		if disk.Exists(path) {
			t.Errorf("%s stays", path)
		}
	}
}

// The guard asks for a file's size before it reads it.
func TestAFileThatIsFilledAsItIsReadDoesNotPassForEmpty(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".envrc")
	os.WriteFile(path, nil, 0o666)
	empty, err := os.Lstat(path)
	if err != nil {
		t.Fatal(err)
	}
	os.WriteFile(path, []byte("planted"), 0o666)
	taken := snapshot{}
	taken.addFile(path, empty)
	s := &suspects{guard: &guard{}}
	if harmless, _ := s.runsNothing(path, aSetting, file{}, taken[path]); harmless {
		t.Errorf("%q runs nothing", taken[path].Content)
	}
}
