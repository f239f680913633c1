package sandbox

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"termlings/lib/sys/namespace"
)

// mounts are those that bubblewrap makes within writable directories. Each holds its file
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
	p := m.policy
	// Whatever else is mounted below would go with it.
	isLoose := !slices.ContainsFunc(p.rules, func(r rule) bool {
		return r.exists && within(path, r.path) && (r.access != ReadOnly || !p.isLoose(r.path))
	})
	if held, err := os.OpenFile(path, searchOnly|unix.O_NOFOLLOW, 0); err == nil {
		m.byPath[path] = &mount{held, isWritable, isLoose}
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
		detach := within(path, top)
		m.change(top, mounted.held, detach)
		mounted.isWritable = true
		if detach {
			mounted.held.Close()
			delete(m.byPath, top)
		}
		m.mu.Unlock()
	}
}

// change detaches a mount, or makes it writable. It acts on a descriptor, since confined
// code could make the path lead to another.
func (m *mounts) change(path string, held *os.File, detach bool) {
	process := "/proc/" + strconv.Itoa(m.init)
	target, err := os.OpenFile(process+"/root"+path, searchOnly|unix.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer target.Close()
	inside, err := os.Open(process + "/ns/mnt")
	if err != nil {
		return
	}
	defer inside.Close()
	proc, err := os.Open("/proc") // the sandbox's own does not show us
	if err != nil {
		return
	}
	defer proc.Close()
	was, _ := held.Stat()
	is, _ := target.Stat()
	var system unix.Statfs_t
	if !os.SameFile(was, is) || unix.Fstatfs(int(target.Fd()), &system) != nil {
		return
	}
	name, _ := unix.BytePtrFromString("self/fd/" + strconv.Itoa(int(target.Fd())))
	var pinner runtime.Pinner
	pinner.Pin(name)
	defer pinner.Unpin()
	call := namespace.Call{Number: unix.SYS_UMOUNT2, Args: [4]uintptr{uintptr(unsafe.Pointer(name)), unix.MNT_DETACH}}
	if !detach {
		flags := unix.MS_REMOUNT | unix.MS_BIND | uintptr(system.Flags)&(unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC)
		call = namespace.Call{Number: unix.SYS_MOUNT, Args: [4]uintptr{0, uintptr(unsafe.Pointer(name)), 0, flags}}
	}
	namespace.Run(inside, namespace.Call{Number: unix.SYS_FCHDIR, Args: [4]uintptr{proc.Fd()}}, call)
}
