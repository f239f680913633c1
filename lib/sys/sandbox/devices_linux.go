package sandbox

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// What the deputy opens besides files: devices, terminals and the caller's own streams.

// The major numbers of devices, as in the kernel's devices.txt.
const (
	memoryDevices   = 1
	terminalDevices = 5
	pseudoTerminals = 136
)

// isOwnTerminal reports whether it is /dev/tty, which is another for each session.
func (o operand) isOwnTerminal() bool {
	return o.is(unix.S_IFCHR) && uint64(o.found.Rdev) == unix.Mkdev(terminalDevices, 0)
}

func (c *call) canOpenDevice(device uint64, flags int) bool {
	minor := unix.Minor(device)
	switch unix.Major(device) {
	case memoryDevices: // from null to urandom
		return 3 <= minor && minor <= 9
	case terminalDevices: // tty and ptmx
		return minor == 0 || minor == 2
	case pseudoTerminals: // unless it would become the caller's controlling terminal
		leader, terminal := c.session()
		return flags&unix.O_NOCTTY != 0 || terminal != 0 || leader != procField(c.proc("status"), "Tgid")
	}
	return false
}

// session returns the caller's, with the device number of its terminal or 0.
func (c *call) session() (leader int, terminal uint64) {
	fields := statFields(c.thread)
	if len(fields) < 5 {
		return 0, 0
	}
	leader, _ = strconv.Atoi(fields[3])
	terminal, _ = strconv.ParseUint(fields[4], 10, 64)
	return leader, terminal
}

// openOwnTerminal finds the terminal among the streams of the caller, or of its session's leader.
// Landlock must not judge that, since it has no rule for one that was made inside.
func (e *errand) openOwnTerminal() outcome {
	leader, terminal := e.session()
	if terminal == 0 {
		return outcome{err: unix.ENXIO}
	}
	for _, holder := range []int{int(e.thread), leader} {
		for stream := range 3 {
			held, info, err := pin("/proc/" + strconv.Itoa(holder) + "/fd/" + strconv.Itoa(stream))
			if err != nil {
				continue
			}
			defer unix.Close(held)
			if info.Mode&unix.S_IFMT != unix.S_IFCHR || uint64(info.Rdev) != terminal {
				continue
			}
			if result := e.openAgain(held); result.err == nil {
				return result
			}
		}
	}
	return outcome{err: errLeft}
}

// reopen is for a path such as /dev/stderr, where it leads to a pipe or to a file outside.
func (d *deputy) reopen(e *errand, o operand) outcome {
	held, info, err := pin(o.descriptor)
	if err != nil {
		return outcome{err: errLeft}
	}
	defer unix.Close(held)
	if info.Dev != o.found.Dev || info.Ino != o.found.Ino || e.opensNew() {
		return outcome{err: errLeft}
	}
	return d.asSandbox(e, func() outcome { return e.openAgain(held) })
}

// pin holds what a descriptor leads to, since its process can replace it at any time.
func pin(descriptor string) (held int, info unix.Stat_t, err error) {
	if held, err = unix.Open(descriptor, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
		unix.Fstat(held, &info)
	}
	return held, info, err
}

func (e *errand) openAgain(held int) outcome {
	flags := e.flags & openFlags &^ unix.O_NOFOLLOW
	fd, err := e.finishOpen(unix.Open(pathOf(held), flags|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0))
	return outcome{opened: fd, err: err}
}
