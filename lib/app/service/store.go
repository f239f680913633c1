// Package service is what the apps share that keep a copy of an outside service:
// windows, a store that changes whole, scheduled syncs and reports for people.
package service

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"termlings/lib/app/records"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/jsonx"
	"termlings/lib/team/workspace"
)

// A Store is an app's folder. While one is open, nobody else changes it.
//
// A sync changes many files. They are first written as one journal, which whoever
// opens the store next applies if the sync did not live to do so.
type Store struct {
	// Env is the operator's environment, with the workspace's own variables.
	Env environ.Env

	app, dir string
	staged   map[string]string // the content of each file, by its path in dir
	err      error             // the first in staging
}

// View holds the app's store while work, if there is any, reads it for the first
// of the accounts. It returns them all.
func View[T any](ws workspace.Dir, app string, accounts func(*Store) ([]T, error), work func(*Store, T) error) (all []T, err error) {
	env, err := ws.Environ()
	if err != nil {
		return nil, err
	}
	err = use(ws, app, env, func(s *Store) error {
		if all, err = accounts(s); err != nil || work == nil {
			return err
		}
		return work(s, First(all))
	})
	return all, err
}

func use(ws workspace.Dir, app string, env environ.Env, work func(*Store) error) error {
	s := &Store{Env: env, app: app, dir: ws.Path("store", app), staged: map[string]string{}}
	lock, err := disk.Acquire(s.Path("store"))
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := s.replay(); err != nil {
		return fmt.Errorf("finishing the last sync from %s: %w", s.journal(), err)
	}
	return work(s)
}

// replay sets no limit of size, since whatever was committed has to be finished.
func (s *Store) replay() error {
	data, err := os.ReadFile(s.journal())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	} else if err := json.Unmarshal(data, &s.staged); err != nil {
		return err
	}
	return s.apply()
}

func (s *Store) journal() string { return s.Path("sync-journal.json") }

// Path returns the path of a file in the store.
func (s *Store) Path(name string) string { return filepath.Join(s.dir, name) }

// Lines returns the records of one log of the store.
func Lines[T any](s *Store, name string) (lines []T, err error) {
	for line, err := range disk.ReadLog[T](s.Path(name)) {
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	return lines, nil
}

// Stage has [Run.Save] write v as a file.
func (s *Store) Stage(name string, v any) {
	data, err := jsonx.Indent(v)
	s.fail(err)
	s.stage(name, append(bytes.TrimSpace(data), '\n'))
}

// StageRecord is Stage for a record whose id came from the service.
func (s *Store) StageRecord(folder, id string, v any) {
	if name, err := disk.Child(folder, id, ".json"); err != nil {
		s.fail(err)
	} else {
		s.Stage(name, v)
	}
}

// StageLines is [Store.Stage] for a whole log.
func StageLines[T any](s *Store, name string, lines []T) {
	var data []byte
	for _, line := range lines {
		encoded, err := jsonx.Marshal(line)
		s.fail(err)
		data = append(append(data, encoded...), '\n')
	}
	s.stage(name, data)
}

// fail stops the commit, unless err is nil.
func (s *Store) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *Store) stage(name string, data []byte) {
	if old, _ := os.ReadFile(s.Path(name)); !bytes.Equal(old, data) {
		s.staged[name] = string(data)
	}
}

// commit writes all that is staged, or none of it.
func (s *Store) commit() error {
	if s.err != nil {
		return s.err
	}
	if err := disk.WriteJSON(s.journal(), s.staged, disk.Durable); err != nil {
		return err
	}
	return s.apply()
}

func (s *Store) apply() error {
	_, errs := records.Each(slices.Collect(maps.Keys(s.staged)), func(name string) (cli.None, error) {
		if !filepath.IsLocal(name) {
			return cli.None{}, fmt.Errorf("%s names %q, which is outside the store", s.journal(), name)
		}
		return cli.None{}, disk.Write(s.Path(name), []byte(s.staged[name]), disk.Durable)
	})
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	clear(s.staged)
	return disk.Remove(s.journal())
}
