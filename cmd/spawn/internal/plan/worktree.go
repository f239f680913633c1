package plan

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/text"
	"termlings/lib/team/workspace"
)

// worktreeDir returns the counterpart of the project's folder in an agent's
// own worktree.
func worktreeDir(ws workspace.Dir, slug string) (string, error) {
	repo, ok := gitdir.Find(ws.Project())
	if !ok {
		return "", diag.Hint(fmt.Errorf("--worktree needs a git repository, and %s is not in one", ws.Project()), "run 'git init' and make a commit")
	}
	return filepath.Join(ws.Path("worktrees", slug), ws.Project()[len(repo.Top):]), nil
}

// AddWorktree makes the agent's worktree and branch, if the plan calls for them
// and they are not there from an earlier launch.
func (p Plan) AddWorktree() error {
	top := p.Workspace.Path("worktrees", p.Caller.Slug)
	if _, exists := gitdir.At(top); exists || !p.Record.Worktree {
		return nil
	}
	if err := disk.Create(p.Workspace.Path("worktrees", ".gitignore"), []byte("*\n"), disk.Durable); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	git := func(args ...string) error {
		_, complaint, err := disk.Document.Run(exec.Command("git", append([]string{"-C", p.Workspace.Project()}, args...)...))
		if err != nil {
			return fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(complaint))
		}
		return nil
	}
	if err := git("rev-parse", "--verify", "HEAD"); err != nil {
		return diag.Hint(err, "--worktree needs git, and a repository with at least one commit")
	}
	branch := "termlings/" + p.Caller.Slug
	if git("check-ref-format", "--branch", branch) != nil {
		branch = "termlings/" + text.Slug(p.Caller.Slug+"-"+p.Caller.DNA, "")
	}
	// --force lets git reuse the place of a worktree that was deleted by hand.
	args := []string{"worktree", "add", "--force", top, branch}
	if git("rev-parse", "--quiet", "--verify", "refs/heads/"+branch) != nil {
		args = []string{"worktree", "add", "--force", "-b", branch, top}
	}
	if err := git(args...); err != nil {
		return err
	}
	return os.MkdirAll(p.Dir, 0o777)
}
