package proc

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// refuseSubreaper answers this thread and its children as QEMU 7's user mode does.
func refuseSubreaper(t *testing.T) {
	runtime.LockOSThread() // never unlocked, so the thread ends with the test
	const load, equals, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	const number, firstArgument = 0, 16
	filter := []unix.SockFilter{
		{Code: load, K: number}, {Code: equals, K: unix.SYS_PRCTL, Jf: 3},
		{Code: load, K: firstArgument}, {Code: equals, K: unix.PR_SET_CHILD_SUBREAPER, Jf: 1},
		{Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EINVAL)},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW},
	}
	header := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	must(t, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&header))); errno != 0 {
		t.Skipf("no seccomp filter: %v", errno)
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0); err != unix.EINVAL {
		t.Fatalf("the filter answers %v", err)
	}
}

func TestNothingSurvivesWithoutASubreaper(t *testing.T) {
	refuseSubreaper(t)
	out, w := newOutput(t)
	// One is an orphan already. The other becomes one, in a session of its own.
	caller := exec.CommandContext(t.Context(), os.Getenv("SELF"), "supervise", `
		(sh -c 'trap "" TERM; echo $$; exec sleep 600' &)
		setsid sh -c 'trap "" TERM; echo $$; exec sleep 600' &
		wait`)
	caller.Stdout, caller.Stderr = w, os.Stderr
	must(t, caller.Start())
	w.Close()
	out.pids(2)
	must(t, caller.Process.Signal(syscall.SIGTERM))
	out.rest()
	caller.Wait()
	if caller.ProcessState.ExitCode() != 143 {
		t.Errorf("the supervisor ended with %v", caller.ProcessState)
	}
}
