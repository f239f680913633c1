package sandbox

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
)

// hostGit runs a git that confined code cannot have put on PATH.
func (p *Policy) hostGit(dir string, input []byte, args ...string) ([]string, error) {
	program, found := p.LookTrusted("git")
	if !found {
		return nil, exec.ErrNotFound
	}
	cmd := git.Repo{Dir: dir}.Command(args...)
	cmd.Path = program
	cmd.Err = nil
	cmd.Stdin = bytes.NewReader(input)
	output, _, err := disk.Limit(256 << 20).Run(cmd)
	return git.Records(string(output)), err
}

// inertKey matches the settings that git init, clone, branch and push -u write.
// None of them names a program.
var inertKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf|sparsecheckout(cone)?)` +
		`|extensions\.(objectformat|refstorage)|user\.(name|email)|pull\.(rebase|ff)|lfs\.repositoryformatversion` +
		`|branch\..+\.(remote|merge|rebase|description|vscode-merge-base)|remote\..+\.(url|fetch|tagopt|promisor|partialclonefilter))$`)
})

// harmlessConfig reports whether path is a repository's configuration that has
// gained only settings which run nothing, whoever wrote them.
func (p *Policy) harmlessConfig(path string, before []byte, now file) bool {
	if filepath.Base(path) != "config" || !strings.Contains(path, ".git/") || !now.Mode.IsRegular() || now.Partial {
		return false
	}
	old, oldErr := p.hostGit("/", before, "config", "--file=-", "--no-includes", "--list", "-z")
	settings, err := p.hostGit("/", now.Content, "config", "--file=-", "--no-includes", "--list", "-z")
	if errors.Join(oldErr, err) != nil {
		return false
	}
	return !slices.ContainsFunc(settings, func(setting string) bool { return !slices.Contains(old, setting) && !p.harmlessSetting(setting, old) })
}

// harmlessSetting takes a key and a value, with a line break between them. A push
// to a repository that confined code can write would run that repository's hooks.
func (p *Policy) harmlessSetting(setting string, old []string) bool {
	key, value, _ := strings.Cut(setting, "\n")
	switch {
	case !inertKey().MatchString(key):
		return false
	case strings.HasSuffix(key, ".remote"):
		return value == "." || !strings.ContainsAny(value, "/:.") && !disk.Exists(filepath.Join(p.dir, value))
	case !strings.HasSuffix(key, ".url"):
		return true
	case slices.ContainsFunc(old, func(other string) bool { return strings.HasPrefix(other, key+"\n") }):
		return false
	}
	path := strings.TrimPrefix(value, "file://")
	if filepath.IsAbs(path) {
		return !strings.Contains(path, "%") && p.trusts(path)
	}
	host, _, isRemote := strings.Cut(value, ":")
	return isRemote && !strings.Contains(host, "/") && !strings.Contains(value, "::") && !strings.HasPrefix(value, "file:")
}

// nestedRepositories follows the repositories that a work tree's index links to.
// The user's git status runs git in each, under its own settings.
type nestedRepositories struct {
	policy *Policy
	// known are those that the policy protects, or that the user has added.
	known map[string]bool
	// linked holds what each index linked to, when it was as seen says.
	linked map[string][]string
	seen   map[string]os.FileInfo
}

func (p *Policy) watchNested() *nestedRepositories {
	n := &nestedRepositories{policy: p, known: map[string]bool{}, linked: map[string][]string{}, seen: map[string]os.FileInfo{}}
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
	for _, top := range n.policy.repositories {
		paths = append(paths, indexOf(top))
	}
	return paths
}

// gitlinks returns the tops of the repositories that the index of top links to.
func (p *Policy) gitlinks(top string) (tops []string) {
	// Few indexes hold the bytes of that mode, and the others need no git.
	index, err := disk.Read(indexOf(top))
	if errors.Is(err, os.ErrNotExist) || err == nil && !bytes.Contains(index, []byte{0, 0, 0xe0, 0}) && !bytes.Contains(index, []byte("link\x00")) {
		return nil
	}
	entries, _ := p.hostGit(top, nil, "ls-files", "--stage", "-z")
	for _, entry := range entries {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, git.Submodule) && filepath.IsLocal(path) {
			tops = append(tops, filepath.Join(top, path))
		}
	}
	return tops
}

// unlinkUnsafe takes each new repository that could run something out of the
// index, and says so. The repository itself is left alone.
func (n *nestedRepositories) unlinkUnsafe(byTheUser bool) (reports []string) {
	for _, top := range n.policy.repositories {
		index, _ := os.Stat(indexOf(top))
		if was := n.seen[top]; index != nil && (was == nil || !os.SameFile(was, index) || !was.ModTime().Equal(index.ModTime()) || was.Size() != index.Size()) {
			n.seen[top] = index
			n.linked[top] = n.policy.gitlinks(top)
		}
		for _, nested := range n.linked[top] {
			if n.known[nested] || byTheUser || n.policy.harmlessRepository(nested) {
				continue
			}
			outcome := "it is taken out of the index"
			if _, err := n.policy.hostGit(top, nil, "update-index", "--force-remove", "--", nested[len(top)+1:]); err != nil {
				outcome = "it could NOT be taken out of the index, so run no git command here until you have looked at it"
			}
			reports = append(reports, "the repository "+nested+" has settings or hooks that git status would run outside the sandbox; "+outcome)
		}
	}
	return reports
}

func (p *Policy) harmlessRepository(top string) bool {
	files := snapshot{}
	for _, name := range executedByGit {
		files.add(filepath.Dir(top), filepath.Join(top, ".git", name))
	}
	for path, f := range files {
		if !p.harmlessConfig(path, nil, f) {
			return false
		}
	}
	return len(p.gitlinks(top)) == 0
}
