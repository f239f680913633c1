// Package namespace makes system calls in a namespace of a sandbox.
//
// Only a process with one thread can enter the user namespace that owns that one,
// and no Go program is such. So a child that shares our descriptors makes the calls.
package namespace

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Call is a system call. What its arguments point to must be pinned until [Run] returns.
type Call struct {
	Number uintptr
	Args   [4]uintptr
}

// Run makes calls until one fails, and returns the result of the last.
func Run(namespace *os.File, calls ...Call) (int, error) {
	user, err := unix.IoctlRetInt(int(namespace.Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return 0, fmt.Errorf("find the sandbox's user namespace: %w", err)
	}
	defer unix.Close(user)
	shared, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANONYMOUS)
	if err != nil {
		return 0, err
	}
	defer unix.Munmap(shared)
	result := (*uintptr)(unsafe.Pointer(&shared[0]))
	entering := []Call{
		{unix.SYS_SETNS, [4]uintptr{uintptr(user), unix.CLONE_NEWUSER}},
		{unix.SYS_SETNS, [4]uintptr{namespace.Fd()}},
	}
	runtime.LockOSThread()
	child, errno := fork(append(entering, calls...), result)
	runtime.UnlockOSThread()
	if errno == 0 {
		errno = awaitErrno(int(child))
	}
	runtime.KeepAlive(namespace)
	if errno != 0 {
		return 0, errno
	}
	return int(*result), nil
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

// fork returns only in the parent. The child has a copy of one thread and no
// runtime, so it takes no signal, grows no stack and makes only raw calls. It exits
// with an errno.
//
//go:nosplit
//go:norace
func fork(calls []Call, result *uintptr) (child uintptr, errno syscall.Errno) {
	all := ^uint64(0)
	var before uint64
	syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&all)), uintptr(unsafe.Pointer(&before)), 8, 0, 0)
	child, _, errno = syscall.RawSyscall6(unix.SYS_CLONE, unix.CLONE_FILES, 0, 0, 0, 0, 0)
	if child != 0 || errno != 0 {
		syscall.RawSyscall6(unix.SYS_RT_SIGPROCMASK, unix.SIG_SETMASK, uintptr(unsafe.Pointer(&before)), 0, 8, 0, 0)
		return child, errno
	}
	for i := 0; i < len(calls) && errno == 0; i++ {
		c := &calls[i]
		*result, _, errno = syscall.RawSyscall6(c.Number, c.Args[0], c.Args[1], c.Args[2], c.Args[3], 0, 0)
	}
	for {
		syscall.RawSyscall6(unix.SYS_EXIT_GROUP, uintptr(errno), 0, 0, 0, 0, 0)
	}
}
