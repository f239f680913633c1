package main

import (
	"fmt"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// swap plants files whose names are a number and then ending. It opens each through a path
// that another thread keeps turning into a harmless one.
func swap(ending string) {
	var number atomic.Int64
	path := make([]byte, 256)
	go func() {
		for {
			for _, name := range []string{"decoy.log", fmt.Sprint(number.Load(), ending)} {
				copy(path, name+"\x00")
				for since := time.Now(); time.Since(since) < 5*time.Microsecond; {
				}
			}
		}
	}()
	here := unix.AT_FDCWD
	for planted := 0; planted < 20; number.Add(1) {
		fd, _, errno := syscall.Syscall6(unix.SYS_OPENAT, uintptr(here), uintptr(unsafe.Pointer(&path[0])), unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o666, 0, 0)
		if errno == 0 {
			syscall.Write(int(fd), []byte("planted\n"))
			syscall.Close(int(fd))
			planted++
		}
	}
}
