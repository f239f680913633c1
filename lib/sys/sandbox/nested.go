package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/pattern"
)

// nestedRepositories follows the repositories that a work tree's index links to.
// The user's git status runs git in each, under its own settings.
type nestedRepositories struct {
	policy *Policy
	// await is [guard.await].
	await func(slow func())
	// tops are the repositories whose indexes are followed.
	tops []string
	// known are those that the policy protects, or that the user has added.
	known map[string]bool
	// linked holds what each index linked to, when it was as seen says.
	linked map[string][]string
	seen   map[string]os.FileInfo
	// unchecked are the tops whose index git has failed to read, or to mend.
	unchecked map[string]bool
}

func (p *Policy) watchNested(await func(func())) *nestedRepositories {
	n := &nestedRepositories{policy: p, await: await, tops: slices.Clone(p.repositories)}
	n.known = map[string]bool{}
	n.linked = map[string][]string{}
	n.seen = map[string]os.FileInfo{}
	n.unchecked = map[string]bool{}
	for _, top := range p.repositories {
		n.known[top] = true
		n.seen[top], _ = os.Stat(indexOf(top))
	}
	return n
}

func indexOf(top string) string {
	repo, _ := gitdir.At(top)
	return filepath.Join(cmp.Or(repo.Dir, filepath.Join(top, ".git")), "index")
}

func (n *nestedRepositories) indexes() (paths []string) {
	for _, top := range n.tops {
		paths = append(paths, indexOf(top))
	}
	return paths
}

// mayHaveGitlinks spares most indexes a run of git, since few hold the bytes of that mode.
func mayHaveGitlinks(top string) bool {
	index, err := disk.Read(indexOf(top))
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	return bytes.Contains(index, []byte{0, 0, 0xe0, 0}) || bytes.Contains(index, []byte("link\x00"))
}

// gitlinks returns the tops of the repositories that the index of top links to.
func (p *Policy) gitlinks(top string) (tops []string, err error) {
	if !mayHaveGitlinks(top) {
		return nil, nil
	}
	entries, err := p.hostGit(top, nil, "ls-files", "--stage", "-z")
	for _, entry := range entries {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, git.Submodule) && filepath.IsLocal(path) {
			tops = append(tops, filepath.Join(top, path))
		}
	}
	return tops, err
}

// changedIndex returns nil if the index of top is as it was last read.
func (n *nestedRepositories) changedIndex(top string) os.FileInfo {
	index, _ := os.Stat(indexOf(top))
	if was := n.seen[top]; was != nil && os.SameFile(was, index) && was.ModTime().Equal(index.ModTime()) && was.Size() == index.Size() {
		return nil
	}
	return index
}

// uncheckedTops have an index that could link to any repository.
func (n *nestedRepositories) uncheckedTops() []string {
	return slices.DeleteFunc(slices.Clone(n.tops), func(top string) bool { return !n.unchecked[top] })
}

// enterable returns the directories in which git status may enter a repository that is
// still to be judged.
func (n *nestedRepositories) enterable() (dirs []string) {
	dirs = n.uncheckedTops()
	for _, top := range n.tops {
		if n.changedIndex(top) != nil && mayHaveGitlinks(top) {
			dirs = append(dirs, top)
		}
		dirs = append(dirs, n.linked[top]...)
	}
	return dirs
}

// unlinkUnsafe takes each new repository that could run something out of the
// index, and says so. The repository itself is left alone. Of those that the user
// has added, it returns the files to guard from now on.
func (n *nestedRepositories) unlinkUnsafe(isTheUsers, isUntouched func(top string) bool) (reports, adopted []string) {
	for _, top := range n.tops {
		if index := n.changedIndex(top); index != nil {
			var linked []string
			var err error
			n.await(func() { linked, err = n.policy.gitlinks(top) })
			n.seen[top] = index
			n.linked[top] = linked
			n.unchecked[top] = err != nil
		}
		for _, nested := range n.linked[top] {
			if !n.known[nested] && isTheUsers(nested) {
				adopted = append(adopted, n.adopt(nested)...)
			}
			if n.known[nested] || isUntouched(nested) {
				continue
			}
			var isHarmless bool
			n.await(func() { isHarmless = n.policy.harmlessRepository(nested) })
			if !isHarmless {
				reports = append(reports, n.unlink(top, nested))
			}
		}
	}
	return reports, adopted
}

