package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"termlings/cmd/land/internal/advance"
	"termlings/cmd/land/internal/guard"
	"termlings/cmd/land/internal/rebase"
	"termlings/lib/app/landings"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/watch"
	"termlings/lib/team/checkout"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// An attempt is one try to land on the target as it is now.
type attempt struct {
	landings.Landing
	ws       workspace.Dir
	project  *checkout.Project
	checkout *checkout.Checkout
	settings workspace.Land
}

// save stores a change, unless the landing has been rejected or superseded.
func (a *attempt) save(change func(*landings.Landing)) error {
	saved, err := landings.Update(a.ws, a.ID, func(l *landings.Landing) error {
		change(l)
		return nil
	})
	if err == nil {
		a.Landing = saved
	}
	return err
}

func (a *attempt) enter(state landings.State, reason string, files []string) error {
	return a.save(func(l *landings.Landing) {
		l.State = state
		l.Reason = reason
		l.Files = files
	})
}

func (a *attempt) run() (err error) {
	if a.project, err = checkout.Open(a.ws); err != nil {
		return err
	}
	if a.State == landings.Moving {
		return a.recover()
	}
	if a.checkout, err = a.project.Of(a.Agent); err != nil {
		return err
	}
	if a.settings, err = a.ws.Land(); err != nil {
		return err
	}
	if err := trust.Require(a.ws); err != nil { // after the settings were read, so that it covers them
		return a.awaitTrust(err)
	}
	if err := a.rebase(); err != nil {
		return err
	}
	if len(a.Commits) == 0 && !a.DryRun {
		return a.enter(landings.Landed, a.Target+" had these changes already", nil)
	}
	if err := a.check(); err != nil {
		return err
	}
	if a.DryRun {
		return a.enter(landings.Passed, "", nil)
	}
	if reviewer := a.nextReviewer(a.Guarded); reviewer != "" {
		return a.askForReview(reviewer)
	}
	return a.move()
}

func (a *attempt) awaitTrust(refusal error) error {
	said := a.Reason
	why := refusal.Error() + "; " + diag.HintOf(refusal)
	if err := a.enter(landings.Waiting, why, nil); err != nil || why == said {
		return err
	}
	tell(a.ws, a.Landing, roster.OperatorAddress, "")
	return nil
}

func (a *attempt) recover() error {
	moved, err := moveOf(a.project, a.Landing).Recover()
	switch {
	case err != nil:
		return err
	case moved:
		return a.enter(landings.Landed, "", nil)
	}
	return a.enter(landings.Queued, "", nil)
}

// rebase writes the commits that would land. It signs them only once nobody has
// yet to approve.
func (a *attempt) rebase() error {
	repo := a.project.Repo
	target := checkout.Target{Branch: a.Target, Commit: repo.Commit("refs/heads/" + a.Target)}
	if target.Commit == "" {
		return diag.Hint(fmt.Errorf("the branch %s is gone", a.Target), "land again")
	}
	if repo.Commit(a.Head) == "" {
		return diag.Hint(fmt.Errorf("the commit %s is gone from the operator's repository", a.Head), "land again")
	}
	own, err := a.checkout.Unlanded(a.Head, target)
	if err != nil {
		return err
	}
	steps, err := rebase.Replay(repo, own, target.Commit)
	if err != nil {
		return err
	}
	trees := []string{target.Commit}
	for _, step := range steps {
		trees = append(trees, step.Tree)
	}
	guarded, err := guard.Changed(a.project, trees)
	if err != nil {
		return err
	}
	writing := rebase.Writing{Trailers: a.trailers(), At: time.Now()}
	if a.Onto == target.Commit { // the same commits again need no second check
		writing.At = time.UnixMilli(a.RebasedAt)
	}
	writing.Sign = !a.DryRun && a.nextReviewer(guarded) == "" && repo.Config("--type=bool", "commit.gpgSign") == "true"
	ids, err := rebase.Write(repo, steps, target.Commit, writing)
	if err != nil {
		return err
	}
	commits := make([]landings.Commit, len(steps))
	for i, step := range steps {
		commits[i] = landings.Commit{ID: ids[i], Subject: step.Subject()}
	}
	err = a.save(func(l *landings.Landing) {
		l.State = landings.Checking
		l.Onto = target.Commit
		l.Commits = commits
		l.RebasedAt = writing.At.UnixMilli()
		l.Guarded = guarded
	})
	if err != nil {
		return err
	}
	return Pin(a.project, a.ID, "rebased", a.Tip())
}

