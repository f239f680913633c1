package sandbox

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// An errand is a call that can change a file, with our own copy of its arguments.
type errand struct {
	*call
	shape
	// root is the caller's, whose /tmp and /proc may not be ours.
	root int
	// operands is empty if the arguments cannot be read.
	operands []operand
	// target is where a new symbolic link will lead.
	target string
	// isUnsure means that the kernel might take the arguments to mean something else.
	isUnsure bool
}

// An operand is a file that a call names.
type operand struct {
	// path is physical. given is absolute too, but has the caller's links in it.
	path, given string
	// slash is "/" if only a directory will do.
	slash string
	// found has no mode if nothing is there.
	found unix.Stat_t
	// descriptor leads to one of the caller's open files, if no path does.
	descriptor string
}

func (o operand) is(kind uint32) bool { return o.found.Mode&unix.S_IFMT == kind }

// isShared reports whether a file has another name.
func isShared(info *unix.Stat_t) bool {
	return info.Mode&unix.S_IFMT == unix.S_IFREG && info.Nlink > 1
}

// changesShared reports whether the call changes a file itself, and that has another name.
func (e *errand) changesShared() bool {
	isInPlace := e.effect == opens && !e.opensNew() || e.effect == truncates || e.effect == setsMode
	return isInPlace && len(e.operands) > 0 && isShared(&e.operands[0].found)
}

func (c *call) errand() *errand {
	e := &errand{call: c, shape: c.shape()}
	var err error
	if e.root, err = unix.Open(c.proc("root"), unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
		err = withoutCapabilities(e.readArguments) // or root would see past the modes that stop the caller
	}
	if err != nil { // the kernel says what is wrong with them
		e.operands = nil
		e.isUnsure = true
	}
	return e
}

func (e *errand) close() { unix.Close(e.root) }

func (e *errand) readArguments() (err error) {
	var how unix.OpenHow
	if e.number == unix.SYS_OPENAT2 { // no filter can see its flags, so its reads come here too
		e.isUnsure = true
		data, _ := e.memory(2, unix.SizeofOpenHow)
		if _, err := binary.Decode(data, binary.NativeEndian, &how); err != nil || how.Flags&writingFlags == 0 {
			return err
		}
	}
	for i, place := range e.places {
		given, err := e.pathAt(place, how.Resolve&unix.RESOLVE_IN_ROOT != 0)
		if err != nil {
			return err
		}
		e.operands = append(e.operands, e.operandAt(given, e.follows(i)))
	}
	if e.effect == linksSoft {
		e.target, err = e.pathArg(0)
	}
	return err
}

// pathAt returns an absolute path, as the caller would write it.
func (e *errand) pathAt(p place, inRoot bool) (path string, err error) {
	if p.path != none {
		path, err = e.pathArg(p.path)
		e.isUnsure = e.isUnsure || path == ""
	}
	if err != nil || filepath.IsAbs(path) && !inRoot {
		return path, err
	}
	start := e.proc("cwd")
	if p.path == none || p.dir != none && e.intArg(p.dir) != unix.AT_FDCWD {
		start = e.proc("fd/" + strconv.Itoa(e.intArg(p.dir)))
	}
	dir, err := os.Readlink(start)
	e.isUnsure = e.isUnsure || !e.leadsTo(start, dir)
	if path == "" {
		return dir, err
	}
	return dir + "/" + path, err
}

// leadsTo reports whether a link in /proc leads where it says. Its file can have been
// removed, or be on a mount that the caller does not see.
func (e *errand) leadsTo(link, path string) bool {
	there, err := identify(unix.AT_FDCWD, link, 0)
	if err != nil || !filepath.IsAbs(path) {
		return false
	}
	named, err := identify(e.root, "."+path, unix.AT_SYMLINK_NOFOLLOW)
	return err == nil && named == there
}

// An identity is that of a file on one mount.
type identity struct{ mount, device, inode uint64 }

func identify(dir int, path string, flags int) (identity, error) {
	var info unix.Statx_t
	err := unix.Statx(dir, path, flags|unix.AT_EMPTY_PATH, unix.STATX_INO|unix.STATX_MNT_ID, &info)
	return identity{info.Mnt_id, unix.Mkdev(info.Dev_major, info.Dev_minor), info.Ino}, err
}

