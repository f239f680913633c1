package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"termlings/lib/sys/disk"
)

// A guardedFile is an .envrc that the user has written, at the top of a tree.
type guardedFile struct {
	*testing.T
	path     string
	defaults Defaults
}

func newGuardedFile(t *testing.T) guardedFile {
	f := guardedFile{t, filepath.Join(disk.Resolve(t.TempDir()), ".envrc"), Defaults{ProjectSettings: []string{".envrc"}, SetAside: t.TempDir()}}
	f.replace("the user's")
	return f
}

// replace keeps the earlier file open, so that the new one has another inode.
func (f guardedFile) replace(content string) {
	if earlier, err := os.Open(f.path); err == nil {
		f.Cleanup(func() { earlier.Close() })
	}
	os.Remove(f.path)
	if err := os.WriteFile(f.path, []byte(content), 0o666); err != nil {
		f.Fatal(err)
	}
}

func (f guardedFile) mustHold(wanted string) {
	f.Helper()
	if content, _ := os.ReadFile(f.path); string(content) != wanted {
		f.Errorf("the file holds %q, not %q", content, wanted)
	}
}

func (f guardedFile) newGuard() (*guard, *writes) {
	p, err := NewPolicy(f.defaults, Options{Dir: filepath.Dir(f.path)})
	if err != nil {
		f.Fatal(err)
	}
	g := p.newGuard(&job{breach: func(string) {}}, func(string) bool { return false })
	f.Cleanup(g.releaseClaim)
	return g, g.followWrites()
}

// call is one of the sandbox's that names the file. It is not over until [writes.rest].
func (f guardedFile) call(w *writes) {
	w.begin(1, true)
	w.suspects.touch(f.path, f.path)
	w.answered(1, nil)
}

// Two sandboxes share a tree. The idle one's guard takes the other's change for
// the user's, and must not bring it back once it has been undone.
func TestAGuardDoesNotRestoreWhatAnotherHasUndone(t *testing.T) {
	f := newGuardedFile(t)
	busy, busyWrites := f.newGuard()
	idle, idleWrites := f.newGuard()
	busyWrites.begin(1, true)
	f.replace("planted")
	if idle.look() {
		t.Fatal("the idle guard undid a change that it could not tell from the user's")
	}
	if !busy.look() {
		t.Fatal("the busy guard let the change stay")
	}
	idleWrites.enter(1, true)
	idle.look()
	f.mustHold("the user's")
}

func TestAGuardDoesNotRememberWhatAnotherHasYetToJudge(t *testing.T) {
	for _, startsLate := range []bool{false, true} {
		f := newGuardedFile(t)
		first, firstWrites := f.newGuard()
		second, _ := f.newGuard()
		f.call(firstWrites)
		f.replace("planted")
		if startsLate {
			second, _ = f.newGuard()
		}
		second.look()
		second.rememberSettings()
		first.look()
		f.mustHold("the user's")
	}
}

func TestAGuardTrustsWhatAnotherHasLetStay(t *testing.T) {
	f := newGuardedFile(t)
	first, firstWrites := f.newGuard()
	f.replace("an earlier version")
	first.remember(f.path, first.onDisk(f.path))
	f.replace("the user's")
	first.look()
	f.call(firstWrites)
	f.replace("an earlier version")
	second, secondWrites := f.newGuard()
	first.look()
	f.call(secondWrites)
	f.replace("planted")
	second.look()
	f.mustHold("an earlier version")
}

// A call that was let through before a file was withheld can take effect after that.
func TestAWithheldFileDoesNotHideALaterPlant(t *testing.T) {
	f := newGuardedFile(t)
	g, w := f.newGuard()
	f.call(w)
	release := g.hold()
	f.replace("an earlier version")
	g.patientUntil = time.Time{}
	g.withholdIfLate()
	f.mustHold("the user's")
	g.remember(f.path, g.fileAt(f.path))
	f.replace("planted")
	w.rest()
	release()
	g.look()
	f.mustHold("the user's")
}

// Git makes a link before it writes a target whose name comes later.
func TestALinkStaysWhileItsTargetIsBeingWritten(t *testing.T) {
	f := newGuardedFile(t)
	g, w := f.newGuard()
	target := filepath.Join(filepath.Dir(f.path), "shared")
	f.call(w)
	os.Remove(f.path)
	os.Symlink("shared", f.path)
	os.WriteFile(target, []byte("a version"), 0o666)
	g.remember(target, g.onDisk(target))
	g.remember(f.path, g.onDisk(f.path))
	writer, err := os.Create(target)
	if err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(settleTime, func() {
		writer.WriteString("a version")
		writer.Close()
	})
	if _, isUsers := g.checkVersion(f.path, g.onDisk(f.path)); !isUsers {
		t.Error("the link does not count as the user's")
	}
}
