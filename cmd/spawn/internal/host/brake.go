package host

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"termlings/lib/app/landings"
	"termlings/lib/app/tasks"
	"termlings/lib/team/alert"
	"termlings/lib/team/mail"
	"termlings/lib/team/workspace"
)

const (
	defaultTurnLimit = 40
	// slowTimer is the pause after which a timer's mail is a routine, and no loop.
	slowTimer = 10 * time.Minute
)

// A brake stops agents that answer each other for ever. Only the operator
// releases it: one that wore off would slow the spending, not end it.
type brake struct {
	ws   workspace.Dir
	slug string
	// turns are those that automatic mail has started, as far as they may lie after the
	// team's last progress.
	turns    []int64
	lastTurn time.Time
}

func (b *brake) reason() string {
	return "mail from agents is paused, after it started too many turns; end the pause with 'termlings inbox " + b.slug + " --resume'"
}

// count notes the turn that batch has started.
func (b *brake) count(batch []mail.Item, now time.Time) {
	isRoutine := now.Sub(b.lastTurn) > slowTimer
	b.lastTurn = now
	i := slices.IndexFunc(batch, func(item mail.Item) bool {
		return item.Automatic() && !(isRoutine && item.From == mail.Scheduler().From)
	})
	if i < 0 {
		return
	}
	limit := defaultTurnLimit
	if config, err := b.ws.Config(); err == nil && config.Settings.MailTurnLimit != nil {
		limit = int(*config.Settings.MailTurnLimit)
	}
	if limit == 0 {
		return
	}
	b.turns = append(b.turns, now.UnixMilli())
	if len(b.turns) > limit {
		progress := lastProgress(b.ws, time.UnixMilli(b.turns[0]))
		b.turns = slices.DeleteFunc(b.turns, func(at int64) bool { return at <= progress })
	}
	if len(b.turns) <= limit || warned(mail.Pause(b.ws, b.slug)) != nil {
		return
	}
	tellOperator(b.ws, alert.Limited, b.slug, fmt.Sprintf(
		"Mail from agents and timers has started %d turns in agent:%s with no task completed, nothing landed and no word from you, the last from %s, so it is paused. "+
			"Nothing is dropped, and your own mail still arrives. Read 'termlings conversation %[2]s', then go on with 'termlings inbox %[2]s --resume'.",
		len(b.turns), b.slug, cmp.Or(batch[i].ReplyAddress(b.ws), batch[i].FromName)))
	b.turns = nil
}

// lastProgress returns when, since then, a person last wrote, a task was completed or
// work landed. It is 0 if none of that has happened.
func lastProgress(ws workspace.Dir, since time.Time) (at int64) {
	messages, _ := mail.Since(ws, since)
	if i := slices.IndexFunc(messages, func(m mail.Message) bool { return !m.Automatic() }); i >= 0 {
		at = messages[i].TS
	}
	for landing, err := range landings.Past(ws) {
		if err != nil || landing.UpdatedAt < since.UnixMilli() {
			break
		}
		if landing.State == landings.Landed {
			at = max(at, landing.UpdatedAt)
			break
		}
	}
	return max(at, tasks.LastCompleted(ws, since))
}
