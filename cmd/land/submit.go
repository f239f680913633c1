package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"termlings/cmd/land/internal/queue"
	"termlings/cmd/land/internal/rebase"
	"termlings/lib/app/landings"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/checkout"
	"termlings/lib/team/gate"
	"termlings/lib/team/workspace"
)

type submitInput struct {
	Agent  string `cli:"slug,arg" alias:"agent" names:"agent" help:"whose commits; by default your own"`
	Task   string `cli:"task" value:"ID" names:"task" help:"the task that they are for; by default the one that the agent has started"`
	DryRun bool   `cli:"dryRun" help:"rebase and check, and move nothing"`
	waitInput
}

func submit(c *gate.Call, in submitInput) error {
	if in.Agent == "" && !c.Caller.IsAgent() {
		return diag.Hint(errors.New("no agent was named"), "give its slug; 'termlings checkout list' shows who has commits to land")
	}
	agent, err := c.Agent(in.Agent)
	if err != nil {
		return err
	}
	if err := c.Caller.May("land the work of "+agent.Slug, agent.Address()); err != nil {
		return err
	}
	if _, err := c.WS.Land(); err != nil {
		return err
	}
	own, err := checkout.Find(c.WS, agent.Slug)
	if err != nil {
		return err
	}
	l := landings.Landing{ID: landings.NewID(), Agent: agent.Slug, By: c.Caller.Address(), DryRun: in.DryRun}
	if l.Task, err = taskOf(c, in.Task, agent.Slug); err != nil {
		return err
	}
	if l, err = enqueue(own, l); err != nil {
		return err
	}
	if l, err = await(c, l, in.waitInput); err != nil {
		return err
	}
	// The agent is waiting for this call, so its files may change.
	if l.State == landings.Landed && l.By == l.Author() {
		if err := own.CatchUp(true); err != nil {
			diag.Notef("%v; %s", err, diag.HintOf(err))
		}
	}
	return report(c, l, in.waitInput)
}

func taskOf(c *gate.Call, typed, slug string) (string, error) {
	board, err := tasks.Load(c.WS)
	if err != nil {
		return "", err
	}
	if typed == "" {
		if started := board.Started(slug); len(started) == 1 {
			return started[0].ID, nil
		}
		return "", nil
	}
	if err := c.Apps.Require("task"); err != nil {
		return "", err
	}
	t, err := board.Find(typed)
	if err != nil {
		return "", err
	}
	return t.ID, nil
}

// enqueue adds a landing of the agent's branch as it is now. Asked again for the
// same commits, it returns the landing that they have.
func enqueue(own *checkout.Checkout, l landings.Landing) (landings.Landing, error) {
	p := own.Project
	turn, err := disk.Acquire(p.WS.Path("store", "landings", "submit-"+l.Agent))
	if err != nil {
		return l, err
	}
	defer turn.Release()
	target, err := targetOf(p)
	if err != nil {
		return l, err
	}
	l.Target = target.Branch
	var status checkout.Status
	if l.Head, status, err = inspect(own); err != nil {
		return l, err
	}
	if status.Head != own.Branch && l.By == l.Author() {
		return l, diag.Hint(fmt.Errorf("only %s lands, and you are on %s", own.Branch, status.Head),
			"finish any rebase; then, to land what you have here, run 'git switch -C %s'", own.Branch)
	}
	if status.Head != own.Branch {
		diag.Notef("only %s lands, and %s is on %s", own.Branch, l.Agent, status.Head)
	}
	open, err := landings.Open(p.WS)
	if err != nil {
		return l, err
	}
	open = slices.DeleteFunc(open, func(other landings.Landing) bool {
		return other.Agent != l.Agent || other.DryRun != l.DryRun || other.Undoes != ""
	})
	for _, earlier := range open {
		if earlier.Head == l.Head && (!earlier.State.Final() || earlier.State == landings.Landed) {
			return earlier, nil
		}
	}
	commits, err := own.Unlanded(l.Head, target)
	switch {
	case err != nil:
		return l, err
	case len(commits) == 0 && status.Dirty:
		return l, diag.Hint(fmt.Errorf("%s has changes, but no commit to land", l.Agent), "commit them first, with 'git add' and 'git commit'")
	case len(commits) == 0:
		return alreadyLanded(p.WS, l)
	case status.Dirty:
		diag.Notef("the checkout of %s also has uncommitted changes, which do not land", l.Agent)
	}
	if err := errors.Join(queue.Pin(p, l.ID, "head", l.Head), landings.Add(p.WS, &l)); err != nil {
		return l, err
	}
	supersede(p, open, l)
	return l, nil
}

