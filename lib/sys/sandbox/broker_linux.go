package sandbox

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/loopback"

	"golang.org/x/sys/unix"
)

// A broker judges the system calls that Landlock does not. Where an argument lies
// in the caller's memory, it makes the call itself, on its own copy.
type broker struct {
	policy *Policy
	// supervisor is the process that every confined one descends from.
	supervisor int
	standIns   map[string][]byte
	// writes is nil if no guard watches.
	writes *writes
	// inside has the sandbox's own servers. The gateway, if there is one, listens on proxyPort.
	inside    loopback.Loopback
	gateway   Gateway
	proxyPort int
}

func (b *broker) handle(c *call) {
	switch c.number {
	case unix.SYS_CONNECT: // which may take long
		go func() { c.answer(replyOf(b.connect(c))) }()
	case unix.SYS_LISTEN:
		c.answer(replyOf(b.listen(c)))
	case unix.SYS_SOCKET:
		c.answer(muteSocket(c))
	case unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO, unix.SYS_PRLIMIT64:
		c.answer(b.ifInside(c.intArg(0)))
	case unix.SYS_FCNTL:
		c.answer(b.ifInside(c.intArg(2)))
	case unix.SYS_IOCTL:
		c.answer(openPeer(c, c.intArg(0), c.intArg(2)))
	case sysChmod, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2:
		b.writes.during(c, func() reply { return replyOf(b.chmod(c)) })
	case sysOpen:
		b.open(c, 0)
	case unix.SYS_OPENAT:
		b.open(c, 1)
	default:
		b.writes.during(c, func() reply { return proceed })
	}
}

// ifInside lets a call go on if the process, or the group of a negative id, is
// in the sandbox. A group lies within one session, so any member will do.
func (b *broker) ifInside(id int) reply {
	member := id
	switch {
	case id == 0:
		return proceed
	case id == -1:
		return replyOf(unix.EPERM)
	case id < 0:
		member = memberOf(-id)
	}
	parent := procField("/proc/"+strconv.Itoa(member)+"/status", "PPid")
	if parent < 0 {
		return replyOf(unix.ESRCH)
	}
	for parent > 1 && parent != b.supervisor {
		parent = procField("/proc/"+strconv.Itoa(parent)+"/status", "PPid")
	}
	if parent != b.supervisor {
		return replyOf(unix.EPERM)
	}
	return proceed
}

func memberOf(group int) int {
	if _, err := unix.Getpgid(group); err == nil {
		return group
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if theirs, err := unix.Getpgid(pid); pid > 0 && err == nil && theirs == group {
			return pid
		}
	}
	return 0
}

// connect reaches a Unix socket only where the caller could have made it, and the
// socket that serves an agent's calls.
func (b *broker) connect(c *call) error {
	size := c.intArg(2)
	if size < 2 || size > unix.SizeofSockaddrAny+16 {
		return unix.EINVAL
	}
	address, err := c.memory(1, size)
	if err != nil || len(address) < size {
		return unix.EFAULT
	}
	socket, err := c.descriptor(c.intArg(0))
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if binary.NativeEndian.Uint16(address) != unix.AF_UNIX {
		if err := b.checkInternet(address); err != nil {
			return err
		}
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(size))
		if errno != 0 {
			return errno
		}
		return nil
	}
	path, _, _ := bytes.Cut(address[2:], []byte{0})
	if len(path) == 0 { // an abstract socket, which could be anybody's
		return unix.ECONNREFUSED
	}
	file, physical, err := c.locate(unix.AT_FDCWD, string(path), 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if calls := b.policy.options.Calls; !b.mayChange(physical) && (calls == "" || !within(disk.Resolve(calls), physical)) {
		return unix.EACCES
	}
	return unix.Connect(socket, &unix.SockaddrUnix{Name: file.Name()})
}

// mayChange agrees with Landlock, which grants all that is below a writable path.
func (b *broker) mayChange(physical string) bool {
	return b.policy.inWritable(rule{path: physical})
}

func (b *broker) chmod(c *call) (err error) {
	at := unix.AT_FDCWD
	path := ""
	mode := c.args[1]
	flags := 0
	switch c.number {
	case unix.SYS_FCHMOD:
		at = c.intArg(0)
	case sysChmod:
		path, err = c.pathArg(0)
	default:
		at = c.intArg(0)
		mode = c.args[2]
		path, err = c.pathArg(1)
	}
	if c.number == unix.SYS_FCHMODAT2 && c.args[3]&unix.AT_SYMLINK_NOFOLLOW != 0 && path != "" {
		flags = unix.O_NOFOLLOW
	}
	if err != nil {
		return err
	}
	file, physical, err := c.locate(at, path, flags)
	if err != nil {
		return err
	}
	defer file.Close()
	// A pipe or a file in memory has no place among the user's files.
	if !b.mayChange(physical) && strings.HasPrefix(physical, "/") && !strings.HasPrefix(physical, "/memfd:") {
		return unix.EPERM
	}
	return unix.Chmod(file.Name(), uint32(mode)&0o7777)
}

// open answers for a stand-in, and for a terminal that the caller has made.
// Landlock judges any other path.
func (b *broker) open(c *call, pathArg int) {
	flags := c.intArg(pathArg + 1)
	var path string
	if b.standIns != nil || flags&unix.O_NOCTTY != 0 {
		path, _ = c.pathArg(pathArg)
	}
	content, standsIn := b.standIns[path]
	switch master, isOwn := masterOf(c, path); {
	case isOwn:
		c.answer(openPeer(c, master, flags))
	case flags&writingFlags != 0:
		b.writes.during(c, func() reply { return proceed })
	case standsIn:
		c.answer(giveContent(c, content, flags))
	default:
		c.answer(proceed)
	}
}

// masterOf returns the caller's descriptor for the other end of a terminal. A grant of
// /dev/pts would open the user's terminals too.
func masterOf(c *call, terminal string) (master int, isOwn bool) {
	number, isTerminal := strings.CutPrefix(terminal, "/dev/pts/")
	if !isTerminal {
		return 0, false
	}
	descriptors, _ := os.ReadDir(c.proc("fdinfo"))
	for _, entry := range descriptors {
		if index := procField(filepath.Join(c.proc("fdinfo"), entry.Name()), "tty-index"); strconv.Itoa(index) == number && index >= 0 {
			master, _ = strconv.Atoi(entry.Name())
			return master, true
		}
	}
	return 0, false
}

func openPeer(c *call, theirMaster, flags int) reply {
	master, err := c.descriptor(theirMaster)
	if err != nil {
		return replyOf(err)
	}
	defer unix.Close(master)
	peer, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, uintptr(flags&(unix.O_ACCMODE|unix.O_NONBLOCK)|unix.O_NOCTTY|unix.O_CLOEXEC))
	if errno != 0 {
		return replyOf(errno)
	}
	defer unix.Close(int(peer))
	return c.give(int(peer), flags)
}

func giveContent(c *call, content []byte, flags int) reply {
	fd, err := unix.MemfdCreate("stand-in", unix.MFD_CLOEXEC)
	if err != nil {
		return replyOf(err)
	}
	defer unix.Close(fd)
	if _, err := unix.Pwrite(fd, content, 0); err != nil {
		return replyOf(err)
	}
	return c.give(fd, flags)
}
