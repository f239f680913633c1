package checkout

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/proc"
)

// mirrorMessage marks our updates in the reflog of a mirrored branch.
const mirrorMessage = "termlings: mirror"

// tipRef holds the agent's branch as it was last fetched. The operator may check
// out or delete the visible branch.
func (c *Checkout) tipRef() string {
	return c.Project.Ref("agents/" + strings.TrimPrefix(c.Branch, branchPrefix))
}

// Mirrored returns the last commit of the agent's branch as it was last fetched.
func (c *Checkout) Mirrored() string { return c.Project.Repo.Commit(c.tipRef()) }

// Mirror copies the agent's branch to the operator's repository, and returns its
// last commit.
func (c *Checkout) Mirror() (tip string, err error) {
	turn, err := c.lock("mirror")
	if err != nil {
		return "", err
	}
	defer turn.Release()
	p := c.Project
	wrapper, err := c.clone().gitWrapper()
	if err != nil {
		return "", err
	}
	arrival := p.Ref("arriving/" + c.Branch)
	for _, ref := range []string{arrival, c.tipRef(), "refs/heads/" + c.Branch} {
		os.Remove(filepath.Join(p.Common, ref+".lock")) // left by a crash, since the turn is ours
	}
	fetch := p.Repo.Command("-c", "protocol.file.allow=always", "-c", "fetch.fsckObjects=true", "-c", "fetch.writeCommitGraph=false",
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc",
		"--upload-pack="+shellCommand(append(wrapper, "git", "upload-pack")),
		c.Tree, "+refs/heads/"+c.Branch+":"+arrival)
	env := append(operatorEnviron(p.WS), "LANGUAGE=en")
	if err := Run(context.Background(), gitPatience, proc.Spec{Argv: fetch.Args, Env: env, Dir: fetch.Dir}, nil); err != nil {
		return "", diag.Hint(fmt.Errorf("cannot fetch %s from the checkout of %s: %w", c.Branch, c.Agent, err),
			"if the branch was renamed or deleted there, 'git switch -C %s' brings it back", c.Branch)
	}
	defer p.Repo.Run("update-ref", "-d", arrival)
	tip = p.Repo.Commit(arrival)
	if tip == "" {
		return "", fmt.Errorf("git did not take %s from the checkout of %s: its history is cut short", c.Branch, c.Agent)
	}
	if err := c.collectLargeFiles(); err != nil {
		return "", err
	}
	return tip, c.publish(tip)
}

// publish moves the mirrored branch, unless the operator has put it to use.
func (c *Checkout) publish(tip string) error {
	repo := c.Project.Repo
	branch := "refs/heads/" + c.Branch
	visible := repo.Commit(branch)
	switch {
	case visible == tip && c.Mirrored() == tip:
		return nil
	case visible == tip:
	case !c.mayMoveBranch():
		diag.Warnf("%s is checked out or has commits of your own, so it no longer follows the agent", c.Branch)
	default:
		if _, err := repo.Run("update-ref", "--create-reflog", "-m", mirrorMessage, branch, tip); err != nil {
			diag.Warnf("%v", err) // a branch named termlings would be in the way
		}
	}
	_, err := repo.Run("update-ref", c.tipRef(), tip)
	return err
}

func (c *Checkout) mayMoveBranch() bool {
	repo := c.Project.Repo
	branch := "refs/heads/" + c.Branch
	state, _ := repo.Run("for-each-ref", "--format=%(objectname) %(worktreepath)", branch)
	commit, worktree, exists := strings.Cut(state, " ")
	if !exists || worktree != "" {
		old, migrating := c.oldWorktree()
		return !exists || migrating && old.top == worktree
	}
	if mirrored := c.Mirrored(); mirrored == commit {
		return true
	}
	lastChange, _ := repo.Run("reflog", "show", "-1", "--format=%gs", branch)
	return lastChange == mirrorMessage
}

// A Commit is one commit of an agent's branch.
type Commit struct {
	ID      string
	Parents []string
}

// Unlanded returns the agent's own commits up to tip that have not landed, the
// oldest first. The target's earlier states are left out too, or a commit that
// the operator has since amended or dropped would come back.
func (c *Checkout) Unlanded(tip string, target Target) ([]Commit, error) {
	p := c.Project
	s, err := readState(p.WS)
	if err != nil {
		return nil, err
	}
	known := append([]string{target.Commit}, s.Landed...)
	for _, branch := range slices.Compact([]string{target.Branch, c.Upstream}) {
		if branch == "" {
			continue
		}
		known = append(known, "refs/heads/"+branch)
		past, _ := p.Repo.Run("reflog", "show", "-500", "--format=%H %gs", "refs/heads/"+branch)
		for line := range strings.Lines(past) {
			// Having tried an agent's branch does not make its commits the operator's.
			if commit, change, _ := strings.Cut(line, " "); !strings.Contains(change, branchPrefix) {
				known = append(known, commit)
			}
		}
	}
	input := tip + "\n^" + strings.Join(known, "\n^") + "\n"
	output, err := p.Repo.Feed(input, "rev-list", "--ignore-missing", "--reverse", "--topo-order", "--parents", "--stdin")
	var commits []Commit
	for line := range strings.Lines(output) {
		ids := strings.Fields(line)
		commits = append(commits, Commit{ID: ids[0], Parents: ids[1:]})
	}
	return commits, err
}
