package host

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/team/mail"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

const (
	defaultTurnLimit = 100
	turnWindow       = 10 * time.Minute
)

// A brake stops agents that answer each other for ever. Only the operator
// releases it: one that wore off would slow the spending, not end it.
type brake struct {
	ws    workspace.Dir
	slug  string
	turns []time.Time // those in the window that automatic mail started
}

func (b *brake) reason() string {
	return "mail from agents is paused, after it started too many turns; end the pause with 'termlings inbox " + b.slug + " --resume'"
}

// count notes the turn that batch has started.
func (b *brake) count(batch []mail.Item, now time.Time) {
	i := slices.IndexFunc(batch, mail.Item.Automatic)
	if i < 0 {
		return
	}
	b.turns = append(slices.DeleteFunc(b.turns, func(at time.Time) bool { return now.Sub(at) > turnWindow }), now)
	limit := defaultTurnLimit
	if config, err := b.ws.Config(); err == nil && config.Settings.MailTurnLimit != nil {
		limit = int(*config.Settings.MailTurnLimit)
	}
	if limit == 0 || len(b.turns) <= limit {
		return
	}
	if err := mail.Pause(b.ws, b.slug); err != nil {
		diag.Warnf("%v", err)
		return
	}
	text := fmt.Sprintf(
		"Mail from agents and timers has started %d turns in agent:%s within ten minutes, the last from %s, so it is paused. "+
			"Nothing is dropped, and your own mail still arrives. Read 'termlings conversation %[2]s', then go on with 'termlings inbox %[2]s --resume'.",
		len(b.turns), b.slug, cmp.Or(batch[i].ReplyAddress(b.ws), batch[i].FromName))
	if _, err := mail.Send(b.ws, mail.Draft{From: mail.Workspace(), To: roster.OperatorAddress, Text: text}); err != nil {
		diag.Warnf("the operator was not told of the pause: %v", err)
	}
	b.turns = nil
}
