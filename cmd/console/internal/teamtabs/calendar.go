package teamtabs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/calendar"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
)

type calendarView struct {
	*Team
	list[calendar.Event]
}

func newCalendar(t *Team) *calendarView {
	v := &calendarView{Team: t}
	v.list = list[calendar.Event]{
		id: func(e calendar.Event) string { return e.ID }, words: func(e calendar.Event) string { return e.Title + " " + e.Description + " " + v.assignees(e) },
		row: v.eventRow, detail: v.eventDetail, empty: "There are no events. Press n to create one.",
		filters: []filter[calendar.Event]{
			{"all", func(calendar.Event) bool { return true }},
			{"enabled", func(e calendar.Event) bool { return e.Enabled }},
			{"disabled", func(e calendar.Event) bool { return !e.Enabled }},
			{"upcoming", func(e calendar.Event) bool { return shownAt(e) > time.Now().UnixMilli() }},
			{"past", func(e calendar.Event) bool { return shownAt(e) <= time.Now().UnixMilli() }},
		},
	}
	t.follow(calendar.Paths(t.ws), func() (func(), <-chan time.Time, error) {
		all, err := calendar.List(t.ws)
		slices.SortStableFunc(all, func(a, b calendar.Event) int { return cmp.Compare(shownAt(a), shownAt(b)) })
		return func() {
			v.unread = err
			v.set(all)
		}, nil, err
	})
	return v
}

// shownAt is an event's next occurrence, or else its first.
func shownAt(e calendar.Event) int64 {
	if next := e.Next(); !next.IsZero() {
		return next.UnixMilli()
	}
	return e.StartTime
}

func (v *calendarView) Tab() app.Tab { return v.tab("calendar", 0) }

func (v *calendarView) Draw(width, height int) ui.Frame {
	return v.draw(width, height, "n", "new", "enter", "open", "space", "on or off", "←→", "filter")
}

func (v *calendarView) Key(key tty.Key) bool {
	switch e, found := v.selected(); {
	case v.key(key):
	case key.Name == "n" && len(v.agents) > 0:
		v.form = v.createForm()
	case key.Name == "enter":
		v.open()
	case key.Name == " " && found:
		enabled := !e.Enabled
		v.app.Fail(second(calendar.Edit(v.ws, v.operator, e.ID, calendar.Fields{Enabled: &enabled})))
	default:
		return false
	}
	return true
}

func (v *calendarView) createForm() *form {
	var slugs []string
	for _, m := range v.agents {
		slugs = append(slugs, m.Slug)
	}
	title := textField("Title", "", "")
	about := textField("Details", "", "what the agent should do")
	at := textField("When", "", "tomorrow 9:00, fri 5pm Europe/Oslo, +2h")
	agent, repeat := choiceField("For", slugs, ""), choiceField("Repeat", calendar.Recurrences(), "")
	return newForm("New event", []*field{title, about, agent, at, repeat}, func() error {
		now, zoneErr := when.Now("")
		start, err := when.Parse(at.value(), now)
		if err = cmp.Or(zoneErr, err); err != nil {
			return err
		}
		values := [...]string{title.value(), about.value()}
		return v.made(calendar.Create(v.ws, v.operator, calendar.Fields{Title: &values[0], Description: &values[1], Agents: []string{agent.value()}, Start: start, Recurrence: repeat.value()}))
	})
}

func (v *calendarView) assignees(e calendar.Event) string {
	names := make([]string, len(e.AssignedAgents))
	for i, slug := range e.AssignedAgents {
		names[i] = v.nameOf(slug)
	}
	return strings.Join(names, ", ")
}

func (v *calendarView) eventRow(e calendar.Event, width int) ui.Line {
	style, mark := ui.Style{}, ui.Text("● ", ui.Fg(ui.Good))
	if !e.Enabled {
		style = ui.Fg(ui.Muted)
		mark = muted("○ ")
	}
	at := time.UnixMilli(shownAt(e)).Format("Mon _2 Jan 2006 15:04  ")
	if width < 50 {
		at = ""
	}
	return ui.Spread(ui.Join(mark, muted(at), ui.Text(text.Line(e.Title), style)), muted(text.Cut(v.assignees(e), 24)+"  "+text.Pad(strings.TrimPrefix(e.Recurrence, "none"), 7)), width)
}

func (v *calendarView) eventDetail(e calendar.Event, width int) []ui.Line {
	next := "never"
	if !e.Next().IsZero() {
		next = cli.Clock(e.Next().UnixMilli())
	}
	lines := append(ui.Paragraphs(e.Title, ui.Style{Bold: true}, width), facts(width, "for", v.assignees(e), "next", next, "first", cli.Clock(e.StartTime),
		"lasts", cli.Span(e.Length()), "repeats", strings.TrimPrefix(e.Recurrence, "none"), "zone", e.Timezone, "id", e.ID)...)
	return append(append(lines, nil), ui.Paragraphs(e.Description, ui.Style{}, width)...)
}
