package queue

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/requests"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/git"
	"termlings/lib/sys/proc"
	"termlings/lib/team/alert"
	"termlings/lib/team/checkout"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// conclude does what follows from a decided landing. All of it can be repeated.
func conclude(ws workspace.Dir, l landings.Landing) error {
	if project, err := checkout.Open(ws); err == nil {
		if l.State == landings.Landed {
			if err := project.MarkLanded(l.Head); err != nil {
				return err
			}
			recordInTask(ws, l)
			l.AfterFailed = !runAfter(project, l)
		}
		if l.State == landings.Rejected {
			if err := rejectThoseBehind(project, l); err != nil {
				return err
			}
		}
		project.DropRef(project.Ref("landings/" + l.ID + "/head"))
		project.DropRef(project.Ref("landings/" + l.ID + "/rebased"))
	}
	CloseRequest(ws, l)
	told := []string{l.Author(), l.By}
	if l.State == landings.Failed && l.Output == "" { // nothing that the author could mend
		told = append(told, roster.OperatorAddress)
	}
	slices.Sort(told)
	for _, address := range slices.Compact(told) {
		if l.State != landings.Superseded && (!l.DryRun || address == l.By) {
			tell(ws, l, address, "result")
		}
	}
	if (l.State == landings.Failed || l.State == landings.Conflict) && !l.DryRun {
		alert.Raise(ws, alert.Event{Kind: alert.LandingFailed, Agent: l.Agent, Text: Headline(l)})
	}
	logOutcome(ws, l)
	return landings.Close(ws, l)
}

// rejectThoseBehind ends the landings that were queued on top of a rejected one,
// since they would land its commits with their own.
func rejectThoseBehind(p *checkout.Project, rejected landings.Landing) error {
	open, err := landings.Open(p.WS)
	if err != nil {
		return err
	}
	for _, l := range open {
		waitsForIt := landings.Ahead([]landings.Landing{rejected}, l) != nil
		if !waitsForIt || l.CreatedAt > rejected.UpdatedAt || !p.Repo.Contains(l.Head, rejected.Head) {
			continue
		}
		_, err := landings.Update(p.WS, l.ID, func(l *landings.Landing) error {
			l.State = landings.Rejected
			l.Reason = "it holds the commits of " + rejected.ID + ", which is rejected"
			return nil
		})
		if err != nil && !errors.Is(err, landings.ErrDecided) {
			return err
		}
	}
	return nil
}

// CloseRequest takes a landing's question from the operator once it is settled.
func CloseRequest(ws workspace.Dir, l landings.Landing) {
	if l.Request != "" {
		requests.Withdraw(ws, l.Request, "the landing is "+string(l.State))
	}
}

func recordInTask(ws workspace.Dir, l landings.Landing) {
	if l.Task == "" || len(l.Commits) == 0 {
		return
	}
	var commits []string
	for _, commit := range l.Commits {
		commits = append(commits, commit.ID)
	}
	if err := tasks.AddCommits(ws, author(ws, l), l.Task, commits, Headline(l)); err != nil {
		mail.Notify(ws, mail.Workspace(), l.Author(), fmt.Sprintf("[LAND] %s could not be recorded in its task: %v", l.ID, err))
	}
}

// runAfter runs settings.land.after on the host. Only the operator gets its
// output, which may hold what a credential helper printed.
func runAfter(p *checkout.Project, l landings.Landing) (ok bool) {
	settings, err := p.WS.Land()
	if err == nil && settings.After == "" || len(l.Commits) == 0 {
		return true
	}
	if err == nil {
		err = trust.Require(p.WS)
	}
	if err != nil {
		mail.Notify(p.WS, mail.Workspace(), roster.OperatorAddress, fmt.Sprintf("[LAND] %s has landed, but settings.land.after was not run: %s", l.ID, withHint(err)))
		return false
	}
	env, err := withoutHooks(p)
	if err == nil {
		env = append(env, "TERMLINGS_LAND_ID="+l.ID, "TERMLINGS_LAND_AGENT="+l.Agent, "TERMLINGS_LAND_TASK="+l.Task,
			"TERMLINGS_LAND_BRANCH="+l.Target, "TERMLINGS_LAND_FROM="+l.Onto, "TERMLINGS_LAND_COMMIT="+l.Tip())
		spec := proc.Spec{Argv: []string{"/bin/sh", "-c", settings.After}, Env: env, Dir: p.WS.Project()}
		err = checkout.Run(context.Background(), settings.Patience(), spec, nil)
	}
	if err != nil {
		mail.Notify(p.WS, mail.Workspace(), roster.OperatorAddress, fmt.Sprintf("[LAND] %s has landed, but settings.land.after failed: %s\n%v", l.ID, settings.After, err))
	}
	return err == nil
}

// withoutHooks returns an environment in which git runs none of the operator's
// hooks: a pre-push hook that runs the tests would run an agent's code on the
// host. Git LFS keeps its own, without which a push leaves its files behind.
func withoutHooks(p *checkout.Project) (environ.Env, error) {
	hooks := os.DevNull
	if p.UsesLargeFiles() {
		hooks = p.WS.Path("store", "landings", "hooks")
		hook := filepath.Join(hooks, "pre-push")
		if err := errors.Join(disk.Write(hook, []byte("#!/bin/sh\nexec git lfs pre-push \"$@\"\n"), disk.Disposable), os.Chmod(hook, 0o700)); err != nil {
			return nil, err
		}
	}
	env := git.Unbound(os.Environ())
	count, _ := strconv.Atoi(env.Get("GIT_CONFIG_COUNT"))
	return env.With("GIT_CONFIG_COUNT", strconv.Itoa(count+1)).
		With(fmt.Sprint("GIT_CONFIG_KEY_", count), "core.hooksPath").
		With(fmt.Sprint("GIT_CONFIG_VALUE_", count), hooks), nil
}

// tell mails where a landing stands. Mail about one occasion is sent only once,
// whatever crashes; an empty occasion is new each time.
func tell(ws workspace.Dir, l landings.Landing, address, occasion string) {
	draft := mail.Draft{From: mail.Workspace(), To: address, Text: "[LAND] " + Account(l)}
	if next := NextStep(l, address); next != "" {
		draft.Text += "\n" + next
	}
	if occasion != "" {
		hash := fnv.New64a()
		fmt.Fprint(hash, l.ID, address, occasion, len(l.Approvals))
		draft.ID = fmt.Sprintf("msg_%d_%016x", l.CreatedAt, hash.Sum64())
		draft.NotBefore = time.UnixMilli(l.CreatedAt)
	}
	if _, err := mail.Send(ws, draft); err != nil {
		diag.Warnf("%s was not told: %v", address, err)
	}
}
