package sandbox

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A place says which arguments of a call name a file: a directory's descriptor, and
// a path. Either can be none.
type place struct{ dir, path int }

const none = -1

// An effect is what a call does to the file that it names last.
type effect int

const (
	changes effect = iota
	// replaces acts on the name, and not on where a link there leads.
	replaces
	moves
	linksHard
	linksSoft
	makesDir
)

type shape struct {
	effect effect
	places []place
}

// shapeOf knows each call of [interest.Writes] and [interest.Dirs].
func shapeOf(number uint32) shape {
	switch number {
	case sysOpen, sysChmod, unix.SYS_TRUNCATE:
		return shape{changes, []place{{none, 0}}}
	case unix.SYS_OPENAT, unix.SYS_OPENAT2, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2:
		return shape{changes, []place{{0, 1}}}
	case unix.SYS_FCHMOD:
		return shape{changes, []place{{0, none}}}
	case unix.SYS_UNLINKAT, unix.SYS_MKNODAT:
		return shape{replaces, []place{{0, 1}}}
	case sysRmdir:
		return shape{replaces, []place{{none, 0}}}
	case sysMkdir:
		return shape{makesDir, []place{{none, 0}}}
	case unix.SYS_MKDIRAT:
		return shape{makesDir, []place{{0, 1}}}
	case unix.SYS_SYMLINKAT:
		return shape{linksSoft, []place{{1, 2}}}
	case unix.SYS_LINKAT:
		return shape{linksHard, []place{{0, 1}, {2, 3}}}
	case unix.SYS_RENAMEAT2:
		return shape{moves, []place{{0, 1}, {2, 3}}}
	}
	return olderShape(number)
}

// announce begins a call, and tells the guard which files it is about to change, as far as its
// paths say. The [census] finds the rest. With an error, the call must not run.
func (c *call) announce(w *writes) ([]destination, error) {
	s := w.suspects
	shape := shapeOf(c.number)
	w.begin()
	w.noteCall(shape.effect)
	how := c.openHow()
	if c.number == unix.SYS_OPENAT2 && how.Flags&(unix.O_WRONLY|unix.O_RDWR|unix.O_CREAT|unix.O_TRUNC) == 0 {
		return nil, nil
	}
	var paths []string
	for i, place := range shape.places {
		given, err := c.pathAt(place, how.Resolve&unix.RESOLVE_IN_ROOT != 0)
		if err != nil {
			return nil, nil // the kernel says what is wrong with it
		}
		clean := filepath.Clean(given)
		path := clean
		followLast := shape.effect == changes || shape.effect == linksHard && i == 0
		// A tree mostly looks the same from here, and then few questions are enough.
		if s.guard.policy.treeOf(clean) == "" || strings.Contains(given, "/..") || mayHaveLink(clean) {
			path = c.resolve(given, followLast)
		}
		if shape.effect != makesDir {
			s.guard.judgeBeforeChange(path)
			s.touch(path, clean)
		}
		paths = append(paths, path)
	}
	switch shape.effect {
	case makesDir:
		w.beforeCreation(c, paths[0])
		return nil, nil
	case linksSoft:
		target, _ := c.pathArg(0)
		w.beforeCreation(c, paths[0])
		s.touchLink(paths[0])
		return []destination{{path: paths[0], target: target}}, nil
	case linksHard:
		return []destination{{path: paths[1]}}, nil
	case replaces:
		if err := w.checkRemoval(c.thread, paths[0]); err != nil {
			return nil, err
		}
		return nil, w.beforeRemoval(c, paths[0], "")
	case moves:
		there, err := w.beforeMove(c, paths[0], paths[1])
		if err != nil || c.number != unix.SYS_RENAMEAT2 || c.args[4]&unix.RENAME_EXCHANGE == 0 {
			return there, err
		}
		back, err := w.beforeMove(c, paths[1], paths[0])
		return append(there, back...), err
	}
	w.beforeCreation(c, paths[0])
	return []destination{{path: paths[0]}}, nil
}

func (w *writes) beforeMove(c *call, from, to string) ([]destination, error) {
	if err := w.checkMove(c.thread, from, to); err != nil {
		return nil, err
	}
	if err := w.beforeRemoval(c, from, to); err != nil {
		return nil, err
	}
	return w.suspects.move(from, to), nil
}

// openHow returns the flags of openat2. No filter can see them, so its reads come here too.
func (c *call) openHow() (how unix.OpenHow) {
	if c.number != unix.SYS_OPENAT2 {
		return how
	}
	data, _ := c.memory(2, unix.SizeofOpenHow)
	if len(data) < unix.SizeofOpenHow {
		return unix.OpenHow{Flags: unix.O_WRONLY}
	}
	return unix.OpenHow{Flags: binary.NativeEndian.Uint64(data), Resolve: binary.NativeEndian.Uint64(data[16:])}
}

func mayHaveLink(path string) bool {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		unix.Close(fd)
	}
	return err != nil && err != unix.ENOENT
}

// pathAt returns an absolute path, as the caller would write it.
func (c *call) pathAt(p place, inRoot bool) (path string, err error) {
	if p.path != none {
		path, err = c.pathArg(p.path)
	}
	if err != nil || filepath.IsAbs(path) && !inRoot {
		return path, err
	}
	start := "cwd"
	if p.dir != none && c.intArg(p.dir) != unix.AT_FDCWD {
		start = "fd/" + strconv.Itoa(c.intArg(p.dir))
	}
	dir, err := os.Readlink(c.proc(start))
	return dir + "/" + path, err
}

// resolve follows links as the caller sees them, since its /tmp and /proc may not be
// ours. The last part need not exist.
func (c *call) resolve(path string, followLast bool) string {
	const mostLinks = 40
	root := c.proc("root")
	done := ""
	rest := strings.Split(strings.TrimRight(path, "/"), "/")
	for followed := 0; len(rest) > 0 && followed <= mostLinks; {
		part := rest[0]
		rest = rest[1:]
		if part == "" || part == "." {
			continue
		}
		if part == ".." {
			done = done[:max(strings.LastIndexByte(done, '/'), 0)]
			continue
		}
		next := done + "/" + part
		seenAt := root + next
		for _, self := range []string{"/proc/self", "/proc/thread-self"} {
			if within(self, next) {
				seenAt = c.proc(next[len(self):])
			}
		}
		target, err := os.Readlink(seenAt)
		if err != nil || len(rest) == 0 && !followLast {
			done = next
			continue
		}
		followed++
		if filepath.IsAbs(target) {
			done = ""
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return done
}
