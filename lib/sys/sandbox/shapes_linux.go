package sandbox

import "golang.org/x/sys/unix"

// A place says which arguments of a call name a file: a directory's descriptor, and
// a path. Either can be none.
type place struct{ dir, path int }

const none = -1

// An effect is what a call does to the file that it names last.
type effect int

const (
	opens effect = iota
	truncates
	setsMode
	setsAttributes
	unlinks
	makesNode
	moves
	linksHard
	linksSoft
	makesDir
	removesDir
)

// A shape has a call's arguments in the form of its latest variant.
type shape struct {
	effect      effect
	places      []place
	flags, mode int
}

// writingFlags are those with which an open can change a file.
const writingFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// shape knows each call of [interest.Writes] and [interest.Dirs] that takes a file.
func (c *call) shape() shape {
	switch c.number {
	case sysOpen:
		return shape{opens, []place{{none, 0}}, c.intArg(1), c.intArg(2)}
	case unix.SYS_OPENAT:
		return shape{opens, []place{{0, 1}}, c.intArg(2), c.intArg(3)}
	case unix.SYS_OPENAT2:
		return shape{effect: opens, places: []place{{0, 1}}}
	case unix.SYS_TRUNCATE:
		return shape{effect: truncates, places: []place{{none, 0}}}
	case sysChmod:
		return shape{effect: setsMode, places: []place{{none, 0}}, mode: c.intArg(1)}
	case unix.SYS_FCHMOD:
		return shape{effect: setsMode, places: []place{{0, none}}, mode: c.intArg(1)}
	case unix.SYS_FCHMODAT:
		return shape{effect: setsMode, places: []place{{0, 1}}, mode: c.intArg(2)}
	case unix.SYS_FCHMODAT2:
		return shape{setsMode, []place{{0, 1}}, c.intArg(3), c.intArg(2)}
	case unix.SYS_MKNODAT:
		return shape{effect: makesNode, places: []place{{0, 1}}, mode: c.intArg(2)}
	case unix.SYS_UNLINKAT:
		if c.intArg(2) == unix.AT_REMOVEDIR {
			return shape{effect: removesDir, places: []place{{0, 1}}}
		}
		return shape{effect: unlinks, places: []place{{0, 1}}, flags: c.intArg(2)}
	case sysRmdir:
		return shape{effect: removesDir, places: []place{{none, 0}}}
	case sysMkdir:
		return shape{effect: makesDir, places: []place{{none, 0}}}
	case unix.SYS_MKDIRAT:
		return shape{effect: makesDir, places: []place{{0, 1}}}
	case unix.SYS_SYMLINKAT:
		return shape{effect: linksSoft, places: []place{{1, 2}}}
	case unix.SYS_LINKAT:
		return shape{effect: linksHard, places: []place{{0, 1}, {2, 3}}, flags: c.intArg(4)}
	case unix.SYS_RENAMEAT2:
		return shape{effect: moves, places: []place{{0, 1}, {2, 3}}, flags: c.intArg(4)}
	}
	if c.setsAttributes() {
		return shape{effect: setsAttributes}
	}
	return c.olderShape()
}

// length is for truncate.
func (c *call) length() int64 { return int64(c.args[1]) }

// follows reports whether the call acts on where a link at one of its places leads.
func (s shape) follows(place int) bool {
	switch s.effect {
	case opens:
		return s.flags&unix.O_NOFOLLOW == 0 && !s.opensNew()
	case setsMode, truncates:
		return s.flags&unix.AT_SYMLINK_NOFOLLOW == 0
	case linksHard:
		return place == 0 && s.flags&unix.AT_SYMLINK_FOLLOW != 0
	}
	return false
}

func (s shape) changesNoFile() bool { return s.effect == makesDir || s.effect == removesDir }

func (s shape) exchanges() bool { return s.effect == moves && s.flags&unix.RENAME_EXCHANGE != 0 }

// opensNew reports whether the call fails if the file is there.
func (s shape) opensNew() bool {
	return s.effect == opens && s.flags&unix.O_CREAT != 0 && s.flags&unix.O_EXCL != 0
}

// opensUnnamed reports whether the call makes a file with no name, in the directory that it names.
func (s shape) opensUnnamed() bool {
	return s.effect == opens && s.flags&unix.O_TMPFILE == unix.O_TMPFILE
}
