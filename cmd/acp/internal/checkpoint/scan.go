package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"termlings/cmd/acp/internal/glob"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/workspace"
)

// A scan is one checkpoint being taken. It looks at everything before it saves
// anything, so a tree that is too large costs no disk.
type scan struct {
	*Tree
	ctx   context.Context
	began time.Time
	state string        // our own folder, which may be within the tree
	slots chan struct{} // for goroutines besides the first

	inherited glob.Ignore
	// tracked are the paths in git's index, in which the tree's own start with below.
	tracked func() []string
	below   string

	entries, bytes atomic.Int64
	failed         atomic.Pointer[error]
}

func newScan(ctx context.Context, t *Tree) *scan {
	s := &scan{Tree: t, ctx: ctx, began: time.Now(), state: disk.Resolve(xdg.State()), slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), 8)), tracked: func() []string { return nil }}
	repo, found := gitdir.Find(t.dir)
	if !found {
		return s
	}
	s.below = strings.TrimPrefix(t.dir+"/", repo.Top+"/")
	s.tracked = sync.OnceValue(func() []string {
		index, _ := disk.Read(filepath.Join(repo.Dir, "index")) // a new repository has none
		return trackedPaths(index)
	})
	s.inherited = glob.Inherited(t.dir, func(path string) []byte {
		rules, _ := disk.Settings.Read(path) // as for git, an unreadable file has no rules
		return rules
	})
	return s
}

func (s *scan) fail(err error) { s.failed.CompareAndSwap(nil, &err) }

func (s *scan) failure() error {
	switch err := s.failed.Load(); {
	case err != nil:
		return *err
	case s.entries.Load() > mostEntries:
		return fmt.Errorf("%s is %w, with over %d files that git does not ignore", s.dir, ErrTooLarge, mostEntries)
	case s.bytes.Load() > mostBytes:
		return fmt.Errorf("%s is %w, with over %d GiB that git does not ignore", s.dir, ErrTooLarge, mostBytes>>30)
	}
	return s.ctx.Err()
}

// share runs work on another goroutine if one is free.
func (s *scan) share(group *sync.WaitGroup, work func()) {
	select {
	case s.slots <- struct{}{}:
		group.Go(func() {
			work()
			<-s.slots
		})
	default:
		work()
	}
}

// A place is where a scan has got to.
type place struct {
	prefix  string // the folder's relative path and a slash; empty at the top
	depth   int
	ignore  glob.Ignore
	ignored bool // git ignores this folder
}

// look fills in a folder's entries, with the sums that old has for those that are unchanged.
func (s *scan) look(folder *os.File, n, old *node, at place) {
	names, err := folder.Readdirnames(-1)
	if err != nil {
		s.fail(err)
	}
	s.entries.Add(int64(len(names)))
	if s.failure() != nil {
		return
	}
	if old.Kind != Folder || s.store.load(old) != nil {
		old = new(node)
	}
	slices.Sort(names)
	fd := int(folder.Fd())
	if _, found := slices.BinarySearch(names, ".gitignore"); found {
		rules, _ := readAt(fd, ".gitignore")
		at.ignore = at.ignore.With(filepath.Join(s.dir, at.prefix), rules)
	}
	n.children = make([]node, 0, len(names)) // so that it never moves
	var below sync.WaitGroup
	for _, name := range names {
		var stat unix.Stat_t
		if unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == unix.ENOENT {
			continue
		}
		n.children = append(n.children, s.entry(name, &stat))
		child, was := &n.children[len(n.children)-1], old.child(name)
		skip, ignored := s.judge(child, at)
		switch {
		case skip:
			child.skip()
		case child.Kind == Folder:
			inner := place{at.prefix + name + "/", at.depth + 1, at.ignore, ignored}
			s.share(&below, func() { s.within(fd, child, func(folder *os.File) { s.look(folder, child, was, inner) }) })
		case child.Kind == was.Kind && child.stamp == was.stamp && child.stamp != stamp{}:
			child.sum = was.sum
		default:
			child.unsaved = true
			s.bytes.Add(stat.Size)
		}
	}
	below.Wait()
	n.sum = old.sum
	n.unsaved = old.Kind != Folder || !slices.EqualFunc(n.children, old.children, func(a, b node) bool {
		return !a.unsaved && a.name == b.name && a.State == b.State && a.stamp == b.stamp
	})
}

