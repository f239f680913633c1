package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/ids"
	"termlings/lib/sys/xdg"
)

// ErrDenied is wrapped by the error for a path that the policy does not allow.
var ErrDenied = errors.New("denied by the sandbox")

// Resolve returns the physical path that path leads to, links followed even if
// they dangle, and the access to it. A relative path starts at the work tree.
//
// It is for telling a user what would happen. To act on a path use
// [Policy.OpenFile], since a link can change between a check and an open.
func (p *Policy) Resolve(path string) (target string, access Access, err error) {
	if path == "" || strings.ContainsRune(path, 0) {
		return "", Hidden, fmt.Errorf("%q is not a path", path)
	}
	target = disk.Resolve(xdg.From(p.dir, path))
	// Commands see their temporary folder as /tmp.
	if p.options.Temp != "" && within(hostTemp, target) && p.ruleFor(target).path == "" && !disk.Exists(target) {
		target = disk.Resolve(p.options.Temp + target[len(hostTemp):])
	}
	if p.bounds != nil && !slices.ContainsFunc(p.bounds, func(dir string) bool { return within(dir, target) }) {
		return target, Hidden, nil
	}
	// Outside the sandbox these show the host's processes and devices.
	if within("/proc", target) || within("/dev", target) && p.accessOf(target) != Writable {
		return target, Hidden, nil
	}
	if r := p.ruleFor(target); r.view && r.path == target {
		return target, ReadOnly, nil
	}
	// Only the user makes a single file writable, as by [Policy.Granting], and so knows what it is.
	if r := p.ruleFor(target); r.path == target && r.access == Writable && !r.isDir {
		return target, Writable, nil
	}
	if p.runsOutside(target) || p.runsOutside(filepath.Clean(xdg.From(p.dir, path))) {
		return target, min(ReadOnly, p.accessOf(target)), nil
	}
	return target, p.accessOf(target), nil
}

// Within returns a policy whose file operations also stay inside those physical
// folders.
func (p *Policy) Within(folders ...string) *Policy {
	narrower := *p
	narrower.bounds = folders
	return &narrower
}

func (p *Policy) permit(path string, need Access) (string, error) {
	target, access, err := p.Resolve(path)
	switch {
	case err != nil || access >= need:
		return target, err
	case access == Hidden:
		return "", fmt.Errorf("%s is outside what is granted: %w", path, ErrDenied)
	}
	return "", fmt.Errorf("%s is read-only: %w", path, ErrDenied)
}

// OpenFile opens a regular file, or for reading a folder, as confined code
// could. With os.O_CREATE it makes missing folders.
func (p *Policy) OpenFile(path string, flag int) (*os.File, error) {
	need := ReadOnly
	if flag&(os.O_WRONLY|os.O_RDWR|os.O_CREATE|os.O_TRUNC) != 0 {
		need = Writable
	}
	target, err := p.permit(path, need)
	if err != nil {
		return nil, err
	}
	folder, err := p.openFolder(filepath.Dir(target), flag&os.O_CREATE != 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(folder)
	fd, err := unix.Openat(folder, filepath.Base(target), flag|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	file := os.NewFile(uintptr(fd), target)
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		file.Close()
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return file, nil
}

// openFolder walks a physical path and refuses links, so what it opens is what
// the policy was asked about, whatever has been swapped since.
func (p *Policy) openFolder(dir string, create bool) (int, error) {
	const flags = searchOnly | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	folder, err := unix.Open("/", flags, 0)
	reached := "/"
	for name := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
		if err != nil {
			break
		}
		parent := folder
		reached = filepath.Join(reached, name)
		if folder, err = unix.Openat(parent, name, flags, 0); err == unix.ENOENT && create && p.accessOf(reached) == Writable {
			if err = unix.Mkdirat(parent, name, 0o777); err == nil || err == unix.EEXIST {
				folder, err = unix.Openat(parent, name, flags, 0)
			}
		}
		unix.Close(parent)
	}
	return folder, err
}

// ReadFile returns the content of a file that confined code could read.
func (p *Policy) ReadFile(path string) ([]byte, error) {
	file, err := p.OpenFile(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return disk.ReadOpen(file)
}

// WriteFile replaces a file that confined code could write, whole or not at
// all. It makes missing folders, and an existing file keeps its mode.
func (p *Policy) WriteFile(path string, data []byte) error {
	target, err := p.permit(path, Writable)
	if err != nil {
		return err
	}
	folder, err := p.openFolder(filepath.Dir(target), true)
	if err == nil {
		defer unix.Close(folder)
		err = replaceAt(folder, filepath.Base(target), data)
	}
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: err}
	}
	return nil
}

func replaceAt(folder int, name string, data []byte) error {
	temp := ".termlings-" + ids.Hex(12)
	fd, err := unix.Openat(folder, temp, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	defer file.Close()
	defer unix.Unlinkat(folder, temp, 0)
	var old unix.Stat_t
	if unix.Fstatat(folder, name, &old, unix.AT_SYMLINK_NOFOLLOW) == nil && old.Mode&unix.S_IFMT == unix.S_IFREG {
		err = file.Chmod(fs.FileMode(old.Mode) & fs.ModePerm)
	}
	if err == nil {
		_, err = file.Write(data)
	}
	if err = cmp.Or(err, file.Sync()); err != nil {
		return err
	}
	return unix.Renameat(folder, temp, folder, name)
}
