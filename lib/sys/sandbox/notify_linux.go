package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A call is a system call that waits for our answer: struct seccomp_notif.
type call struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	_      uint32
	_      uint64
	args   [6]uint64

	listener int
}

// A reply is struct seccomp_notif_resp, less its id.
type reply struct {
	value int64
	errno int32
	flags uint32
}

// proceed lets the kernel run the call. The caller can still change whatever its
// arguments point to, so this is only for what needs no check of that.
var proceed = reply{flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}

func replyOf(err error) reply {
	errno := unix.EACCES
	if err == nil {
		return reply{}
	}
	errors.As(err, &errno)
	return reply{errno: -int32(errno)}
}

func ioctl[T any](fd int, request uintptr, arg *T) (int, error) {
	result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(arg)))
	if errno != 0 {
		return 0, errno
	}
	return int(result), nil
}

// serveCalls passes each call to handle, until no process is left to make one.
func serveCalls(listener int, handle func(*call)) {
	// The caller waits for us, so its processor is the one to run on.
	unix.Syscall(unix.SYS_IOCTL, uintptr(listener), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		c := new(call)
		if _, err := ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, c); err == nil {
			c.listener = listener
			handle(c)
			continue
		}
		// One caller has been killed, or all are gone.
		state := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(state, -1); err != unix.EINTR && state[0].Revents&unix.POLLIN == 0 {
			return
		}
	}
}

func (c *call) answer(r reply) {
	ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &struct {
		id uint64
		reply
	}{c.id, r})
}

// An addition is struct seccomp_notif_addfd.
type addition struct {
	id                             uint64
	flags, source, number, fdFlags uint32
}

// add gives the caller a copy of fd.
func (c *call) add(fd int, flags int) (theirs int, err error) {
	return ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &addition{id: c.id, source: uint32(fd), fdFlags: uint32(flags & unix.O_CLOEXEC)})
}

// give makes a copy of fd the call's result.
func (c *call) give(fd int, flags int) reply {
	theirs, err := c.add(fd, flags)
	return outcome{err: err, opened: theirs}.reply()
}

// holdFast is [call.stillWaiting] for a call that must not be made twice. Before Linux 6.17, a
// signal can restart one whose answer comes before its caller has noticed that it is being
// served. So the caller is made to notice: it has to refuse a descriptor with too high a number.
func (c *call) holdFast(harmless *os.File) error {
	_, err := ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD,
		&addition{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SETFD, source: uint32(harmless.Fd()), number: math.MaxInt32})
	if err == unix.EBADF {
		return nil
	}
	return err
}

// stillWaiting proves that what was read under the caller's id was the caller's.
func (c *call) stillWaiting() error {
	_, err := ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, &c.id)
	return err
}

func (c *call) intArg(n int) int { return int(int32(c.args[n])) }

func (c *call) proc(name string) string { return fmt.Sprintf("/proc/%d/%s", c.thread, name) }

// memory returns up to size bytes that argument n points to.
func (c *call) memory(n, size int) ([]byte, error) {
	data := make([]byte, size+1)
	local := unix.Iovec{Base: &data[0]}
	local.SetLen(size)
	// Two parts, so that a string just before an unmapped page is still read.
	start := uintptr(c.args[n])
	first := min(size, os.Getpagesize()-int(start)%os.Getpagesize())
	read, err := unix.ProcessVMReadv(int(c.thread), []unix.Iovec{local},
		[]unix.RemoteIovec{{Base: start, Len: first}, {Base: start + uintptr(first), Len: size - first}}, 0)
	if err != nil {
		return nil, err
	}
	return data[:read], nil
}

func (c *call) pathArg(n int) (string, error) {
	data, err := c.memory(n, unix.PathMax)
	path, _, ended := bytes.Cut(data, []byte{0})
	if err == nil && !ended {
		err = unix.ENAMETOOLONG
	}
	return string(path), err
}

// descriptor returns a copy of one of the caller's.
func (c *call) descriptor(fd int) (int, error) {
	process, err := unix.PidfdOpen(procField(c.proc("status"), "Tgid"), 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(process)
	if err := c.stillWaiting(); err != nil {
		return 0, err
	}
	return unix.PidfdGetfd(process, fd, 0)
}

// locate opens, with O_PATH, what a path of the caller's leads to from the
// directory at. It returns a path to that very file, and its physical one.
func (c *call) locate(at int, path string, flags int) (file *os.File, physical string, err error) {
	for ours, theirs := range map[string]string{"/proc/self/": "", "/proc/thread-self/": "", "/dev/fd/": "fd/"} {
		if rest, found := strings.CutPrefix(path, ours); found {
			path = c.proc(theirs + rest)
		}
	}
	if !strings.HasPrefix(path, "/") {
		start := c.proc("cwd")
		if at != unix.AT_FDCWD {
			start = c.proc("fd/" + strconv.Itoa(at))
		}
		path = strings.TrimSuffix(start+"/"+path, "/")
	}
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|flags, 0)
	if err != nil {
		return nil, "", err
	}
	file = os.NewFile(uintptr(fd), "/proc/self/fd/"+strconv.Itoa(fd))
	physical, err = os.Readlink(file.Name())
	if err = cmp.Or(err, c.stillWaiting()); err != nil {
		file.Close()
	}
	return file, physical, err
}

// procText returns one of the first values in a file of /proc that has NAME: VALUE lines.
func procText(file, name string) string {
	fd, err := unix.Open(file, unix.O_RDONLY|unix.O_CLOEXEC, 0) // os.ReadFile takes twice as long, and this is on each call's way
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var start [1024]byte
	size, _ := unix.Read(fd, start[:])
	for line := range strings.Lines(string(start[:max(size, 0)])) {
		if value, found := strings.CutPrefix(line, name+":"); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// procField returns -1 if such a value is no number.
func procField(file, name string) int {
	number, err := strconv.Atoi(procText(file, name))
	if err != nil {
		return -1
	}
	return number
}

// statFields returns those of a thread's stat file that follow its name.
func statFields(thread uint32) []string {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/stat", thread))
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}
