package sandbox

import (
	"fmt"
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
	defaults     Defaults
	guard        *guard
	writes       *writes
}

func newHiddenWriter(t *testing.T) *hiddenWriter {
	names := Names{Settings: []string{".envrc", ".vscode/tasks.json"}, Packages: []string{"vendor"}}
	defaults := Defaults{Anywhere: names, ProjectSettings: []string{".mcp.json"}, SetAside: t.TempDir()}
	return hiddenWriter{T: t, dir: disk.Resolve(t.TempDir()), outside: t.TempDir(), defaults: defaults}.another()
}

// another starts a sandbox in the same tree.
func (h hiddenWriter) another(protect ...string) *hiddenWriter {
	p, err := NewPolicy(h.defaults, Options{Dir: h.dir, Grants: Grants{Protect: protect}})
	h.must(err)
	h.guard = p.newGuard(&job{breach: func(string) {}}, func(string) bool { return false })
	h.writes = h.guard.followWrites()
	h.Cleanup(h.guard.releaseClaim)
	return &h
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
	h.writes.begin(1, true)
	h.writes.noteCall(does)
	call()
	h.writes.answered(1, nil)
	h.writes.rest()
	h.guard.look()
	h.tick()
}

func (h *hiddenWriter) end() { h.guard.start(func() {})() }

