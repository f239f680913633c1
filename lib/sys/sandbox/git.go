package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/xdg"
)

// allowCommits opens the git folders of the work tree, and protects in every
// writable repository what git would later execute outside.
func (p *Policy) allowCommits(roots []string) {
	for _, root := range roots {
		repo, found := gitdir.At(root)
		if root == p.dir {
			repo, found = gitdir.Find(root)
		}
		if !found {
			continue
		}
		if root == p.dir && repo.Genuine() && p.accessOf(repo.Common) != Writable {
			p.put(repo.Common, rule{access: Writable})
		}
		if repo.Dir != filepath.Join(repo.Top, ".git") {
			p.protect(filepath.Join(repo.Top, ".git"), false)
		}
		p.protectGitFolder(repo.Common, repo.Top, 0)
		linked, _ := disk.Folders(filepath.Join(repo.Common, "worktrees"))
		for _, name := range linked {
			p.protectLinked(filepath.Join(repo.Common, "worktrees", name), repo)
		}
	}
}

func (p *Policy) protectGitFolder(dir, top string, depth int) {
	const deepest = 8
	if p.visit(disk.Resolve(dir), top, depth) {
		return
	}
	if disk.Exists(filepath.Join(dir, "HEAD")) {
		p.protect(filepath.Join(dir, "hooks"), true)
		p.protectConfig(filepath.Join(dir, "config"), top, 0)
		if depth == 0 {
			for _, config := range sharedGitConfigs() {
				p.protectNamed(config, top, 0)
			}
		}
		// With either of these, git would take its configuration from elsewhere.
		p.protectOrForbid(filepath.Join(dir, "commondir"))
		p.protectOrForbid(filepath.Join(dir, "config.worktree"))
		dir = filepath.Join(dir, "modules")
	}
	submodules, _ := disk.Folders(dir) // their names may have slashes
	for _, name := range submodules {
		if depth < deepest {
			p.protectGitFolder(filepath.Join(dir, name), "", depth+1)
		}
	}
}

// visit reports whether a walk has been at path before, with as far left to go.
// Links and includes that lead in circles would otherwise take for ever.
func (p *Policy) visit(path, top string, depth int) (again bool) {
	if least, seen := p.visited[[2]string{path, top}]; seen && least <= depth {
		return true
	}
	p.visited[[2]string{path, top}] = depth
	return false
}

// sharedGitConfigs returns the files that git may read for every repository.
func sharedGitConfigs() []string {
	home := xdg.Home()
	return slices.DeleteFunc([]string{
		"/etc/gitconfig", os.Getenv("GIT_CONFIG_SYSTEM"), os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig"),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	}, func(path string) bool { return path == "" || path == os.DevNull })
}

// protectLinked leaves only the work tree's own index and HEAD writable.
func (p *Policy) protectLinked(dir string, repo gitdir.Repo) {
	if dir != repo.Dir {
		p.protect(dir, false)
		return
	}
	for _, name := range []string{"commondir", "gitdir", "config.worktree"} {
		p.protectOrForbid(filepath.Join(dir, name))
	}
}

// protectOrForbid is for files that git refuses to find a folder in place of.
func (p *Policy) protectOrForbid(path string) {
	if _, err := os.Lstat(path); err != nil && p.accessOf(path) == Writable {
		p.forbidden = append(p.forbidden, path)
	}
	p.protect(path, false)
}

func (p *Policy) protectConfig(path, top string, depth int) {
	p.protect(path, false)
	p.protectNamed(path, top, depth)
}

// protectNamed protects the hooks folder and the further files that a git
// configuration names.
func (p *Policy) protectNamed(config, top string, depth int) {
	const deepest = 10 // as in git
	if p.visit(filepath.Join(disk.Resolve(filepath.Dir(config)), filepath.Base(config)), top, depth) {
		return
	}
	data, _ := disk.Read(config)
	var section string
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) { // to git, a path is bytes
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			section, line, _ = strings.Cut(line[1:], "]")
			section = strings.ToLower(section)
		}
		key, value, _ := strings.Cut(line, "=")
		value, _, _ = strings.Cut(strings.ReplaceAll(value, " ;", " #"), " #")
		key = strings.ToLower(strings.TrimSpace(key))
		value = strings.Trim(value, " \t\"")
		switch {
		case value == "":
		case section == "core" && key == "hookspath" && top != "":
			hooks := filepath.Clean(xdg.From(top, value))
			if filepath.Base(hooks) == "_" { // husky keeps the real hooks one folder up
				hooks = filepath.Dir(hooks)
			}
			p.protect(hooks, true)
		case strings.HasPrefix(section, "include") && key == "path" && depth < deepest:
			included := filepath.Clean(xdg.From(filepath.Dir(config), value))
			p.protectOrForbid(included)
			p.protectNamed(included, top, depth+1)
		}
	}
}
