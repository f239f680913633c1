package mail

import (
	"termlings/lib/sys/diag"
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
	if _, err := Send(ws, Draft{From: sender, To: address, Text: text}); err != nil {
		diag.Warnf("%s was not told: %v", address, err)
	}
}
