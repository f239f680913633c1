package sandbox

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in struct seccomp_data. An argument is compared by its low 32 bits,
// which come first on these processors.
const (
	numberOffset = 0
	archOffset   = 4
	firstArg     = 16
	secondArg    = 24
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
func answer(action uint32) program  { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }
func fail(errno unix.Errno) program { return answer(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

// when runs then, which must end in an answer, if the loaded value equals k.
func when(k uint32, then ...program) program {
	body := slices.Concat(then...)
	return append(program{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: k, Jf: uint8(len(body))}}, body...)
}

// seccompFilter closes what neither mounts nor Landlock can: typing into a
// terminal, the kernel's key store, and io_uring, which makes sockets unseen.
// It is nil on a processor that we have no filter for.
func seccompFilter(noNetwork, noUnixSockets bool) []unix.SockFilter {
	const x32Bit, socketType = 0x40000000, 0xf
	if auditArch() == 0 {
		return nil
	}
	allow := answer(unix.SECCOMP_RET_ALLOW)
	unixSocket, otherSocket := allow, allow
	var socketPair program
	if noNetwork {
		otherSocket = fail(unix.EACCES)
	}
	if noUnixSockets { // one of a datagram pair could still be connected to a path
		unixSocket = fail(unix.EACCES)
		socketPair = when(unix.SYS_SOCKETPAIR, load(secondArg), program{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketType}},
			when(unix.SOCK_STREAM, allow), when(unix.SOCK_SEQPACKET, allow), fail(unix.EACCES))
	}
	calls := slices.Concat(load(numberOffset), program{{Code: unix.BPF_JMP | unix.BPF_JGE | unix.BPF_K, K: x32Bit, Jf: 1}}, fail(unix.ENOSYS))
	for _, number := range []uint32{unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY} {
		calls = append(calls, when(number, fail(unix.ENOSYS))...)
	}
	return slices.Concat(load(archOffset), when(auditArch(), calls,
		when(unix.SYS_IOCTL, load(secondArg), when(unix.TIOCSTI, fail(unix.EPERM)), when(unix.TIOCLINUX, fail(unix.EPERM)), allow),
		when(unix.SYS_SOCKET, load(firstArg), when(unix.AF_UNIX, unixSocket), otherSocket),
		socketPair, allow,
	), fail(unix.ENOSYS))
}

func encodeFilter(filter []unix.SockFilter) []byte {
	encoded, _ := binary.Append(nil, binary.NativeEndian, filter) // its size is fixed
	return encoded
}

func installFilter(filter []unix.SockFilter) error {
	header := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&header))); errno != 0 {
		return fmt.Errorf("install the seccomp filter: %w", errno)
	}
	return nil
}
