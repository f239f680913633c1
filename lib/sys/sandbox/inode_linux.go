package sandbox

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// An inode is a file by any of its names. Its number passes to another once it is gone.
type inode struct{ device, number uint64 }

func inodeOf(info *unix.Stat_t) inode { return inode{uint64(info.Dev), info.Ino} }

func inodeOfFile(file os.FileInfo) inode {
	info := file.Sys().(*syscall.Stat_t)
	return inode{uint64(info.Dev), info.Ino}
}

// birthOf returns the zero time on a file system that does not record it.
func birthOf(path string) (time.Time, error) {
	var info unix.Statx_t
	if err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &info); err != nil || info.Mask&unix.STATX_BTIME == 0 {
		return time.Time{}, err
	}
	return time.Unix(info.Btime.Sec, int64(info.Btime.Nsec)), nil
}

// changeTime returns when a file, its name or its mode last changed.
func changeTime(info os.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

// mayBeOpen reports whether a process may have a file open for writing. The kernel
// gives a lease only if none has.
func mayBeOpen(path string) bool { return tryLease(path) != nil }

// isOpenForWriting is [mayBeOpen] without the doubt of a file system that has no leases.
func isOpenForWriting(path string) bool { return tryLease(path) == unix.EAGAIN }

func tryLease(path string) error {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	return err
}
