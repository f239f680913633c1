package mail

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Tell sends word of what actor did to the member at address, unless that is
// the actor or empty. The deed is already stored, so a failure is only a warning.
func Tell(ws workspace.Dir, actor roster.Caller, address, text string) {
	if address != actor.Address() {
		Notify(ws, SenderOf(actor), address, text)
	}
}

// Notify is [Tell] for any sender.
func Notify(ws workspace.Dir, sender Sender, address, text string) {
	if address == "" {
		return
	}
	err := CheckReader(ws, address, appOf(text))
	if err == nil {
		_, err = Send(ws, Draft{From: sender, To: address, Text: text})
	}
	if err != nil {
		diag.Warnf("%s was not told: %v", address, err)
	}
}

// noticeTags gives the app of each tag that a notice can start with, or "" where
// every agent may get it.
var noticeTags = map[string]string{"[TASK]": "task", "[WORKFLOW]": "workflows", "[CALENDAR]": "calendar", "[REQUEST]": "requests",
	"[CRM]": "crm", "[CMS]": "cms", "[SOCIAL]": "social", "[BROWSER]": "browser", "[LAND]": "", "[NETWORK]": ""}

// IsNotice reports whether text starts with a notice's tag.
func IsNotice(text string) bool {
	tag, _, _ := strings.Cut(text, " ")
	_, found := noticeTags[tag]
	return found
}

// appOf returns the app that text is a notice of, or "".
func appOf(text string) string {
	tag, _, _ := strings.Cut(text, " ")
	return noticeTags[tag]
}

// ErrLacksApp is wrapped by the error of [CheckReader] if the agent's apps could be read.
var ErrLacksApp = errors.New("does not have")

// CheckReader returns an error if address is that of an agent who lacks the app,
// and so must not get its notices.
func CheckReader(ws workspace.Dir, address, app string) error {
	slug, isAgent := strings.CutPrefix(address, "agent:")
	if !isAgent || app == "" {
		return nil
	}
	agent, err := roster.FindAgent(ws, slug)
	if err != nil {
		return err
	}
	if set, err := apps.Resolve(ws, agent); !set.Has(app) {
		return cmp.Or(err, fmt.Errorf("%s %w the %s app", agent.Slug, ErrLacksApp, app))
	}
	return nil
}
