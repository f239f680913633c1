package sandbox

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func birthOf(path string) (time.Time, error) {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	return time.Unix(info.Btim.Unix()), err
}

func changeTime(info os.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}

func mayBeOpen(string) bool { return true }

func isOpenForWriting(string) bool { return false }

func mayBeHeldByAnySandbox(string) bool { return false }
