package sandbox

import "golang.org/x/sys/unix"

// The calls that later processors do without.
const (
	sysOpen  = unix.SYS_OPEN
	sysChmod = unix.SYS_CHMOD
	sysMkdir = unix.SYS_MKDIR
	sysRmdir = unix.SYS_RMDIR
)

var olderWrites = []uint32{unix.SYS_CREAT, unix.SYS_RENAME, unix.SYS_RENAMEAT, unix.SYS_LINK, unix.SYS_SYMLINK, unix.SYS_MKNOD, unix.SYS_UNLINK}

func olderShape(number uint32) shape {
	switch number {
	case unix.SYS_CREAT:
		return shape{changes, []place{{none, 0}}}
	case unix.SYS_RENAME:
		return shape{moves, []place{{none, 0}, {none, 1}}}
	case unix.SYS_RENAMEAT:
		return shapeOf(unix.SYS_RENAMEAT2)
	case unix.SYS_LINK:
		return shape{linksHard, []place{{none, 0}, {none, 1}}}
	case unix.SYS_SYMLINK:
		return shape{linksSoft, []place{{none, 1}}}
	}
	return shape{replaces, []place{{none, 0}}}
}
