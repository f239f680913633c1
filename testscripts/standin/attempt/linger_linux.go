package main

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// linger creates a file, and then looks as if that call went on until another file is there:
// it waits as the parent of a vfork does. That is left to a child, which no scheduler of Go's
// puts to sleep.
func linger(created, awaited string) {
	first, err := unix.BytePtrFromString(created)
	check(err)
	second, err := unix.BytePtrFromString(awaited)
	check(err)
	child := forkLingerer(first, second, &unix.Timespec{Nsec: 20e6})
	_, err = unix.Wait4(int(child), nil, 0, nil)
	check(err)
}

//go:nosplit
//go:norace
func forkLingerer(created, awaited *byte, pause *unix.Timespec) (child uintptr) {
	here := unix.AT_FDCWD
	if child, _, _ = syscall.RawSyscall6(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0); child != 0 {
		return child
	}
	syscall.RawSyscall6(unix.SYS_OPENAT, uintptr(here), uintptr(unsafe.Pointer(created)), unix.O_WRONLY|unix.O_CREAT, 0o666, 0, 0)
	syscall.RawSyscall6(unix.SYS_CLONE, unix.CLONE_VFORK|uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	for {
		if _, _, errno := syscall.RawSyscall6(unix.SYS_FACCESSAT, uintptr(here), uintptr(unsafe.Pointer(awaited)), 0, 0, 0, 0); errno == 0 {
			syscall.RawSyscall6(unix.SYS_EXIT_GROUP, 0, 0, 0, 0, 0, 0)
		}
		syscall.RawSyscall6(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(pause)), 0, 0, 0, 0, 0)
	}
}
