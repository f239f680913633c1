// Package records is how apps keep records: one JSON file each, changed under
// its own lock, in lists that can be paged.
package records

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
)

// ErrNotFound is wrapped by the error for a record that does not exist.
var ErrNotFound = errors.New("not found")

// A Folder holds records of one kind, as ID.json.
type Folder[T any] struct {
	Dir string
	// Noun and List word errors: what a record is, and the command that lists them.
	Noun, List string
	// Complete, if set, fills in what a file leaves out.
	Complete func(record *T, id string)
}

func (f Folder[T]) missing(id string) error {
	return diag.Hint(fmt.Errorf("the %s %q was %w", f.Noun, id, ErrNotFound), "'termlings %s' lists them", f.List)
}

// Get returns the record with exactly that id.
func (f Folder[T]) Get(id string) (record T, err error) {
	path, err := disk.Child(f.Dir, id, ".json")
	if err != nil {
		return record, f.missing(id)
	}
	found, err := disk.ReadJSON(path, &record)
	if !found && err == nil {
		return record, f.missing(id)
	}
	if f.Complete != nil {
		f.Complete(&record, id)
	}
	return record, err
}

// Create stores a new record. If the id is taken, the error wraps [fs.ErrExist].
func (f Folder[T]) Create(id string, record T) error {
	path, pathErr := disk.Child(f.Dir, id, ".json")
	data, err := jsonx.Indent(record)
	if err = cmp.Or(pathErr, err); err != nil {
		return err
	}
	return disk.Create(path, data, disk.Durable)
}

// Put stores a record in place of any with that id.
func (f Folder[T]) Put(id string, record T) error {
	path, err := disk.Child(f.Dir, id, ".json")
	if err != nil {
		return err
	}
	return disk.WriteJSON(path, record, disk.Durable)
}

// Update lets change edit a record under its lock, and returns the result.
// Nothing is written if change fails or returns [disk.ErrUnchanged].
func (f Folder[T]) Update(id string, change func(*T) error) (updated T, err error) {
	path, err := disk.Child(f.Dir, id, ".json")
	if err != nil || !disk.Exists(path) {
		return updated, f.missing(id)
	}
	err = disk.UpdateJSON(path, disk.Durable, func(record *T, found bool) error {
		if !found {
			return f.missing(id)
		}
		if f.Complete != nil {
			f.Complete(record, id)
		}
		defer func() { updated = *record }()
		return change(record)
	})
	return updated, err
}

// Delete removes a record, unless allow fails, and returns it.
func (f Folder[T]) Delete(id string, allow func(T) error) (record T, err error) {
	path, err := disk.Child(f.Dir, id, ".json")
	if err != nil || !disk.Exists(path) {
		return record, f.missing(id)
	}
	lock, err := disk.Acquire(path)
	if err != nil {
		return record, err
	}
	defer lock.Release()
	if record, err = f.Get(id); err != nil {
		return record, err
	}
	if err := allow(record); err != nil {
		return record, err
	}
	return record, lock.Remove()
}

// Hold keeps other holders of the same name out until release is called. It is
// for rules that span records, and work too long for a record's own lock.
func (f Folder[T]) Hold(name string) (release func(), err error) {
	path, err := disk.Child(f.Dir, name, ".hold")
	if err != nil {
		return nil, err
	}
	lock, err := disk.Acquire(path)
	if err != nil {
		return nil, err
	}
	return lock.Release, nil
}

// All returns every record, by id. One that cannot be read costs a warning.
func (f Folder[T]) All() ([]T, error) {
	ids, err := disk.Files(f.Dir, ".json")
	records, errs := Each(ids, f.Get)
	kept := records[:0]
	for i, err := range errs {
		if err == nil {
			kept = append(kept, records[i])
		} else if !errors.Is(err, ErrNotFound) && !errors.Is(err, fs.ErrNotExist) {
			diag.Warnf("leaving out a %s: %v", f.Noun, err)
		}
	}
	return kept, err
}

// Locate returns the one of folders that has the record, and its whole id. The
// start of an id will do if it fits only one.
func Locate[T any](folders []Folder[T], id string) (Folder[T], string, error) {
	for _, f := range folders {
		if path, err := disk.Child(f.Dir, id, ".json"); err == nil && disk.Exists(path) {
			return f, id, nil
		}
	}
	var holder Folder[T]
	var fits []string
	for _, f := range folders {
		ids, err := disk.Files(f.Dir, ".json")
		if err != nil {
			return f, "", err
		}
		ids = slices.DeleteFunc(ids, func(other string) bool { return id == "" || !strings.HasPrefix(other, id) })
		if len(ids) > 0 {
			holder = f
			fits = append(fits, ids...)
		}
	}
	switch len(fits) {
	case 0:
		return holder, "", folders[0].missing(id)
	case 1:
		return holder, fits[0], nil
	}
	return holder, "", diag.Hint(fmt.Errorf("%q fits both %s and %s", id, fits[0], fits[1]), "give more of the id")
}

// Groups returns the folder that open gives for each subfolder of dir. With no
// subfolder it returns one that is empty, so that there is one to word errors.
func Groups[T any](dir string, open func(name string) Folder[T]) ([]Folder[T], error) {
	names, err := disk.Folders(dir)
	if len(names) == 0 {
		names = []string{"none"}
	}
	folders := make([]Folder[T], len(names))
	for i, name := range names {
		folders[i] = open(name)
	}
	return folders, err
}

// AllOf returns the records of several folders.
func AllOf[T any](folders []Folder[T]) (all []T, err error) {
	for _, f := range folders {
		records, err := f.All()
		if err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	return all, nil
}

// Each reads many small files on all processors, and returns results and errors
// in the order of names.
func Each[T any](names []string, read func(name string) (T, error)) ([]T, []error) {
	const fewEnoughForOne = 64
	results, errs := make([]T, len(names)), make([]error, len(names))
	share := max(len(names)/runtime.GOMAXPROCS(0)+1, fewEnoughForOne)
	var readers sync.WaitGroup
	for from := 0; from < len(names); from += share {
		readers.Go(func() {
			for i := from; i < min(from+share, len(names)); i++ {
				results[i], errs[i] = read(names[i])
			}
		})
	}
	readers.Wait()
	return results, errs
}
