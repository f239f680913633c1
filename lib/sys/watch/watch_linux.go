package watch

import (
	"encoding/binary"
	"maps"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/diag"
)

const limitHint = "raise the sysctl limits under fs.inotify"

const (
	selfEvents  = unix.IN_MOVE_SELF | unix.IN_DELETE_SELF
	entryEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE
)

var masks = [...]uint32{
	ancestor: selfEvents,
	parent:   selfEvents | entryEvents,
	target:   selfEvents | entryEvents | unix.IN_MODIFY | unix.IN_ATTRIB,
}

type inotify struct {
	file  *os.File
	conn  syscall.RawConn
	spots map[int][]spot // by watch descriptor
}

// listen starts the kernel's watch. Closing the descriptor can take many
// milliseconds, so no caller waits for that.
func (w *Watcher) listen() error {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return err
	}
	in := &inotify{file: os.NewFile(uintptr(fd), "inotify"), spots: map[int][]spot{}}
	if in.conn, err = in.file.SyscallConn(); err == nil {
		err = settle(w.paths, in.arm)
	}
	if err != nil {
		go in.file.Close()
		return err
	}
	go func() {
		defer diag.Crash()
		<-w.closed
		in.file.Close()
	}()
	go func() {
		defer diag.Crash()
		w.recoverFrom(in.relay(w))
		in.file.Close()
	}()
	return nil
}

func (in *inotify) relay(w *Watcher) error {
	buffer := make([]byte, 4096)
	for {
		n, err := in.file.Read(buffer)
		if err != nil {
			return err
		}
		changed, moved := in.judge(buffer[:n])
		// Arm before firing: the receiver's read then covers the gap.
		if moved {
			if err := settle(w.paths, in.arm); err != nil {
				return err
			}
		}
		if changed || moved {
			w.fire()
		}
	}
}

// judge reports whether events tell of a changed target, and whether a path may
// now lead somewhere else.
func (in *inotify) judge(events []byte) (changed, moved bool) {
	for len(events) >= unix.SizeofInotifyEvent {
		watch := int(int32(binary.NativeEndian.Uint32(events)))
		mask := binary.NativeEndian.Uint32(events[4:])
		end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
		name := unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end])
		events = events[end:]

		moved = moved || mask&unix.IN_Q_OVERFLOW != 0
		for _, s := range in.spots[watch] {
			switch {
			case mask&(selfEvents|unix.IN_IGNORED) != 0:
				moved = true
			case s.role == target && name == "" && mask&unix.IN_ATTRIB != 0: // perhaps it has lost its name
				moved = true
			case s.role == target:
				changed = changed || !isLock(name)
			case name == s.entry && mask&entryEvents != 0:
				moved = true
			}
		}
	}
	return changed, moved
}

func (in *inotify) arm(spots []spot) (err error) {
	if closed := in.conn.Control(func(fd uintptr) { err = in.replaceWatches(int(fd), spots) }); closed != nil {
		return closed
	}
	return err
}

func (in *inotify) replaceWatches(fd int, spots []spot) error {
	// A new mask replaces the old, so a shared folder gets its widest at once.
	widest := map[string]uint32{}
	for _, s := range spots {
		widest[s.path] |= masks[s.role]
	}
	armed := map[int][]spot{}
	for _, s := range spots {
		switch watch, err := unix.InotifyAddWatch(fd, s.path, widest[s.path]); {
		case err == nil:
			armed[watch] = append(armed[watch], s)
		case !s.canSkip(err):
			maps.Copy(in.spots, armed) // for the next attempt to keep or remove
			return err
		}
	}
	for watch := range in.spots {
		if armed[watch] == nil {
			unix.InotifyRmWatch(fd, uint32(watch))
		}
	}
	in.spots = armed
	return nil
}
