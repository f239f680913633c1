package watch

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
)

const limitHint = "raise the limit on open files"

const selfEvents = unix.NOTE_RENAME | unix.NOTE_DELETE | unix.NOTE_REVOKE

var masks = [...]uint32{
	ancestor: selfEvents,
	parent:   selfEvents | unix.NOTE_WRITE,
	target:   selfEvents | unix.NOTE_WRITE | unix.NOTE_EXTEND | unix.NOTE_ATTRIB,
}

// A kqueue watches open files. Its events carry no names, so snapshots decide
// whether one mattered.
type kqueue struct {
	fd   int
	open []int
}

func (w *Watcher) listen() error {
	fd, err := unix.Kqueue()
	if err != nil {
		return err
	}
	unix.CloseOnExec(fd)
	k := &kqueue{fd: fd}
	if err = k.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD}); err == nil {
		err = settle(w.paths, k.arm)
	}
	if err != nil {
		closeAll(append(k.open, fd))
		return err
	}
	last, ended := snapshot(w.paths), make(chan struct{})
	go func() {
		defer diag.Crash()
		w.recoverFrom(k.relay(w, last))
		closeAll(k.open)
		close(ended)
	}()
	go func() {
		defer diag.Crash()
		<-w.closed
		k.change(unix.Kevent_t{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER})
		<-ended
		unix.Close(fd)
	}()
	return nil
}

func (k *kqueue) relay(w *Watcher, last []stamp) error {
	events := make([]unix.Kevent_t, 64)
	for {
		n, err := unix.Kevent(k.fd, nil, events, nil)
		if err == unix.EINTR {
			continue
		}
		if err != nil {
			return err
		}
		for _, event := range events[:n] {
			if event.Filter == unix.EVFILT_USER {
				return os.ErrClosed
			}
		}
		if err := settle(w.paths, k.arm); err != nil {
			return err
		}
		last = w.fireIfDifferent(last)
	}
}

func (k *kqueue) arm(spots []spot) error {
	closeAll(k.open)
	k.open = nil
	for _, s := range spots {
		if err := k.add(s); err != nil {
			return err
		}
		if s.role != target {
			continue
		}
		// A folder hears of entries that come and go, not of writes to them.
		entries, _ := os.ReadDir(s.path)
		for _, entry := range entries {
			if entry.Type().IsRegular() && !isLock(entry.Name()) {
				if err := k.add(spot{path: filepath.Join(s.path, entry.Name()), role: target}); err != nil && err != unix.ENOENT {
					return err
				}
			}
		}
	}
	return nil
}

func (k *kqueue) add(s spot) error {
	fd, err := unix.Open(s.path, unix.O_EVTONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if s.canSkip(err) {
		return nil
	}
	if err != nil {
		return err
	}
	k.open = append(k.open, fd)
	return k.change(unix.Kevent_t{Ident: uint64(fd), Filter: unix.EVFILT_VNODE, Flags: unix.EV_ADD | unix.EV_CLEAR, Fflags: masks[s.role]})
}

func (k *kqueue) change(event unix.Kevent_t) error {
	_, err := unix.Kevent(k.fd, []unix.Kevent_t{event}, nil, nil)
	return err
}

func closeAll(fds []int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}
