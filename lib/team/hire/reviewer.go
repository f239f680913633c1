package hire

import (
	"fmt"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// AppointReviewer has the template's reviewer, if any, approve each landing. A
// reviewer that is already set stays.
func (t Template) AppointReviewer(ws workspace.Dir) error {
	if t.reviewer == "" {
		return nil
	}
	return ws.UpdateConfig(func(config *workspace.Config) error {
		if config.Settings.Land.Review != "" {
			return disk.ErrUnchanged
		}
		config.Settings.Land.Review = t.reviewer
		return nil
	})
}

// Reviews reports whether settings.land.review can stand for m.
func Reviews(ws workspace.Dir, m roster.Member) (bool, error) {
	land, err := ws.Land()
	return !roster.IsOperator(land.Review) && m.AnswersTo(land.Review), err
}

// checkNotReviewer keeps an agent from writing the instructions of whoever
// approves its work.
func (d *Desk) checkNotReviewer(m roster.Member) error {
	if !d.caller.IsAgent() {
		return nil
	}
	reviews, err := Reviews(d.ws, m)
	if err != nil || !reviews {
		return err
	}
	return diag.Hint(fmt.Errorf("settings.land.review would name %s, and only the operator may add the reviewer", m.Slug),
		"choose another slug, name and title, or ask the operator")
}
