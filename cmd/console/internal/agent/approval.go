package agent

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
)

// An approval takes two keys, one to choose and Enter, and starts with nothing
// chosen. So neither a stray Enter nor a word of a sentence can answer it.
type approval struct {
	*talk.Approval
	quietSince time.Time // zero until it has been drawn
	selected   int       // -1 for none
	reason     *widget.Editor
	body       pager
}

func (a *approval) listens(at time.Time) bool {
	return !a.quietSince.IsZero() && at.Sub(a.quietSince) >= talk.Pause
}

func (v *View) approvalKey(key tty.Key) {
	a, count := &v.approval, len(v.approval.Options)
	number, _ := strconv.Atoi(key.Name)
	switch name := key.Name; {
	case a.body.key(name):
	case a.reason != nil && name == "esc":
		a.reason = nil
	case a.reason != nil && name == "enter":
		v.talk.Decide(a.Approval, a.Options[a.selected], strings.TrimSpace(a.reason.Value()))
	case a.reason != nil && a.reason.Key(key):
	case name == "esc", name == "ctrl+c":
		v.talk.Interrupt()
	case a.reason != nil, name == "click":
	case !a.listens(key.At):
		v.typeBehindApproval(key)
	case number >= 1 && number <= count:
		a.selected = number - 1
	case name == "down", name == "tab":
		a.selected = (a.selected + 1) % count
	case name == "up":
		a.selected = (max(a.selected, 0) + count - 1) % count
	case name != "enter":
		v.typeBehindApproval(key)
	case a.selected < 0:
	case v.talk.TakesReason(a.Options[a.selected]):
		a.reason = &widget.Editor{OneLine: true, Placeholder: "why, or what to do instead (optional)"}
	default:
		v.talk.Decide(a.Approval, a.Options[a.selected], "")
	}
}

// typeBehindApproval keeps what the user was in the middle of typing.
func (v *View) typeBehindApproval(key tty.Key) {
	if a := &v.approval; key.At.After(a.quietSince) && !a.quietSince.IsZero() {
		a.quietSince, a.selected = key.At, -1
	}
	if key.Text != "" || key.Name == "backspace" {
		v.editor.Key(key)
	}
}

func (v *View) drawApproval(width, height int) (frame ui.Frame) {
	a := &v.approval
	if a.quietSince.IsZero() {
		a.quietSince = time.Now()
	}
	listening := a.listens(time.Now())
	if !listening {
		v.app.RedrawIn(time.Until(a.quietSince.Add(talk.Pause)))
	}
	title := strings.TrimSpace("Approve? " + a.From)
	if waiting := len(v.talk.Approvals); waiting > 1 {
		title += fmt.Sprintf(" (1 of %d)", waiting)
	}
	roomy := height >= len(a.Options)+9
	answers := a.drawAnswers(width, height, roomy, listening)
	if roomy && !v.editor.Empty() {
		answers.Add(ui.Join(ui.Text("  draft: ", muted), v.editor.Draw(nil, width-9, 1).Lines[0]))
	}
	body := a.body.draw(width-2, height-1-len(answers.Lines), func(width int) []ui.Line { return transcript.Whole(a.Call, width) })
	frame.Add(heading(title, a.body.position(), ui.Warn, width))
	frame.Add(transcript.Marked(" ", ui.Style{}, body)...)
	frame.AddFrame(answers)
	return frame
}

func (a *approval) drawAnswers(width, height int, roomy, listening bool) (frame ui.Frame) {
	hints := []string{fmt.Sprintf("1-%d", len(a.Options)), "choose", "enter", "confirm", "esc", "interrupt", "pgup/pgdn", "scroll"}
	if a.body.whole() {
		hints = hints[:6]
	}
	if roomy {
		frame.Add(nil)
	}
	for i, option := range a.Options {
		style := ui.Style{Bold: i == a.selected}
		if !listening {
			style = muted
		}
		if a.reason != nil || !roomy && i != a.selected {
			continue
		}
		// A name may say what it would allow for good.
		rows := []ui.Line{ui.Text(option.Name, style)}
		if wrapped := rows[0].Wrap(max(width-4, 1)); roomy && len(wrapped) <= height/2/len(a.Options) {
			rows = wrapped
		}
		frame.Add(widget.Row(ui.Join(ui.Text(strconv.Itoa(i+1)+" ", muted), rows[0]), i == a.selected, width))
		frame.Add(ui.Indent(rows[1:], ui.Plain("    "), ui.Plain("    "))...)
	}
	if a.reason != nil {
		frame.AddFrame(a.reason.Draw(ui.Text("  "+a.Options[a.selected].Name+": ", ui.Bold(ui.Bad)), width, 1))
		hints = []string{"enter", "reject", "esc", "back"}
	}
	if !listening {
		frame.Add(ui.Text("  a moment…", muted))
	} else if roomy || len(frame.Lines) == 0 {
		frame.Add(footer(width, hints...))
	}
	return frame
}
