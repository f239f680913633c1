package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. An argument is compared by its low 32 bits,
// which come first on these processors.
const (
	numberOffset = 0
	archOffset   = 4
)

func auditArch() uint32 {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64
	case "riscv64":
		return unix.AUDIT_ARCH_RISCV64
	case "loong64":
		return unix.AUDIT_ARCH_LOONGARCH64
	}
	return 0
}

type program = []unix.SockFilter

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}
func loadArg(n uint32) program { return load(16 + 8*n) }
func mask(bits uint32) program {
	return program{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}}
}
func answer(action uint32) program  { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }
func fail(errno unix.Errno) program { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

var (
	allow  = answer(unix.SECCOMP_RET_ALLOW)
	notify = answer(unix.SECCOMP_RET_USER_NOTIF)
)

// when runs then, which must end in an answer or load the value again, if the loaded value equals k.
func when(k uint32, then ...program) program {
	body := slices.Concat(then...)
	return append(program{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: k, Jf: uint8(len(body))}}, body...)
}

func whenAny(values []uint32, then ...program) (cases program) {
	for _, k := range values {
		cases = append(cases, when(k, then...)...)
	}
	return cases
}

// filterOf returns a filter that tries cases on a call's number, and allows the
// rest. It is nil on a processor that we have no filter for.
func filterOf(cases ...program) program {
	const x32Bit = 0x40000000
	if auditArch() == 0 {
		return nil
	}
	return slices.Concat(
		load(archOffset), program{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: auditArch(), Jt: 1}}, fail(unix.ENOSYS),
		load(numberOffset), program{{Code: unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K, K: x32Bit, Jf: 1}}, fail(unix.ENOSYS),
		slices.Concat(cases...), allow)
}

// baseFilter closes what neither mounts nor Landlock can: typing into a terminal,
// the kernel's key store, io_uring, whose operations no filter sees, and sockets to
// a hypervisor, which no namespace holds.
func baseFilter(more ...program) program {
	return filterOf(slices.Concat(more...),
		whenAny([]uint32{unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY}, fail(unix.ENOSYS)),
		when(unix.SYS_SOCKET, loadArg(0), when(unix.AF_VSOCK, fail(unix.EAFNOSUPPORT)), allow),
		when(unix.SYS_IOCTL, loadArg(1), whenAny([]uint32{unix.TIOCSTI, unix.TIOCLINUX}, fail(unix.EPERM)), allow))
}

// withoutNamespacesFilter refuses what a namespace would keep apart from the host
// and a [broker] cannot judge.
func withoutNamespacesFilter(i interest) program {
	const setOwner, setGroup = 0x8901, 0x8902
	abi := i.ABI
	// A datagram names its address in memory with each send.
	unixSocket := allow
	if abi < abiSockets {
		unixSocket = slices.Concat(loadArg(1), mask(socketType), whenAny([]uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}, allow), fail(unix.EACCES))
	}
	otherSocket := allow
	var cases program
	if i.Sockets {
		otherSocket = tcpOnlyFilter()
		cases = noFastOpenFilter()
	}
	cases = slices.Concat(cases,
		whenAny([]uint32{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR}, loadArg(0), when(unix.AF_UNIX, unixSocket), otherSocket),
		whenAny([]uint32{unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
			unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK}, fail(unix.ENOSYS)),
		// An extended attribute can hold an access list, which is as good as a mode.
		whenAny(xattrCalls, fail(unix.EOPNOTSUPP)),
		// Landlock forbids mounts, but not an overlay that is attached nowhere.
		when(unix.SYS_FSOPEN, fail(unix.ENOSYS)),
		// The broker could not read a process that has done this. It is told that it has.
		when(unix.SYS_PRCTL, loadArg(0), when(unix.PR_SET_DUMPABLE, fail(0)), allow))
	if abi < abiScopes {
		cases = slices.Concat(cases,
			when(unix.SYS_PIDFD_SEND_SIGNAL, fail(unix.ENOSYS)),
			when(unix.SYS_FCNTL, loadArg(1), when(unix.F_SETOWN_EX, fail(unix.EPERM)), allow),
			when(unix.SYS_IOCTL, loadArg(1), whenAny([]uint32{setOwner, setGroup}, fail(unix.EPERM)), allow))
	}
	return filterOf(cases)
}

