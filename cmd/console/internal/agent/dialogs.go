package agent

import (
	"slices"
	"strings"

	"termlings/cmd/console/internal/markdown"
	"termlings/cmd/console/internal/talk"
	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// heading is a rule with a title, and a remark that outranks it.
func heading(title, remark string, color ui.Color, width int) ui.Line {
	var right ui.Line
	if width < 30 {
		remark = strings.TrimSuffix(strings.TrimSuffix(remark, " lines"), " line")
	}
	if remark != "" {
		right = ui.Join(ui.Text(" "+remark+" ", ui.Bold(color)), ui.Text("─", ui.Fg(color)))
	}
	left := ui.Join(ui.Text("─ ", ui.Fg(color)), ui.Text(text.Line(title), ui.Bold(color)).Cut(width-3-right.Width()), ui.Plain(" "))
	return ui.Join(left, ui.Repeat("─", width-left.Width()-right.Width(), ui.Fg(color)), right)
}

func footer(width int, hints ...string) ui.Line {
	return ui.Join(ui.Plain("  "), ui.Hints(width-2, hints...))
}

// A pager shows rows from their top, and makes them once for each width.
type pager struct {
	rows               []ui.Line
	width, top, height int
}

func (p *pager) key(name string) bool {
	page := max(p.height-1, 1)
	by, scrolls := map[string]int{"pgup": -page, "pgdn": page, "wheelup": -3, "wheeldown": 3, "shift+up": -1, "shift+down": 1}[name]
	p.top += by
	return scrolls
}

func (p *pager) draw(width, height int, render func(width int) []ui.Line) []ui.Line {
	width = max(width, 1)
	if p.rows == nil || p.width != width {
		p.rows = render(width)
		p.width = width
	}
	p.height = max(min(height, len(p.rows)), 0)
	p.top = max(min(p.top, len(p.rows)-p.height), 0)
	return p.rows[p.top : p.top+p.height]
}

func (p *pager) whole() bool { return p.height == len(p.rows) }

func (p *pager) position() string {
	if below := len(p.rows) - p.top - p.height; below > 0 {
		return "↓ " + text.Count(below, "line")
	} else if p.top > 0 {
		return "↑ " + text.Count(p.top, "line")
	}
	return ""
}

// A question is a picker or a field.
type question struct {
	*talk.Question
	picker *widget.Picker
	field  widget.Editor
}

func newQuestion(asked *talk.Question) (q question) {
	q.Question = asked
	if asked == nil {
		return q
	}
	if len(q.Choices) > 0 {
		q.picker = widget.NewPicker(q.Choices)
		q.picker.Open = q.Open
		q.picker.Select(q.Default)
	}
	q.field = widget.Editor{OneLine: true, Secret: q.Secret}
	q.field.SetValue(q.Default)
	return q
}

func (v *View) questionKey(key tty.Key) {
	switch q := &v.question; {
	case q.picker != nil && q.picker.Key(key), q.picker == nil && q.field.Key(key):
	case key.Name == "esc", key.Name == "ctrl+c":
		v.talk.Interrupt()
	case key.Name != "enter":
	case q.picker == nil:
		v.talk.Answer(q.field.Value())
	default:
		if choice, found := q.picker.Selected(); found {
			v.talk.Answer(choice.Value)
		}
	}
}

func (q *question) draw(width, height int) (frame ui.Frame) {
	var remarks, hints []ui.Line
	if q.Problem != "" {
		remarks = ui.Paragraphs(q.Problem, ui.Fg(ui.Bad), width-2)
	}
	if q.Help != "" {
		remarks = append(remarks, ui.Paragraphs(q.Help, muted, width-2)...)
	}
	if height >= 8 {
		hints = append(hints, footer(width, "enter", "go on", "esc", "cancel"))
	}
	frame.Add(heading(q.Title, "", ui.Accent, width))
	frame.Add(transcript.Marked(" ", ui.Style{}, remarks[:min(len(remarks), height/3)])...)
	room := height - len(frame.Lines) - len(hints)
	if q.picker == nil {
		frame.AddFrame(q.field.Draw(ui.Text("› ", ui.Bold(ui.Accent)), width, min(room, 3)))
	} else {
		// It keeps its height while the list narrows, so that nothing jumps.
		room = min(room, len(q.Choices)+2, max(height/2, 12))
		bottom := len(frame.Lines) + room
		frame.AddFrame(q.picker.Draw(width, room))
		frame.Fill(bottom)
	}
	frame.Add(hints...)
	return frame
}

// An aside floats above the composer until it is closed or the next request is sent.
type aside struct {
	*talk.Aside
	body pager
}

func (v *View) asideKey(key tty.Key) bool {
	closes := key.Name == "esc" || key.Name == "ctrl+c" && v.editor.Empty()
	if closes || key.Name == "enter" {
		v.talk.CloseAside()
	}
	return closes || v.aside.body.key(key.Name)
}

func (v *View) drawAside(width, height int) []ui.Line {
	a := &v.aside
	if height < 2 {
		return []ui.Line{ui.Plain(text.Line(a.Answer))}[:max(height, 0)]
	}
	var body []ui.Line
	if !a.Done {
		body = append(body, ui.Join(v.spinner(), ui.Text("Asking", muted)))
	} else {
		body = a.body.draw(width-2, max(height*2/3-1, 1), func(width int) []ui.Line {
			if a.Err != nil {
				return slices.Concat(ui.Paragraphs(a.Err.Error(), ui.Fg(ui.Bad), width), ui.Paragraphs(diag.HintOf(a.Err), muted, width))
			}
			return markdown.Render(a.Answer, ui.Style{}, width)
		})
	}
	remark := a.body.position()
	if remark == "" && width >= 40 {
		remark = "esc closes"
	}
	return append([]ui.Line{heading("btw: "+a.Question, remark, ui.Accent, width)}, transcript.Marked(" ", ui.Style{}, body)...)
}
