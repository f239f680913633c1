package main

import (
	"fmt"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// hijack has the first process of the namespace, which waits in a call, create a file instead.
func hijack(path string) {
	const first, syscallLength = 1, 2
	runtime.LockOSThread()
	check(unix.PtraceAttach(first))
	await := func() {
		_, err := unix.Wait4(first, nil, unix.WALL, nil)
		check(err)
	}
	await()
	var saved unix.PtraceRegs
	check(unix.PtraceGetRegs(first, &saved))
	regs := saved
	regs.Rdi = saved.Rsp - 8192
	regs.Rsi = 0o777
	regs.Rax = unix.SYS_CREAT
	regs.Orig_rax = ^uint64(0)
	regs.Rip -= syscallLength
	_, err := unix.PtracePokeData(first, uintptr(regs.Rdi), []byte(path+"\x00"))
	check(err)
	check(unix.PtraceSetRegs(first, &regs))
	check(unix.PtraceSingleStep(first))
	await()
	check(unix.PtraceGetRegs(first, &regs))
	check(unix.PtraceSetRegs(first, &saved))
	check(unix.PtraceDetach(first))
	fmt.Println("has made the call")
	if result := int64(regs.Rax); result < 0 {
		check(syscall.Errno(-result))
	}
}
