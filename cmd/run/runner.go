package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/runs"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/text"
	"termlings/lib/sys/watch"
	"termlings/lib/sys/when"
	"termlings/lib/team/alert"
	"termlings/lib/team/launcher"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/usage"
	"termlings/lib/team/workspace"
)

const goalFrame = "Goal:\n%s\n\nThis is an unattended run. It ends once nobody works and its tasks are completed. " +
	"Settle what you can by yourself, since a question for me ends it. When all is done, send me one message that sums up the result."

const (
	// settleTime is how long the team must be at rest, since work passes from file to file.
	settleTime = 500 * time.Millisecond
	// lookGap lets a burst of changes share one look.
	lookGap = 50 * time.Millisecond
)

// A runner is one process's work on a run.
type runner struct {
	runs.Run
	ws workspace.Dir
	in input

	// These say since when the team has been at rest, at its cap, and short of an agent.
	atRest, atCap, short spell
	// prompted has the prompts that were sent, so that none is sent twice.
	prompted map[string]bool
}

// A spell is how long something has been so.
type spell struct {
	what  string
	since time.Time
}

// lasts notes what is so now, which is "" for nothing, and reports whether that has lasted
// for d. If it has yet to, wake is brought forward to when it will have.
func (s *spell) lasts(what string, d time.Duration, wake *time.Time) bool {
	if what != s.what {
		*s = spell{what, time.Now()}
	}
	if what == "" {
		return false
	}
	*wake = when.Earliest(*wake, s.since.Add(d))
	return time.Since(s.since) >= d
}

// work takes the run to its end, and leaves the verdict in r.
func (r *runner) work() error {
	ctx, cancel := r.in.limits()
	defer cancel()
	r.PID = os.Getpid()
	r.EndedAt = 0
	r.Verdict = runs.Verdict{Outcome: runs.Running}
	if r.BudgetUSD > 0 {
		release, err := usage.CapRun(r.ws, time.UnixMilli(r.StartedAt), r.BudgetUSD)
		if err != nil {
			return err
		}
		defer release()
	}
	lifeline, err := startKeeper(r.ws)
	if err != nil {
		return err
	}
	defer lifeline.Close()
	verdict, err := r.attend(ctx)
	switch {
	case err == nil:
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		verdict = runs.Verdict{Outcome: runs.Timeout, Reason: strings.TrimSuffix(fmt.Sprintf("%s have passed; %s", r.in.Timeout, verdict.Reason), "; ")}
	case ctx.Err() != nil:
		verdict = runs.Verdict{Outcome: runs.Failed, Reason: "the run was interrupted"}
	default:
		verdict = runs.Verdict{Outcome: runs.Failed, Reason: err.Error()}
	}
	r.Verdict = verdict
	r.EndedAt = time.Now().UnixMilli()
	err = stopStarted(r.ws, &r.Run)
	if disk.Exists(string(r.ws)) {
		alert.Raise(r.ws, alert.Event{Kind: alert.RunEnded, Text: fmt.Sprintf("The run has ended as %s: %s", r.Outcome, r.Reason)})
	}
	if others, _ := launcher.AllRunning(r.ws); len(others) > 0 && r.Outcome != runs.Done {
		diag.Notef("the run did not start %s, so they go on without its limits; 'termlings stop' ends them", strings.Join(others, ", "))
	}
	return err
}

// attend returns the verdict. With an error, that is the last that it saw.
func (r *runner) attend(ctx context.Context) (verdict runs.Verdict, err error) {
	progress := r.newProgress()
	if err := r.startTeam(ctx); err != nil {
		return verdict, err
	}
	goal := mail.Draft{From: r.operator(), To: "agent:" + r.Lead, Text: fmt.Sprintf(goalFrame, strings.TrimSpace(r.Goal)), ID: r.ID, NotBefore: time.UnixMilli(r.StartedAt)}
	if _, err := mail.Send(r.ws, goal); err != nil {
		return verdict, err
	}
	r.say("%s has the goal; 'termlings attach %[1]s' shows its terminal", r.Lead)
	lookout := runs.NewLookout(r.ws, r.Run)
	watcher, err := watch.New(append(lookout.Paths(), progress.feed.Paths()...)...)
	if err != nil {
		return verdict, err
	}
	defer watcher.Close()
	for {
		if !disk.Exists(string(r.ws)) {
			return verdict, fmt.Errorf("%s was moved or deleted", r.ws)
		}
		outlook, err := look(ctx, lookout)
		if err != nil {
			return verdict, err
		}
		progress.show(outlook)
		over, err := r.step(ctx, &outlook)
		verdict = outlook.Verdict
		if over || err != nil {
			return verdict, err
		}
		var wake <-chan time.Time
		if !outlook.Wake.IsZero() {
			wake = time.After(time.Until(outlook.Wake))
		}
		select {
		case <-watcher.Changed():
		case <-wake:
		case <-ctx.Done():
			return verdict, ctx.Err()
		}
		time.Sleep(lookGap)
	}
}