func (e *errand) operandAt(given string, followLast bool) operand {
	o := operand{path: filepath.Clean(given), given: filepath.Clean(given)}
	last := filepath.Base(given)
	if strings.HasSuffix(given, "/") || last == "." {
		o.slash = "/"
	}
	err := e.stat(&o)
	if err == unix.ELOOP || followLast && o.is(unix.S_IFLNK) || strings.Contains(given+"/", "/../") {
		e.resolve(&o, given, followLast)
		err = e.stat(&o)
	}
	isNameless := last == "." || last == ".."
	if err != nil && !isMissing(err) || o.path == "/" || isNameless && e.effect != setsMode && !e.opensUnnamed() {
		e.isUnsure = true
	}
	return o
}

func isMissing(err error) bool { return err == unix.ENOENT || err == unix.ENOTDIR }

func (e *errand) stat(o *operand) error {
	o.found = unix.Stat_t{}
	if o.descriptor != "" {
		return unix.Stat(o.descriptor, &o.found)
	}
	fd, err := openDirect(e.root, "."+o.path, unix.O_PATH|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Fstat(fd, &o.found)
}

// openDirect follows no link, and stays below dir.
func openDirect(dir int, path string, flags, mode int) (int, error) {
	how := unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Mode: uint64(mode), Resolve: unix.RESOLVE_NO_SYMLINKS | unix.RESOLVE_BENEATH}
	return unix.Openat2(dir, path, &how)
}

// resolve follows links as the caller sees them. The last part need not exist.
func (e *errand) resolve(o *operand, path string, followLast bool) {
	const mostLinks = 40
	root := e.proc("root")
	done := ""
	rest := partsOf(path)
	for followed := 0; len(rest) > 0 && followed <= mostLinks; {
		part := rest[0]
		rest = rest[1:]
		if part == ".." {
			e.isUnsure = e.isUnsure || unix.Stat(root+done+"/.", new(unix.Stat_t)) != nil
			done = done[:max(strings.LastIndexByte(done, '/'), 0)]
			continue
		}
		next := done + "/" + part
		seenAt, isOwn := e.ownProc(next)
		if !isOwn {
			seenAt = root + next
		}
		target, err := os.Readlink(seenAt)
		if err != nil || len(rest) == 0 && !followLast {
			done = next
			continue
		}
		followed++
		if isOwn && !e.leadsTo(seenAt, target) {
			o.descriptor = seenAt
			e.isUnsure = e.isUnsure || len(rest) > 0 || e.effect != opens
		}
		e.isUnsure = e.isUnsure || !isOwn && !isSafeToFollow(seenAt, next)
		if len(rest) == 0 && strings.HasSuffix(target, "/") {
			o.slash = "/"
		}
		if filepath.IsAbs(target) {
			done = ""
		}
		rest = append(partsOf(target), rest...)
	}
	e.isUnsure = e.isUnsure || len(rest) > 0
	o.path = filepath.Join("/", done)
	// The second of these numbers is the process's in bubblewrap's /proc.
	if rest, isOwn := strings.CutPrefix(o.path, "/proc/self/"); isOwn && isProcessSetting(o.path) {
		if numbers := strings.Fields(procText(e.proc("status"), "NStgid")); len(numbers) == 1 || len(numbers) == 2 {
			o.path = "/proc/" + numbers[len(numbers)-1] + "/" + rest
		}
	}
}

// isProcessSetting is true of the files in /proc that ordinary programs write, and that are the
// same whoever has opened them.
func isProcessSetting(path string) bool {
	return within("/proc", path) && slices.Contains([]string{"comm", "coredump_filter", "oom_score_adj"}, filepath.Base(path))
}

func partsOf(path string) (parts []string) {
	for part := range strings.SplitSeq(path, "/") {
		if part != "" && part != "." {
			parts = append(parts, part)
		}
	}
	return parts
}

// ownProc returns our path for one in the caller's /proc/self.
func (e *errand) ownProc(path string) (ours string, isOwn bool) {
	for _, self := range []string{"/proc/self", "/proc/thread-self"} {
		if within(self, path) {
			return e.proc(path[len(self):]), true
		}
	}
	return "", false
}

// isSafeToFollow is false of the links that the kernel may refuse to follow: another user's, or another process's.
func isSafeToFollow(seenAt, path string) bool {
	info, err := os.Lstat(seenAt)
	if err != nil || within("/proc", path) {
		return false
	}
	owner := int(info.Sys().(*syscall.Stat_t).Uid)
	return owner == 0 || owner == os.Geteuid()
}
