package sandbox

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
)

// Names say which files run outside wherever in a work tree they are. Each is a
// pattern in lower case, and covers what is below it too.
type Names struct {
	// Settings count in any directory.
	Settings []string
	// OfRepository count at the top of a repository, where hooks may read them.
	OfRepository []string
	// Packages are the directories that package managers fill. Nobody opens one as a
	// project, so only repositories count in them.
	Packages []string
}

// occurIn reports whether a relative path is at or below one that they name.
func (n Names) occurIn(path string) bool {
	for parts := strings.Split(strings.ToLower(path), "/"); len(parts) > 0; parts = parts[1:] {
		if matchAny(n.Settings, parts) == aSetting || matchAny(n.OfRepository, parts) == aSetting {
			return true
		}
	}
	return false
}

// A role is the way in which a file can come to run outside.
type role int

const (
	noRole role = iota
	// aSetting is a file of [Names].
	aSetting
	// aParent is a directory on the way to one, which a link must not replace.
	aParent
	// aGitFile is a hook, a configuration, or a pointer to a git directory.
	aGitFile
	// aHead would make git take its directory for a repository.
	aHead
)

// followTree has the names count throughout a tree, and in its git directory.
func (p *Policy) followTree(tree string) {
	if p.accessOf(tree) != Writable {
		return
	}
	p.followed = append(p.followed, tree)
	if repo, found := gitdir.Find(tree); found && !within(tree, repo.Common) && p.accessOf(repo.Common) == Writable {
		p.followed = append(p.followed, repo.Common)
	}
}

// treeOf returns the followed directory that holds a physical path, or "".
func (p *Policy) treeOf(file string) string {
	for _, tree := range p.followed {
		isOwn := func(dir string) bool { return dir != "" && within(tree, dir) && dir != tree && within(dir, file) }
		if within(tree, file) && !isOwn(p.defaults.Home) && !isOwn(p.options.Temp) {
			return tree
		}
	}
	return ""
}

// roleOf also returns the directory in which a physical path has that role. A
// repository made after since has no hooks that would read [Names.OfRepository].
func (p *Policy) roleOf(file string, since time.Time) (role, string) {
	tree := p.treeOf(file)
	if tree == "" || file == tree || p.isOpened(file) {
		return noRole, ""
	}
	below := strings.TrimPrefix(file[len(tree):], "/")
	parts := strings.Split(strings.ToLower(below), "/")
	dirOf := func(i int) string { return filepath.Join(tree, strings.Join(strings.Split(below, "/")[:i], "/")) }
	if found, at := gitRole(parts, dirOf); found != noRole {
		return found, dirOf(at)
	}
	names := p.defaults.Anywhere
	var parentIn string
	for i, part := range parts {
		if slices.Contains(names.Packages, part) {
			break
		}
		found := matchAny(names.Settings, parts[i:])
		if ofRepository := matchAny(names.OfRepository, parts[i:]); found != aSetting && ofRepository != noRole && !isNew(filepath.Join(dirOf(i), ".git"), since) {
			found = ofRepository
		}
		if found == aSetting {
			return found, dirOf(i)
		}
		if found == aParent {
			parentIn = dirOf(i)
		}
	}
	if parentIn != "" {
		return aParent, parentIn
	}
	return noRole, ""
}

// gitRole returns how many of parts name the git directory.
func gitRole(parts []string, dirOf func(int) string) (found role, at int) {
	inGitDir := func(i int) bool { return i > 0 && parts[i-1] == ".git" || disk.Exists(filepath.Join(dirOf(i), "HEAD")) }
	for i, part := range parts {
		last := i == len(parts)-1
		switch {
		case part == ".git" && last:
			return aGitFile, i + 1
		case part == "refs" && inGitDir(i): // a branch can have any name
			return noRole, 0
		case part == "logs" && !last && parts[i+1] == "refs" && inGitDir(i):
			return noRole, 0
		case part == "head" && last && (i == 0 || parts[i-1] != ".git"):
			return aHead, i
		case (last || part == "hooks") && slices.Contains(executedByGit, part) && !strings.HasSuffix(parts[len(parts)-1], neverRun) && inGitDir(i):
			return aGitFile, i
		}
	}
	return noRole, 0
}

// matchAny compares patterns with the start of parts.
func matchAny(patterns, parts []string) (found role) {
	for _, pattern := range patterns {
		if pattern[0] != '*' && (parts[0] == "" || pattern[0] != parts[0][0]) { // this runs for each write
			continue
		}
		for i, part := range parts {
			first, rest, more := strings.Cut(pattern, "/")
			if matched, _ := path.Match(first, part); !matched {
				break
			}
			if !more {
				return aSetting
			}
			if i == len(parts)-1 {
				found = aParent
			}
			pattern = rest
		}
	}
	return found
}

// clockTick allows for the coarser clock by which files are stamped.
const clockTick = 10 * time.Millisecond

// isNew reports whether a path was made after since, or is still to be made.
func isNew(file string, since time.Time) bool {
	born, err := birthOf(file)
	return err != nil || born.After(since.Add(-clockTick))
}

// runsOutside is for file tools, which no guard follows.
func (p *Policy) runsOutside(file string) bool {
	found, _ := p.roleOf(file, time.Now().Add(time.Hour))
	return found != noRole && found != aParent
}
