package pty

import (
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	getSettings       = unix.TCGETS
	setSettings       = unix.TCSETS
	disabledCharacter = 0
	maxPiece          = 4000 // a line holds 4095 bytes
)

// unlock allows the slave to be opened and returns its path.
func unlock(master int) (string, error) {
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		return "", err
	}
	number, err := unix.IoctlGetUint32(master, unix.TIOCGPTN)
	return "/dev/pts/" + strconv.Itoa(int(number)), err
}

// unread polls first: input reaches the slave through a kernel worker, which
// poll waits for and TIOCINQ does not.
func unread(slave int) (int, error) {
	fds := []unix.PollFd{{Fd: int32(slave), Events: unix.POLLIN}}
	_, err := unix.Poll(fds, 0)
	for err == unix.EINTR {
		_, err = unix.Poll(fds, 0)
	}
	if err != nil {
		return 0, err
	}
	n, err := unix.IoctlGetUint32(slave, unix.TIOCINQ)
	if err == nil && n == 0 && fds[0].Revents&unix.POLLIN != 0 {
		return 1, nil // the program has just emptied the buffer, and more may be on its way
	}
	return int(n), err
}
