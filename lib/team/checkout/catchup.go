package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
)

// CatchUp brings the agent's branch onto the target as it is now, and drops from
// it what has landed. If that fails, the checkout is as it was. With rebase
// false, a branch that has unlanded commits is left alone.
//
// It changes the agent's files, so it is for moments when the agent waits.
func (c *Checkout) CatchUp(rebase bool) error {
	p := c.Project
	// The script prints to this file, and so holds its lock for as long as it runs.
	said, err := disk.OpenLocked(p.place.Path("records", c.Agent+".catch-up"))
	if err != nil {
		return err
	}
	defer said.Close()
	target, err := p.Target()
	if err != nil {
		return err
	}
	tip, err := c.Mirror()
	if err != nil || target.Branch == "" || tip == target.Commit && target.Branch == c.Upstream {
		return err
	}
	commits, err := c.Unlanded(tip, target)
	if err != nil {
		return err
	}
	base := tip
	if len(commits) > 0 {
		if !rebase || p.Repo.Contains(tip, target.Commit) {
			return nil
		}
		if slices.ContainsFunc(commits, func(commit Commit) bool { return len(commit.Parents) != 1 }) {
			return c.behind(target, errors.New("it has merge commits"))
		}
		base = commits[0].Parents[0]
	}
	spec, err := c.AgentCommand("/bin/sh", "-ec", catchUpScript, "sh", c.Branch, tip, base, target.Branch, target.Commit)
	if err != nil {
		return err
	}
	if err := runToItsEnd(spec, said); err != nil {
		return c.behind(target, err)
	}
	if len(commits) == 0 {
		err = c.mirrorAs(target.Commit)
	} else {
		_, err = c.Mirror()
	}
	if err != nil || c.Upstream == target.Branch {
		return err
	}
	return c.update(func(r *Record) { r.Upstream = target.Branch })
}

// runToItsEnd is [Run] for a command that must outlive us, since git that is
// killed leaves the agent's files half updated.
func runToItsEnd(spec proc.Spec, said *os.File) error {
	ctx, cancel := context.WithTimeout(context.Background(), gitPatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, spec.Argv[0], spec.Argv[1:]...)
	cmd.Env = spec.Env
	cmd.Dir = spec.Dir
	cmd.Stdout = said
	cmd.Stderr = said
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err := cmd.Run()
	if err == nil {
		return nil
	}
	start, _ := io.ReadAll(io.NewSectionReader(said, 0, 4000))
	return errors.New(cmp.Or(strings.TrimSpace(text.Lossy(string(start))), err.Error()))
}

// mirrorAs spares a fetch where the branch is known to be at commit.
func (c *Checkout) mirrorAs(commit string) error {
	turn, err := c.lock("mirror")
	if err != nil {
		return err
	}
	defer turn.Release()
	return c.publish(c.readMirror(), commit)
}

const catchUpScript = `branch=$1 tip=$2 base=$3 upstream=$4 target=$5
cd "$(git rev-parse --show-toplevel)"
for work in rebase-merge rebase-apply MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD; do
	test ! -e ".git/$work" || { echo "a rebase or merge is under way"; exit 1; }
done
test "$(git symbolic-ref --quiet HEAD) $(git rev-parse HEAD)" = "refs/heads/$branch $tip" || { echo "it is not on $branch"; exit 1; }
fetch() { git fetch --quiet --no-auto-gc origin; }
fetch 2>/dev/null || fetch # it fails if a branch is deleted just as git lists them
if [ "$base" = "$tip" ]; then
	git reset --quiet --keep "$target"
elif ! git rebase --quiet --no-autostash --onto "$target" "$base" >/dev/null 2>&1; then
	git rebase --abort 2>/dev/null && echo "its commits conflict" || echo "it has uncommitted changes"
	exit 1
fi
git config "branch.$branch.remote" origin
git config "branch.$branch.merge" "refs/heads/$upstream"
test ! -e .gitmodules || git submodule --quiet foreach --recursive 'git -C "$toplevel" submodule --quiet update --merge -- "$sm_path"'`

func (c *Checkout) behind(target Target, cause error) error {
	return diag.Hint(fmt.Errorf("the checkout of %s could not catch up with %s (%s): %w", c.Agent, target.Branch, git.Short(target.Commit), cause),
		"in the checkout, commit and then run 'git pull --rebase origin %s'", target.Branch)
}