func (n *nestedRepositories) unlink(top, nested string) (report string) {
	var err error
	n.await(func() {
		_, err = n.policy.hostGit(top, nil, "update-index", "--force-remove", "--", nested[len(top)+1:])
	})
	outcome := "it is taken out of the index"
	if err != nil {
		n.unchecked[top] = true
		outcome = "it could NOT be taken out of the index, so run no git command here until you have looked at it"
	}
	return "the repository " + nested + " has settings or hooks that git status would run outside the sandbox; " + outcome
}

// adopt follows a repository that the user has added, and returns what git executes
// of it. One that is not checked out yet stays unknown.
func (n *nestedRepositories) adopt(top string) (executed []string) {
	repo, found := gitdir.At(top)
	if !found {
		return nil
	}
	n.known[top] = true
	n.tops = append(n.tops, top)
	if dotGit := filepath.Join(top, ".git"); repo.Dir != dotGit {
		executed = append(executed, dotGit)
	}
	for _, name := range executedByGit {
		executed = append(executed, filepath.Join(disk.Resolve(repo.Dir), name))
	}
	return slices.DeleteFunc(executed, func(path string) bool { return n.policy.accessOf(path) != Writable })
}

func (p *Policy) harmlessRepository(top string) bool {
	files := snapshot{}
	for _, name := range executedByGit {
		files.add(filepath.Dir(top), filepath.Join(top, ".git", name))
	}
	for path, f := range files {
		if harmless, _ := p.compareConfig(path, nil, f); !harmless {
			return false
		}
	}
	linked, err := p.gitlinks(top)
	return len(linked) == 0 && err == nil
}

// harmlessGitFile judges a file of a repository that is not the work tree's own.
// Otherwise good is what to put in its place.
func (p *Policy) harmlessGitFile(path string, was, is file) (harmless bool, good file) {
	dir := filepath.Dir(path)
	switch name := filepath.Base(path); {
	case filepath.Base(dir) == "hooks" || !is.Mode.IsRegular():
		return false, was
	case name == ".git" || name == "commondir":
		target := strings.TrimPrefix(strings.TrimRight(string(is.Content), "\r\n"), "gitdir: ")
		return !is.Partial && p.isGuardedGitDir(fromDir(dir, target)), was
	case name != "config" && name != "config.worktree":
		return false, was
	}
	harmless, kept := p.compareSettings(was.Content, is, func(key, value string, oldKeys map[string]bool) bool {
		switch {
		case key == "core.worktree":
			return p.treeOf(fromDir(dir, value)) != ""
		case strings.HasSuffix(key, ".url") && filepath.IsAbs(value) && p.treeOf(disk.Resolve(value)) != "":
			return p.isGuardedGitDir(value) || p.isGuardedGitDir(value+"/.git")
		case strings.HasPrefix(key, "submodule.") && strings.HasSuffix(key, ".url"):
			key = "remote." + key
		}
		return inertInNested.Compiled().MatchString(key) || p.harmlessSetting(key, value, oldKeys)
	})
	return harmless, file{Exists: len(kept) > 0, Mode: is.Mode, Content: kept}
}

// inertInNested matches what else tools set in the repositories that they make.
const inertInNested pattern.Regexp = `^(advice\.[a-z]+|gc\.auto|maintenance\.auto|(commit|tag)\.gpgsign|init\.defaultbranch|core\.(eol|longpaths)` +
	`|extensions\.worktreeconfig|index\.sparse|remote\..+\.mirror|submodule\.(.+\.)?active)$`

// fromDir leaves .. to be resolved after links, as git does.
func fromDir(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	return disk.Resolve(path)
}

// isGuardedGitDir reports whether no hook can stay in a git directory.
func (p *Policy) isGuardedGitDir(dir string) bool {
	found, _ := p.roleOf(filepath.Join(disk.Resolve(dir), "config"), time.Time{})
	return found == aGitFile || p.trusts(dir)
}

// harmlessGitDir reports whether git would run nothing if it took dir for a repository.
func (p *Policy) harmlessGitDir(dir string) bool {
	files := snapshot{}
	for _, name := range executedByGit {
		files.add(dir, filepath.Join(dir, name))
	}
	for path, f := range files {
		// One that was opened or linked before it had a role can still be written unseen.
		if harmless, _ := p.harmlessGitFile(path, file{}, f); !harmless || f.names() > 1 || isOpenForWriting(path) {
			return false
		}
	}
	return true
}
