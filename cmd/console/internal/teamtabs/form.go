package teamtabs

import (
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// A form is some fields and what to do with them. It takes every key until
// Enter succeeds or Esc cancels it.
type form struct {
	title  string
	about  string // shown above the fields
	fields []*field
	focus  int
	submit func() error
	err    error
}

type field struct {
	label   string
	editor  widget.Editor
	choices []string // if it has any, it takes no text
	choice  int
	// offered are texts that the up and down keys fill in, and menu their rows, if any.
	offered, menu []string
	picked        int // counts from 1; 0 is none
}

func (f *field) offer(texts, menu []string) {
	f.offered = texts
	f.menu = menu
}

// pick fills in the next or the previous of the offered texts.
func (f *field) pick(key string) {
	if key == "down" {
		f.picked = f.picked%len(f.offered) + 1
	} else if f.picked > 1 {
		f.picked--
	} else {
		f.picked = len(f.offered)
	}
	f.editor.SetValue(text.Line(f.offered[f.picked-1]))
}

func (f *field) menuRows(width int) (rows []ui.Line) {
	for i, option := range f.menu {
		mark, style := ui.Plain("  "), ui.Style{}
		if i+1 == f.picked {
			mark, style = ui.Text("› ", ui.Bold(ui.Accent)), ui.Bold(ui.Accent)
		}
		rows = append(rows, ui.Indent(ui.Paragraphs(option, style, max(width-2, 1)), mark, ui.Plain("  "))...)
	}
	return rows
}

func textField(label, value, placeholder string) *field {
	f := &field{label: label, editor: widget.Editor{OneLine: true, Placeholder: placeholder}}
	f.editor.SetValue(value)
	return f
}

func choiceField(label string, choices []string, chosen string) *field {
	return &field{label: label, choices: choices, choice: max(slices.Index(choices, chosen), 0)}
}

func (f *field) value() string {
	if f.choices != nil {
		return f.choices[f.choice]
	}
	if f.picked > 0 {
		return f.offered[f.picked-1]
	}
	return strings.TrimSpace(f.editor.Value())
}

func newForm(title string, fields []*field, submit func() error) *form {
	return &form{title: title, fields: fields, submit: submit}
}

// press returns the form, or nil once it has closed.
func (f *form) press(key tty.Key) *form {
	current := f.fields[f.focus]
	switch name := key.Name; {
	case name == "esc", name == "ctrl+c":
		return nil
	case name == "enter":
		if f.err = f.submit(); f.err == nil {
			return nil
		}
	case len(current.offered) > 0 && (name == "up" || name == "down"):
		current.pick(name)
	case name == "tab", name == "down":
		f.focus = (f.focus + 1) % len(f.fields)
	case name == "shift+tab", name == "up":
		f.focus = (f.focus + len(f.fields) - 1) % len(f.fields)
	case current.choices == nil:
		before := current.editor.Value()
		current.editor.Key(key)
		if current.editor.Value() != before {
			current.picked = 0
		}
	case name == "left", name == "right":
		current.choice, _ = turn(name, current.choice, len(current.choices))
	case key.Text != "": // the next choice that starts so
		for step := 1; step <= len(current.choices); step++ {
			if i := (current.choice + step) % len(current.choices); strings.HasPrefix(strings.ToLower(current.choices[i]), strings.ToLower(key.Text)) {
				current.choice = i
				break
			}
		}
	}
	return f
}

// draw gives up its border, and then all but the current field, to fit.
func (f *form) draw(width, height int) ui.Frame {
	boxed := height >= len(f.fields)+3 && width >= 30
	inner, room := width, height
	if boxed {
		inner, room = width-4, height-3
	}
	var problem, about []ui.Line
	if f.err != nil {
		problem = ui.Join(ui.Text(f.err.Error()+" ", ui.Fg(ui.Bad)), muted(diag.HintOf(f.err))).Wrap(inner)
		problem = problem[:min(len(problem), room-1, 3)]
	}
	shown := min(len(f.fields), room-len(problem))
	if f.about != "" {
		about = ui.Paragraphs(f.about, ui.Style{}, inner)
	}
	about = append(about, f.fields[0].menuRows(inner)...)
	frame := ui.Frame{Lines: within(about, room-len(problem)-shown)}
	column := 0
	for _, field := range f.fields {
		column = max(column, len(field.label)+2)
	}
	from := max(f.focus-shown+1, 0)
	for i, field := range f.fields[from : from+shown] {
		frame.AddFrame(field.draw(from+i == f.focus, min(column, inner/3), inner))
	}
	frame.Add(problem...)
	if !boxed {
		return frame
	}
	hints := []string{"enter", "confirm", "esc", "cancel"}
	if len(f.fields) > 1 {
		hints = append(hints, "tab", "next field")
	}
	if f.fields[f.focus].choices != nil {
		hints = append(hints, "←→", "choose")
	} else if f.fields[f.focus].offered != nil {
		hints = append(hints, "↑↓", "choose")
	}
	frame = ui.Box(f.title, frame, ui.Accent, width)
	frame.Add(ui.Join(ui.Plain(" "), ui.Hints(width-1, hints...)))
	return frame
}

// within cuts lines to most, and counts in the last what is out of view.
func within(lines []ui.Line, most int) []ui.Line {
	if len(lines) <= most || most < 2 {
		return lines[:min(len(lines), most)]
	}
	return append(lines[:most-1:most-1], ui.Text(fmt.Sprintf("… %d more lines; o in Requests shows all", len(lines)-most+1), ui.Fg(ui.Warn)))
}

func (f *field) draw(focused bool, column, width int) ui.Frame {
	label := muted(f.label)
	if focused {
		label = ui.Text(f.label, ui.Bold(ui.Accent))
	}
	label = label.Cut(column - 1).Pad(column)
	if f.choices == nil {
		frame := f.editor.Draw(label, width, 1)
		if !focused {
			frame.Cursor = nil
		}
		return frame
	}
	all := label
	for i, choice := range f.choices {
		if i == f.choice {
			all = ui.Join(all, ui.Text("["+choice+"]", ui.Style{Bold: true}), ui.Plain(" "))
		} else {
			all = ui.Join(all, muted(" "+choice+"  "))
		}
	}
	if all.Width() > width {
		all = ui.Join(label, muted("‹ "), ui.Text(f.value(), ui.Style{Bold: true}).Cut(width-column-4), muted(" ›"))
	}
	return ui.Frame{Lines: []ui.Line{all}}
}
