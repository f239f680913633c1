package tasks

import (
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/team/mail"
	"termlings/lib/team/workspace"
)

// TellReady tells an agent of each task of its own that is ready, unless it has been told.
// A power cut, a full queue or an edit of the file can have kept that from it. It does
// nothing unless the last change lies between from and to, which is to leave that change
// the time to send its own.
func TellReady(ws workspace.Dir, slug string, from, to time.Time) error {
	if info, err := os.Stat(path(ws)); err != nil || info.ModTime().Before(from) || info.ModTime().After(to) {
		return nil
	}
	SendOwed(ws)
	b, err := Load(ws)
	if err != nil {
		return err
	}
	for _, t := range b.Tasks {
		if t.AssignedTo != slug || !b.Ready(t) || mail.CheckReader(ws, t.Assignee(), "task") != nil {
			continue
		}
		messages, err := mail.Since(ws, t.newsSince())
		if err != nil {
			return err
		}
		saysReady := func(m mail.Message) bool { return m.TargetSlug == slug && strings.HasSuffix(m.Text, claimAdvice(t)) }
		if !slices.ContainsFunc(messages, saysReady) {
			mail.Notify(ws, mail.Workspace(), t.Assignee(), heading(t, "is yours, and ready")+claimAdvice(t))
		}
	}
	return nil
}

// newsSince returns when t was last assigned or made to wait. Earlier word that it is ready is out of date.
func (t *Task) newsSince() time.Time {
	at := max(t.CreatedAt, t.AssignedAt)
	for _, note := range t.Notes {
		if strings.HasPrefix(note.Text, nowWaits) {
			at = max(at, note.At)
		}
	}
	return time.UnixMilli(at)
}
