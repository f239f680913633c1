package sandbox

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/xdg"
)

// Defaults are what every policy starts from. They name other programs' files,
// which this package knows nothing of.
type Defaults struct {
	// Own is a directory that holds the work tree and that nothing outside ever
	// executes. All of it is writable, and nothing in it is protected.
	Own string
	// ProjectSettings are paths within a work tree, and StartupFiles paths within
	// the home directory, that programs outside execute.
	ProjectSettings []string
	StartupFiles    []string
	// Secrets and Sockets are hidden.
	Secrets []string
	Sockets []string
	// SocketRoot holds the sockets of other sandboxes, and is hidden too.
	SocketRoot string
	// Unset are removed from the environment. TempVariables are set as TMPDIR is.
	Unset         []string
	TempVariables []string
	View          View
}

// A View is a folder that is shown read-only and in part.
type View struct {
	Dir string // "" for none
	// Private are the names within it that stay hidden. Reports list them.
	// AlsoPrivate matches further ones.
	Private     []string
	AlsoPrivate func(name string) bool
	// Calls is the name under which [Options.Calls] appears in it.
	Calls string
	// Variable is set to Dir for a command that has no calls folder, so that it can
	// tell hidden from empty.
	Variable string
}

// addDefaults protects what executes in roots, among other things.
func (p *Policy) addDefaults(roots []string) {
	hash := fnv.New64a()
	hash.Write([]byte(p.dir))
	p.cache = disk.Resolve(filepath.Join(xdg.Cache(), "sandbox", fmt.Sprintf("%016x", hash.Sum64())))
	p.put(p.cache, rule{access: Writable})

	if !p.options.ReadOnly {
		p.allowCommits(roots)
	}
	for _, root := range roots {
		for _, name := range p.defaults.ProjectSettings {
			if path := filepath.Join(root, name); root == p.dir || disk.Exists(path) {
				p.protect(path, true)
			}
		}
	}
	home := disk.Resolve(xdg.Home())
	if p.accessOf(home) == Writable {
		for _, name := range p.defaults.StartupFiles {
			p.protect(filepath.Join(home, name), false)
		}
	}
	p.protect(libexec.Dir(), false) // these tools run outside, for an agent's calls
	for _, path := range p.defaults.Secrets {
		p.hide(xdg.From(p.dir, path), false)
	}
	for _, path := range append(p.defaults.Sockets, p.defaults.SocketRoot) {
		if filepath.IsAbs(path) {
			p.hide(path, true)
		}
	}
	p.addView()
	p.showPrograms(home)
}

// showPrograms keeps what the command may need to start, where /tmp is private
// or a version manager has put PATH inside a hidden folder.
func (p *Policy) showPrograms(home string) {
	for _, path := range append(filepath.SplitList(os.Getenv("PATH")), libexec.Dir(), home, p.dir) {
		path = filepath.Clean(path)
		if within(hostTemp, path) && !within(p.defaults.SocketRoot, path) {
			p.showTempEntry(path)
		} else if r := p.ruleFor(path); r.sockets && r.path != path && disk.Exists(path) && !within(p.defaults.SocketRoot, path) {
			p.show(path)
		}
	}
}

// showTempEntry shows the entry of /tmp that holds path.
func (p *Policy) showTempEntry(path string) {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, hostTemp+"/"), "/")
	if entry := filepath.Join(hostTemp, name); within(hostTemp, path) && name != "" && p.ruleFor(entry).path == "" && disk.Exists(entry) {
		p.put(entry, rule{access: ReadOnly})
	}
}

func (p *Policy) addView() {
	view := p.defaults.View
	if view.Dir == "" {
		return
	}
	root := disk.Resolve(view.Dir)
	p.protect(view.Dir, false)
	if root == p.dir {
		return
	}
	p.view = root
	p.put(root, rule{access: Hidden, view: true})
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		private := slices.Contains(view.Private, entry.Name()) || entry.Name() == view.Calls || view.AlsoPrivate(entry.Name())
		switch {
		case private && entry.Type()&os.ModeSymlink != 0:
			p.hide(path, false)
		case private || p.ruleFor(path).path == path:
		case entry.Type()&os.ModeSymlink != 0:
			p.put(path, rule{access: ReadOnly})
			p.protect(disk.Resolve(path), false)
		default:
			p.put(path, rule{access: ReadOnly})
		}
	}
}

// environ returns the environment of a confined command.
func (p *Policy) environ(backend, temp string) environ.Env {
	env := environ.Env(os.Environ()).Without(func(key string) bool {
		return environ.Matches(p.unset(), key) && !environ.Matches(p.options.Keep, key)
	})
	cache := p.cache
	if !p.ruleFor(cache).exists {
		cache = temp
	}
	env = env.Without(func(key string) bool { return key == "GOCACHE" || key == "NPM_CONFIG_CACHE" }).
		With("TMPDIR", temp).With("PWD", p.dir).
		With("XDG_CACHE_HOME", cache).With("npm_config_cache", filepath.Join(cache, "npm"))
	for _, key := range p.defaults.TempVariables {
		env = env.With(key, temp)
	}
	if runtime.GOOS == "darwin" { // where Go does not read XDG_CACHE_HOME
		env = env.With("GOCACHE", filepath.Join(cache, "go-build"))
	}
	if p.options.Calls != "" {
		env = env.With(insideVariable, backend)
	} else if p.view != "" && backend != "landlock" && p.ruleFor(p.privateFiles()[0]).access == Hidden {
		env = env.With(p.defaults.View.Variable, p.view) // Landlock cannot make it look empty
	}
	return env
}

func (p *Policy) unset() []string {
	return slices.Concat(p.defaults.Unset, p.options.Unset)
}
