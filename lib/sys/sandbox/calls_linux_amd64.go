package sandbox

import "golang.org/x/sys/unix"

// The calls that later processors do without.
const (
	sysOpen  = unix.SYS_OPEN
	sysChmod = unix.SYS_CHMOD
)

var olderWrites = []uint32{unix.SYS_CREAT, unix.SYS_RENAME, unix.SYS_RENAMEAT, unix.SYS_LINK, unix.SYS_SYMLINK, unix.SYS_MKNOD, unix.SYS_UNLINK}
