package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
)

// Remove deletes the checkout and its branch, and returns where that was. Unless
// forced, it refuses to lose work.
func (c *Checkout) Remove(force bool) (tip string, err error) {
	if _, running := launcher.Running(c.Project.WS, c.Agent); running {
		return "", diag.Hint(fmt.Errorf("%s is running", c.Agent), "first run 'termlings stop %s'", c.Agent)
	}
	turn, err := c.lock("prepare")
	if err != nil {
		return "", err
	}
	defer turn.Release()
	lost, err := c.losses()
	if err == nil && len(lost) > 0 {
		err = fmt.Errorf("the checkout of %s has %s", c.Agent, strings.Join(lost, " and "))
	}
	if err != nil && !force {
		return "", diag.Hint(err, "see 'termlings checkout diff %s'; land the work, or add --force to lose it", c.Agent)
	}
	tip = c.Mirrored()
	deletions := "delete " + c.tipRef() + "\n"
	if c.mayMoveBranch(c.readMirror()) {
		deletions += "delete refs/heads/" + c.Branch + "\n"
	}
	if _, err := c.Project.Repo.Feed(deletions, "update-ref", "--stdin"); err != nil {
		return "", err
	}
	if err := disk.Remove(c.recordPath()); err != nil {
		return "", err
	}
	if c.Machine.IsElsewhere() {
		if err := c.Machine.Remove(); err != nil {
			diag.Warnf("%s is left on its machine: %v", c.Machine.Tree, err)
		}
		remote.Assign(c.Project.WS, c.Tree, "") // or the next clone does that
	}
	os.Remove(c.movingPath())
	sandbox.RemoveTemp(c.Tree)
	if left, err := disk.Files(filepath.Dir(c.recordPath()), ".json"); err == nil && len(left) == 0 {
		return tip, os.RemoveAll(c.Project.place.Borrowed())
	}
	return tip, nil
}

// losses says what would go with the checkout and be nowhere else.
func (c *Checkout) losses() ([]string, error) {
	target, err := c.Project.Target()
	if err != nil {
		return nil, err
	}
	tip, err := c.Mirror()
	if err != nil {
		return nil, err
	}
	commits, err := c.Unlanded(tip, target)
	if err != nil {
		return nil, err
	}
	status, err := c.Status()
	if err != nil {
		return nil, err
	}
	var lost []string
	if len(commits) > 0 {
		lost = append(lost, text.Count(len(commits), "unlanded commit"))
	}
	if status.Dirty {
		lost = append(lost, "uncommitted changes")
	}
	more, err := c.sideWork(status)
	return append(lost, more...), err
}

// sideWork says what the clone has besides its branch and its files.
func (c *Checkout) sideWork(status Status) (lost []string, err error) {
	if status.Stashed {
		lost = append(lost, "a stash")
	}
	const elsewhere = `only='git rev-list -1 HEAD --branches --not --remotes'
$only "refs/heads/$1"
git submodule --quiet foreach --recursive "$only --tags \$sha1"`
	others, err := c.clone().output(elsewhere, c.Branch)
	if others != "" {
		lost = append(lost, "commits on other branches")
	}
	return lost, err
}
