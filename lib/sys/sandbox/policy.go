package sandbox

import (
	"cmp"
	"fmt"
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
	// link is where the path leads, if it is a symbolic link.
	link string
	// view marks a [View]: only what has a rule of its own is shown in it.
	view bool
}

// A Policy says what confined code may touch. Whatever no rule grants is hidden.
type Policy struct {
	options  Options
	defaults Defaults
	dir      string
	rules    []rule // by path, so parents come first
	// theirs are the directories that confined code can write, or could in an
	// earlier run. No symbolic link in one is believed.
	theirs []string
	// executed are the paths within those that programs outside run; see [guard].
	executed []string
	// granted are the paths that the caller has asked to write, by no link that confined code
	// can change, and opened those among them that would otherwise be protected.
	granted, opened []string
	// loose are those among them that are a project's own files; see [Policy.loosen].
	loose []string
	// repositories are the git work trees within those.
	repositories []string
	// followed are the directories throughout which [Defaults.Anywhere] count.
	followed []string
	// view is the physical path of the folder that the command sees in part, or "".
	view string
	// bounds, if any, are the only folders that file operations may enter.
	bounds []string
	// These serve only while the policy is made.
	links   disk.Links
	visited map[[2]string]int
}

// NewPolicy returns the policy of the defaults with what o adds. It changes nothing.
func NewPolicy(defaults Defaults, o Options) (*Policy, error) {
	p := &Policy{options: o, defaults: defaults, links: disk.Links{}, visited: map[[2]string]int{}}
	defer func() { p.links = nil }()
	if err := o.checkHosts(); err != nil {
		return nil, err
	}
	trees, err := p.addWritable()
	if err != nil {
		return nil, err
	}
	if err := p.addDefaults(trees); err != nil {
		return nil, err
	}
	for _, path := range o.Read {
		if err := p.show(xdg.From(p.dir, path)); err != nil {
			return nil, err
		}
		p.hideSecrets() // after each, so that a later one can name a secret itself
	}
	if o.Calls != "" {
		p.show(o.Calls)
	}
	for _, path := range o.Protect {
		if p.links.Resolve(xdg.From(p.dir, path)) == p.dir && !o.ReadOnly {
			return nil, diag.Hint(fmt.Errorf("cannot protect %q: it is the work tree", path), "--read-only keeps all of it read-only")
		}
		p.tighten(xdg.From(p.dir, path))
	}
	for _, path := range o.Hide {
		path = p.links.Resolve(xdg.From(p.dir, path))
		if within(path, p.dir) {
			return nil, fmt.Errorf("cannot hide %s: it holds the work tree", path)
		}
		p.put(path, rule{access: Hidden})
	}
	return p, nil
}

// addWritable returns the writable directories that are somebody's work tree, and
// so may hold what runs outside.
func (p *Policy) addWritable() (trees []string, err error) {
	o, own := p.options, p.defaults.Own
	p.dir, err = disk.Physical(cmp.Or(o.Dir, "."))
	// Within Own, the path may have been removed, or replaced by a link that leads out.
	if own != "" && (err != nil || !within(own, p.dir)) {
		p.dir, err = disk.Physical(own)
	}
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(p.dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("the work tree %s is not a folder", p.dir)
	}
	access := Writable
	if o.ReadOnly {
		access = ReadOnly
	}
	if !p.defaults.WithoutTree {
		p.put(p.Top(), rule{access: access})
		p.theirs = []string{p.Top()}
	}
	if own == "" {
		trees = slices.Clone(p.theirs)
	}
	for _, path := range []*string{&p.defaults.Home, &p.options.Temp} {
		if *path != "" {
			*path = p.links.Resolve(xdg.Absolute(*path))
			p.put(*path, rule{access: Writable})
			p.theirs = append(p.theirs, *path)
		}
	}
	for _, path := range o.Write {
		target, err := p.showLinks(xdg.From(p.dir, path))
		if err != nil {
			return nil, err
		}
		p.put(target, rule{access: access})
		p.theirs = append(p.theirs, target)
		trees = append(trees, target)
	}
	for _, path := range o.Write {
		if links, target := p.links.Trail(xdg.From(p.dir, path)); !o.ReadOnly && !slices.ContainsFunc(links, p.isTheirs) {
			p.granted = append(p.granted, target)
		}
	}
	return trees, nil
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
	if err == nil && info.Mode()&os.ModeSymlink != 0 {
		r.link, _ = os.Readlink(path)
	}
	if i, found := p.find(path); found {
		p.rules[i] = r
	} else {
		p.rules = slices.Insert(p.rules, i, r)
	}
}

