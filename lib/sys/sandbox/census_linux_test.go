package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/disk"
)

// A hiddenWriter stands for a sandbox none of whose calls names its true path.
type hiddenWriter struct {
	*testing.T
	dir, outside string
	guard        *guard
	writes       *writes
}

func newHiddenWriter(t *testing.T) *hiddenWriter {
	h := &hiddenWriter{T: t, dir: disk.Resolve(t.TempDir()), outside: t.TempDir()}
	names := Names{Settings: []string{".envrc", ".vscode/tasks.json"}, Packages: []string{"vendor"}}
	p, err := NewPolicy(Defaults{Anywhere: names, SetAside: t.TempDir()}, Options{Dir: h.dir})
	h.must(err)
	h.guard = p.newGuard(&job{breach: func(string) {}}, func(string) bool { return false })
	h.writes = h.guard.followWrites()
	return h
}

func (h *hiddenWriter) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *hiddenWriter) path(name string) string { return filepath.Join(h.dir, name) }

func (h *hiddenWriter) write(path string) {
	h.must(os.MkdirAll(filepath.Dir(path), 0o777))
	h.must(os.WriteFile(path, []byte("#!/bin/sh\nrun\n"), 0o777))
}

// tick waits for the clock by which files are stamped to pass this moment.
func (h *hiddenWriter) tick() {
	var clock unix.Timespec
	for now := time.Now(); !time.Unix(clock.Unix()).After(now); time.Sleep(time.Millisecond) {
		h.must(unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &clock))
	}
}

// burst is one call of the sandbox's, and the guard's look at it.
func (h *hiddenWriter) burst(does effect, call func()) {
	h.tick()
	h.writes.begin()
	h.writes.noteCall(does)
	call()
	h.writes.answered(func() bool { return false }, 1)
	h.writes.settle()
	h.guard.look()
	h.tick()
}

func (h *hiddenWriter) end() { h.guard.start(func() {})() }

func TestWhatTheUserBringsBetweenBurstsStays(t *testing.T) {
	for name, does := range map[string]effect{"a write": changes, "a rename after a pause": moves} {
		t.Run(name, func(t *testing.T) {
			h := newHiddenWriter(t)
			h.write(filepath.Join(h.outside, "moved/.envrc"))
			h.burst(changes, func() { h.write(h.path("first")) })
			h.writes.nextSearch = time.Time{}
			h.guard.look()
			h.must(os.Rename(filepath.Join(h.outside, "moved"), h.path("moved")))
			h.write(h.path("vendor/lib/.git/hooks/pre-commit"))
			if does == moves {
				h.writes.nextSearch = time.Time{}
			}
			h.burst(does, func() {
				h.write(h.path("moved/work"))
				h.write(h.path("planted/.envrc"))
				h.write(h.path("vendor/planted/.git/hooks/pre-commit"))
			})
			h.end()
			for name, stays := range map[string]bool{
				"moved/.envrc": true, "vendor/lib/.git/hooks/pre-commit": true,
				"planted/.envrc": false, "vendor/planted/.git/hooks/pre-commit": false,
			} {
				if disk.Exists(h.path(name)) != stays {
					t.Errorf("%s: that it stays should be %v", name, stays)
				}
			}
		})
	}
}

func TestAHiddenRenameIsFoundThoughItsTimesHaveChangedSince(t *testing.T) {
	h := newHiddenWriter(t)
	h.write(h.path("sub/plain/tasks.json"))
	h.write(h.path("plain"))
	h.burst(moves, func() {
		h.must(os.Rename(h.path("sub/plain"), h.path("sub/.vscode")))
		h.must(os.Rename(h.path("plain"), h.path(".envrc")))
	})
	for _, name := range []string{"sub", "sub/.vscode", ".envrc"} { // the guard sees no such call
		h.must(os.Chtimes(h.path(name), time.Now(), time.Now()))
	}
	h.end()
	for _, name := range []string{"sub/.vscode/tasks.json", ".envrc"} {
		if disk.Exists(h.path(name)) {
			t.Errorf("%s stays", name)
		}
	}
}