func (n *node) skip() { *n = node{name: n.name, State: State{Kind: Skipped}} }

// within opens a folder for work, or else skips it.
func (s *scan) within(parent int, n *node, work func(*os.File)) {
	folder, err := openFolder(parent, n.name)
	if err != nil {
		n.skip()
		return
	}
	defer folder.Close()
	work(folder)
}

func (s *scan) entry(name string, stat *unix.Stat_t) node {
	n := node{name: name, State: State{Kind: Skipped, Perm: uint16(stat.Mode) & 0o777}}
	switch format := stat.Mode & unix.S_IFMT; {
	case format == unix.S_IFDIR:
		n.Kind = Folder
		return n
	case format == unix.S_IFLNK:
		n.State = State{Kind: Link}
	case format == unix.S_IFREG && stat.Size <= int64(largestFile):
		n.Kind = File
	}
	// A file that has only just changed could change again and keep its times.
	tick := 50 * time.Millisecond
	if stat.Ctim.Nsec == 0 {
		tick = 2 * time.Second
	}
	if stat.Ctim.Nano() < s.began.Add(-tick).UnixNano() {
		n.stamp = stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), int64(stat.Ino)}
	}
	return n
}

// judge says whether to skip an entry, and of a folder whether git ignores it.
func (s *scan) judge(n *node, at place) (skip, ignored bool) {
	// The team's records change by themselves.
	if n.Kind == Skipped || strings.EqualFold(n.name, ".git") || n.name == workspace.Name || at.depth == deepest {
		return true, false
	}
	if n.Kind != Folder && len(at.ignore) == 0 {
		return false, false
	}
	path := at.prefix + n.name
	if n.Kind != Folder {
		_, tracked := slices.BinarySearch(s.tracked(), s.below+path)
		return !tracked && !s.also[path] && (at.ignored || at.ignore.Has(s.dir+"/"+path, false)), false
	}
	if s.dir+"/"+path == s.state {
		return true, false
	}
	ignored = at.ignored || at.ignore.Has(s.dir+"/"+path, true)
	return ignored && !s.also[path] && !s.tracksBelow(s.below+path+"/"), ignored
}

func (s *scan) tracksBelow(prefix string) bool {
	tracked := s.tracked()
	i, _ := slices.BinarySearch(tracked, prefix)
	return i < len(tracked) && strings.HasPrefix(tracked[i], prefix)
}

// save stores what is unsaved in a folder, and then its list of entries.
func (s *scan) save(folder *os.File, n *node) {
	fd := int(folder.Fd())
	var below sync.WaitGroup
	for i := range n.children {
		child := &n.children[i]
		if !child.unsaved || s.failure() != nil {
			continue
		}
		if child.Kind == Folder {
			s.share(&below, func() { s.within(fd, child, func(folder *os.File) { s.save(folder, child) }) })
		} else if content, err := contentAt(fd, child); err == nil {
			s.put(child, content)
		} else {
			child.skip()
		}
	}
	below.Wait()
	if s.failure() == nil {
		s.put(n, encode(n.children))
	}
}

func (s *scan) put(n *node, content []byte) {
	id, err := s.store.put(content)
	if err != nil {
		s.fail(err)
	}
	n.sum = id
	n.unsaved = false
}

func contentAt(parent int, n *node) ([]byte, error) {
	if n.Kind == File {
		return readAt(parent, n.name)
	}
	target := make([]byte, unix.PathMax)
	size, err := unix.Readlinkat(parent, n.name, target)
	return target[:max(size, 0)], err
}
