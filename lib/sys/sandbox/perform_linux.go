package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// An outcome is what has come of a call that the deputy has made.
type outcome struct {
	err error
	// opened is the descriptor that an open has made: first ours, and then the caller's.
	opened int
	// hasStrayed means that another file may have changed, since something outside this
	// sandbox has moved or linked one meanwhile.
	hasStrayed bool
}

func (o outcome) reply() reply {
	if o.err != nil {
		return replyOf(o.err)
	}
	return reply{value: int64(o.opened)}
}

// A parent is the open directory that holds an operand.
type parent struct {
	fd   int
	path string
	name string
}

// hasMount reports whether something is mounted on the name. The kernel keeps that from being
// removed or renamed, but only by a process in the mount's own namespace.
func (p parent) hasMount() bool {
	var info unix.Statx_t
	err := unix.Statx(p.fd, strings.TrimSuffix(p.name, "/"), unix.AT_SYMLINK_NOFOLLOW, 0, &info)
	return err != unix.ENOENT && (err != nil || info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0)
}

// perform makes a call, which waits for no other process than the caller.
func (d *deputy) perform(e *errand) outcome {
	if e.effect != opens {
		return d.performByPath(e)
	}
	// If a child of ours got a copy of the descriptor, the file could not be executed for a while.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	var result outcome
	switch o := e.operands[0]; {
	case o.isOwnTerminal():
		result = e.openOwnTerminal()
	case o.descriptor != "":
		result = d.reopen(e, o)
	default:
		result = d.performByPath(e)
	}
	if result.err != nil {
		return result
	}
	defer unix.Close(result.opened)
	result.opened, result.err = e.add(result.opened, e.flags)
	if result.err != nil && e.opensNew() { // the caller had no room for it, and may try again
		removal := *e
		removal.shape = shape{effect: unlinks}
		d.performByPath(&removal)
	}
	return result
}

func (d *deputy) performByPath(e *errand) outcome {
	mask := d.umask
	if e.effect == makesNode || e.opensUnnamed() || e.effect == opens && e.flags&unix.O_CREAT != 0 && e.operands[0].is(0) {
		mask = umaskIn(e.proc("status"))
	}
	return d.asSandbox(e, func() outcome { return d.performIn(e, mask) })
}

// performIn takes the caller's umask.
func (d *deputy) performIn(e *errand, mask int) outcome {
	var parents []parent
	for _, o := range e.operands {
		dir := filepath.Dir(o.path)
		fd, err := openDirect(e.root, "."+dir, unix.O_PATH|unix.O_DIRECTORY, 0)
		if err != nil && !isMissing(err) { // the caller may not have had to pass all the directories above
			err = errLeft
		}
		if err != nil {
			return outcome{err: err}
		}
		defer unix.Close(fd)
		parents = append(parents, parent{fd, dir, filepath.Base(o.path) + o.slash})
		if e.effect == linksHard && len(parents) == 1 { // the kernel looks for the file before its new directory
			if err := unix.Fstatat(fd, parents[0].name, new(unix.Stat_t), unix.AT_SYMLINK_NOFOLLOW); err != nil {
				return outcome{err: err}
			}
		}
	}
	from, to := parents[0], parents[len(parents)-1]
	replaces := e.effect == unlinks || e.effect == moves && e.flags&unix.RENAME_NOREPLACE == 0
	if replaces && to.hasMount() || e.effect == moves && from.hasMount() {
		return outcome{err: errLeft}
	}
	var result outcome
	switch e.effect {
	case opens:
		return d.open(e, to, mask)
	case setsMode:
		result.err = chmodAt(to, e.operands[0], e.mode)
	case truncates:
		result.err = truncateAt(to, e.operands[0], e.length())
	case unlinks:
		result.err = unix.Unlinkat(to.fd, to.name, e.flags)
	case makesNode:
		mode, isCut := d.modeIn(to, e.mode, mask)
		if result.err = unix.Mknodat(to.fd, to.name, uint32(unix.S_IFIFO|mode), 0); result.err == nil && isCut {
			chmodAt(to, e.operands[0], mode)
		}
	case moves:
		result.err = unix.Renameat2(from.fd, from.name, to.fd, to.name, uint(e.flags))
	case linksHard:
		result.err = unix.Linkat(from.fd, from.name, to.fd, to.name, 0)
	case linksSoft:
		result.err = unix.Symlinkat(e.target, to.fd, to.name)
	}
	for _, dir := range parents {
		result.hasStrayed = result.hasStrayed || result.err == nil && !isStillAt(dir.fd, dir.path)
	}
	return result
}

