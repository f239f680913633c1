package loopback

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// socketIn makes a TCP socket in a network namespace. It stays there whoever uses it.
//
// Only a process with one thread can enter the user namespace that owns that one,
// and no Go program is such. So a child that shares our descriptors makes it.
func socketIn(network *os.File, family int) (int, error) {
	user, err := unix.IoctlRetInt(int(network.Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return 0, fmt.Errorf("find the sandbox's user namespace: %w", err)
	}
	defer unix.Close(user)
	// The child puts the socket in the place of this copy.
	place, err := unix.FcntlInt(uintptr(user), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	runtime.LockOSThread()
	child, errno := forkSocketMaker(uintptr(user), network.Fd(), uintptr(family), uintptr(place))
	runtime.UnlockOSThread()
	if errno == 0 {
		errno = awaitErrno(int(child))
	}
	if errno != 0 {
		unix.Close(place)
		return 0, errno
	}
	return place, nil
}

func awaitErrno(child int) syscall.Errno {
	var status unix.WaitStatus
	var err error = unix.EINTR
	for err == unix.EINTR {
		_, err = unix.Wait4(child, &status, unix.WALL, nil)
	}
	if err != nil || !status.Exited() {
		return unix.ECHILD
	}
	return syscall.Errno(status.ExitStatus())
}

// forkSocketMaker returns only in the parent. The child has a copy of one thread
// and no runtime, so it takes no signal, grows no stack and makes only raw calls.
// It exits with an errno.
//
//go:nosplit
//go:norace
func forkSocketMaker(user, network, family, place uintptr) (child uintptr, errno syscall.Errno) {
	all := ^uint64(0)
	var before uint64
	syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&all)), uintptr(unsafe.Pointer(&before)), 8, 0, 0)
	child, _, errno = syscall.RawSyscall6(unix.SYS_CLONE, unix.CLONE_FILES, 0, 0, 0, 0, 0)
	if child != 0 || errno != 0 {
		syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&before)), 0, 8, 0, 0)
		return child, errno
	}
	var socket uintptr
	_, _, errno = syscall.RawSyscall6(unix.SYS_SETNS, user, unix.CLONE_NEWUSER, 0, 0, 0, 0)
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_SETNS, network, unix.CLONE_NEWNET, 0, 0, 0, 0)
	}
	if errno == 0 {
		socket, _, errno = syscall.RawSyscall6(unix.SYS_SOCKET, family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0, 0, 0, 0)
	}
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_DUP3, socket, place, unix.O_CLOEXEC, 0, 0, 0)
		syscall.RawSyscall6(unix.SYS_CLOSE, socket, 0, 0, 0, 0, 0)
	}
	for {
		syscall.RawSyscall6(unix.SYS_EXIT_GROUP, uintptr(errno), 0, 0, 0, 0, 0)
	}
}