// An interest says which calls wait for a [broker].
type interest struct {
	// Writes are the calls that can make or change a file, for the guard.
	Writes bool
	// Dirs are those that make or remove a directory, where a mount could be in their way.
	Dirs bool
	// Opens is every open, for stand-ins.
	Opens bool
	// Sockets are the calls that could reach another machine, or the host's servers.
	Sockets bool
	// ABI is that of Landlock, which leaves some calls to judge, or 0.
	ABI int
}

func (i interest) cases() program {
	const terminal = unix.O_RDWR | unix.O_NOCTTY
	opening := func(flagsArg uint32) program {
		switch {
		case i.Opens:
			return notify
		case i.Writes:
			return slices.Concat(loadArg(flagsArg), mask(writingFlags), when(0, allow), notify)
		}
		return slices.Concat(loadArg(flagsArg), mask(terminal), when(terminal, notify), allow)
	}
	cases := slices.Concat(when(unix.SYS_OPENAT, opening(2)), when(sysOpen, opening(1)))
	if i.Writes {
		cases = append(cases, whenAny(append([]uint32{unix.SYS_OPENAT2, unix.SYS_RENAMEAT2, unix.SYS_LINKAT, unix.SYS_SYMLINKAT,
			unix.SYS_MKNODAT, unix.SYS_UNLINKAT, unix.SYS_TRUNCATE, unix.SYS_LANDLOCK_RESTRICT_SELF}, olderWrites...), notify)...)
	}
	if i.Writes && i.ABI == 0 {
		cases = append(cases, overlayInterest()...)
	}
	if i.Dirs {
		cases = append(cases, whenAny([]uint32{sysMkdir, unix.SYS_MKDIRAT, sysRmdir}, notify)...)
	}
	if i.Writes || i.ABI > 0 {
		cases = append(cases, whenAny([]uint32{sysChmod, unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2}, notify)...)
	}
	if i.ABI > 0 {
		cases = slices.Concat(cases,
			when(unix.SYS_IOCTL, loadArg(1), when(unix.TIOCGPTPEER, notify), allow),
			when(unix.SYS_PRLIMIT64, loadArg(0), when(0, allow), notify))
	}
	if i.Sockets {
		cases = append(cases, socketInterest()...)
	}
	if i.Sockets || i.ABI > 0 && i.ABI < abiSockets {
		cases = append(cases, when(unix.SYS_CONNECT, notify)...)
	}
	if i.ABI > 0 && i.ABI < abiScopes {
		cases = slices.Concat(cases,
			whenAny([]uint32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO}, notify),
			// Go sends this one to itself all the time, and others ignore it.
			when(unix.SYS_TGKILL, loadArg(2), when(uint32(unix.SIGURG), allow), notify),
			when(unix.SYS_FCNTL, loadArg(1), when(unix.F_SETOWN, notify), allow))
	}
	return cases
}

func encodeFilter(filter program) []byte {
	encoded, _ := binary.Append(nil, binary.NativeEndian, filter) // its size is fixed
	return encoded
}

// installFilter binds the calling thread, and what it starts.
func installFilter(filter program, flags uintptr) (result int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("set no_new_privs: %w", err)
	}
	header := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return 0, fmt.Errorf("install a seccomp filter: %w", errno)
	}
	return int(fd), nil
}

// With these flags, a signal does not make a call that is being served start again.
const steadyListener = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV

// canListenSteadily is false before Linux 5.19, and if a sandbox around this one has the
// kernel's one listener.
var canListenSteadily = sync.OnceValue(func() bool {
	works := make(chan bool)
	go func() {
		runtime.LockOSThread() // for good, so that the filter ends with it
		listener, err := installFilter(allow, steadyListener)
		if err == nil {
			unix.Close(listener)
		}
		works <- err == nil
	}()
	return <-works
})

// listen installs the filter, and returns the descriptor on which its calls arrive.
func (i interest) listen() (listener int, err error) {
	listener, err = installFilter(filterOf(i.cases()), steadyListener)
	if errors.Is(err, unix.EINVAL) {
		return installFilter(filterOf(i.cases()), unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	return listener, err
}