func (p *Policy) find(path string) (index int, found bool) {
	return slices.BinarySearchFunc(p.rules, path, func(r rule, path string) int { return strings.Compare(r.path, path) })
}

// show makes path readable, if it is there and not readable yet.
func (p *Policy) show(path string) error {
	if !disk.Exists(path) {
		return nil
	}
	target, err := p.showLinks(path)
	if r := p.ruleFor(target); err == nil && r.access == Hidden && !(r.view && r.path == target) {
		p.put(target, rule{access: ReadOnly})
	}
	return err
}

// showLinks shows the symbolic links on the way to path, and returns where it
// leads. It refuses one that confined code could have aimed at what is hidden.
func (p *Policy) showLinks(path string) (target string, err error) {
	links, target := p.links.Trail(path)
	for _, link := range links {
		if p.isTheirs(link) && !p.isTheirs(target) && p.accessOf(target) == Hidden {
			return "", diag.Hint(fmt.Errorf("cannot grant %s: confined code can change the link %s", path, link), "grant %s itself, if that is what you mean", target)
		}
	}
	for _, link := range links {
		if p.accessOf(link) == Hidden {
			p.put(link, rule{access: ReadOnly})
		}
	}
	return target, nil
}

func (p *Policy) isTheirs(path string) bool {
	return slices.ContainsFunc(p.theirs, func(dir string) bool { return within(dir, path) })
}

// hide takes path out of a wider grant, unless the caller has asked for that very path.
func (p *Policy) hide(path string) {
	path = p.links.Resolve(path)
	if r := p.ruleFor(path); r.path != path && r.access != Hidden {
		p.put(path, rule{access: Hidden})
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
	return rule{access: Hidden}
}

func (p *Policy) accessOf(path string) Access { return p.ruleFor(path).access }

// above returns the rule that would decide r's path without r.
func (p *Policy) above(r rule) rule {
	if r.path == "/" {
		return rule{access: Hidden}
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

// paths returns the paths of the rules that keep selects.
func (p *Policy) paths(keep func(rule) bool) (paths []string) {
	for _, r := range p.rules {
		if keep(r) {
			paths = append(paths, r.path)
		}
	}
	return paths
}

// TrustedPath returns a list like PATH without the folders that confined code
// can write, for programs that run outside on its behalf.
func (p *Policy) TrustedPath(list string) string {
	return strings.Join(slices.DeleteFunc(filepath.SplitList(list), func(dir string) bool { return !p.trusts(dir) }), ":")
}

func (p *Policy) trusts(path string) bool {
	links, target := p.links.Trail(path)
	return filepath.IsAbs(path) && !slices.ContainsFunc(append(links, target), func(step string) bool {
		return p.accessOf(step) == Writable || p.options.ReadOnly && p.isTheirs(step)
	})
}

// LookTrusted finds a program on PATH that confined code cannot have put there.
func (p *Policy) LookTrusted(name string) (string, bool) {
	folders := filepath.SplitList(os.Getenv("PATH"))
	if strings.Contains(name, "/") {
		folders = []string{filepath.Dir(name)}
	}
	for _, dir := range folders {
		path := filepath.Join(dir, filepath.Base(name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && p.trusts(path) {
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
