package pty

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getSettings       = unix.TIOCGETA
	setSettings       = unix.TIOCSETA
	countInput        = 0x4004667f // FIONREAD
	disabledCharacter = 0xff
	maxPiece          = 1000 // a line holds 1024 bytes
)

// unlock allows the slave to be opened and returns its path.
func unlock(master int) (string, error) {
	for _, request := range []uint{unix.TIOCPTYGRANT, unix.TIOCPTYUNLK} {
		if err := unix.IoctlSetInt(master, request, 0); err != nil {
			return "", err
		}
	}
	var name [128]byte
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(master), unix.TIOCPTYGNAME, uintptr(unsafe.Pointer(&name))); errno != 0 {
		return "", errno
	}
	return unix.ByteSliceToString(name[:]), nil
}

func unread(slave int) (int, error) { return unix.IoctlGetInt(slave, countInput) }
