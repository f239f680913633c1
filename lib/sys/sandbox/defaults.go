package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/pattern"
	"termlings/lib/sys/xdg"
)

// Defaults are what a policy starts from. They name other programs' files, which
// this package knows nothing of.
type Defaults struct {
	// Own is a directory that holds the work tree and that nothing outside ever
	// executes. All of it is writable, and nothing in it is protected.
	Own string
	// WithoutTree leaves the work tree hidden, as the user's home directory must be.
	WithoutTree bool
	// Home is the command's own home directory, and Furnish fills it before a run.
	Home    string
	Furnish func(home string) error
	// System and Tools are readable. Tools stay so within Secrets.
	System []string
	Tools  []string
	// ToolsOf returns what a program needs to read, if it is the command.
	ToolsOf func(program string) []string
	// Secrets are hidden even where a wider grant holds them.
	Secrets []string
	// LateSecrets, if not nil, delivers more of them, which take a while to find.
	LateSecrets <-chan []string
	// StandIns hold the content that a hidden file appears to have, where a
	// backend cannot make it seem absent.
	StandIns func() map[string][]byte
	// ProjectSettings are paths within a work tree, and StartupFiles paths within
	// the user's home directory, that programs outside execute. Among the latter, a
	// directory ends in a slash.
	ProjectSettings []string
	StartupFiles    []string
	// Anywhere are those that they execute at any depth, or under many names.
	Anywhere Names
	// OthersRefs matches the git refs whose commits are not the user's.
	OthersRefs pattern.Regexp
	// SetAside is the directory that takes what the guard removes.
	SetAside string
	// Env is the command's environment. TempVariables are set as TMPDIR is.
	Env           environ.Env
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
	// Executed are the names within it that decide what runs outside.
	Executed []string
	// Calls is the name under which [Options.Calls] appears in it.
	Calls string
	// Variable is set to Dir for a command that has no calls folder, so that it can
	// tell hidden from empty.
	Variable string
}

// addDefaults protects what executes in trees, among other things.
func (p *Policy) addDefaults(trees []string) error {
	for _, path := range p.defaults.System {
		p.show(path)
	}
	p.hideSecrets()
	for _, path := range p.defaults.Tools {
		p.show(path)
	}
	if slices.Contains(trees, p.dir) && !slices.Contains(p.granted, p.dir) {
		p.protectSettingsAbove()
	}
	p.addRepositories(trees)
	for _, tree := range trees {
		isProject := tree == p.dir || slices.Contains(p.repositories, tree)
		if isProject {
			p.followTree(tree)
		}
		for _, name := range p.defaults.ProjectSettings {
			first, _, _ := strings.Cut(name, "/")
			if path := filepath.Join(tree, name); p.links.IsMissing(filepath.Join(tree, first)) && isProject {
				p.protectMissing(path)
			} else if isEmptyDir(path) {
				p.watchOver(path) // as a missing one is, since git stash -u and git clean fail on a mount
				p.loosen(path)
			} else if isProject || disk.Exists(path) {
				p.protectManaged(path)
			}
		}
	}
	if len(trees) > 0 {
		p.protectSharedGitFiles()
		p.protectStartupFiles()
	}
	if err := p.openGranted(); err != nil {
		return err
	}
	p.show(libexec.Dir())
	if tools := p.links.Resolve(libexec.Dir()); p.accessOf(tools) == Writable && tools != p.dir {
		p.put(tools, rule{access: ReadOnly}) // these run outside, for an agent's calls
	}
	if late := p.defaults.LateSecrets; late != nil {
		p.defaults.Secrets = slices.Concat(p.defaults.Secrets, <-late)
	}
	p.hideSecrets()
	p.addView()
	return nil
}

// protectSettingsAbove is for a command that starts in a directory such as .claude.
func (p *Policy) protectSettingsAbove() {
	for _, project := range between("/", p.dir) {
		for _, name := range p.defaults.ProjectSettings {
			if path := project + "/" + name; within(path, p.dir) {
				p.protectAround(path)
			} else if within(p.dir, path) {
				p.protectManaged(path)
			}
		}
	}
}

// protectStartupFiles finds them in a wider grant, and where their links lead, as to a
// repository of dotfiles.
func (p *Policy) protectStartupFiles() {
	home := p.links.Resolve(xdg.Home())
	for _, name := range p.defaults.StartupFiles {
		path := filepath.Join(home, name)
		if filepath.Base(name) == "bin" {
			p.protectPrograms(home, path)
			continue
		}
		p.protectInHome(home, path)
		if strings.HasSuffix(name, "/") {
			p.protectLinksIn(path, 0)
		}
		p.protectAround(path)
	}
}

// protectPrograms leaves what is below a directory, where PATH does not lead, and its links,
// which lead to what people develop.
func (p *Policy) protectPrograms(home, dir string) {
	target := p.links.Resolve(dir)
	if slices.Contains(p.granted, target) {
		return
	}
	p.protectInHome(home, dir)
	if target == p.dir {
		p.protectAround(dir)
	}
}

func (p *Policy) protectInHome(home, path string) {
	if p.accessOf(home) == Writable {
		p.tighten(path)
	} else {
		p.protectManaged(path)
	}
}

func (p *Policy) isStartupDir(target string) bool {
	return slices.ContainsFunc(p.defaults.StartupFiles, func(name string) bool {
		return strings.HasSuffix(name, "/") && p.links.Resolve(filepath.Join(xdg.Home(), name)) == target
	})
}

func (p *Policy) hideSecrets() {
	for _, path := range p.defaults.Secrets {
		p.hide(path)
	}
}

func (p *Policy) addView() {
	view := p.defaults.View
	root := p.links.Resolve(view.Dir)
	if view.Dir == "" || root == p.dir {
		return
	}
	p.showLinks(view.Dir)
	entries, _ := os.ReadDir(root)
	isPrivate := func(name string) bool {
		return slices.Contains(view.Private, name) || name == view.Calls || view.AlsoPrivate(name)
	}
	for _, entry := range entries {
		if path := filepath.Join(root, entry.Name()); entry.Type()&os.ModeSymlink != 0 && isPrivate(entry.Name()) {
			p.hide(path)
		} else if entry.Type()&os.ModeSymlink != 0 {
			p.protect(path)
		}
	}
	for _, name := range view.Executed {
		p.watchOver(filepath.Join(root, name))
	}
	p.view = root
	p.put(root, rule{access: Hidden, view: true})
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		if _, granted := p.find(path); !granted && !isPrivate(entry.Name()) {
			p.put(path, rule{access: ReadOnly})
		}
	}
}

// environ returns the environment of a confined command.
func (p *Policy) environ(backend, temp string) environ.Env {
	env := p.defaults.Env.With("PWD", p.dir).With("TMPPREFIX", filepath.Join(temp, "zsh"))
	for _, key := range append([]string{"TMPDIR"}, p.defaults.TempVariables...) {
		env = env.With(key, temp)
	}
	if !p.ruleFor(p.defaults.Home).exists { // the user has no home directory to keep one in
		env = env.With("HOME", temp).With("XDG_CACHE_HOME", temp)
	}
	if !p.options.NoNetwork && !p.options.HasHostNetwork() {
		env = throughProxy(env)
	}
	if p.options.Calls != "" {
		return env.With(insideVariable, backend)
	}
	if p.view != "" && p.accessOf(p.privateFiles()[0]) == Hidden && (backend != "landlock" || !p.isTheirs(p.view)) {
		return env.With(p.defaults.View.Variable, p.view)
	}
	return env
}

func isEmptyDir(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}
