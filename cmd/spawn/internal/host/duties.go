package host

import (
	"fmt"
	"strings"
	"time"

	"termlings/lib/app/runs"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/text"
	"termlings/lib/team/alert"
	"termlings/lib/team/due"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// held returns the tasks that the agent has claimed or begun.
func held(ws workspace.Dir, slug string) (*tasks.Board, []*tasks.Task) {
	board, err := tasks.Load(ws)
	if err != nil {
		return nil, nil
	}
	return board, board.Started(slug)
}

func (w *world) Tasks() (lines []string) {
	if mail.CheckReader(w.ws, w.plan.Caller.Address(), "task") != nil {
		return nil
	}
	_, started := held(w.ws, w.slug)
	for _, task := range started {
		lines = append(lines, task.ID+": "+text.Line(task.Title))
	}
	return lines
}

func (w *world) Stalled() string {
	if len(w.terminal.viewers.list()) > 0 {
		return ""
	}
	return runs.Stalled(w.ws, w.slug, w.beganAt)
}

func (w *world) TellReady(from, to time.Time) { warned(tasks.TellReady(w.ws, w.slug, from, to)) }

func (w *world) Nudge(task string) {
	mail.Notify(w.ws, mail.Workspace(), w.plan.Caller.Address(), fmt.Sprintf("[TASK] You are idle, and still hold %s. Go on with it, complete it, "+
		"or say what stops you with: termlings task status %[1]s blocked 'why'. This is the only reminder; after it the task is released.", task))
}

func (w *world) Alert(state presence.State, why string) {
	tellOperator(w.ws, alert.Kind(state), w.slug, fmt.Sprintf("agent:%s is %s: %s. It is tried again by itself, and its mail is kept.", w.slug, state, strings.TrimSuffix(why, ".")))
}

func tellOperator(ws workspace.Dir, kind alert.Kind, slug, text string) {
	mail.Notify(ws, mail.Workspace(), roster.OperatorAddress, text)
	alert.Raise(ws, alert.Event{Kind: kind, Agent: slug, Text: text})
}

// lookAround is for each heartbeat. It tells of a dialog that nobody is looking at, once,
// and makes up for other processes that have died.
func (a *attendant) lookAround() {
	s := a.status.current()
	if s.State == presence.Blocked && s.Since != a.blockedSince && len(a.terminal.viewers.list()) == 0 {
		a.blockedSince = s.Since
		// The time keeps a second dialog from being folded as a repeat.
		news := fmt.Sprintf("agent:%s is blocked: %s (since %s). Answer with 'termlings attach %[1]s'.", a.slug, s.Why, time.UnixMilli(s.Since).Format(time.TimeOnly))
		alert.Raise(a.ws, alert.Event{Kind: alert.Blocked, Agent: a.slug, Text: news})
	}
	if due.SchedulerHasDied(a.ws) {
		go due.StartScheduler(a.ws) // which the next heartbeat tries again
	}
	a.rescuer.Look()
	tasks.SendOwed(a.ws)
}

func (w *world) GiveUp(why string) { GiveUp(w.ws, w.plan.Caller.Member, why) }

// GiveUp releases the tasks of an agent that cannot be mended, and tells its manager
// and the operator.
func GiveUp(ws workspace.Dir, agent roster.Member, why string) {
	news := fmt.Sprintf("agent:%s cannot go on: %s.", agent.Slug, strings.TrimSuffix(why, "."))
	var released []string
	_, started := held(ws, agent.Slug)
	for _, task := range started {
		_, err := tasks.Release(ws, roster.Caller{Member: agent}, task.ID, "Released by the launcher, since "+why)
		if warned(err) == nil {
			released = append(released, task.ID)
		}
	}
	if len(released) > 0 {
		news += fmt.Sprintf(" Its work is free for somebody else: %s. What it has committed is on its branch.", strings.Join(released, ", "))
	}
	team, _ := roster.Load(ws)
	if manager := team.Manager(agent); strings.HasPrefix(manager, "agent:") {
		mail.Notify(ws, mail.Workspace(), manager, news)
	}
	tellOperator(ws, alert.Failed, agent.Slug, news)
}