func TestWhatTheUserBringsBetweenBurstsStays(t *testing.T) {
	for name, does := range map[string]effect{"a write": opens, "a rename after a pause": moves} {
		t.Run(name, func(t *testing.T) {
			h := newHiddenWriter(t)
			h.write(filepath.Join(h.outside, "moved/.envrc"))
			h.burst(opens, func() { h.write(h.path("first")) })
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

func (h *hiddenWriter) put(name, content string) {
	h.must(os.MkdirAll(filepath.Dir(h.path(name)), 0o777))
	h.must(os.WriteFile(h.path(name)+".new", []byte(content), 0o666))
	h.must(os.Rename(h.path(name)+".new", h.path(name)))
}

// overwrite does all by which a sandbox could have its guard keep what is at name.
func (h *hiddenWriter) overwrite(name string) {
	h.burst(opens, func() {
		h.guard.rememberSettings()
		h.guard.suspects.touch(h.path(name), h.path(name))
		h.put(name, "another plant")
	})
	h.end()
}

func TestAHiddenPlantDoesNotBecomeTheUsersThroughASecondSandbox(t *testing.T) {
	for _, c := range []struct {
		name, users string
		// isUnfound means that only a search would find it, and the first guard has made none.
		isUnfound bool
	}{
		{name: ".mcp.json"},
		{name: ".mcp.json", users: "the user's"},
		{name: "sub/.envrc"},
		{name: "sub/.envrc", users: "the user's"},
		{name: "not \xff UTF-8/.envrc", users: "the user's"},
		{name: "sub/.envrc", isUnfound: true},
	} {
		for _, startsLate := range []bool{false, true} {
			t.Run(fmt.Sprint(c, startsLate), func(t *testing.T) {
				first := newHiddenWriter(t)
				if c.users != "" {
					first.put(c.name, c.users)
				}
				first = first.another()
				second := first.another()
				second.burst(opens, func() {})
				second.writes.nextSearch = time.Time{}
				second.guard.look()
				second.writes.nextSearch = time.Time{}
				launder := func() {
					first.tick()
					if startsLate {
						second = first.another()
					}
					second.overwrite(c.name)
				}
				first.burst(opens, func() {
					first.put(c.name, "planted")
					if !c.isUnfound {
						launder()
					}
				})
				if c.isUnfound {
					launder()
				}
				first.end()
				third := first.another()
				third.burst(opens, func() { third.put(c.name, "planted") })
				third.end()
				first.mustHold(c.name, c.users)
			})
		}
	}
}

func TestWhatTheUserSavesBetweenTheBurstsOfAnotherSandboxIsPutBack(t *testing.T) {
	for _, name := range []string{".mcp.json", "sub/.envrc", "new/.envrc"} {
		first := newHiddenWriter(t)
		first.put("sub/.envrc", "earlier")
		first.burst(moves, func() { first.put("sub/work", "") })
		first.put(name, "saved")
		first.another().overwrite(name)
		first.mustHold(name, "saved")
	}
}

func (h *hiddenWriter) mustHold(name, wanted string) {
	h.Helper()
	if content, _ := os.ReadFile(h.path(name)); string(content) != wanted {
		h.Errorf("%s holds %q, not %q", name, content, wanted)
	}
}

func TestWhatTheUserMovesBetweenTheBurstsOfAnotherSandboxIsPutBack(t *testing.T) {
	for _, isSeen := range []bool{false, true} {
		first := newHiddenWriter(t)
		first.put("sub/.envrc", "the user's")
		first.burst(moves, func() { first.put("work", "") })
		first.must(os.Rename(first.path("sub"), first.path("moved")))
		if isSeen {
			first.guard.look()
		}
		first.another().overwrite("moved/.envrc")
		first.mustHold("moved/.envrc", "the user's")
	}
}

func TestWhatOnlyTheSecondSandboxProtectsIsPutBack(t *testing.T) {
	first := newHiddenWriter(t)
	first.put("conf/keys", "the user's")
	first.burst(moves, func() { first.put("conf/work", "") })
	first.another("conf/keys").overwrite("conf/keys")
	first.mustHold("conf/keys", "the user's")
}

func TestAFileOfAnotherSandboxIsLeftToItsGuardIfOnlyOpened(t *testing.T) {
	first := newHiddenWriter(t)
	first.burst(opens, func() { first.put("new/.envrc", "a fixture") })
	second := first.another()
	second.burst(opens, func() { second.guard.suspects.touch(second.path("new/.envrc"), second.path("new/.envrc")) })
	second.end()
	first.mustHold("new/.envrc", "a fixture")
	first.end()
	first.mustHold("new/.envrc", "")
}

func TestAPlantThatOneGuardHasUndoneCannotBeRepeatedUnderAnother(t *testing.T) {
	first := newHiddenWriter(t)
	first.put(".mcp.json", "the user's")
	first = first.another()
	var second *hiddenWriter
	first.burst(opens, func() {
		first.put(".mcp.json", "planted")
		second = first.another()
		second.writes.begin(1, true)
	})
	first.end()
	second.put(".mcp.json", "planted")
	second.end()
	first.mustHold(".mcp.json", "the user's")
}

func TestAFileThatGoesBeforeTheClaimsAreReadIsDoubtedOnlyIfThereWasOne(t *testing.T) {
	for _, hasCompany := range []bool{false, true} {
		h := newHiddenWriter(t)
		other := h.another()
		if hasCompany {
			other.writes.begin(1, true)
		}
		h.put("sub/.envrc", "fleeting")
		seen := snapshot{}
		seen.add(h.dir, h.path("sub/.envrc"))
		h.must(os.Remove(h.path("sub/.envrc")))
		other.end()
		h.guard.doubt(seen)
		if isDoubted := len(h.guard.doubts) > 0; isDoubted != hasCompany {
			t.Errorf("that it is doubted should be %v", hasCompany)
		}
	}
}

func TestAFileInANewDirectoryOutlastsTheSandboxesThatDidNotMakeIt(t *testing.T) {
	first := newHiddenWriter(t)
	second := first.another()
	second.burst(opens, func() {
		first.burst(opens, func() {
			first.guard.suspects.touchedAt.Store(time.Now().UnixNano())
			first.guard.suspects.touch(first.path("new/.envrc"), first.path("new/.envrc"))
			first.put("new/.envrc", "a fixture")
		})
	})
	second.end()
	first.mustHold("new/.envrc", "a fixture")
	first.end()
	first.mustHold("new/.envrc", "")
}

func TestAPlantThatIsAwayWhileItsGuardLooksDoesNotStay(t *testing.T) {
	for _, isOneBurst := range []bool{false, true} {
		first := newHiddenWriter(t)
		first.burst(opens, func() { first.put("new/.envrc", "planted") })
		second := first.another()
		away := func() {
			first.must(os.Rename(first.path("new"), first.path("vendor")))
			first.end()
		}
		if !isOneBurst {
			second.burst(moves, away)
		}
		second.burst(moves, func() {
			if isOneBurst {
				away()
			}
			first.must(os.Rename(first.path("vendor"), first.path("new")))
		})
		second.end()
		first.mustHold("new/.envrc", "")
	}
}

func TestASaveThatAnotherGuardHasTakenForTheUsersStaysAfterItsEnd(t *testing.T) {
	first := newHiddenWriter(t)
	first.put("sub/.envrc", "earlier")
	second := first.another()
	second.burst(opens, func() {})
	first.burst(opens, func() {
		first.put("sub/.envrc", "saved")
		second.guard.look()
		// As it would under a mount that kept its sandbox out.
		first.writes.count(first.path("sub/.envrc"), aSetting, first.guard.onDisk(first.path("sub/.envrc")))
	})
	first.end()
	if len(second.guard.doubts) != 1 {
		t.Fatal("the save was not doubted")
	}
	first.put("sub/notes", "")
	second.burst(moves, func() {})
	second.end()
	first.mustHold("sub/.envrc", "saved")
}
