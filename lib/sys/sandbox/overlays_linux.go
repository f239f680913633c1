package sandbox

import (
	"slices"

	"golang.org/x/sys/unix"
)

// Under bubblewrap, a command can mount an overlay whose upper directory is in the tree. Any
// change to a lower file's attributes then copies that file there. So once it has mounted
// anything, the calls that make such a change are hidden ones.

const ioctlSetFSXattr = 0x401c5820 // not yet in x/sys

var (
	mountCalls = []uint32{unix.SYS_MOUNT, unix.SYS_FSOPEN}
	// xattrCalls change a file's extended attributes.
	xattrCalls = []uint32{unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT}
	attributeCalls = slices.Concat(xattrCalls, olderAttributeCalls, []uint32{unix.SYS_UTIMENSAT, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_FILE_SETATTR})
)

// overlayInterest leaves any other ioctl to later cases.
func overlayInterest() program {
	return slices.Concat(whenAny(slices.Concat(mountCalls, attributeCalls), notify),
		when(unix.SYS_IOCTL, loadArg(1), whenAny([]uint32{unix.FS_IOC_SETFLAGS, ioctlSetFSXattr}, notify), load(numberOffset)))
}

func (c *call) setsAttributes() bool {
	return c.number == unix.SYS_IOCTL || slices.Contains(attributeCalls, c.number)
}