func targetOf(p *checkout.Project) (checkout.Target, error) {
	target, err := p.Target()
	if err == nil && target.Branch == "" {
		err = diag.Hint(errors.New("there is no branch to land on"), "the operator switches to one, or sets settings.land.branch in %s", p.WS.ConfigPath())
	}
	return target, err
}

// inspect fetches the branch and reads the checkout's status, each in a sandbox.
func inspect(own *checkout.Checkout) (tip string, status checkout.Status, err error) {
	var statusErr error
	var reading sync.WaitGroup
	reading.Go(func() { status, statusErr = own.Status() })
	tip, err = own.Mirror()
	reading.Wait()
	return tip, status, cmp.Or(err, statusErr)
}

// alreadyLanded answers a caller who was cut off before the result came.
func alreadyLanded(ws workspace.Dir, l landings.Landing) (landings.Landing, error) {
	const mostRecent = 200
	seen := 0
	undone := map[string]bool{}
	for past, err := range landings.Past(ws) {
		if err != nil {
			return past, err
		}
		if past.State == landings.Landed {
			undone[past.Undoes] = true
		}
		if past.Agent == l.Agent && past.Head == l.Head && past.State == landings.Landed {
			if undone[past.ID] {
				return l, diag.Hint(fmt.Errorf("the commits of %s landed as %s, which was undone", l.Agent, past.ID),
					"to land them again, it pulls %s and reverts the revert", l.Target)
			}
			return past, nil
		}
		seen++
		if seen == mostRecent {
			break
		}
	}
	return l, diag.Hint(fmt.Errorf("%s has no commit that %s lacks", l.Agent, l.Target), "'termlings land list' shows what has landed")
}

// supersede ends the agent's earlier landings that l replaces: those of the same
// task, and those whose commits have been rewritten.
func supersede(p *checkout.Project, earlier []landings.Landing, l landings.Landing) {
	for _, old := range earlier {
		if old.Task != l.Task && p.Repo.Contains(l.Head, old.Head) {
			continue
		}
		landings.Update(p.WS, old.ID, func(old *landings.Landing) error { // one that is decided stays so
			if old.State == landings.Moving {
				return disk.ErrUnchanged
			}
			old.State = landings.Superseded
			old.Reason = "replaced by " + l.ID
			return nil
		})
	}
}

type undoInput struct {
	ID string `cli:"id,arg,required" help:"the landing to revert"`
	waitInput
}

func undo(c *gate.Call, in undoInput) error {
	past, err := landings.Find(c.WS, in.ID)
	if err != nil {
		return err
	}
	if err := c.Caller.May("undo the work of "+past.Agent, past.Author()); err != nil {
		return err
	}
	project, err := checkout.Open(c.WS)
	if err != nil {
		return err
	}
	if past.State != landings.Landed || len(past.Commits) == 0 || !project.Repo.Contains("refs/heads/"+past.Target, past.Tip()) {
		return fmt.Errorf("%s has no commits on %s to revert", past.ID, past.Target)
	}
	message := fmt.Sprintf("Revert %q\n\nThis reverts the landing %s:\n", past.Commits[0].Subject, past.ID)
	for _, commit := range past.Commits {
		message += "- " + commit.ID + " " + commit.Subject + "\n"
	}
	l := landings.Landing{ID: landings.NewID(), Agent: past.Agent, By: c.Caller.Address(), Task: past.Task, Target: past.Target, Undoes: past.ID}
	if l.Head, err = rebase.Committer(project.Repo).Feed(message, "commit-tree", "--no-gpg-sign", "-p", past.Tip(), past.Onto+"^{tree}"); err != nil {
		return err
	}
	if err := errors.Join(queue.Pin(project, l.ID, "head", l.Head), landings.Add(c.WS, &l)); err != nil {
		return err
	}
	if l, err = await(c, l, in.waitInput); err != nil {
		return err
	}
	return report(c, l, in.waitInput)
}
