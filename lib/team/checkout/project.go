// Package checkout gives each agent a git clone of its own, outside the project.
//
// A clone is the agent's to ruin, .git and all, so git only ever runs there
// inside that agent's sandbox. Its commits come out as data, through a fetch.
package checkout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/workspace"
)

// ErrNoRepository is wrapped by the error for a project that cannot be cloned.
var ErrNoRepository = errors.New("a checkout needs a git repository with a commit")

// A Project is the operator's repository, and the place of its clones.
type Project struct {
	WS   workspace.Dir
	Repo git.Repo
	// Common is the repository's git directory, shared by its worktrees.
	Common string
	// Prefix is the project's path within the repository, or "".
	Prefix string

	place workspace.Checkouts
}

// state is store/checkouts.json. It moves with the project, and so ties it to
// its clones.
type state struct {
	Name string `json:"name"`
	// Target is the branch that the operator had when the team started.
	Target string `json:"target,omitempty"`
	// Landed holds the last commit of recent landings, as their authors made it.
	Landed  []string     `json:"landed,omitempty"`
	Unknown jsonx.Object `json:",unknown"`
}

func statePath(ws workspace.Dir) string { return ws.Path("store", "checkouts.json") }

func readState(ws workspace.Dir) (s state, err error) {
	_, err = disk.ReadJSON(statePath(ws), &s)
	return s, err
}

// Open returns the project of a workspace, and changes nothing in it.
func Open(ws workspace.Dir) (*Project, error) {
	p, err := openRepository(ws)
	if err != nil {
		return nil, err
	}
	s, err := readState(ws)
	if err != nil {
		return nil, err
	}
	p.place, err = p.findPlace(s.Name)
	if err == nil && disk.Exists(string(p.place)) {
		err = p.claimPlace() // the project may have moved
	}
	return p, err
}

func openRepository(ws workspace.Dir) (*Project, error) {
	lacking := func(why, next string) error {
		return diag.Hint(fmt.Errorf("%w, and %s %s", ErrNoRepository, ws.Project(), why), "%s", next)
	}
	notInGit := lacking("is not in one", "run 'git init' and make a commit")
	if _, found := gitdir.Find(ws.Project()); !found {
		return nil, notInGit
	}
	here := git.Repo{Dir: ws.Project()}
	output, err := here.Run("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--quiet", "--verify", "HEAD")
	lines := strings.Split(output, "\n")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, lacking("cannot be cloned without git", "install git")
	case git.SaidNo(err):
		return nil, lacking("has none yet", "make a first commit")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, notInGit
	case err != nil:
		return nil, err
	case len(lines) != 3:
		return nil, diag.Hint(fmt.Errorf("git does not give the paths of %q", ws.Project()), "use git 2.38 or later, and no line break in the path")
	}
	p := &Project{WS: ws, Repo: git.Repo{Dir: lines[0]}, Common: lines[1]}
	p.Prefix = strings.TrimPrefix(strings.TrimPrefix(ws.Project(), p.Repo.Dir), "/")
	if p.Prefix != "" && p.onlyHappensToBeInside() {
		return nil, notInGit
	}
	return p, nil
}

// onlyHappensToBeInside tells a project below a repository of dotfiles, or in an
// ignored directory, from a new part of a monorepo.
func (p *Project) onlyHappensToBeInside() bool {
	if _, err := p.Repo.Run("cat-file", "-e", "HEAD:"+p.Prefix); err == nil {
		return false
	}
	_, err := p.Repo.Run("check-ignore", "--quiet", "--", p.Prefix)
	return err == nil || p.Repo.Dir == disk.Resolve(xdg.Home())
}

// findPlace keeps a moved project's clones, and gives a copy new ones.
func (p *Project) findPlace(stored string) (workspace.Checkouts, error) {
	if stored != "" {
		place, err := workspace.CheckoutsNamed(stored)
		if err != nil {
			return "", fmt.Errorf("%s: %w", statePath(p.WS), err)
		}
		owner := place.Owner()
		if owner == "" || owner == p.WS {
			return place, nil
		}
		if theirs, _ := readState(owner); theirs.Name != stored {
			return place, nil
		}
	}
	for attempt := 0; ; attempt++ {
		hash := fnv.New32a()
		fmt.Fprint(hash, p.WS, attempt)
		label := cmp.Or(text.Slug(filepath.Base(p.WS.Project()), ""), "project")
		place, err := workspace.CheckoutsNamed(fmt.Sprintf("%.30s-%08x", label, hash.Sum32()))
		if err != nil || !disk.Exists(string(place)) {
			return place, err
		}
		// The store may have been deleted, by git clean for one.
		if refs, _ := p.Repo.Run("for-each-ref", "--count=1", refsOf(place)); refs != "" && place.Owner() == p.WS {
			return place, nil
		}
	}
}

