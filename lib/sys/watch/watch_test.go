package watch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

func shell(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func start(t *testing.T, paths ...string) *Watcher {
	t.Helper()
	w, err := New(paths...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func fired(w *Watcher, within time.Duration) bool {
	select {
	case <-w.Changed():
		return true
	case <-time.After(within):
		return false
	}
}

func expect(t *testing.T, w *Watcher, after string) {
	t.Helper()
	if !fired(w, 30*time.Second) {
		t.Fatalf("nothing after: %s", after)
	}
	for fired(w, 20*time.Millisecond) {
	}
}

func TestEachStepFires(t *testing.T) {
	for name, c := range map[string]struct {
		path  string
		steps []string
	}{
		"file": {"a/b/c/d/f", []string{
			"mkdir -p a/b/c/d; echo 1 >a/b/c/d/f", "echo 2 >>a/b/c/d/f", "echo 3 >new; mv new a/b/c/d/f", "echo 4 >>a/b/c/d/f",
			"rm a/b/c/d/f", "echo 5 >a/b/c/d/f", "mv a z", "mv z a", "echo 6 >>a/b/c/d/f", "rm -r a",
			"mkdir -p z/b/c/d; echo 7 >z/b/c/d/f; mv z a", "echo 8 >>a/b/c/d/f",
		}},
		"folder": {"a/d", []string{
			"mkdir -p a/d", "echo 1 >a/d/x", "echo 2 >>a/d/x", "mv a/d/x a/d/y", "mkdir a/d/sub", "rm a/d/y",
			"rm -r a", "mkdir -p a/d", "echo 3 >a/d/.env",
		}},
		"links": {"link/f", []string{
			"mkdir one two; echo 1 >one/f; echo 2 >real; ln -s ../real two/f; ln -s one link", "echo 3 >>one/f",
			`rm link; ln -s "$PWD/two" link`, "echo 4 >>real", "echo 5 >new; mv new real",
			"rm link; ln -s link link", "rm link; ln -s one link",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			w := start(t, filepath.Join(dir, c.path))
			if entries, _ := os.ReadDir(dir); len(entries) > 0 {
				t.Fatalf("New made %v", entries)
			}
			for _, step := range c.steps {
				shell(t, dir, step)
				expect(t, w, step)
			}
		})
	}
}

func TestFolderDeletedWhileOpen(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "mkdir -p a/b")
	held, err := os.Open(dir + "/a/b")
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	w := start(t, dir+"/a/b/f")
	shell(t, dir, "rm -r a; mkdir -p a/b; echo >a/b/f")
	expect(t, w, "making the folder again")
}

func TestFileReplacedWhileOpen(t *testing.T) {
	for _, replace := range []string{"rm f; echo >f", "echo >g; mv g f", "ln f kept; rm f; echo >f"} {
		dir := t.TempDir()
		held, err := os.Create(dir + "/f")
		if err != nil {
			t.Fatal(err)
		}
		defer held.Close()
		w := start(t, dir+"/f")
		for _, step := range []string{replace, "echo >>f"} {
			shell(t, dir, step)
			expect(t, w, step)
		}
	}
}

func TestUnrelatedChangesAreQuiet(t *testing.T) {
	dir := t.TempDir()
	shell(t, dir, "mkdir -p d/sub; echo >f")
	w := start(t, dir+"/f", dir+"/missing", dir+"/d")
	shell(t, dir, "echo >g; mv g h; rm h; echo >d/sub/deep; cat f; ls d")
	for _, path := range []string{dir + "/f", dir + "/d/x"} {
		lock, err := disk.Acquire(path)
		if err != nil {
			t.Fatal(err)
		}
		lock.Release()
	}
	if fired(w, 100*time.Millisecond) {
		t.Error("fired")
	}
}

func TestTheLastWriteIsAlwaysSeen(t *testing.T) {
	top := filepath.Join(t.TempDir(), "a")
	path := top + "/b/c/f"
	w := start(t, path)
	for round := range 300 {
		want, written := fmt.Sprint(round), make(chan error)
		go func() {
			if round%3 == 0 {
				os.RemoveAll(top)
				os.MkdirAll(filepath.Dir(path), 0o777)
			}
			written <- disk.Write(path, []byte(want), disk.Disposable)
		}()
		for got := []byte(nil); string(got) != want; got, _ = os.ReadFile(path) {
			if !fired(w, 30*time.Second) {
				t.Fatalf("missed write %s", want)
			}
		}
		if err := <-written; err != nil {
			t.Fatal(err)
		}
	}
}

// warnings lasts through repeated runs, as a process gives each warning once.
var warnings []string

func TestFallsBackWhenTheKernelRefuses(t *testing.T) {
	diag.Divert(func(line string) { warnings = append(warnings, line) })
	defer diag.Divert(nil)
	dir := t.TempDir()
	start(t, dir) // Go's poller needs its own descriptors first
	var limit syscall.Rlimit
	syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max})
	w := start(t, dir+"/f")
	syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)

	shell(t, dir, "echo >f")
	expect(t, w, "a write")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "every second") {
		t.Errorf("warnings: %q", warnings)
	}
	w.Close()
}

func TestSettleRetriesWhenASpotWasBrieflyGone(t *testing.T) {
	results := []error{syscall.ENOENT, nil}
	err := settle([]string{t.TempDir()}, func([]spot) (err error) {
		err, results = results[0], results[1:]
		return err
	})
	if err != nil || len(results) > 0 {
		t.Errorf("got %v with %d attempts to go", err, len(results))
	}
}
