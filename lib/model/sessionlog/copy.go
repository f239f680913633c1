package sessionlog

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
)

// Fork copies the session, with its output and children, to a new one in the same
// working folder. The copy exists whole or not at all.
func (s Session) Fork() (Session, error) {
	fork := Session(filepath.Join(filepath.Dir(string(s)), NewID()))
	var events []Event
	for event, err := range s.Events() {
		if err != nil {
			return "", err
		}
		if event.Session != nil {
			event.Session.ID = fork.ID()
			event.Session.ForkedFrom = s.ID()
		}
		if event.Kind != KindQueued { // what waits is for the old session
			events = append(events, event)
		}
	}
	data, err := encode(events)
	for _, folder := range []string{"output", "children"} {
		if err == nil && disk.Exists(s.Path(folder)) {
			err = os.CopyFS(fork.Path(folder), os.DirFS(s.Path(folder)))
		}
	}
	if cost, counted := s.Cost(); err == nil && counted {
		err = fork.SetCost(cost)
	}
	if err == nil {
		err = fork.write(s.withOutputOf(fork, data))
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		os.RemoveAll(string(fork))
	}
	return fork, err
}

// Bring moves the session with that id to the working folder dir, if it is in
// another.
func (s Store) Bring(dir, id string) error {
	if _, err := s.Find(dir, id); !errors.Is(err, ErrNotFound) {
		return err
	}
	old, err := s.Find("", id)
	if err != nil {
		return err
	}
	writer, err := old.Open()
	if err != nil {
		return err
	}
	defer writer.Close()
	moved, err := s.place(dir, id)
	if err != nil {
		return err
	}
	var events []Event
	for event, err := range old.Events() {
		if err != nil {
			return err
		}
		if event.Session != nil {
			event.Session.Dir = dir
		}
		events = append(events, event)
	}
	data, err := encode(events)
	if err != nil {
		return err
	}
	// The rename comes last, so that after a crash all of this is done again.
	if err := disk.Write(old.log(), old.withOutputOf(moved, data), disk.Durable); err != nil {
		return err
	}
	return os.Rename(string(old), string(moved))
}

// withOutputOf rewrites a log of s for another session. Results name files of
// output, and a session can read only its own.
func (s Session) withOutputOf(other Session, log []byte) []byte {
	return bytes.ReplaceAll(log, []byte(s.Path("output")+"/"), []byte(other.Path("output")+"/"))
}

func encode(events []Event) (data []byte, err error) {
	for _, event := range events {
		line, err := jsonx.Marshal(event)
		if err != nil {
			return nil, err
		}
		data = append(append(data, line...), '\n')
	}
	return data, nil
}

// write gives a session that does not exist its whole log.
func (s Session) write(log []byte) error {
	w, err := s.claim()
	if err != nil {
		return err
	}
	defer w.Close()
	return disk.Write(s.log(), log, disk.Durable)
}

// Import stores a session that was recorded elsewhere, with the logs of its
// children by task. Each log starts with its header. If the id is taken in that
// working folder, the error wraps [fs.ErrExist] and nothing changes.
func (s Store) Import(events []Event, children map[string][]Event) error {
	session, err := s.place(events[0].Session.Dir, events[0].Session.ID)
	if err != nil {
		return err
	} else if session.exists() {
		return fmt.Errorf("session %q: %w", session.ID(), fs.ErrExist)
	}
	for task, log := range children {
		child, err := session.Child(task)
		if err == nil {
			err = child.restore(log)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) { // as after an import that was cut short
			return err
		}
	}
	return session.restore(events)
}

// restore also sets the time by which lists are ordered.
func (s Session) restore(events []Event) error {
	data, err := encode(events)
	if err == nil {
		err = s.write(data)
	}
	if last := events[len(events)-1]; err == nil && last.Time > 0 {
		err = os.Chtimes(s.log(), last.At(), last.At())
	}
	return err
}
