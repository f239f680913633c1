package main

import (
	"errors"
	"fmt"
	"slices"

	"termlings/lib/sys/git"
	"termlings/lib/sys/gitdir"
	"termlings/lib/team/checkout"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// checkLanding reports what would keep agents from a checkout, or their commits
// from the operator's branch.
func (c *checkup) checkLanding(ws workspace.Dir) {
	c.area = "landing"
	if _, err := ws.Config(); err != nil {
		return // checkWorkspace has reported it
	}
	settings, err := ws.Land()
	c.fail(problem, "settings.land", err)
	routes, _ := spawnfile.Load(ws)
	wanted := routes.TeamWorkplace().Checkout
	_, inGit := gitdir.Find(ws.Project())
	project, err := checkout.Open(ws)
	switch lacksCommit := errors.Is(err, checkout.ErrNoRepository); {
	case lacksCommit && wanted == spawnfile.Own:
		c.fail(problem, "repository", err)
	case lacksCommit && (inGit && wanted == "" || settings.Check+settings.Review != ""):
		c.fail(warning, "repository", fmt.Errorf("agents share the project's directory, and nothing lands: %w", err))
	case lacksCommit:
		c.add(fine, "repository", "there is none, so agents share the project's directory", "")
	case !c.fail(problem, "repository", err):
		c.checkGit(project.Repo)
		c.checkTarget(project)
		c.checkCheck(ws, settings.Check)
		c.checkReviewer(ws, settings.Review)
	}
}

func (c *checkup) checkGit(repo git.Repo) {
	version, err := repo.Run("version")
	if c.fail(problem, "git", err) {
		return
	}
	var major, minor int
	fmt.Sscanf(version, "git version %d.%d", &major, &minor)
	if slices.Compare([]int{major, minor}, []int{2, 38}) < 0 {
		c.add(problem, "git", version+" cannot rebase a landing", "install git 2.38 or later")
		return
	}
	c.add(fine, "git", version, "")
}

func (c *checkup) checkTarget(project *checkout.Project) {
	target, err := project.Target()
	switch {
	case c.fail(problem, "target", err):
	case target.Branch == "":
		c.add(problem, "target", "you are on no branch that work could land on", "switch to one, or set settings.land.branch")
	default:
		c.add(fine, "target", "work lands on "+target.Branch, "")
	}
}

func (c *checkup) checkCheck(ws workspace.Dir, command string) {
	if command == "" {
		c.add(warning, "check", "none is set, so commits land untested", "set settings.land.check in "+ws.ConfigPath())
		return
	}
	c.add(fine, "check", command, "")
}

func (c *checkup) checkReviewer(ws workspace.Dir, name string) {
	if name == "" {
		return
	}
	if roster.IsOperator(name) {
		c.add(fine, "review", "you approve each landing", "")
		return
	}
	reviewer, err := roster.FindAgent(ws, name)
	if err != nil {
		c.add(warning, "review", "every landing will wait for you: "+err.Error(), "add that agent, or change settings.land.review in "+ws.ConfigPath())
		return
	}
	c.add(fine, "review", reviewer.Slug+" approves each landing", "")
}
