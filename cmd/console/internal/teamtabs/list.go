package teamtabs

import (
	"slices"
	"strings"

	"termlings/cmd/console/internal/tty"
	"termlings/cmd/console/internal/ui"
	"termlings/cmd/console/internal/widget"
)

// A list is the body of a tab of records: filters, rows, and the selected
// record in full.
type list[T any] struct {
	filters []filter[T]
	id      func(T) string
	// words is what a search looks in.
	words  func(T) string
	row    func(item T, width int) ui.Line
	detail func(item T, width int) []ui.Line
	empty  string
	// unread is why the records could not be read, if they could not.
	unread error

	all, shown []T
	filter     int
	search     widget.Editor
	searching  bool
	selection  widget.Selection
	opened     bool
	offset     int // of the opened record's first row
	form       *form
}

type filter[T any] struct {
	label string
	keep  func(T) bool
}

// set keeps the same record selected, wherever it has moved, so that a key
// cannot act on one that has just arrived.
func (l *list[T]) set(all []T) {
	was, selected := l.selected()
	typed := strings.ToLower(strings.TrimSpace(l.search.Value()))
	l.all, l.shown = all, nil
	for _, item := range all {
		if (l.filters == nil || l.filters[l.filter].keep(item)) && (typed == "" || strings.Contains(strings.ToLower(l.words(item)), typed)) {
			l.shown = append(l.shown, item)
		}
	}
	if i := slices.IndexFunc(l.shown, func(item T) bool { return selected && l.id(item) == l.id(was) }); i >= 0 {
		l.selection.Index = i
	} else {
		l.selection.Index = max(min(l.selection.Index, len(l.shown)-1), 0)
		l.opened = false
	}
}

// made shows and selects a record that a form has made, so that the next key
// acts on it. It returns err.
func (l *list[T]) made(item T, err error) error {
	if err == nil {
		l.filter = 0
		l.search.SetValue("")
		l.set(append([]T{item}, l.all...))
		l.selection.Index, l.opened = 0, false
	}
	return err
}

func (l *list[T]) selected() (item T, found bool) {
	found = l.selection.Index < len(l.shown)
	if found {
		item = l.shown[l.selection.Index]
	}
	return item, found
}

// key takes the keys that every list has. Enter opens, unless the tab used it.
func (l *list[T]) key(key tty.Key) bool {
	step := map[string]int{"up": -1, "down": 1, "wheelup": -3, "wheeldown": 3, "pgup": -10, "pgdn": 10}[key.Name]
	switch name := key.Name; {
	case l.form != nil:
		l.form = l.form.press(key)
	case l.opened && step != 0:
		l.offset = max(l.offset+step, 0)
	case l.opened && (name == "esc" || name == "enter"):
		l.opened = false
	case l.selection.Key(name, len(l.shown)):
	case name == "esc" && (l.searching || !l.search.Empty()):
		l.searching = false
		l.search.SetValue("")
		l.set(l.all)
	case l.searching:
		l.searching = name != "enter"
		l.search.Key(key)
		l.set(l.all)
	case name == "/":
		l.searching = true
		l.opened = false
		l.search.OneLine = true
	case l.filters != nil && !l.opened:
		var turned bool
		if l.filter, turned = turn(name, l.filter, len(l.filters)); turned {
			l.set(l.all)
		}
		return turned
	default:
		return false
	}
	return true
}

func (l *list[T]) open() {
	_, l.opened = l.selected()
	l.offset = 0
}

// draw takes the tab's own hints, in pairs.
func (l *list[T]) draw(width, height int, hints ...string) (frame ui.Frame) {
	var bottom ui.Frame
	switch {
	case l.form != nil:
		bottom = l.form.draw(width, height)
	case l.searching:
		bottom = l.search.Draw(ui.Text("/ ", ui.Bold(ui.Accent)), width, 1)
	case !l.search.Empty() && !l.opened:
		hints = append([]string{"esc", "clear the search for " + l.search.Value()}, hints...)
		fallthrough
	case height > 3:
		if l.opened {
			hints = append([]string{"esc", "back"}, hints...)
		}
		bottom.Add(ui.Join(ui.Plain(" "), ui.Hints(width-1, append(hints, "/", "search", "ctrl+t", "tabs")...)))
	}
	room := height - len(bottom.Lines)
	if item, found := l.selected(); l.opened && found {
		lines := l.indented(item, width)
		l.offset = max(min(l.offset, len(lines)-room), 0)
		frame.Add(lines[l.offset:min(l.offset+room, len(lines))]...)
	} else if room > 0 {
		frame = l.drawRows(width, room)
	}
	frame.Fill(room)
	frame.AddFrame(bottom)
	return frame
}

func (l *list[T]) indented(item T, width int) []ui.Line {
	return ui.Indent(l.detail(item, min(width-2, longestLine)), ui.Plain(" "), ui.Plain(" "))
}

// drawRows shows the selected record below the rows, where there is room.
func (l *list[T]) drawRows(width, height int) (frame ui.Frame) {
	if height > 3 && l.filters != nil {
		labels := make([]ui.Line, len(l.filters))
		for i, f := range l.filters {
			labels[i] = ui.Plain(f.label)
		}
		frame.Add(choiceBar(labels, l.filter, width))
	} else if height > 3 {
		frame.Add(rule(width))
	}
	item, found := l.selected()
	if !found {
		message := l.empty
		if len(l.all) > 0 {
			message = "Nothing matches."
		} else if l.unread != nil {
			message = l.unread.Error()
		}
		lines := ui.Indent(ui.Paragraphs(message, ui.Fg(ui.Muted), width-2), ui.Plain(" "), ui.Plain(" "))
		frame.Add(lines[:min(len(lines), height-len(frame.Lines))]...)
		return frame
	}
	rows := height - len(frame.Lines)
	if height >= 12 {
		rows = min(len(l.shown), height*3/5)
	}
	from, to := l.selection.Window(len(l.shown), rows)
	for i := from; i < to; i++ {
		frame.Add(widget.Row(l.row(l.shown[i], width-3), i == l.selection.Index, width))
	}
	if height >= 12 {
		frame.Add(rule(width))
		detail := l.indented(item, width)
		frame.Add(detail[:min(len(detail), height-len(frame.Lines))]...)
	}
	return frame
}

// facts draws the pairs of labels and values whose value is not empty.
func facts(width int, pairs ...string) (lines []ui.Line) {
	const column = 11
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			lines = append(lines, ui.Indent(ui.Paragraphs(pair[1], ui.Style{}, width-column), muted(pair[0]).Pad(column), ui.Repeat(" ", column, ui.Style{}))...)
		}
	}
	return lines
}
