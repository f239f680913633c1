package disk

import (
	"errors"
	"io/fs"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"termlings/lib/sys/diag"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func collect[T any](t *testing.T, records iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for record, err := range records {
		must(t, err)
		all = append(all, record)
	}
	return all
}

func TestParallelUpdatesAllCountAndLeaveNoLitter(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	path := filepath.Join(dir, "n.json")
	var writers sync.WaitGroup
	for range 50 {
		writers.Go(func() {
			err := UpdateJSON(path, Durable, func(n *int, _ bool) error { *n++; return nil })
			if _, readErr := ReadJSON(path, new(int)); err != nil || readErr != nil {
				t.Error(err, readErr)
			}
		})
	}
	writers.Wait()
	var n int
	_, err := ReadJSON(path, &n)
	entries, _ := os.ReadDir(dir)
	if err != nil || n != 50 || len(entries) != 1 {
		t.Errorf("count %d, files %v, %v", n, entries, err)
	}
}

func TestDamagedFileIsNamedAndKept(t *testing.T) {
	for content, where := range map[string]string{"": ":1:", "null": ":1:", "[\n1,\n": ":2:"} {
		path := filepath.Join(t.TempDir(), "x.json")
		must(t, os.WriteFile(path, []byte(content), 0o666))
		err := UpdateJSON(path, Durable, func(*[]int, bool) error { return nil })
		after, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), path+where) || string(after) != content {
			t.Errorf("%q: error %v, file now %q", content, err, after)
		}
	}
}

func TestLeftoverOfACrashIsReused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, ".x.lock"), []byte("half of a longer file"), 0o666))
	must(t, Write(filepath.Join(dir, "x"), []byte("new"), Durable))
	if got, _ := Read(filepath.Join(dir, "x")); string(got) != "new" {
		t.Errorf("got %q", got)
	}
}

func TestModes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x")
	must(t, Create(path, nil, Durable))
	if err := Create(path, nil, Durable); !errors.Is(err, fs.ErrExist) {
		t.Errorf("second Create: %v", err)
	}
	for _, mode := range []Mode{Secret, Durable} {
		must(t, Write(path, []byte("key"), mode))
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
			t.Errorf("mode %d left %v", mode, info.Mode())
		}
	}
	lock, err := TryLock(path)
	must(t, err)
	defer lock.Release()
	if _, err := TryLock(path); !errors.Is(err, ErrLocked) {
		t.Errorf("second TryLock: %v", err)
	}
}

func TestTornLineCostsOnlyItself(t *testing.T) {
	var warnings []string
	diag.Divert(func(line string) { warnings = append(warnings, line) })
	defer diag.Divert(nil)
	path := filepath.Join(t.TempDir(), "log")
	must(t, os.WriteFile(path, []byte("\ufeff\"a\"\r\n\n\"to"), 0o666))
	must(t, Append(path, "b"))
	if got := collect(t, ReadLog[string](path)); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], path+":3:") {
		t.Errorf("warnings %q", warnings)
	}
}

func TestEveryReaderSeesTheSameRecords(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	path := filepath.Join(t.TempDir(), "log")
	follower := Follower[string]{Path: path}
	var want, followed []string
	for i := range 60 {
		record := strings.Repeat(string(rune('a'+i%26)), r.IntN(1<<r.IntN(19)))
		must(t, Append(path, record))
		want = append(want, record)
		if r.IntN(3) == 0 || i == 59 {
			followed = append(followed, collect(t, follower.Read())...)
		}
	}
	backward := collect(t, ReadLogBackward[string](path))
	slices.Reverse(backward)
	if !slices.Equal(collect(t, ReadLog[string](path)), want) || !slices.Equal(backward, want) || !slices.Equal(followed, want) {
		t.Error("the readers disagree")
	}
}

func TestChildStaysInside(t *testing.T) {
	for _, id := range []string{"", ".", "..", "../x", "a/b", ".hidden", "a\x00", strings.Repeat("x", 300)} {
		if path, err := Child("/dir", id, ".json"); err == nil {
			t.Errorf("%q gave %q", id, path)
		}
	}
	if path, _ := Child("/dir", "agent:設計 1", ".json"); path != "/dir/agent:設計 1.json" {
		t.Errorf("got %q", path)
	}
}

// A kill between two pages leaves the lock with its note, and half a line.
func TestTornAppendIsUndone(t *testing.T) {
	for _, c := range []struct {
		name   string
		damage func(log []byte) []byte
		undone bool
	}{
		{"cut at a page", func(log []byte) []byte { return log[:2*page] }, true},
		{"whole", func(log []byte) []byte { return log }, false},
		{"added to since", func(log []byte) []byte { return append(log[:2*page], "\n\"by hand\"\n"...) }, false},
		{"replaced since", func([]byte) []byte { return []byte(strings.Repeat("\"other\"\n", page/4)) }, false},
	} {
		path := filepath.Join(t.TempDir(), "log.jsonl")
		Append(path, "first")
		lock, _ := Acquire(path)
		os.Link(lock.file.Name(), path+".note")
		if err := AppendLocked(lock, strings.Repeat("x", 3*page)); err != nil {
			t.Fatal(err)
		}
		os.Rename(path+".note", filepath.Join(filepath.Dir(path), ".log.jsonl.lock"))
		whole, _ := os.ReadFile(path)
		want := string(c.damage(whole))
		os.WriteFile(path, []byte(want), 0o666)
		Append(path, "next")
		if c.undone {
			want = "\"first\"\n"
		}
		if got, _ := os.ReadFile(path); string(got) != want+"\"next\"\n" {
			t.Errorf("%s: %d bytes are left of %d", c.name, len(got), len(want))
		}
	}
}

func TestWhatCannotBeReadIsNotWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, Write(path, []byte("old"), Durable))
	err := Write(path, make([]byte, maxFile+1), Durable)
	if kept, _ := Read(path); err == nil || string(kept) != "old" {
		t.Errorf("%d bytes are left after %v", len(kept), err)
	}
}

func TestLinesOfAnyLengthReadBothWays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		path := filepath.Join(t.TempDir(), "log")
		var want []string
		for i := range 1 + random.IntN(5) {
			// With its quotes and line break, a line ends at or beside the edge of a chunk.
			want = append(want, strings.Repeat(string(rune('a'+i)), max(random.IntN(4)*chunk+random.IntN(7)-6, 0)))
		}
		must(t, Append(path, want...))
		backward := collect(t, ReadLogBackward[string](path))
		slices.Reverse(backward)
		if !slices.Equal(backward, want) || !slices.Equal(collect(t, ReadLog[string](path)), want) {
			t.Fatalf("%d lines came back changed", len(want))
		}
	}
}
