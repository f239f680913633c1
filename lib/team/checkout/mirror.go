package checkout

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/workspace"
)

// mirrorMessage marks our updates in the reflog of a mirrored branch.
const mirrorMessage = "termlings: mirror"

// tipRef holds the agent's branch as it was last fetched. The operator may check
// out or delete the visible branch.
func (c *Checkout) tipRef() string {
	return c.Project.Ref("agents/" + strings.TrimPrefix(c.Branch, workspace.BranchPrefix))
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
	arrival := c.Project.Ref("arriving/" + c.Branch)
	for _, ref := range []string{arrival, c.tipRef(), "refs/heads/" + c.Branch} {
		os.Remove(filepath.Join(c.Project.Common, ref+".lock")) // left by a crash, since the turn is ours
	}
	mirror := c.readMirror()
	tip = mirror.fetched
	if !c.isStillAt(tip) {
		defer c.Project.DropRef(arrival)
		if tip, err = c.fetch(arrival); err != nil {
			return "", err
		}
		mirror = c.readMirror() // a fetch can take long
	}
	if err := c.collectLargeFiles(); err != nil {
		return "", err
	}
	return tip, c.publish(mirror, tip)
}

// isStillAt spares a fetch, and its sandbox, if the branch's file names commit.
func (c *Checkout) isStillAt(commit string) bool {
	tree, err := os.OpenRoot(c.Tree)
	if err != nil {
		return false
	}
	defer tree.Close()
	file, err := unblocking{tree}.Open(".git/refs/heads/" + c.Branch)
	if err != nil {
		return false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, _ := io.ReadAll(io.LimitReader(file, 100))
	return commit != "" && string(content) == commit+"\n"
}

// fetch copies the agent's branch to the ref arrival, and returns its last commit.
func (c *Checkout) fetch(arrival string) (tip string, err error) {
	p := c.Project
	wrapper, err := c.clone().wrapper(sandbox.Options{})
	if err != nil {
		return "", err
	}
	fetch := p.Repo.Command("-c", "protocol.file.allow=always", "-c", "fetch.fsckObjects=true", "-c", "fetch.writeCommitGraph=false",
		"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc",
		"--upload-pack="+shellCommand(append(wrapper, "git", "upload-pack")),
		c.Tree, "+refs/heads/"+c.Branch+":"+arrival)
	env := append(operatorEnviron(p.WS), "LANGUAGE=en")
	// Git takes a ref for broken if somebody deletes it just as the fetch lists them all.
	for range 3 {
		err = Run(context.Background(), gitPatience, proc.Spec{Argv: fetch.Args, Env: env, Dir: fetch.Dir}, nil)
		if err == nil || !strings.Contains(err.Error(), "bad object refs/") {
			break
		}
	}
	if err != nil {
		if _, unreachable := c.clone().wrapper(sandbox.Options{}); unreachable != nil { // which git would blame on the repository
			return "", unreachable
		}
		return "", diag.Hint(fmt.Errorf("cannot fetch %s from the checkout of %s: %w", c.Branch, c.Agent, err),
			"if the branch was renamed or deleted there, 'git switch -C %s' brings it back", c.Branch)
	}
	tip = p.Repo.Commit(arrival)
	if tip == "" {
		return "", fmt.Errorf("git did not take %s from the checkout of %s: its history is cut short", c.Branch, c.Agent)
	}
	return tip, nil
}

// A mirror is what the operator's repository has of an agent's branch.
type mirror struct {
	// fetched is the commit of [Checkout.tipRef], and visible that of the branch.
	fetched, visible string
	// worktree is where the operator has the branch checked out, or "".
	worktree string
}

func (c *Checkout) readMirror() (m mirror) {
	branch := "refs/heads/" + c.Branch
	output, _ := c.Project.Repo.Run("for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", branch, c.tipRef())
	for line := range strings.SplitSeq(output, "\n") {
		ref, rest, _ := strings.Cut(line, " ")
		commit, worktree, _ := strings.Cut(rest, " ")
		switch ref {
		case c.tipRef():
			m.fetched = commit
		case branch:
			m.visible = commit
			m.worktree = worktree
		}
	}
	return m
}

// publish moves the mirrored branch, unless the operator has put it to use.
func (c *Checkout) publish(m mirror, tip string) error {
	repo := c.Project.Repo
	switch {
	case m.visible == tip:
	case !c.mayMoveBranch(m):
		diag.Warnf("%s is checked out or has commits of your own, so it no longer follows the agent", c.Branch)
	default:
		if _, err := repo.Run("update-ref", "--create-reflog", "-m", mirrorMessage, "refs/heads/"+c.Branch, tip, m.visible); err != nil {
			diag.Warnf("%v", err) // a branch named termlings would be in the way
		}
	}
	if m.fetched == tip {
		return nil
	}
	_, err := repo.Run("update-ref", c.tipRef(), tip)
	return err
}

func (c *Checkout) mayMoveBranch(m mirror) bool {
	if m.worktree != "" {
		old, migrating := c.oldWorktree()
		return migrating && old.top == m.worktree
	}
	if m.visible == "" || m.visible == m.fetched {
		return true
	}
	lastChange, _ := c.Project.Repo.Run("reflog", "show", "-1", "--format=%gs", "refs/heads/"+c.Branch)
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
			if commit, change, _ := strings.Cut(line, " "); !triesAgentsBranch(change) {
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

// triesAgentsBranch reports whether a line of the reflog is of the operator trying
// an agent's branch, which does not make its commits theirs. The line of a commit
// holds its subject, which may name a path such as .termlings/.env.
func triesAgentsBranch(change string) bool {
	if strings.HasPrefix(change, "commit: ") {
		return false
	}
	return strings.Contains(strings.ReplaceAll(change, workspace.Name+"/", ""), workspace.BranchPrefix)
}
