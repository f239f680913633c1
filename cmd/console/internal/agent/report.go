package agent

import (
	"cmp"
	"encoding/base64"
	"os"

	"termlings/cmd/console/internal/transcript"
	"termlings/lib/sys/text"
)

// report tells a teammate's launcher each change of state, by OSC 7501. It does
// not wait for a frame, since a turn can begin and end between two.
func (v *View) report() {
	t := v.talk
	withMessage := func(state, message string) string {
		return state + ":msg=" + base64.StdEncoding.EncodeToString([]byte(text.Cut(text.Line(message), 200)))
	}
	var state string
	switch {
	case !t.Teammate || !t.Ready():
		return
	case len(t.Approvals) > 0:
		state = withMessage("blocked:kind=permission", transcript.Title(t.Approvals[0].Call))
	case t.Job != nil && t.Job.Turn:
		state = "working"
	case t.Job != nil:
		return // another request follows at once
	case t.Outcome == "error":
		state = withMessage("error", t.Failure)
	default:
		state = cmp.Or(t.Outcome, "idle")
	}
	if state != v.reported {
		v.reported = state
		os.Stdout.WriteString("\x1b]7501;state=" + state + "\x1b\\")
	}
}
