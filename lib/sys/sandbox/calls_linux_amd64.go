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

var olderAttributeCalls = []uint32{unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT, unix.SYS_CHOWN, unix.SYS_LCHOWN}

func (c *call) olderShape() shape {
	switch c.number {
	case unix.SYS_CREAT:
		return shape{opens, []place{{none, 0}}, unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC, c.intArg(1)}
	case unix.SYS_RENAME:
		return shape{effect: moves, places: []place{{none, 0}, {none, 1}}}
	case unix.SYS_RENAMEAT:
		return shape{effect: moves, places: []place{{0, 1}, {2, 3}}}
	case unix.SYS_LINK:
		return shape{effect: linksHard, places: []place{{none, 0}, {none, 1}}}
	case unix.SYS_SYMLINK:
		return shape{effect: linksSoft, places: []place{{none, 1}}}
	case unix.SYS_MKNOD:
		return shape{effect: makesNode, places: []place{{none, 0}}, mode: c.intArg(1)}
	}
	return shape{effect: unlinks, places: []place{{none, 0}}}
}
