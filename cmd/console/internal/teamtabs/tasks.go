package teamtabs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"termlings/cmd/console/internal/app"
	"termlings/cmd/console/internal/markdown"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/app/tasks"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
	"termlings/lib/sys/when"
)

const nobody = "nobody"

type tasksView struct {
	*Team
	list[*tasks.Task]
	board *tasks.Board
}

func newTasks(t *Team) *tasksView {
	v := &tasksView{Team: t, board: new(tasks.Board)}
	is := func(status string) func(*tasks.Task) bool {
		return func(t *tasks.Task) bool { return t.Status == status }
	}
	v.list = list[*tasks.Task]{
		id: func(t *tasks.Task) string { return t.ID }, row: v.taskRow, detail: v.taskDetail, empty: "There are no tasks. Press n to create one.",
		words: func(t *tasks.Task) string {
			return strings.Join([]string{t.ID, t.Title, t.Description, t.AssignedTo, v.assignee(t)}, " ")
		},
		filters: []filter[*tasks.Task]{
			{"all", func(*tasks.Task) bool { return true }},
			{"active", func(t *tasks.Task) bool { return t.Status != tasks.Completed }},
			{"started", is(tasks.InProgress)},
			{"blocked", func(t *tasks.Task) bool { return t.Status == tasks.Blocked || v.waits(t) }},
			{"high", func(t *tasks.Task) bool { return t.Priority == "high" }},
			{"assigned", func(t *tasks.Task) bool { return t.AssignedTo != "" }},
			{"free", func(t *tasks.Task) bool { return t.AssignedTo == "" }},
			{"overdue", func(t *tasks.Task) bool { return t.Overdue(time.Now()) }},
			{"done", is(tasks.Completed)},
		},
	}
	t.follow(tasks.Paths(t.ws), func() (func(), <-chan time.Time, error) {
		board, err := tasks.Load(t.ws)
		if err != nil {
			return func() { v.unread = err }, nil, err
		}
		all := slices.Clone(board.Tasks)
		slices.SortStableFunc(all, func(a, b *tasks.Task) int { return cmp.Compare(b.UpdatedAt, a.UpdatedAt) })
		return func() {
			v.board, v.unread = board, nil
			v.set(all)
		}, nil, nil
	})
	return v
}

func (v *tasksView) Tab() app.Tab { return v.tab("tasks", 0) }

func (v *tasksView) Draw(width, height int) ui.Frame {
	return v.draw(width, height, "n", "new", "enter", "open", "a", "assign", "s", "status", "c", "note", "←→", "filter")
}

func (v *tasksView) Key(key tty.Key) bool {
	if v.key(key) {
		return true
	}
	switch t, found := v.selected(); {
	case key.Name == "n":
		v.form = v.createForm()
	case !found:
		return false
	case key.Name == "enter":
		v.open()
	case key.Name == "a":
		to := choiceField("To", v.assignees(t.AssignedTo), t.AssignedTo)
		v.form = newForm("Assign: "+t.Title, []*field{to}, func() error {
			if to.choice == 0 {
				return second(tasks.Release(v.ws, v.operator, t.ID, ""))
			}
			return second(tasks.Assign(v.ws, v.operator, t.ID, to.value()))
		})
	case key.Name == "s":
		status, note := choiceField("Status", tasks.Statuses(), t.Status), textField("Note", "", "optional")
		v.form = newForm(t.Title, []*field{status, note}, func() error { return second(tasks.SetStatus(v.ws, v.operator, t.ID, status.value(), note.value())) })
	case key.Name == "c":
		note := textField("Note", "", "")
		v.form = newForm(t.Title, []*field{note}, func() error { return second(tasks.AddNote(v.ws, v.operator, t.ID, note.value())) })
	default:
		return false
	}
	return true
}

func second[T any](_ T, err error) error { return err }

// assignees includes current even if that agent is gone, so that Enter alone
// changes nothing.
func (v *tasksView) assignees(current string) []string {
	slugs := []string{nobody, tasks.Handle(v.operator.Member)}
	for _, m := range v.agents {
		slugs = append(slugs, m.Slug)
	}
	if current != "" && !slices.Contains(slugs, current) {
		slugs = append(slugs, current)
	}
	return slugs
}