// openFlags are those that are passed on. Unlike open, openat2 refuses any that it does not know.
const openFlags = unix.O_ACCMODE | unix.O_CREAT | unix.O_EXCL | unix.O_TRUNC | unix.O_APPEND | unix.O_SYNC | unix.O_DIRECT |
	unix.O_NOFOLLOW | unix.O_NOATIME | unix.O_TMPFILE

func (d *deputy) open(e *errand, in parent, mask int) outcome {
	o := e.operands[0]
	var mode int
	var isCut bool
	if e.flags&unix.O_CREAT != 0 || e.opensUnnamed() {
		mode, isCut = d.modeIn(in, e.mode, mask)
	}
	fd, err := openDirect(in.fd, in.name, e.flags&openFlags|unix.O_NONBLOCK|unix.O_NOCTTY, mode)
	if err == unix.ELOOP && !o.is(unix.S_IFLNK) { // a link has come since
		err = errLeft
	}
	if fd, err = e.finishOpen(fd, err); err != nil {
		return outcome{err: err}
	}
	if isCut {
		unix.Fchmod(fd, uint32(mode))
	}
	var info unix.Stat_t
	unix.Fstat(fd, &info)
	isNamed := info.Mode&unix.S_IFMT == unix.S_IFREG && !e.opensUnnamed()
	return outcome{opened: fd, hasStrayed: isNamed && !o.isStill(fd, &info)}
}

// finishOpen takes the result of an open that has not waited, and makes it the caller's.
func (e *errand) finishOpen(fd int, err error) (int, error) {
	waits := e.flags&unix.O_NONBLOCK == 0
	if waits && (err == unix.EAGAIN || err == unix.ENXIO && e.operands[0].is(unix.S_IFIFO)) { // for a lease, or a reader
		err = errLeft
	}
	if err != nil {
		return none, err
	}
	// What such a file allows depends on who has opened it.
	var system unix.Statfs_t
	unix.Fstatfs(fd, &system)
	special := []int64{unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.CGROUP_SUPER_MAGIC, unix.CGROUP2_SUPER_MAGIC}
	if slices.Contains(special, int64(system.Type)) && !isProcessSetting(e.operands[0].path) {
		unix.Close(fd)
		return none, errLeft
	}
	if waits {
		unix.FcntlInt(uintptr(fd), unix.F_SETFL, e.flags&openFlags)
	}
	return fd, nil
}

// modeIn returns the mode for a new file, and whether our own umask will cut more from it. A
// thread cannot have a umask of its own in a container, which forbids unshare.
func (d *deputy) modeIn(in parent, asked, mask int) (mode int, isCut bool) {
	mode = asked & 0o7777
	if mask == d.umask {
		return mode, false
	}
	if size, _ := unix.Getxattr(pathOf(in.fd), "system.posix_acl_default", nil); size > 0 { // it replaces any umask
		return mode, false
	}
	mode &^= mask
	return mode, mode&d.umask != 0
}

// umaskIn takes a process's status file. One that has gone gets the strictest.
func umaskIn(status string) int {
	mask, err := strconv.ParseUint(procText(status, "Umask"), 8, 9)
	if err != nil {
		return 0o777
	}
	return int(mask)
}

func chmodAt(in parent, o operand, mode int) error {
	fd, err := openDirect(in.fd, in.name, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err == unix.ELOOP {
		return errLeft
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if unix.Fstat(fd, &info) != nil || !o.isStill(fd, &info) {
		return errLeft
	}
	if info.Mode&unix.S_IFMT == unix.S_IFLNK {
		return unix.EOPNOTSUPP
	}
	return unix.Chmod(pathOf(fd), uint32(mode)&0o7777)
}

func truncateAt(in parent, o operand, length int64) error {
	fd, err := openDirect(in.fd, in.name, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if err != nil {
		return errLeft
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if unix.Fstat(fd, &info) != nil || !o.isStill(fd, &info) {
		return errLeft
	}
	return unix.Ftruncate(fd, length)
}

// isStill reports whether an open file is the one that the guard was told of.
func (o operand) isStill(fd int, info *unix.Stat_t) bool {
	isSurprise := isShared(info) && (info.Ino != o.found.Ino || !isShared(&o.found))
	return !isSurprise && isStillAt(fd, o.path)
}

func pathOf(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func isStillAt(fd int, path string) bool {
	now, _ := os.Readlink(pathOf(fd))
	return strings.EqualFold(now, path)
}

func isInode(file os.FileInfo, info *unix.Stat_t) bool {
	return file != nil && inodeOfFile(file) == inodeOf(info)
}
