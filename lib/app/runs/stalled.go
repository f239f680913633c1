package runs

import (
	"slices"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/requests"
	"termlings/lib/app/tasks"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
	"termlings/lib/team/workspace"
)

// Stalled returns the id of a task that an idle agent holds with nothing to wait for, or "".
// Its mail to teammates counts from since. The launcher reminds it of that task, and a run
// waits for the reminder.
func Stalled(ws workspace.Dir, slug string, since time.Time) string {
	board, err := tasks.Load(ws)
	if err != nil {
		return ""
	}
	started := board.Started(slug)
	i := slices.IndexFunc(started, func(t *tasks.Task) bool { return len(board.Unresolved(t)) == 0 })
	if i < 0 || mail.CheckReader(ws, "agent:"+slug, "task") != nil || hasReasonToWait(ws, slug, board, since) {
		return ""
	}
	return started[i].ID
}

// hasReasonToWait looks for something that will end in mail for the agent.
func hasReasonToWait(ws workspace.Dir, slug string, board *tasks.Board, since time.Time) bool {
	asked, _ := requests.List(ws)
	landing, _ := landings.Open(ws)
	isHandedOut := func(t *tasks.Task) bool {
		return t.Creator() == "agent:"+slug && t.AssignedTo != slug && t.AssignedTo != "" && t.Status != tasks.Completed
	}
	if mail.Paused(ws, slug) ||
		slices.ContainsFunc(asked, func(r requests.Request) bool { return r.FromSlug == slug && r.Status == requests.Pending }) ||
		slices.ContainsFunc(landing, func(l landings.Landing) bool { return l.Agent == slug }) ||
		slices.ContainsFunc(board.Tasks, isHandedOut) {
		return true
	}
	// A teammate to whom it has written may still be at work on the answer.
	sent, _ := mail.Since(ws, since)
	sessions, _ := presence.Sessions(ws)
	return slices.ContainsFunc(sessions, func(s presence.Session) bool {
		isBusy := s.State != presence.Idle || s.Held != ""
		return isBusy && s.Slug != slug && slices.ContainsFunc(sent, func(m mail.Message) bool { return m.FromSlug == slug && m.TargetSlug == s.Slug })
	})
}
