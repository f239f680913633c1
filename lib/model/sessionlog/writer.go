package sessionlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
)

// A Writer is the sole right to add to a session's log. It ends with its process.
type Writer struct {
	Session
	lock *disk.Lock
}

// Create starts a session that works in dir. If the id is taken, the error wraps
// [fs.ErrExist].
func (s Store) Create(dir, id string, settings Settings) (*Writer, error) {
	session, err := s.place(dir, id)
	if err != nil {
		return nil, err
	}
	return session.Begin(dir, settings)
}

func (s Store) place(dir, id string) (Session, error) {
	shelf := s.shelf(dir)
	path, err := disk.Child(shelf, id, "")
	if err != nil {
		return "", err
	}
	return Session(path), os.MkdirAll(shelf, 0o700) // conversations are private
}

// Begin is [Store.Create] for a session whose place is known, as a child's is.
func (s Session) Begin(dir string, settings Settings) (*Writer, error) {
	w, err := s.claim()
	if err != nil {
		return nil, err
	}
	if err := w.Append(Event{Kind: KindSession, Session: &Header{Version: Version, ID: s.ID(), Dir: dir}, Settings: &settings}); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (s Session) claim() (*Writer, error) {
	if !s.exists() {
		w, err := s.Open()
		if err != nil || !s.exists() {
			return w, err
		}
		w.Close()
	}
	return nil, fmt.Errorf("session %q: %w", s.ID(), fs.ErrExist)
}

// Open makes the caller the session's writer. If it has one, the error wraps
// [disk.ErrLocked].
func (s Session) Open() (*Writer, error) {
	lock, err := disk.TryLock(s.Path("writer"))
	if errors.Is(err, disk.ErrLocked) {
		return nil, diag.Hint(fmt.Errorf("session %q is %w", s.ID(), disk.ErrLocked), "wait for that one to end, or use another session")
	} else if err != nil {
		return nil, err
	}
	return &Writer{s, lock}, nil
}

// Append adds events, giving the time to those that have none. They are on disk
// when it returns.
func (w *Writer) Append(events ...Event) error {
	if !w.lock.Held() {
		return fmt.Errorf("session %q has been closed or deleted", w.ID())
	}
	for i := range events {
		if events[i].Time == 0 {
			events[i].Time = time.Now().UnixMilli()
		}
	}
	return disk.Append(w.log(), events...)
}

// Close lets another writer in.
func (w *Writer) Close() { w.lock.Release() }

// Delete removes a session that has no writer, with all its files.
func (s Session) Delete() error {
	w, err := s.Open()
	if err != nil {
		return err
	}
	defer w.Close()
	if err := disk.Remove(s.log()); err != nil {
		return err
	}
	return os.RemoveAll(string(s))
}
