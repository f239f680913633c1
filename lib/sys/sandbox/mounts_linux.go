package sandbox

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/namespace"
)

// mounts are those that a sandbox has within writable directories. Each holds its file
// open: a mount is lost when its file is replaced, and an open file's inode is never reused.
type mounts struct {
	policy *Policy
	// init is the first process in the sandbox.
	init int

	mu     sync.Mutex
	byPath map[string]*mount
}

type mount struct {
	held *os.File
	// isWritable is true of a directory that is mounted only so that it cannot be renamed.
	isWritable bool
	// isLoose means that it serves nothing but [Policy.loose] paths.
	isLoose bool
}

func (p *Policy) mountsNow() *mounts {
	m := &mounts{policy: p, byPath: map[string]*mount{}}
	for _, r := range p.rules {
		above := p.above(r)
		if !r.exists || above.access != Writable || r.access == Writable {
			continue
		}
		for _, dir := range between(above.path, r.path) {
			m.add(dir, true)
		}
		if r.link == "" {
			m.add(r.path, false)
		}
	}
	return m
}

func (m *mounts) add(path string, isWritable bool) {
	if m.byPath[path] != nil {
		return
	}
	if held, err := os.OpenFile(path, searchOnly|unix.O_NOFOLLOW, 0); err == nil {
		m.byPath[path] = &mount{held, isWritable, m.policy.isLooseMount(path)}
	}
}

// isLooseMount looks below path too, since whatever else is mounted there would go with it.
// The command's own directory would stay beneath a mount that came late.
func (p *Policy) isLooseMount(path string) bool {
	return !within(path, p.dir) && !slices.ContainsFunc(p.rules, func(r rule) bool {
		return r.exists && within(path, r.path) && (r.access != ReadOnly || !p.isLoose(r.path))
	})
}

// makeLoose comes before the command starts. If git outside replaced such a file just then,
// bwrap would fail, or leave an empty one in git's way. What fails here is left to the guard.
func (m *mounts) makeLoose() {
	for _, path := range slices.Sorted(maps.Keys(m.byPath)) {
		mounted := m.byPath[path]
		if !mounted.isLoose {
			continue
		}
		err := m.change(path, mounted.held, bind)
		if err == nil && !mounted.isWritable {
			err = m.change(path, mounted.held, makeReadOnly)
		}
		if err != nil {
			mounted.isWritable = true
		}
	}
}

func (m *mounts) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, mounted := range m.byPath {
		mounted.held.Close()
	}
}

// prevents reports whether a path is still under a read-only mount.
func (m *mounts) prevents(path string) bool {
	if view := m.policy.view; view != "" && within(view, path) {
		return true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for top, mounted := range m.byPath {
		if !mounted.isWritable && within(top, path) && m.policy.accessOf(path) != Writable && sameFile(mounted.held, top) {
			return true
		}
	}
	return false
}

func (m *mounts) isAnyReplaced() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for path, mounted := range m.byPath {
		if !sameFile(mounted.held, path) {
			return true
		}
	}
	return false
}

func sameFile(held *os.File, path string) bool {
	was, _ := held.Stat()
	now, _ := os.Lstat(path)
	return was != nil && now != nil && os.SameFile(was, now)
}

// inWayOf returns the loose mounts that stop a change to path, the innermost first.
func (m *mounts) inWayOf(path string) (tops []string) {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for top, mounted := range m.byPath {
		if mounted.isLoose && (within(path, top) || within(top, path) && !mounted.isWritable) {
			tops = append(tops, top)
		}
	}
	slices.Sort(tops)
	slices.Reverse(tops)
	return tops
}

func (m *mounts) liftsAny(path string) bool { return len(m.inWayOf(path)) > 0 }

// lift leaves it to the guard to protect the files at and around path. If this fails, so
// does the call that needed it.
func (m *mounts) lift(path string) {
	for _, top := range m.inWayOf(path) {
		m.mu.Lock()
		mounted := m.byPath[top]
		// A directory above path stays mounted, since rm -r has it open.
		if within(path, top) {
			m.change(top, mounted.held, detach)
			mounted.held.Close()
			delete(m.byPath, top)
		} else {
			m.change(top, mounted.held, makeWritable)
			mounted.isWritable = true
		}
		m.mu.Unlock()
	}
}

// A mountChange returns the call for a file's name, and the flags that its mount must keep.
type mountChange func(name, kept uintptr) namespace.Call

func bind(name, _ uintptr) namespace.Call {
	return namespace.Call{Number: unix.SYS_MOUNT, Args: [4]uintptr{name, name, 0, unix.MS_BIND}}
}

func makeWritable(name, kept uintptr) namespace.Call {
	return namespace.Call{Number: unix.SYS_MOUNT, Args: [4]uintptr{0, name, 0, unix.MS_REMOUNT | unix.MS_BIND | kept}}
}

func makeReadOnly(name, kept uintptr) namespace.Call { return makeWritable(name, kept|unix.MS_RDONLY) }

func detach(name, _ uintptr) namespace.Call {
	return namespace.Call{Number: unix.SYS_UMOUNT2, Args: [4]uintptr{name, unix.MNT_DETACH}}
}

// change acts on a descriptor, since confined code could make the path lead to another file.
func (m *mounts) change(path string, held *os.File, callFor mountChange) error {
	process := "/proc/" + strconv.Itoa(m.init)
	target, err := os.OpenFile(process+"/root"+path, searchOnly|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer target.Close()
	inside, err := os.Open(process + "/ns/mnt")
	if err != nil {
		return err
	}
	defer inside.Close()
	proc, err := os.Open("/proc") // the sandbox's own does not show us
	if err != nil {
		return err
	}
	defer proc.Close()
	was, _ := held.Stat()
	is, _ := target.Stat()
	if !os.SameFile(was, is) {
		return unix.ESTALE
	}
	var system unix.Statfs_t
	if err := unix.Fstatfs(int(target.Fd()), &system); err != nil {
		return err
	}
	name, _ := unix.BytePtrFromString("self/fd/" + strconv.Itoa(int(target.Fd())))
	var pinner runtime.Pinner
	pinner.Pin(name)
	defer pinner.Unpin()
	call := callFor(uintptr(unsafe.Pointer(name)), uintptr(system.Flags)&(unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC))
	_, err = namespace.Run(inside, namespace.Call{Number: unix.SYS_FCHDIR, Args: [4]uintptr{proc.Fd()}}, call)
	return err
}
