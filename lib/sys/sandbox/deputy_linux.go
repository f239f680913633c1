package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/pattern"
)

// A deputy makes the sandbox's calls for it, so that each changes just the file that the guard
// was told of. A call that is left to the kernel is hidden: its caller can change a path while
// it waits. The deputy goes through the sandbox's mounts and has no more rights than that, so
// the kernel still decides what is allowed.
type deputy struct {
	policy *Policy
	root   identity
	// outputs are the files that take the command's output and errors.
	outputs []os.FileInfo
	umask   int
	// mark is the limit on locks that [deputy.release] gives a process.
	mark uint64
	null *os.File
	// confined is nil unless the backend is Landlock.
	confined *confinedThread
}

// errLeft says that the deputy has not made a call after all.
var errLeft = errors.New("the call is left to the kernel")

// startDeputy takes the path of the sandbox's root, and its Landlock ruleset or none. If it
// returns nil, all calls are hidden.
func (p *Policy) startDeputy(j *job, root string, ruleset int) *deputy {
	d := &deputy{policy: p, umask: umaskIn("/proc/self/status")}
	var limit unix.Rlimit
	var err error
	if d.root, err = identify(unix.AT_FDCWD, root, 0); err != nil || unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) != nil {
		return nil
	}
	d.mark = min(limit.Max, 1<<31) - 1
	for _, stream := range j.streams[1:] {
		info, _ := stream.Stat()
		d.outputs = append(d.outputs, info)
	}
	if d.null, err = os.Open(os.DevNull); err == nil && ruleset != none {
		d.confined, err = startConfinedThread(ruleset)
	}
	if err != nil {
		d.stop()
		return nil
	}
	return d
}

func (d *deputy) stop() {
	if d == nil {
		return
	}
	d.null.Close()
	if d.confined != nil {
		d.confined.stop()
	}
}

// asSandbox runs work on an errand's files. To change threads takes longer than most calls, so
// it does not where Landlock grants everything.
func (d *deputy) asSandbox(e *errand, work func() outcome) (result outcome) {
	isJudged := func(o operand) bool { return o.descriptor != "" || d.isLandlocked(filepath.Dir(o.path)) }
	if d.confined != nil && slices.ContainsFunc(e.operands, isJudged) {
		d.confined.run(func() { result = work() })
		return result
	}
	result.err = withoutCapabilities(func() error {
		result = work()
		return result.err
	})
	return result
}

func (d *deputy) isLandlocked(physical string) bool {
	return d.confined != nil && !d.policy.inWritable(rule{path: physical})
}

// release comes before a process takes on Landlock rules of its own, which the deputy would
// bypass. It marks the process by a limit that Linux ignores, that children inherit, and
// that none can raise.
func (d *deputy) release(c *call) reply {
	if d == nil || d.hasReleased(c) {
		return proceed
	}
	if err := unix.Prlimit(int(c.thread), unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: d.mark, Max: d.mark}, nil); err != nil {
		return replyOf(err)
	}
	return proceed
}

func (d *deputy) hasReleased(c *call) bool {
	var limit unix.Rlimit
	return unix.Prlimit(int(c.thread), unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Max <= d.mark
}

// canMake reports whether a call would do the same if the deputy made it.
func (d *deputy) canMake(e *errand) bool {
	if d == nil || e.isUnsure || len(e.operands) == 0 || !d.standsFor(e) || slices.ContainsFunc(e.operands, mayBeShortName) {
		return false
	}
	first := e.operands[0]
	switch e.effect {
	case opens:
		return d.canOpen(e, first)
	case setsMode: // which Landlock does not judge
		return e.flags&^unix.AT_SYMLINK_NOFOLLOW == 0 && !d.isLandlocked(first.path)
	case truncates:
		return first.is(unix.S_IFREG) && first.slash == "" && e.mayGrowTo(e.length())
	case makesNode:
		return e.mode&unix.S_IFMT == unix.S_IFIFO
	case linksHard:
		return first.slash == "" && e.flags&^unix.AT_SYMLINK_FOLLOW == 0
	case moves:
		return e.flags&unix.RENAME_WHITEOUT == 0
	}
	return e.effect == unlinks || e.effect == linksSoft && e.target != ""
}

// standsFor is false of a process in a sandbox within the sandbox.
func (d *deputy) standsFor(e *errand) bool {
	theirs, err := capabilitiesOf(e.thread)
	if err != nil || theirs.areInEffect() || d.hasReleased(e.call) {
		return false
	}
	root, err := identify(e.root, "", 0)
	return err == nil && root == d.root
}

// shortName matches the second names that Windows gives files, such as GIT~1.
const shortName pattern.Regexp = `/[^./]{1,6}~[0-9]+(\.[^./]{1,3})?(/|$)`

func mayBeShortName(o operand) bool {
	return strings.Contains(o.path, "~") && shortName.Compiled().MatchString(o.path)
}

func (c *call) mayGrowTo(length int64) bool {
	var limit unix.Rlimit
	return unix.Prlimit(int(c.thread), unix.RLIMIT_FSIZE, nil, &limit) == nil && length >= 0 && uint64(length) <= limit.Cur
}

func (d *deputy) canOpen(e *errand, o operand) bool {
	switch {
	case e.flags&unix.O_PATH != 0:
		return false
	case e.flags&unix.O_DIRECTORY != 0:
		return e.opensUnnamed() && e.flags&unix.O_CREAT == 0 && o.is(unix.S_IFDIR) && o.descriptor == ""
	case o.slash != "":
		return false
	case o.is(unix.S_IFCHR):
		return !e.opensNew() && e.canOpenDevice(uint64(o.found.Rdev), e.flags)
	case o.is(unix.S_IFIFO): // a reader would have to wait
		return e.flags&unix.O_ACCMODE != unix.O_RDONLY
	case o.descriptor != "":
		return o.is(unix.S_IFSOCK) || o.is(unix.S_IFREG) && (o.found.Nlink == 0 || d.isOutput(&o.found))
	}
	return !o.is(unix.S_IFBLK)
}

func (d *deputy) isOutput(info *unix.Stat_t) bool {
	return slices.ContainsFunc(d.outputs, func(output os.FileInfo) bool { return isInode(output, info) })
}
