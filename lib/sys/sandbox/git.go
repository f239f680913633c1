package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/xdg"
)

// executedByGit are the paths in a git directory that name or hold programs. With
// either of the last two, git would take its configuration from elsewhere.
var executedByGit = []string{"hooks", "config", "commondir", "config.worktree"}

// addRepositories opens the git folders of the work tree, and protects in every
// writable repository what git would later execute outside.
func (p *Policy) addRepositories(trees []string) {
	for _, tree := range trees {
		repo, found := gitdir.Find(tree)
		if tree == p.dir && found && p.mayEnclose(repo) {
			p.grantRepository(repo)
			p.protectRepository(repo, 0)
		}
		if repo.Top != tree && tree == p.dir {
			p.awaitRepository(tree)
		} else if repo.Top == tree && !slices.Contains(p.repositories, tree) {
			p.protectRepository(repo, 0)
		}
	}
}

// protectSharedGitFiles is for those that serve every repository, and need be in none.
func (p *Policy) protectSharedGitFiles() {
	for _, config := range sharedGitConfigs() {
		p.protectManaged(config)
		p.protectNamed(config, "", 0)
	}
}

// mayEnclose reports whether a repository is the work tree's own. One of dotfiles,
// in the home directory, would hand over their history.
func (p *Policy) mayEnclose(repo gitdir.Repo) bool {
	return repo.Genuine() && (repo.Top == p.dir || !within(repo.Top, p.links.Resolve(xdg.Home())))
}

// grantRepository gives what a commit needs. Git takes a tracked file that it
// cannot see for deleted, so the rest of the repository's tree is readable.
func (p *Policy) grantRepository(repo gitdir.Repo) {
	p.show(repo.Top)
	for _, dir := range git.ObjectDirs(repo.Common)[1:] {
		p.show(dir)
	}
	if p.options.ReadOnly {
		p.show(repo.Common)
	} else if p.accessOf(repo.Common) != Writable {
		p.put(repo.Common, rule{access: Writable})
		p.theirs = append(p.theirs, repo.Common)
	}
	p.protect(filepath.Join(repo.Common, "objects", "info", "alternates"))
}

// awaitRepository lets git init and git clone work, and guards what they make.
func (p *Policy) awaitRepository(top string) {
	p.repositories = append(p.repositories, top)
	for _, name := range append(executedByGit, "objects/info/alternates") {
		p.watchOver(filepath.Join(top, ".git", name))
	}
}

func (p *Policy) protectRepository(repo gitdir.Repo, depth int) {
	const deepest = 8
	p.repositories = append(p.repositories, repo.Top)
	if repo.Dir != filepath.Join(repo.Top, ".git") {
		p.protect(filepath.Join(repo.Top, ".git"))
	}
	p.protectGitFolder(repo.Common, repo.Top, 0)
	linked, _ := disk.Folders(filepath.Join(repo.Common, "worktrees"))
	for _, name := range linked {
		for _, file := range []string{"commondir", "gitdir", "config.worktree"} {
			p.protect(filepath.Join(repo.Common, "worktrees", name, file))
		}
	}
	submodules, _ := p.gitlinks(repo.Top)
	for _, top := range submodules {
		if nested, found := gitdir.At(top); found && depth < deepest {
			p.protectRepository(nested, depth+1)
			continue
		}
		p.awaitRepository(top)
		for _, name := range executedByGit {
			p.watchOver(filepath.Join(repo.Dir, "modules", top[len(repo.Top):], name))
		}
	}
}

func (p *Policy) protectGitFolder(dir, top string, depth int) {
	const deepest = 8
	if p.visit(p.links.Resolve(dir), top, depth) {
		return
	}
	if depth == 0 || disk.Exists(filepath.Join(dir, "HEAD")) {
		for _, name := range executedByGit {
			p.protect(filepath.Join(dir, name))
		}
		p.protectAround(filepath.Join(dir, "hooks"))
		p.protectNamed(filepath.Join(dir, "config"), top, 0)
		if depth == 0 {
			for _, config := range sharedGitConfigs() {
				p.protectNamed(config, top, 0)
			}
		}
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

// hookNames are those of githooks(5).
const hookNames = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg post-commit
	pre-rebase post-checkout post-merge pre-push pre-receive update proc-receive post-receive post-update reference-transaction
	push-to-checkout pre-auto-gc post-rewrite sendemail-validate fsmonitor-watchman p4-changelist p4-prepare-changelist
	p4-post-changelist p4-pre-submit post-index-change`

// protectHooks takes a setting that names their directory. Top is "" if no work tree is known.
func (p *Policy) protectHooks(setting, top string) {
	dir := filepath.Clean(xdg.From(cmp.Or(top, "."), setting))
	if !filepath.IsAbs(dir) {
		return
	}
	if filepath.Base(dir) == "_" { // husky keeps the real hooks one folder up
		dir = filepath.Dir(dir)
	}
	if dir == top || p.isCommonDir(dir) {
		for name := range strings.FieldsSeq(hookNames) {
			p.protectManaged(filepath.Join(dir, name))
		}
		return
	}
	p.protectManaged(dir)
	p.protectLinksIn(dir, 0)
	if top == "" || within(top, dir) { // a project's own, above it, is no reason to stop all work in it
		p.protectAround(dir)
	}
}

// protectNamed protects the hooks folder and the further files that a git
// configuration names.
func (p *Policy) protectNamed(config, top string, depth int) {
	const deepest = 10 // as in git
	if p.visit(filepath.Join(p.links.Resolve(filepath.Dir(config)), filepath.Base(config)), top, depth) {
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
		case section == "core" && key == "hookspath":
			p.protectHooks(value, top)
		case section == "init" && key == "templatedir": // each new clone gets its hooks
			p.protectHooks(value, "")
		case strings.HasPrefix(section, "include") && key == "path" && depth < deepest:
			included := filepath.Clean(xdg.From(filepath.Dir(config), value))
			p.protectManaged(included)
			p.protectNamed(included, top, depth+1)
		}
	}
}
