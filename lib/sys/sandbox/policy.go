package sandbox

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
)

// An Access is what confined code may do with a path.
type Access int

const (
	Hidden Access = iota
	ReadOnly
	Writable
)

// A rule covers a physical path and what is below it. The longest path wins.
type rule struct {
	path   string
	access Access
	exists bool
	isDir  bool
	// reserve asks for an empty folder in place of a missing path, so that the
	// command cannot make it.
	reserve bool
	// view marks a [View]: only what has a rule of its own is shown in it.
	view bool
	// sockets marks a hidden path that holds nothing to read.
	sockets bool
}

// A Policy says what confined code may touch. Whatever no rule covers is
// read-only.
type Policy struct {
	options  Options
	defaults Defaults
	dir      string
	cache    string
	rules    []rule // by path, so parents come first
	// links are protected paths that are symbolic links in a writable folder.
	links []string
	// forbidden are missing paths that nothing can hold the place of.
	forbidden []string
	// view is the physical path of the folder that the command sees in part, or "".
	view string
	// bounds, if any, are the only folders that file operations may enter.
	bounds  []string
	visited map[[2]string]int
}

// NewPolicy returns the policy of the defaults with what o adds. It starts nothing and
// changes nothing.
func NewPolicy(defaults Defaults, o Options) (*Policy, error) {
	dir, err := disk.Physical(cmp.Or(o.Dir, "."))
	// Within Own, the path may have been removed, or replaced by a link that leads out.
	if defaults.Own != "" && (err != nil || !within(defaults.Own, dir)) {
		dir, err = disk.Physical(defaults.Own)
	}
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("the work tree %s is not a folder", dir)
	}
	p := &Policy{options: o, defaults: defaults, dir: dir, visited: map[[2]string]int{}}
	roots := []string{cmp.Or(defaults.Own, dir)}
	for _, path := range o.Write {
		root, err := filepath.EvalSymlinks(xdg.From(dir, path))
		if err != nil {
			return nil, diag.Hint(fmt.Errorf("cannot make %s writable: %w", path, err), "make it first")
		}
		roots = append(roots, root)
	}
	access := Writable
	if o.ReadOnly {
		access = ReadOnly
	}
	for _, root := range roots {
		p.put(root, rule{access: access})
	}
	if o.Temp != "" {
		if p.options.Temp, err = disk.Physical(o.Temp); err != nil {
			return nil, err
		}
		p.put(p.options.Temp, rule{access: Writable})
	}
	p.addDefaults(slices.DeleteFunc(roots, func(root string) bool { return root == defaults.Own }))
	for _, path := range o.Read {
		p.show(xdg.From(dir, path))
	}
	if o.Calls != "" {
		p.show(o.Calls)
	}
	for _, path := range o.Protect {
		if disk.Resolve(xdg.From(dir, path)) == dir && !o.ReadOnly {
			return nil, diag.Hint(fmt.Errorf("cannot protect %q: it is the work tree", path), "--read-only keeps all of it read-only")
		}
		p.protect(xdg.From(dir, path), true)
	}
	for _, path := range o.Hide {
		path = disk.Resolve(xdg.From(dir, path))
		if within(path, dir) {
			return nil, fmt.Errorf("cannot hide %s: it holds the work tree", path)
		}
		p.put(path, rule{access: Hidden, reserve: p.accessOf(path) == Writable})
	}
	return p, nil
}

// Options returns what the policy was made from.
func (p *Policy) Options() Options { return p.options }

// Top returns the work tree, or the [Defaults.Own] directory that holds it.
func (p *Policy) Top() string { return cmp.Or(p.defaults.Own, p.dir) }

// Dir returns the work tree.
func (p *Policy) Dir() string { return p.dir }

// put sets the rule for a physical path, in place of any earlier one.
func (p *Policy) put(path string, r rule) {
	info, err := os.Lstat(path)
	r.path = path
	r.exists = err == nil
	r.isDir = err == nil && info.IsDir()
	r.sockets = r.sockets || r.exists && info.Mode()&fs.ModeSocket != 0
	i, found := slices.BinarySearchFunc(p.rules, path, func(r rule, path string) int { return strings.Compare(r.path, path) })
	if found {
		p.rules[i] = r
	} else {
		p.rules = slices.Insert(p.rules, i, r)
	}
}

