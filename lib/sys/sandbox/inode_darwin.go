package sandbox

import (
	"time"

	"golang.org/x/sys/unix"
)

func birthOf(path string) (time.Time, error) {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	return time.Unix(info.Btim.Unix()), err
}

func mayBeOpen(string) bool { return true }

func isOpenForWriting(string) bool { return false }
