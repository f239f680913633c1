// Package agent is the console's tab for talking to an agent.
package agent

import (
	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/mention"
	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/team/mail"
)

// A View is the tab. It starts its agent when it is first drawn.
type View struct {
	app      *app.App
	talk     *talk.Talk
	editor   widget.Editor
	mentions mention.Completer
	scroll   widget.Scroll
	details  bool
	place    string // the folder and its branch
	reported string // the last report of our state

	session  *talk.Session // as last drawn
	commands int           // how many it had then
	approval approval
	question question
	aside    aside
}

// New returns the tab.
func New(a *app.App, options talk.Options) *View {
	v := &View{app: a, talk: talk.New(a, options), mentions: mention.Completer{Dir: options.Dir}, place: placeOf(options.Dir)}
	v.editor.Complete = v.complete
	v.talk.Turned = func() {
		v.place = placeOf(options.Dir)
		v.report()
	}
	v.talk.Draft = func(draft string) {
		if v.editor.Empty() && !options.Teammate {
			v.editor.SetValue(draft)
		}
	}
	if !options.Teammate { // a launcher must see a blank composer, and the history is outside the sandbox
		v.editor.Placeholder = "Ask anything. / for commands, @ for files"
		v.talk.Copy = tty.Copy
		v.editor.History = widget.NewHistory("agent")
	}
	return v
}

// Close ends the agent.
func (v *View) Close() { v.talk.Close() }

// Resumable is [talk.Talk.Resumable].
func (v *View) Resumable() string { return v.talk.Resumable() }

// QuitWarning is for [app.App.QuitWarning].
func (v *View) QuitWarning() string { return v.talk.QuitWarning() }

// Tab asks for attention while something waits for approval.
func (v *View) Tab() app.Tab {
	if len(v.talk.Approvals) > 0 {
		return app.Tab{Label: "Agent", Badge: "approve"}
	}
	return app.Tab{Label: "Agent"}
}

func (v *View) complete(before string) (start int, choices []widget.Choice) {
	if start, choices = v.talk.Complete(before); len(choices) > 0 {
		return start, choices
	}
	return v.mentions.Complete(before)
}

// follow drops the state of dialogs that have been answered or withdrawn.
func (v *View) follow() {
	t := v.talk
	if len(t.Approvals) == 0 {
		v.approval = approval{}
	} else if v.approval.Approval != t.Approvals[0] {
		v.approval = approval{Approval: t.Approvals[0], selected: -1}
	}
	if v.question.Question != t.Question {
		v.question = newQuestion(t.Question)
	}
	if v.aside.Aside != t.Aside {
		v.aside = aside{Aside: t.Aside}
	}
	if v.session != t.Session {
		v.session, v.scroll = t.Session, widget.Scroll{}
	}
}

// Key gives a key to the dialog that is open, or else to the composer.
func (v *View) Key(key tty.Key) bool {
	v.follow()
	switch {
	case v.talk.Teammate && key.Name == "paste" && mail.IsEnvelope(key.Text):
		v.talk.Deliver(key.Text) // whatever is open, and whatever the draft holds
	case key.Name == "ctrl+o":
		v.details = !v.details
		v.scroll.ToEnd()
	case v.approval.Approval != nil:
		v.approvalKey(key)
	case v.question.Question != nil:
		v.questionKey(key)
	case v.aside.Aside != nil && v.asideKey(key):
	default:
		return v.composerKey(key)
	}
	return true
}

func (v *View) composerKey(key tty.Key) bool {
	if key.Name == "up" && v.editor.Empty() {
		if typed, found := v.talk.Retract(); found {
			v.editor.SetValue(typed)
			return true
		}
	}
	switch name := key.Name; {
	case v.editor.Key(key), v.scroll.Key(name):
	case name == "enter":
		v.scroll.ToEnd()
		v.talk.Submit(v.editor.Take())
	case name == "esc" && v.scroll.Back() && !(v.talk.Teammate && v.talk.Job != nil): // its launcher cannot see the scrolling
		v.scroll.ToEnd()
	case name == "esc", name == "ctrl+c":
		// A second Ctrl-C goes on to quit, should the agent not stop.
		return (v.talk.Job == nil || !v.talk.Job.Stopping) && v.talk.Interrupt()
	case name == "shift+tab":
		v.talk.CycleMode()
	case name == "ctrl+g":
		v.app.Fail(v.app.Lend(v.editor.EditOutside))
	default:
		return false
	}
	return true
}
