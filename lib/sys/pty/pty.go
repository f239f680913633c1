// Package pty opens pseudo-terminals and types into them.
package pty

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

const openFlags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC

// Open returns both ends of a new UTF-8 terminal of the given size.
//
// The slave blocks, as programs expect. The master is in Go's poller, so
// deadlines and Close interrupt it. Use its SyscallConn, never its Fd.
func Open(cols, rows int) (master, slave *os.File, err error) {
	fd, err := unix.Open("/dev/ptmx", openFlags, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("open a terminal: /dev/ptmx: %w", err)
	}
	if slave, err = openSlave(fd); err == nil {
		if err = prepare(fd, cols, rows); err == nil {
			return os.NewFile(uintptr(fd), "/dev/ptmx"), slave, nil
		}
		slave.Close()
	}
	unix.Close(fd)
	return nil, nil, fmt.Errorf("open a terminal: %w", err)
}

// openSlave avoids os.OpenFile, which would make the slave non-blocking.
func openSlave(master int) (*os.File, error) {
	name, err := unlock(master)
	if err != nil {
		return nil, err
	}
	fd, err := unix.Open(name, openFlags, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

func prepare(master, cols, rows int) error {
	settings, err := unix.IoctlGetTermios(master, getSettings)
	if err != nil {
		return err
	}
	settings.Iflag |= unix.IUTF8
	if err := unix.IoctlSetTermios(master, setSettings, settings); err != nil {
		return err
	}
	if err := setSize(master, cols, rows); err != nil {
		return err
	}
	return unix.SetNonblock(master, true)
}

// Resize sets the terminal's size. If that is a change, the program gets SIGWINCH.
func Resize(master *os.File, cols, rows int) error {
	return control(master, func(fd int) error { return setSize(fd, cols, rows) })
}

func setSize(fd, cols, rows int) error {
	fit := func(n int) uint16 { return uint16(min(max(n, 1), math.MaxUint16)) }
	return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: fit(cols), Row: fit(rows)})
}

// Canonical reports whether the terminal hands its input over in whole lines.
func Canonical(master *os.File) (bool, error) {
	settings, err := settingsOf(master)
	return err == nil && settings.Lflag&unix.ICANON != 0, err
}

func settingsOf(master *os.File) (settings *unix.Termios, err error) {
	err = control(master, func(fd int) error {
		settings, err = unix.IoctlGetTermios(fd, getSettings)
		return err
	})
	return settings, err
}

// Unread returns how many bytes of input the program could read now. Zero means
// that it has taken everything, except an unfinished line in canonical mode.
// More may be queued behind a full buffer than is counted.
func Unread(slave *os.File) (n int, err error) {
	err = control(slave, func(fd int) error {
		n, err = unread(fd)
		return err
	})
	return n, err
}

// IsTaken reports whether a program has made the terminal its controlling one.
func IsTaken(master *os.File) bool {
	var group int
	control(master, func(fd int) (err error) {
		group, err = unix.IoctlGetInt(fd, unix.TIOCGPGRP)
		return err
	})
	return int32(group) > 0
}

// Read waits for output, and then takes all that is ready. The kernel gives at
// most 4 KiB a call, and passing on each of those by itself is slow.
func Read(master *os.File, buffer []byte) (n int, err error) {
	n, err = master.Read(buffer)
	if n < 1024 {
		return n, err
	}
	control(master, func(fd int) error {
		for n < len(buffer) {
			more, _ := unix.Read(fd, buffer[n:]) // the next call gets any error
			if more <= 0 {
				break
			}
			n += more
		}
		return nil
	})
	return n, nil
}

func control(file *os.File, use func(fd int) error) error {
	conn, err := file.SyscallConn()
	if err != nil {
		return err
	}
	if closed := conn.Control(func(fd uintptr) { err = use(int(fd)) }); closed != nil {
		return closed
	}
	return err
}