func (v *tasksView) createForm() *form {
	title := textField("Title", "", "")
	about := textField("Details", "", "what done means")
	due := textField("Due", "", "optional: fri, +2d, 2027-03-05")
	priority, to := choiceField("Priority", tasks.Priorities(), "medium"), choiceField("Assign", v.assignees(""), "")
	return newForm("New task", []*field{title, about, to, priority, due}, func() error {
		values := [...]string{title.value(), about.value(), priority.value()}
		d := tasks.Draft{Fields: tasks.Fields{Title: &values[0], Description: &values[1], Priority: &values[2]}}
		if to.choice > 0 {
			d.Assignee = to.value()
		}
		if due.value() != "" {
			at, err := when.Deadline(due.value(), time.Now())
			d.Due = &at
			if err != nil {
				return err
			}
		}
		return v.made(tasks.Create(v.ws, v.operator, d))
	})
}

func (v *tasksView) waits(t *tasks.Task) bool {
	return t.Status != tasks.Completed && len(v.board.Unresolved(t)) > 0
}

func (v *tasksView) assignee(t *tasks.Task) string {
	if t.AssignedTo == tasks.Handle(v.operator.Member) {
		return "you"
	}
	return v.nameOf(t.AssignedTo)
}

func (v *tasksView) taskRow(t *tasks.Task, width int) ui.Line {
	color := map[string]ui.Color{tasks.Claimed: ui.Accent, tasks.InProgress: ui.Accent, tasks.Blocked: ui.Warn, tasks.Completed: ui.Good}[t.Status]
	mark := cmp.Or(map[string]string{tasks.Claimed: "◐", tasks.InProgress: "▸", tasks.Blocked: "!", tasks.Completed: "✓"}[t.Status], "○")
	left, status := ui.Join(ui.Text(mark+" ", ui.Fg(color)), ui.Plain(text.Line(t.Title))), t.Status
	if v.waits(t) {
		status = "waiting"
	}
	if t.Priority == "high" && t.Status != tasks.Completed {
		left = ui.Join(left, ui.Text("  high", ui.Fg(ui.Warn)))
	}
	if t.Overdue(time.Now()) {
		left = ui.Join(left, ui.Text("  overdue", ui.Fg(ui.Bad)))
	}
	return ui.Spread(left, ui.Join(ui.Plain(v.assignee(t)).Cut(12).Pad(13), ui.Text(status, ui.Fg(cmp.Or(color, ui.Muted))).Cut(11).Pad(11)), width)
}

func (v *tasksView) taskDetail(t *tasks.Task, width int) []ui.Line {
	var due string
	var waitsFor []string
	if t.DueDate != 0 {
		due = cli.Clock(t.DueDate)
	}
	for _, id := range v.board.Unresolved(t) {
		if other := v.board.Get(id); other != nil {
			id = other.Title
		}
		waitsFor = append(waitsFor, id)
	}
	lines := append(ui.Paragraphs(t.Title, ui.Style{Bold: true}, width), facts(width, "status", t.Status+", "+t.Priority+" priority", "assignee", v.assignee(t),
		"due", due, "blocked on", t.BlockedOn, "waits for", strings.Join(waitsFor, "\n"), "created", shortTime(t.CreatedAt)+" by "+cmp.Or(t.CreatedByName, t.Creator()), "id", t.ID)...)
	if t.Description != "" {
		lines = append(append(lines, nil), markdown.Render(t.Description, ui.Style{}, width)...)
	}
	if len(t.Notes) > 0 {
		lines = append(lines, nil)
	}
	for _, note := range t.Notes {
		lines = append(lines, ui.Indent(ui.Join(muted(shortTime(note.At)+" "+note.ByName+"  "), ui.Plain(text.Line(note.Text))).Wrap(width-2), nil, ui.Plain("  "))...)
	}
	return lines
}