// claimPlace ties the project and the place of its clones to each other.
func (p *Project) claimPlace() error {
	name := filepath.Base(string(p.place))
	if s, _ := readState(p.WS); s.Name == name && p.place.Owner() == p.WS {
		return nil
	}
	if err := p.update(func(s *state) { s.Name = name }); err != nil {
		return err
	}
	if err := os.MkdirAll(string(p.place), 0o700); err != nil {
		return err
	}
	return disk.Write(p.place.OwnerPath(), []byte(p.WS), disk.Durable)
}

func (p *Project) update(change func(*state)) error {
	return disk.UpdateJSON(statePath(p.WS), disk.Durable, func(s *state, _ bool) error {
		change(s)
		return nil
	})
}

func refsOf(place workspace.Checkouts) string {
	return workspace.RefPrefix + filepath.Base(string(place)) + "/"
}

// Ref returns the name of a ref of ours in the operator's repository.
func (p *Project) Ref(name string) string { return refsOf(p.place) + name }

// DropRef deletes a ref of ours. Where it can, it does so without git, which locks
// packed-refs for that: if killed then, it would stop the operator's own git.
func (p *Project) DropRef(ref string) {
	packed, _ := os.ReadFile(filepath.Join(p.Common, "packed-refs"))
	if bytes.Contains(packed, []byte(" "+ref+"\n")) || disk.Exists(filepath.Join(p.Common, "reftable")) {
		p.Repo.Run("update-ref", "-d", ref)
		return
	}
	path := filepath.Join(p.Common, ref)
	os.Remove(path)
	os.Remove(path + ".lock")
	os.Remove(filepath.Dir(path)) // only if it is empty
}

// currentBranch returns the operator's branch, or "" if it could not be a target.
func (p *Project) currentBranch() string {
	ref, _ := p.Repo.Run("symbolic-ref", "--quiet", "HEAD")
	branch := strings.TrimPrefix(ref, "refs/heads/")
	if strings.HasPrefix(branch, workspace.BranchPrefix) {
		return ""
	}
	return branch
}

// StartTeam makes the operator's present branch the one that work lands on.
func (p *Project) StartTeam() error {
	s, err := readState(p.WS)
	branch := p.currentBranch()
	if err != nil || branch == "" || branch == s.Target {
		return err
	}
	return p.update(func(s *state) { s.Target = branch })
}

// A Target is where work lands.
type Target struct {
	// Branch is empty if the operator has been on none.
	Branch string
	Commit string
}

// Target returns the branch that work lands on, as it is now.
func (p *Project) Target() (Target, error) {
	config, err := p.WS.Config()
	if err != nil {
		return Target{}, err
	}
	if branch := config.Settings.Land.Branch; branch != "" {
		commit := p.Repo.Commit("refs/heads/" + branch)
		if commit == "" {
			err = diag.Hint(fmt.Errorf("%s: settings.land.branch: there is no branch %q", p.WS.ConfigPath(), branch), "make it with: git branch %s", text.Quote(branch))
		}
		return Target{branch, commit}, err
	}
	s, err := readState(p.WS)
	if commit := p.Repo.Commit("refs/heads/" + s.Target); commit != "" || err != nil {
		return Target{s.Target, commit}, err
	}
	return Target{p.currentBranch(), p.Repo.Commit("HEAD")}, nil
}

// MarkLanded keeps the commits up to head from being landed a second time.
func (p *Project) MarkLanded(head string) error {
	const remembered = 200
	return p.update(func(s *state) {
		if !slices.Contains(s.Landed, head) {
			s.Landed = append(s.Landed[max(len(s.Landed)-remembered, 0):], head)
		}
	})
}

// Unseen returns the operator's uncommitted paths, which no clone has.
func (p *Project) Unseen() ([]string, error) {
	return p.Repo.Uncommitted("--untracked-files=normal", "--", ":(top,exclude,literal)"+filepath.Join(p.Prefix, workspace.Name))
}
