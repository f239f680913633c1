package widget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
)

// A Choice is one row of a menu or picker.
type Choice struct {
	// Value is what completion inserts, and what a picker's owner gets.
	Value string
	// Label is shown, or else Value. Detail follows it, muted.
	Label, Detail string
}

func (c Choice) label() string { return cmp.Or(c.Label, strings.TrimSpace(c.Value)) }

// Filter returns the choices that match typed in any letter case: first those
// whose label starts with it, then those that hold it, then those whose label
// has its letters in order.
func Filter(choices []Choice, typed string) []Choice {
	typed = strings.ToLower(typed)
	var ranks [3][]Choice
	for _, c := range choices {
		switch label := strings.ToLower(c.label()); {
		case strings.HasPrefix(label, typed):
			ranks[0] = append(ranks[0], c)
		case strings.Contains(label+" "+strings.ToLower(c.Detail), typed):
			ranks[1] = append(ranks[1], c)
		case hasInOrder(label, typed):
			ranks[2] = append(ranks[2], c)
		}
	}
	return slices.Concat(ranks[:]...)
}

func hasInOrder(s, letters string) (found bool) {
	for _, letter := range letters {
		if _, s, found = strings.Cut(s, string(letter)); !found {
			break
		}
	}
	return found
}

// A Selection is a place in a list that is longer than its window.
type Selection struct {
	Index int
	top   int
	page  int
}

// Key moves within a list of count rows, and reports whether the key does that.
func (s *Selection) Key(name string, count int) bool {
	switch name {
	case "up", "ctrl+p", "wheelup":
		s.Index--
	case "down", "ctrl+n", "wheeldown":
		s.Index++
	case "pgup":
		s.Index -= max(s.page, 1)
	case "pgdn":
		s.Index += max(s.page, 1)
	default:
		return false
	}
	s.Index = max(min(s.Index, count-1), 0)
	return true
}

// Window returns the rows to show so that the selected one is among them.
func (s *Selection) Window(count, height int) (from, to int) {
	s.Index = max(min(s.Index, count-1), 0)
	s.page = height
	s.top = max(min(s.top, s.Index, count-height), s.Index-height+1, 0)
	return min(s.top, count), min(s.top+max(height, 0), count)
}

// Row returns a row of a list, marked if it is the selected one.
func Row(line ui.Line, selected bool, width int) ui.Line {
	if selected {
		return ui.Join(ui.Text("› ", ui.Bold(ui.Accent)), line).On(ui.Panel, width)
	}
	return ui.Join(ui.Plain("  "), line).Cut(width)
}

type menu struct {
	Selection
	choices []Choice
	start   int
}

func (m *menu) draw(width, height int) (lines []ui.Line) {
	from, to := m.Window(len(m.choices), height)
	column := 0
	for _, c := range m.choices[from:to] {
		column = max(column, min(ui.Plain(c.label()).Width(), width/2))
	}
	for i, c := range m.choices[from:to] {
		line := ui.Join(ui.Text(c.label(), ui.Style{Bold: from+i == m.Index}).Pad(column), ui.Text("  "+c.Detail, ui.Fg(ui.Muted)))
		if from+i == m.Index && to-from < len(m.choices) {
			line = ui.Spread(line, ui.Text(fmt.Sprintf("%d/%d", m.Index+1, len(m.choices)), ui.Fg(ui.Muted)), width-2)
		}
		lines = append(lines, Row(line, from+i == m.Index, width))
	}
	return lines
}

// offer opens the menu on typing, and closes it when the cursor only moves.
func (e *Editor) offer(typed bool) {
	e.menu = (menu{})
	e.justTyped = typed
	if typed && e.Complete != nil {
		e.menu.start, e.menu.choices = e.Complete(e.text[:e.cursor])
	}
}

// OfferAgain is for when the choices have changed since the last key.
func (e *Editor) OfferAgain() { e.offer(e.justTyped && !e.Empty()) }

func (e *Editor) menuKey(key tty.Key) bool {
	if key.Name == "tab" && len(e.menu.choices) == 0 {
		e.offer(true)
		return len(e.menu.choices) > 0
	}
	if len(e.menu.choices) == 0 {
		return false
	}
	switch choice := e.menu.choices[e.menu.Index].Value; {
	case key.Name == "enter" && strings.TrimSpace(choice) == e.text[e.menu.start:e.cursor]:
		e.menu = menu{}
		return false // it is typed out already, so Enter sends it
	case key.Name == "tab", key.Name == "enter":
		e.replace(e.menu.start, e.cursor, choice)
		e.offer(strings.HasSuffix(choice, "/") || strings.HasSuffix(choice, " ") && key.Name == "tab")
	case key.Name == "esc":
		e.menu = menu{}
	default:
		return e.menu.Key(key.Name, len(e.menu.choices))
	}
	return true
}

// Menu returns up to height rows of completions, or none.
func (e *Editor) Menu(width, height int) []ui.Line { return e.menu.draw(width, height) }

// A Picker is a list that typing narrows. Enter and Esc are left to its owner.
type Picker struct {
	// Open offers the typed text itself as the last choice.
	Open bool

	all    []Choice
	filter Editor
	menu   menu
}

// NewPicker returns a picker over choices.
func NewPicker(choices []Choice) *Picker {
	return &Picker{all: choices, filter: Editor{OneLine: true, Placeholder: "type to filter"}, menu: menu{choices: choices}}
}

// Key reports whether the picker used the key.
func (p *Picker) Key(key tty.Key) bool {
	if p.menu.Key(key.Name, len(p.menu.choices)) {
		return true
	}
	used := p.filter.Key(key)
	if used {
		p.menu = menu{choices: Filter(p.all, p.Typed())}
		if typed := p.Typed(); p.Open && typed != "" && !p.Select(typed) {
			p.menu.choices = append(p.menu.choices, Choice{Value: typed, Detail: "as typed"})
		}
	}
	return used
}

// Select moves to the choice with that value, and reports whether there is one.
func (p *Picker) Select(value string) bool {
	i := slices.IndexFunc(p.menu.choices, func(c Choice) bool { return c.Value == value })
	p.menu.Index = max(i, 0)
	return i >= 0
}

// Typed returns the filter's text.
func (p *Picker) Typed() string { return strings.TrimSpace(p.filter.Value()) }

// Selected returns the current choice, unless nothing matches.
func (p *Picker) Selected() (Choice, bool) {
	if len(p.menu.choices) == 0 {
		return Choice{}, false
	}
	return p.menu.choices[p.menu.Index], true
}

// Draw returns at most height rows: the filter, if there is room, and the list.
func (p *Picker) Draw(width, height int) (frame ui.Frame) {
	if height > 1 {
		frame = p.filter.Draw(ui.Text("/ ", ui.Fg(ui.Muted)), width, 1)
	}
	frame.Add(p.menu.draw(width, height-len(frame.Lines))...)
	if len(p.menu.choices) == 0 {
		frame.Add(ui.Text("  nothing matches", ui.Fg(ui.Muted)))
	}
	return frame
}