// look waits for a file that cannot be read, since somebody may be saving it.
func look(ctx context.Context, lookout *runs.Lookout) (runs.Outlook, error) {
	deadline := time.Now().Add(runs.Grace)
	for {
		outlook, err := lookout.Look()
		if err == nil || ctx.Err() != nil || time.Now().After(deadline) {
			return outlook, err
		}
		time.Sleep(settleTime)
	}
}

func (r *runner) operator() mail.Sender {
	return mail.SenderOf(roster.Caller{Member: roster.Operator(r.ws)})
}

// step mends what nobody else will, and reports whether the run is over.
func (r *runner) step(ctx context.Context, o *runs.Outlook) (over bool, err error) {
	if err := landings.Revive(r.ws); err != nil {
		return false, err
	}
	// A killed launcher's own supervisor gets the first chance.
	if r.short.lasts(strings.Join(o.Down, ","), runs.Grace, &o.Wake) {
		r.short = spell{}
		return false, r.spawn(ctx, o.Down, "--agent", strings.Join(o.Down, ","))
	}
	// A turn that the proxy does not meter would not stop at the cap by itself.
	var capped string
	if o.Cap != nil && o.Outcome == runs.Running {
		capped = o.Cap.Key
	}
	if r.atCap.lasts(capped, runs.Grace, &o.Wake) {
		o.Verdict = runs.CapReached(*o.Cap)
		return true, nil
	}
	if !r.atRest.lasts(restOf(*o), settleTime, &o.Wake) {
		return false, nil
	}
	r.atRest = spell{}
	prompted, err := r.prompt(*o)
	return !prompted, err
}

// restOf describes a team at rest, in words that change with each turn. It is "" for any other.
func restOf(o runs.Outlook) string {
	if o.Outcome == runs.Running || len(o.Down) > 0 {
		return ""
	}
	rest := string(o.Outcome)
	for _, status := range o.Statuses {
		rest += fmt.Sprint(" ", status.State, status.Since)
	}
	return rest
}

// prompt gives a team at rest one more chance, and reports whether it did.
func (r *runner) prompt(o runs.Outlook) (prompted bool, err error) {
	unfinished := o.Report.Unfinished()
	completed := len(o.Report.Tasks) - len(unfinished)
	send := func(from mail.Sender, slug, what, message string) {
		key := fmt.Sprint(slug, " ", what, " ", completed)
		isIdle := slices.ContainsFunc(o.Statuses, func(s presence.Status) bool { return s.Agent == slug && s.State == presence.Idle })
		if r.prompted[key] || !isIdle || err != nil {
			return
		}
		r.prompted[key] = true
		prompted = true
		r.say("%s %s", what, slug)
		_, err = mail.Send(r.ws, mail.Draft{From: from, To: "agent:" + slug, Text: message})
	}
	if o.Outcome == runs.Done && o.Cap == nil && slices.ContainsFunc(o.Report.Tasks, func(t *tasks.Task) bool { return t.UpdatedAt > o.Report.SummaryAt }) {
		send(r.operator(), r.Lead, "asking for a summary from", "The run's tasks are completed. If the goal is reached, send me one message that sums up the result. If not, go on.")
	}
	if o.Outcome != runs.Stuck && o.Outcome != runs.Failed || len(unfinished) == 0 {
		return prompted, err
	}
	board, err := tasks.Load(r.ws)
	if err != nil {
		return false, err
	}
	// The word that a task is ready is lost if its sender is killed at the wrong moment.
	left := "[TASK] Nobody works, and these tasks are left. Get them moving, or tell the operator why that cannot be done."
	for _, t := range unfinished {
		left += fmt.Sprintf("\n%s is %s: %s", t.ID, t.Status, text.Cut(text.Line(t.Title), 100))
		if board.Ready(t) && t.AssignedTo != "" {
			send(mail.Workspace(), t.AssignedTo, "recalling a task to", fmt.Sprintf("[TASK] %s is yours, and ready: %s\nStart with: termlings task claim %[1]s", t.ID, text.Line(t.Title)))
		}
	}
	if !prompted {
		send(mail.Workspace(), r.Lead, "nothing moves; telling", left)
	}
	return prompted, err
}
