package checkpoint

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/ids"
)

// Restore gives restorable paths, in order, the states that they had. It changes
// nothing unless all that it would write or replace is safely stored. A folder
// that holds anything else stays. Stuck has the reason for each path that could
// not be restored.
func (t *Tree) Restore(changes []Change) (stuck map[string]error, err error) {
	for _, c := range changes {
		for _, state := range []State{c.Was, c.Now} {
			if _, err := t.Content(state); err != nil {
				t.last = new(node)
				return nil, fmt.Errorf("%s: %w", c.Path, err)
			}
		}
	}
	stuck = map[string]error{}
	for _, c := range slices.Backward(changes) {
		if err := t.clear(c); err != nil {
			stuck[c.Path] = err
		}
	}
	for _, c := range changes {
		if stuck[c.Path] != nil || c.Was.Kind == Absent {
			continue
		}
		if err := t.inFolderOf(c.Path, func(folder int, name string) error { return t.make(folder, name, c.Was) }); err != nil {
			stuck[c.Path] = err
		}
	}
	return stuck, nil
}

// clear removes what is to go, or cannot simply be replaced.
func (t *Tree) clear(c Change) error {
	if c.Now.Kind == Absent || c.Was.Kind != Absent && (c.Was.Kind == Folder) == (c.Now.Kind == Folder) {
		return nil
	}
	return t.inFolderOf(c.Path, func(folder int, name string) error {
		if c.Now.Kind != Folder {
			return unix.Unlinkat(folder, name, 0)
		}
		err := unix.Unlinkat(folder, name, unix.AT_REMOVEDIR)
		if c.Was.Kind == Absent && (err == unix.ENOTEMPTY || err == unix.EEXIST) {
			return nil
		}
		return err
	})
}

// inFolderOf does work in the folder of a path, which it reaches through no link,
// makes if it is missing, and makes writable meanwhile.
func (t *Tree) inFolderOf(path string, work func(folder int, name string) error) error {
	folder, err := openFolder(unix.AT_FDCWD, t.dir)
	names := strings.Split(path, "/")
	for _, name := range names[:len(names)-1] {
		if err != nil {
			return err
		}
		parent := folder
		folder, err = openFolder(int(parent.Fd()), name)
		if err == unix.ENOENT && unix.Mkdirat(int(parent.Fd()), name, 0o777) == nil {
			folder, err = openFolder(int(parent.Fd()), name)
		}
		parent.Close()
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	if info, err := folder.Stat(); err == nil && info.Mode()&0o200 == 0 && folder.Chmod(info.Mode()|0o200) == nil {
		defer folder.Chmod(info.Mode())
	}
	return work(int(folder.Fd()), names[len(names)-1])
}

func (t *Tree) make(folder int, name string, state State) error {
	if state.Kind == Folder {
		return makeFolder(folder, name, fs.FileMode(state.Perm))
	}
	content, err := t.Content(state)
	if err != nil {
		return err
	}
	temp := ".termlings-" + ids.Hex(12)
	defer unix.Unlinkat(folder, temp, 0)
	if state.Kind == Link {
		err = unix.Symlinkat(string(content), folder, temp)
	} else {
		err = makeFile(folder, temp, content, fs.FileMode(state.Perm))
	}
	if err != nil {
		return err
	}
	return unix.Renameat(folder, temp, folder, name)
}

func makeFolder(parent int, name string, perm fs.FileMode) error {
	if err := unix.Mkdirat(parent, name, 0o700); err != nil && err != unix.EEXIST {
		return err
	}
	folder, err := openFolder(parent, name)
	if err != nil {
		return err
	}
	defer folder.Close()
	info, err := folder.Stat()
	if err != nil {
		return err
	}
	return folder.Chmod(info.Mode()&^fs.ModePerm | perm)
}

func makeFile(folder int, name string, content []byte, perm fs.FileMode) error {
	file, err := openAt(folder, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(content)
	return cmp.Or(err, file.Chmod(perm), file.Sync())
}
