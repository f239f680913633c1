package sessionlog

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"termlings/lib/model/conversation"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

func create(t *testing.T, store Store, dir, id string) *Writer {
	t.Helper()
	w, err := store.Create(dir, id, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func TestOneWriter(t *testing.T) {
	store := Store(t.TempDir())
	w := create(t, store, "/a", "work")
	if _, err := w.Open(); !errors.Is(err, disk.ErrLocked) {
		t.Errorf("a second writer got %v", err)
	}
	if err := w.Delete(); !errors.Is(err, disk.ErrLocked) {
		t.Errorf("deleting under a writer gave %v", err)
	}
	w.Close()
	if w.Append(Event{Kind: KindState}) == nil {
		t.Error("a closed writer wrote")
	}
	if _, err := store.Create("/a", "work", Settings{}); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating it again gave %v", err)
	}
	if err := w.Delete(); err != nil || disk.Exists(string(w.Session)) {
		t.Errorf("not deleted: %v", err)
	}
}

func TestNamesBelongToAFolder(t *testing.T) {
	store := Store(t.TempDir())
	for _, id := range []string{"review", "s-0123456789ab", "s-0123ffffffff"} {
		create(t, store, "/a", id)
	}
	for _, c := range []struct {
		dir, name, want string
		free            bool
	}{
		{"/a", "review", "review", false}, {"/a", "s-01234", "s-0123456789ab", false},
		{"/a", "rev", "", true}, {"/b", "review", "", true}, {"/a", "../a", "", true},
		{"/a", "s-0123", "", false}, {"/b", "s-0123456789ab", "", false},
	} {
		session, err := store.Match(c.dir, c.name)
		if (err == nil) != (c.want != "") || err == nil && session.ID() != c.want || errors.Is(err, ErrNotFound) != c.free {
			t.Errorf("%s in %s: got %q, %v", c.name, c.dir, session, err)
		}
	}
	if _, err := store.Find("/b", "review"); !strings.Contains(diag.HintOf(err), "/a") {
		t.Errorf("no hint in %v", err)
	}
	if _, err := store.Create("/a", "../out", Settings{}); err == nil {
		t.Error("a path was taken as a name")
	}
}

func TestListAndVersion(t *testing.T) {
	store := Store(t.TempDir())
	request := conversation.UserText("\nfix the build\nplease")
	if err := create(t, store, "/a", "one").Append(Event{Kind: KindMessage, Message: &request}); err != nil {
		t.Fatal(err)
	}
	future := create(t, store, "/b", "two")
	if list, err := store.List("/a"); err != nil || len(list) != 1 || list[0].Title != "fix the build" || list[0].Dir != "/a" {
		t.Errorf("got %+v, %v", list, err)
	}
	if err := os.WriteFile(future.log(), []byte(`{"kind":"session","session":{"version":2,"cwd":"/b"}}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := future.Summary(); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("a later format gave %v", err)
	}
}