// protect makes path read-only if it would be writable.
func (p *Policy) protect(path string, reserve bool) {
	target := disk.Resolve(path)
	if link := filepath.Join(disk.Resolve(filepath.Dir(path)), filepath.Base(path)); link != target && p.accessOf(link) == Writable {
		p.links = append(p.links, link)
	}
	if p.accessOf(target) == Writable && target != p.dir {
		p.put(target, rule{access: ReadOnly, reserve: reserve})
	}
}

// hide hides path by default: not if the caller has asked for that very path.
func (p *Policy) hide(path string, sockets bool) {
	if _, err := os.Lstat(path); err != nil {
		if len(p.rules) > 0 && !sockets && p.accessOf(path) == Writable {
			p.put(path, rule{access: Hidden}) // for file tools, which could make it
		}
		return
	}
	path = disk.Resolve(path)
	if p.ruleFor(path).path != path && p.accessOf(path) != Hidden {
		p.put(path, rule{access: Hidden, sockets: sockets})
	}
}

// show makes path readable where it is hidden or in the host's /tmp.
func (p *Policy) show(path string) {
	// The link itself must be there too, so a path through links shows both ends.
	for _, path := range []string{filepath.Join(disk.Resolve(filepath.Dir(path)), filepath.Base(path)), disk.Resolve(path)} {
		if r := p.ruleFor(path); r.access == Hidden && r.path == path && !r.view {
			p.rules = slices.DeleteFunc(p.rules, func(other rule) bool { return other.path == path })
		}
		if r := p.ruleFor(path); r.access == Hidden || r.path == "" && path != hostTemp && within(hostTemp, path) {
			p.put(path, rule{access: ReadOnly})
		}
	}
}

const hostTemp = "/tmp"

// ruleFor returns the rule that decides a physical path.
func (p *Policy) ruleFor(path string) rule {
	for _, r := range slices.Backward(p.rules) {
		if within(r.path, path) {
			return r
		}
	}
	return rule{access: ReadOnly}
}

func (p *Policy) accessOf(path string) Access { return p.ruleFor(path).access }

// above returns the rule that would decide r's path without r.
func (p *Policy) above(r rule) rule {
	if r.path == "/" {
		return rule{access: ReadOnly}
	}
	return p.ruleFor(filepath.Dir(r.path))
}

// within reports whether path is dir or below it.
func within(dir, path string) bool {
	if runtime.GOOS == "darwin" { // its file systems ignore letter case by default
		dir = strings.ToLower(dir)
		path = strings.ToLower(path)
	}
	return dir == "/" || strings.HasPrefix(path, dir) && (len(path) == len(dir) || path[len(dir)] == '/')
}

// paths returns the paths of the existing or reserved rules that keep selects.
func (p *Policy) paths(keep func(rule) bool) (paths []string) {
	for _, r := range p.rules {
		if (r.exists || r.reserve) && keep(r) {
			paths = append(paths, r.path)
		}
	}
	return paths
}

// TrustedPath returns a list like PATH without the folders that confined code
// can write, for programs that run outside on its behalf.
func (p *Policy) TrustedPath(list string) string {
	return strings.Join(slices.DeleteFunc(filepath.SplitList(list), func(dir string) bool {
		return !filepath.IsAbs(dir) || p.accessOf(filepath.Clean(dir)) == Writable || p.accessOf(disk.Resolve(dir)) == Writable
	}), ":")
}

// LookTrusted finds a program on PATH that confined code cannot have put there.
func (p *Policy) LookTrusted(name string) (string, bool) {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if strings.Contains(name, "/") {
		folders = []string{filepath.Dir(name)}
	}
	for _, dir := range folders {
		path := filepath.Join(dir, filepath.Base(name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 &&
			p.TrustedPath(dir) != "" && p.accessOf(disk.Resolve(path)) != Writable {
			return path, true
		}
	}
	return "", false
}

// between returns the folders strictly between dir and path, outermost first.
func between(dir, path string) (dirs []string) {
	for path = filepath.Dir(path); len(path) > len(dir) && path != "/"; path = filepath.Dir(path) {
		dirs = slices.Insert(dirs, 0, path)
	}
	return dirs
}
