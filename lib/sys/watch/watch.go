// Package watch tells when files change, without polling.
package watch

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"termlings/lib/sys/diag"
)

// fallbackInterval is how often files are checked when the kernel will not
// watch them.
const fallbackInterval = time.Second

// A Watcher reports changes to a fixed set of paths.
type Watcher struct {
	paths   []string
	changed chan struct{}
	closed  chan struct{}
	once    sync.Once
}

// New watches each path: a file, or a folder and its direct entries. A path need
// not exist, and it or its parents may be deleted, made again or replaced.
// Symbolic links are followed, and the lock files of package disk are ignored.
//
// Every change after New returns is reported, so call it before the first read.
func New(paths ...string) (*Watcher, error) {
	w, err := newWatcher(paths)
	if err != nil {
		return nil, err
	}
	if err := w.listen(); err != nil {
		w.fallBack(err)
	}
	return w, nil
}

func newWatcher(paths []string) (*Watcher, error) {
	w := &Watcher{changed: make(chan struct{}, 1), closed: make(chan struct{})}
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, fmt.Errorf("watch %s: %w", path, err)
		}
		w.paths = append(w.paths, absolute)
	}
	return w, nil
}

// Changed yields at least one value after any change; several changes may share
// one. The channel is never closed.
func (w *Watcher) Changed() <-chan struct{} { return w.changed }

// Close ends the watch. It returns at once and may be called again.
func (w *Watcher) Close() { w.once.Do(func() { close(w.closed) }) }

func (w *Watcher) fire() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// recoverFrom keeps the watch going after the kernel's has failed, unless that
// was Close's doing.
func (w *Watcher) recoverFrom(cause error) {
	select {
	case <-w.closed:
	default:
		w.fallBack(cause)
		w.fire()
	}
}

func (w *Watcher) fallBack(cause error) {
	diag.Warnf("cannot watch files (%v), so checking them every second; %s", cause, limitHint)
	last := snapshot(w.paths)
	go func() {
		defer diag.Crash()
		ticker := time.NewTicker(fallbackInterval)
		defer ticker.Stop()
		for {
			select {
			case <-w.closed:
				return
			case <-ticker.C:
				last = w.fireIfDifferent(last)
			}
		}
	}()
}

func (w *Watcher) fireIfDifferent(last []stamp) []stamp {
	now := snapshot(w.paths)
	if !slices.Equal(now, last) {
		w.fire()
	}
	return now
}

// A stamp is what stat can tell about one version of a file.
type stamp struct {
	path           string
	inode          uint64
	mode           os.FileMode
	size, modified int64
}

// snapshot stamps the paths that exist, and the entries of those that are folders.
func snapshot(paths []string) (stamps []stamp) {
	add := func(path string, info os.FileInfo) {
		s := stamp{path: path, inode: info.Sys().(*syscall.Stat_t).Ino, mode: info.Mode()}
		if !info.IsDir() { // a folder's own time also moves for lock files
			s.size = info.Size()
			s.modified = info.ModTime().UnixNano()
		}
		stamps = append(stamps, s)
	}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		add(path, info)
		if !info.IsDir() {
			continue
		}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && !isLock(entry.Name()) {
				add(filepath.Join(path, entry.Name()), info)
			}
		}
	}
	return stamps
}

func isLock(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(strings.TrimSuffix(name, "-secret"), ".lock")
}
