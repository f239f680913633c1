package faults

import (
	"golang.org/x/sys/unix"

	"termlings/testscripts/scratch"
)

const (
	opened   event = unix.IN_OPEN
	written  event = unix.IN_MODIFY
	replaced event = unix.IN_MOVED_TO
	created  event = unix.IN_CREATE
	removed  event = unix.IN_DELETE
	gone     event = unix.IN_DELETE_SELF
)

// arm has the kernel kill pid at the event, by making SIGKILL the signal of an
// inotify descriptor. A process that trips the wire itself never returns from
// that system call, however busy the machine is. A negative pid is a process group.
func (w tripwire) arm(pid int) (disarm func()) {
	fd := scratch.Must(unix.InotifyInit1(unix.IN_CLOEXEC))
	scratch.Must(unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGKILL)))
	scratch.Must(unix.FcntlInt(uintptr(fd), unix.F_SETOWN, pid))
	scratch.Must(unix.FcntlInt(uintptr(fd), unix.F_SETFL, unix.O_ASYNC))
	scratch.Must(unix.InotifyAddWatch(fd, w.path, uint32(w.event)))
	return func() { unix.Close(fd) }
}
