package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/watch"
)

// placeholderMode marks a folder as ours, for whichever run ends last, also
// after a crash.
const placeholderMode = fs.ModeDir | fs.ModeSticky | 0o751

// reserve puts an empty folder at each protected path that is missing, since
// only what exists can be mounted over. Git does not show empty folders. Each
// user holds a shared lock, and the last one removes it.
func (p *Policy) reserve() (release func(), err error) {
	var held []*os.File
	release = func() {
		for _, folder := range slices.Backward(held) {
			if syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
				syscall.Rmdir(folder.Name()) // fails if somebody has put it to use
			}
			folder.Close()
		}
	}
	for i := range p.rules {
		r := &p.rules[i]
		if !r.reserve {
			continue
		}
		for _, path := range append(between(p.above(*r).path, r.path), r.path) {
			folder, err := holdPlaceholder(path)
			if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOTDIR) {
				break // the command could not make it either
			} else if err != nil {
				return release, fmt.Errorf("protect %s: %w", r.path, err)
			}
			if folder != nil {
				held = append(held, folder)
			}
		}
		info, err := os.Lstat(r.path)
		r.exists = err == nil
		r.reserve = err == nil
		r.isDir = err == nil && info.IsDir()
	}
	return release, nil
}

// holdPlaceholder returns nil if something real is at path.
func holdPlaceholder(path string) (*os.File, error) {
	for {
		if err := os.Mkdir(path, placeholderMode); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, nil
		}
		// The umask may have taken more bits, but never adds the missing one.
		held, err := folder.Stat()
		if err != nil || held.Mode()&^placeholderMode != 0 || held.Mode()&fs.ModeSticky == 0 {
			folder.Close()
			return nil, err
		}
		syscall.Flock(int(folder.Fd()), syscall.LOCK_SH)
		if named, err := os.Lstat(path); err == nil && os.SameFile(held, named) {
			return folder, nil
		}
		folder.Close()
	}
}

// guard covers what mounts cannot. It removes the forbidden files that appear,
// and reports a mount that has dropped because its file was replaced from the
// host. A short command pays only for one look at its end.
func (p *Policy) guard(breach func(string)) (stop func()) {
	if breach == nil {
		return func() {}
	}
	mounted := map[string]fs.FileInfo{}
	for _, r := range p.rules {
		if info, err := os.Lstat(r.path); err == nil && p.above(r).access == Writable && r.access != Writable {
			mounted[r.path] = info
		}
	}
	var looking sync.Mutex
	look := func(running bool) {
		looking.Lock()
		defer looking.Unlock()
		for _, path := range p.forbidden {
			if disk.Exists(path) && os.Rename(path, path+".removed") == nil {
				breach(fmt.Sprintf("%s appeared, and git would have obeyed it; it is now %s.removed", path, filepath.Base(path)))
			}
		}
		for path, was := range mounted {
			if now, err := os.Lstat(path); running && (err != nil || !os.SameFile(was, now)) {
				breach(path + " was replaced from outside, so it is no longer protected until the sandbox starts again")
				delete(mounted, path)
			}
		}
	}
	paths, done := slices.AppendSeq(slices.Clone(p.forbidden), maps.Keys(mounted)), make(chan struct{})
	timer := time.AfterFunc(100*time.Millisecond, func() {
		watcher, err := watch.New(paths...)
		if err != nil {
			return
		}
		defer watcher.Close()
		for {
			look(true)
			select {
			case <-watcher.Changed():
			case <-done:
				return
			}
		}
	})
	return func() {
		timer.Stop()
		close(done)
		look(false)
	}
}