func (a *attempt) trailers() (trailers []string) {
	writer := a.Author()
	if a.Undoes != "" { // a revert is the work of whoever asked for it
		writer = a.By
	}
	if slug, isAgent := strings.CutPrefix(writer, "agent:"); isAgent {
		trailers = append(trailers, "Termlings-Agent: "+slug)
	}
	if a.Task != "" {
		trailers = append(trailers, "Termlings-Task: "+a.Task)
	}
	return trailers
}

// Pin keeps a commit of an open landing from git gc.
func Pin(p *checkout.Project, id, name, commit string) error {
	ref := p.Ref("landings/" + id + "/" + name)
	os.Remove(filepath.Join(p.Common, ref+".lock")) // only a crash leaves one
	_, err := p.Repo.Run("update-ref", ref, commit)
	return err
}

func (a *attempt) check() error {
	wanted := landings.Checked{Commit: a.Tip(), Command: a.settings.Check}
	if wanted.Command == "" || a.Checked == wanted {
		return nil
	}
	ctx, stop := a.untilDecided()
	defer stop()
	if err := a.checkout.Check(ctx, wanted.Commit, a.settings); err != nil {
		return err
	}
	return a.save(func(l *landings.Landing) { l.Checked = wanted })
}

// untilDecided ends when somebody rejects or supersedes the landing.
func (a *attempt) untilDecided() (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	id := a.ID
	go func() {
		watcher, err := watch.New(landings.OpenFolder(a.ws))
		if err != nil {
			return // the check then runs to its end
		}
		defer watcher.Close()
		for {
			if l, _, err := landings.Get(a.ws, id); err != nil || l.State.Final() {
				cancel()
			}
			select {
			case <-watcher.Changed():
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

func (a *attempt) move() error {
	said := a.Reason
	if err := a.enter(landings.Moving, said, nil); err != nil {
		return err
	}
	var obstacle *advance.Obstacle
	switch err := a.moveBranch(); {
	case err == nil:
		return a.enter(landings.Landed, "", nil)
	case errors.Is(err, advance.ErrOvertaken):
		return a.enter(landings.Queued, said, nil)
	case !errors.As(err, &obstacle):
		return err
	}
	if err := a.enter(landings.Waiting, obstacle.Why, obstacle.Files); err != nil || obstacle.Why == said || obstacle.Passing {
		return err
	}
	tell(a.ws, a.Landing, roster.OperatorAddress, "")
	return nil
}

// moveBranch trusts what a guarded landing widens, since the operator has approved it.
func (a *attempt) moveBranch() error {
	move := moveOf(a.project, a.Landing)
	if len(a.Guarded) == 0 {
		return move.Run()
	}
	return trust.Editing(a.ws, move.Run)
}

// fail ends the landing with what went wrong.
func (a *attempt) fail(cause error) error {
	var conflict *rebase.Conflict
	var failure *checkout.Failure
	if errors.As(cause, &conflict) {
		return a.enter(landings.Conflict, conflict.Why, conflict.Files)
	}
	return a.save(func(l *landings.Landing) {
		l.State = landings.Failed
		l.Files = nil
		l.Reason = withHint(cause)
		if errors.As(cause, &failure) {
			l.Reason = fmt.Sprintf("'%s' %s", failure.Command, failure.Ending())
			l.Output = cmp.Or(failure.Tail, "(it printed nothing)")
		}
	})
}
