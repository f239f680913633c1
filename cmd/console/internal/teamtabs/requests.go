package teamtabs

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/requests"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
)

const closedShown = 5

type requestsView struct {
	*Team
	list[requests.Request]
	waiting int
	review  *diffPane
}

func newRequests(t *Team) *requestsView {
	v := &requestsView{Team: t}
	v.list = list[requests.Request]{
		id: func(r requests.Request) string { return r.ID }, words: func(r requests.Request) string { return r.FromName + " " + r.Subject() },
		row: requestRow, detail: v.requestDetail, empty: "No agent has asked you anything.",
	}
	t.follow(requests.Paths(t.ws), func() (func(), <-chan time.Time, error) {
		all, err := requests.List(t.ws)
		return func() {
			v.unread = err
			v.show(all)
		}, nil, err
	})
	return v
}

// show moves on to a waiting request when the selected one has just closed, or
// the first arrives, but never from one that the user is reading.
func (v *requestsView) show(all []requests.Request) {
	pending := slices.DeleteFunc(slices.Clone(all), func(r requests.Request) bool { return r.Status != requests.Pending })
	closed := slices.DeleteFunc(all, func(r requests.Request) bool { return r.Status == requests.Pending })
	slices.SortStableFunc(closed, func(a, b requests.Request) int { return cmp.Compare(b.ResolvedAt, a.ResolvedAt) })
	was, _ := v.selected()
	moveOn := was.Status == requests.Pending || v.waiting == 0
	v.waiting = len(pending)
	v.unanswered = map[string]bool{}
	for _, r := range pending {
		v.unanswered[r.ID] = true
	}
	v.set(append(pending, closed[:min(len(closed), closedShown)]...))
	if r, _ := v.selected(); moveOn && r.Status != requests.Pending && v.waiting > 0 && v.form == nil && !v.opened {
		v.selection.Index = 0
	}
}

func (v *requestsView) Tab() app.Tab { return v.tab("requests", v.waiting) }

func (v *requestsView) Draw(width, height int) ui.Frame {
	switch r, _ := v.selected(); {
	case v.review != nil:
		return v.review.draw(width, height)
	case r.Status != requests.Pending:
		return v.draw(width, height)
	case r.Landing != "":
		return v.draw(width, height, "enter", "review", "d", "dismiss", "o", "open")
	}
	return v.draw(width, height, "enter", "answer", "d", "dismiss", "o", "open")
}

func (v *requestsView) Key(key tty.Key) bool {
	r, _ := v.selected()
	switch {
	case v.review != nil:
		v.review = v.review.press(key)
	case v.key(key):
	case key.Name == "enter" && r.Status == requests.Pending && r.Landing != "":
		v.review = v.showLanding(r.Landing)
	case key.Name == "enter" && r.Status == requests.Pending:
		v.form = v.answerForm(r)
	case key.Name == "d" && r.Status == requests.Pending:
		why := textField("Why", "", "optional; the agent is told")
		v.form = newForm("Dismiss: "+text.Line(r.Subject()), []*field{why}, func() error {
			_, err := requests.Dismiss(v.ws, v.operator, r.ID, why.value())
			return err
		})
	case key.Name == "o", key.Name == "enter":
		v.open()
	default:
		return false
	}
	return true
}

// answerForm has no answer ready, so that Enter twice approves nothing.
func (t *Team) answerForm(r requests.Request) *form {
	answer, note := textField("Answer", "", "yes or no"), textField("Note", "", "optional")
	about := r.Subject()
	switch {
	case len(r.Options) > 0:
		answer.editor.Placeholder = "one of the above"
		answer.offer(r.Options, r.Menu())
	case r.Type == requests.Env:
		answer.label = "Value"
		answer.editor.Secret = true
		answer.editor.Placeholder = "hidden as you type"
		about = r.VarName + " goes to " + r.File(t.ws) + "; " + r.Readers()
	default:
		answer.offer([]string{"yes", "no"}, nil)
	}
	fields := []*field{answer, note}
	if r.Type == requests.Env { // a secret typed into a note would be mailed
		fields = fields[:1]
	}
	f := newForm("Answer "+r.FromName, fields, func() error {
		if answer.value() == "" {
			return errors.New("the answer is empty")
		}
		_, err := requests.Answer(t.ws, t.operator, r.ID, answer.value(), note.value())
		return err
	})
	f.about = about
	return f
}

func requestRow(r requests.Request, width int) ui.Line {
	subject := text.Line(r.Subject())
	if r.Status != requests.Pending {
		return ui.Spread(muted("  "+r.FromName+"  "+subject), muted(text.Cut(text.Line(cmp.Or(r.Response, r.Status)), 20)), width)
	}
	return ui.Spread(ui.Join(ui.Text("? ", ui.Bold(ui.Warn)), ui.Text(r.FromName, ui.Style{Bold: true}), ui.Plain("  "+subject)), muted(shortTime(r.TS)), width)
}

func (v *requestsView) requestDetail(r requests.Request, width int) []ui.Line {
	pairs := []string{"from", r.FromName, "asked", cli.Clock(r.TS), "options", strings.Join(r.Menu(), "\n"), "link", r.URL}
	if r.Type == requests.Env {
		pairs = append(pairs, "goes to", r.File(v.ws), "readers", r.Readers())
	}
	if r.Status != requests.Pending {
		pairs = append(pairs, r.Status, cli.Clock(r.ResolvedAt), "answer", r.Response, "note", r.Note)
	}
	return append(ui.Paragraphs(r.Subject(), ui.Style{Bold: true}, width), facts(width, pairs...)...)
}

// shortTime is no age, which would go stale on a screen that is not redrawn.
func shortTime(ms int64) string {
	at := time.UnixMilli(ms)
	if at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format("15:04")
	}
	return at.Format("Mon 2 Jan 15:04")
}
