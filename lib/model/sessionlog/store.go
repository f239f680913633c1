package sessionlog

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
)

// ErrNotFound is wrapped by the error for a session that does not exist.
var ErrNotFound = errors.New("no session")

// A Store is a folder of sessions. Each working folder has its own names in it.
type Store string

// StoreAt returns the store in a folder that a flag names, or without one the user's.
func StoreAt(dir string) Store {
	if dir == "" {
		return Store(filepath.Join(xdg.State(), "sessions"))
	}
	return Store(xdg.Absolute(dir))
}

// A Session is the folder of one stored session.
type Session string

// ID returns the session's id or name.
func (s Session) ID() string { return filepath.Base(string(s)) }

// Path returns the path of one of the session's own files.
func (s Session) Path(name string) string { return filepath.Join(string(s), name) }

// Child returns the session to which one of this session's tasks was delegated.
// It is in no list, and goes when its parent does.
func (s Session) Child(task string) (Session, error) {
	path, err := disk.Child(s.Path("children"), task, "")
	return Session(path), err
}

func (s Session) log() string { return s.Path("log.jsonl") }

// exists is false too if a crash left the log without its first line.
func (s Session) exists() bool {
	info, err := os.Stat(s.log())
	return err == nil && info.Size() > 0
}

const idPrefix = "s-"

// NewID returns an id for a session that has no name.
func NewID() string { return idPrefix + ids.Hex(12) }

// startsID reports whether name could be an id of [NewID], or the start of one.
func startsID(name string) bool {
	digits, ok := strings.CutPrefix(name, idPrefix)
	return ok && len(digits) >= 4 && strings.Trim(digits, "0123456789abcdef") == ""
}

// shelf returns the folder of the sessions that work in dir.
func (s Store) shelf(dir string) string { return filepath.Join(string(s), FolderName(dir)) }

// FolderName returns the name under which a working folder's state is kept: its
// own, and a hash of its physical path.
func FolderName(dir string) string {
	if physical, err := filepath.EvalSymlinks(dir); err == nil {
		dir = physical
	}
	hash := fnv.New64a()
	hash.Write([]byte(filepath.Clean(dir)))
	return fmt.Sprintf("%.40s-%016x", cmp.Or(text.Slug(filepath.Base(dir), "_"), "folder"), hash.Sum64())
}

func (s Store) shelves(dir string) ([]string, error) {
	if dir != "" {
		return []string{s.shelf(dir)}, nil
	}
	names, err := disk.Folders(string(s))
	for i, name := range names {
		names[i] = filepath.Join(string(s), name)
	}
	return names, err
}

// Find returns the session with that id among those of the working folder dir,
// or of all folders if dir is empty.
func (s Store) Find(dir, id string) (Session, error) {
	shelves, err := s.shelves(dir)
	if err != nil {
		return "", err
	}
	var found []Session
	for _, shelf := range shelves {
		if path, err := disk.Child(shelf, id, ""); err == nil && Session(path).exists() {
			found = append(found, Session(path))
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return "", fmt.Errorf("%d folders have a session named %q", len(found), id)
	case dir == "":
		return "", fmt.Errorf("%w %q in %s", ErrNotFound, id, s)
	}
	err = fmt.Errorf("%w %q in %s", ErrNotFound, id, shelves[0])
	if elsewhere, missing := s.Find("", id); missing == nil {
		if summary, unread := elsewhere.Summary(); unread == nil {
			err = diag.Hint(err, "a session of that name works in %s", summary.Dir)
		}
	}
	return "", err
}

// Match is [Store.Find] for what a person typed: the start of a generated id
// will do. Only for a name that is free to use does the error wrap [ErrNotFound].
func (s Store) Match(dir, name string) (Session, error) {
	session, err := s.Find(dir, name)
	if !errors.Is(err, ErrNotFound) || !startsID(name) {
		return session, err
	}
	all, listErr := s.sessions(dir)
	all = slices.DeleteFunc(all, func(s Session) bool { return !strings.HasPrefix(s.ID(), name) })
	switch {
	case listErr != nil:
		return "", listErr
	case len(all) == 1:
		return all[0], nil
	case len(all) > 1:
		return "", diag.Hint(fmt.Errorf("the ids of %d sessions start with %q", len(all), name), "give more of the id")
	}
	return "", diag.Hint(errors.New(err.Error()), "%s", cmp.Or(diag.HintOf(err), "a new session cannot be named like a generated id"))
}

func (s Store) sessions(dir string) (all []Session, err error) {
	shelves, err := s.shelves(dir)
	if err != nil {
		return nil, err
	}
	for _, shelf := range shelves {
		names, err := disk.Folders(shelf)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if session := Session(filepath.Join(shelf, name)); session.exists() {
				all = append(all, session)
			}
		}
	}
	return all, nil
}

// A Summary is what a list shows of a session.
type Summary struct {
	Session Session
	Dir     string
	Title   string // from the first request; empty before that
	Updated time.Time
}

// List returns the sessions of the working folder dir, or of all folders if dir
// is empty, the latest first. One that cannot be read costs a warning.
func (s Store) List(dir string) (list []Summary, err error) {
	all, err := s.sessions(dir)
	for _, session := range all {
		if summary, err := session.Summary(); err == nil {
			list = append(list, summary)
		} else if !errors.Is(err, fs.ErrNotExist) {
			diag.Warnf("%v", err)
		}
	}
	slices.SortFunc(list, func(a, b Summary) int {
		return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.Session, b.Session))
	})
	return list, err
}

// Summary reads only the start of the log.
func (s Session) Summary() (Summary, error) {
	info, err := os.Stat(s.log())
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Session: s, Updated: info.ModTime()}
	for event, err := range s.Events() {
		if err != nil {
			return summary, err
		}
		if event.Session != nil {
			summary.Dir = event.Session.Dir
		}
		if event.Kind == KindMessage && event.Message != nil {
			summary.Title = event.Title()
			break
		}
	}
	if summary.Dir == "" {
		return summary, diag.At(s.log(), 1, "the session's header is missing")
	}
	return summary, nil
}

// Title returns the title of a session that began with this message.
func (e Event) Title() string {
	line, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(e.Typed, e.Message.Text())), "\n")
	return cmp.Or(text.Cut(text.Line(line), 80), "(an image)")
}

// Events yields the log, oldest first. A damaged line costs a warning.
func (s Session) Events() iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for event, err := range disk.ReadLog[Event](s.log()) {
			if event.Session != nil && event.Session.Version > Version {
				err = diag.Hint(fmt.Errorf("%s has version %d of the format, and this program reads %d", s.log(), event.Session.Version, Version), "update termlings")
			}
			if !yield(event, err) || err != nil {
				return
			}
		}
	}
}
