package teamtabs

import (
	"cmp"
	"fmt"
	"slices"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/app/landings"
	"termlings/lib/app/overview"
	"termlings/lib/app/requests"
	"termlings/lib/sys/text"
	"termlings/lib/team/mail"
	"termlings/lib/team/presence"
)

// overviewView is the Team tab. Its keys act on one selected row: an agent, or a landing.
type overviewView struct {
	*Team
	agentRows, landingRows widget.Selection
	inLandings             bool
	// touched is whether the user has chosen a row. Until then the first is selected.
	touched bool
	// landings are the queue, and then the recent ones.
	landings []overview.Landing

	form     *form
	diff     *diffPane
	question *question
}

// A question guards a key that would be costly if it were pressed by accident.
type question struct {
	text string
	yes  func()
}

func newOverview(t *Team) *overviewView {
	v := &overviewView{Team: t}
	t.app.Go(func() {
		err := overview.Follow(t.ctx, t.ws, func(view overview.View) { t.app.Post(func() { v.show(view) }) })
		t.app.Post(func() { t.app.Fail(err) })
	})
	return v
}

// show keeps the same agent and landing selected, wherever they have moved.
func (v *overviewView) show(view overview.View) {
	agent := at(v.view.Agents, v.agentRows.Index)
	landing := at(v.landings, v.landingRows.Index)
	v.view = view
	v.landings = slices.Concat(view.Landings, view.Recent)
	v.agentRows.Index = max(slices.IndexFunc(view.Agents, func(a overview.Agent) bool { return v.touched && a.Agent == agent.Agent }), 0)
	i := slices.IndexFunc(v.landings, func(l overview.Landing) bool { return l.ID == landing.ID })
	v.inLandings = v.inLandings && len(v.landings) > 0
	v.landingRows.Index = 0
	if v.inLandings {
		v.landingRows.Index = max(i, 0)
	}
}

// at returns the zero item for an index beyond the end.
func at[T any](items []T, i int) (item T) {
	if i < len(items) {
		item = items[i]
	}
	return item
}

func (v *overviewView) Tab() app.Tab {
	tab := app.Tab{Label: "Team"}
	if n := v.count(needsPerson); n > 0 {
		tab.Badge = fmt.Sprint(n)
	}
	return tab
}

func needsPerson(a overview.Agent) bool { return len(a.Needs) > 0 }

func (v *overviewView) count(is func(overview.Agent) bool) (n int) {
	for _, a := range v.view.Agents {
		if is(a) {
			n++
		}
	}
	return n
}

func (v *overviewView) Key(key tty.Key) bool {
	switch name := key.Name; {
	case v.diff != nil:
		v.diff = v.diff.press(key)
	case v.form != nil:
		v.form = v.form.press(key)
	case v.question != nil:
		asked := v.question
		v.question = nil
		if name == "y" {
			asked.yes()
		}
	case name == "@", name == "#", name == "/":
		v.typeInChat(key)
	case v.move(name):
		v.touched = true
	default:
		for _, a := range v.actions() {
			if slices.Contains(a.keys, name) {
				v.touched = true
				a.run()
				return true
			}
		}
		return false
	}
	return true
}

// typeInChat begins a message or a command there, unless that would spoil a draft.
func (v *overviewView) typeInChat(key tty.Key) {
	if v.chat.Tab().Hidden {
		v.app.Notify(muted("There is no chat, since the messaging app is off."))
		return
	}
	v.app.Show(v.chat)
	if v.chat.editor.Empty() && v.chat.form == nil {
		v.chat.enter(room{})
		v.chat.Key(key)
	}
}

// move treats the agents and the landings below them as one list.
func (v *overviewView) move(name string) bool {
	lastAgent := v.agentRows.Index >= len(v.view.Agents)-1
	switch {
	case name == "tab", name == "shift+tab", name == "left", name == "right":
		v.inLandings = !v.inLandings && len(v.landings) > 0
	case name == "home":
		v.inLandings = false
		v.agentRows.Index = 0
	case name == "end":
		v.inLandings = false
		v.agentRows.Index = max(len(v.view.Agents)-1, 0)
	case name == "down" && !v.inLandings && lastAgent:
		v.inLandings = len(v.landings) > 0
		v.landingRows.Index = 0
	case name == "up" && v.inLandings && v.landingRows.Index == 0:
		v.inLandings = false
	case v.inLandings:
		return v.landingRows.Key(name, len(v.landings))
	default:
		return v.agentRows.Key(name, len(v.view.Agents))
	}
	return true
}

// An action is what some keys do to the selected row. The footer names the first.
type action struct {
	keys  []string
	label string
	run   func()
}

func (v *overviewView) actions() (actions []action) {
	add := func(label string, run func(), keys ...string) { actions = append(actions, action{keys, label, run}) }
	if v.inLandings {
		l := at(v.landings, v.landingRows.Index)
		label := "diff"
		if l.State == landings.InReview {
			label = "review"
		}
		add(label, func() { v.diff = v.showLanding(l.ID) }, "enter", "d", "l")
		return actions
	}
	a := at(v.view.Agents, v.agentRows.Index)
	if a.Agent == "" {
		return nil
	}
	if i := slices.IndexFunc(a.Needs, func(n overview.Need) bool { return n.Kind == overview.Question }); i >= 0 {
		add("answer", func() { v.answer(a.Needs[i].ID) }, "a")
	}
	add("attach", func() { v.attach(a.Agent) }, "enter", "ctrl+o")
	add("diff", func() { v.diff = v.showCheckout(a) }, "d")
	if i := slices.IndexFunc(v.view.Landings, func(l overview.Landing) bool { return l.Agent == a.Agent && l.State == landings.InReview }); i >= 0 {
		add("review", func() { v.diff = v.showLanding(v.view.Landings[i].ID) }, "l")
	} else {
		add("land", func() { v.land(a) }, "l")
	}
	add("interrupt", func() { v.interrupt(a) }, "i")
	if a.Online {
		add("restart", func() { v.restart(a) }, "r")
	} else {
		add("start", func() { v.runTool("spawn", "--respawn", "--agent="+a.Agent) }, "r")
	}
	return actions
}

func (v *overviewView) answer(id string) {
	r, err := requests.Find(v.ws, id)
	if !v.app.Fail(err) {
		v.form = v.answerForm(r)
	}
}

func (v *overviewView) land(a overview.Agent) {
	if a.Branch == nil {
		v.app.Notify(muted(a.Name + " has no checkout of its own, and so nothing to land."))
		return
	}
	v.question = &question{"Check the commits of " + a.Name + ", and land them on " + a.Branch.Target + "?", func() {
		v.runTool("land", "submit", "--no-wait", "--agent="+a.Agent)
	}}
}

func (v *overviewView) restart(a overview.Agent) {
	v.question = &question{"Restart " + a.Name + "? Its conversation and mail are kept.", func() {
		v.runTool("spawn", "--respawn", "--agent="+a.Agent)
	}}
}

func (v *overviewView) interrupt(a overview.Agent) {
	if !a.Online || a.State == presence.Idle {
		v.app.Notify(muted(a.Name + " is " + string(a.State) + ", so there is no turn to interrupt."))
		return
	}
	const usual = "Stop, and wait for my next message."
	message := textField("Message", "", usual)
	v.form = newForm("Interrupt "+text.Line(a.Name), []*field{message}, func() error {
		_, err := mail.Send(v.ws, mail.Draft{From: mail.SenderOf(v.operator), To: "agent:" + a.Agent, Text: cmp.Or(message.value(), usual), Urgency: mail.Interrupt})
		return err
	})
}
