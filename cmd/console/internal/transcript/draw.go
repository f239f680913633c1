package transcript

import (
	"slices"
	"strings"

	"termlings/cmd/console/internal/code"
	"termlings/cmd/console/internal/markdown"
	"termlings/cmd/console/internal/ui"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/text"
	"termlings/lib/team/runtimes"
)

// How many rows each part takes until the user asks for details.
const requestRows, thoughtRows, outputRows, diffRows, childRows = 12, 3, 5, 16, 3

// A Layout is all that an item's rows depend on, besides the item.
type Layout struct {
	Width   int
	Details bool
}

var muted = ui.Fg(ui.Muted)

// Rows returns an item's rows, which are kept until it or the layout changes.
func (l *Log) Rows(index int, layout Layout) []ui.Line {
	item := l.Items[index]
	if item.rows != nil && item.layout == layout {
		return item.rows
	}
	item.rows = item.draw(layout)
	item.layout = layout
	if index > 0 && len(item.rows) > 0 && !(item.isStep() && l.Items[index-1].isStep()) {
		item.rows = slices.Insert(item.rows, 0, nil)
	}
	return item.rows
}

// Marked puts a one-cell mark in the margin of rows.
func Marked(mark string, style ui.Style, rows []ui.Line) []ui.Line {
	return ui.Indent(rows, ui.Text(mark+" ", style), ui.Plain("  "))
}

func (i *Item) draw(layout Layout) []ui.Line {
	width, content := max(layout.Width-2, 1), strings.Trim(i.Text(), "\n")
	switch i.Kind {
	case Call, Child:
		return i.drawStep(layout)
	case Request:
		rows := Marked("›", ui.Bold(ui.Accent), layout.head(ui.Paragraphs(content, ui.Style{}, width), requestRows))
		for n := range rows {
			rows[n] = rows[n].On(ui.Panel, layout.Width)
		}
		return rows
	case Note:
		return Marked("·", muted, markdown.Render(content, muted, width))
	case Warning:
		return Marked("!", ui.Bold(ui.Warn), ui.Paragraphs(content, ui.Fg(ui.Warn), width))
	case Failure:
		cause, hint, hinted := strings.Cut(content, "\n")
		rows := ui.Paragraphs(cause, ui.Fg(ui.Bad), width)
		if hinted {
			rows = append(rows, ui.Paragraphs(hint, muted, width)...)
		}
		return Marked("✗", ui.Bold(ui.Bad), rows)
	}
	if strings.TrimSpace(content) == "" {
		return nil
	} else if i.Kind == Answer {
		return Marked(" ", ui.Style{}, markdown.Render(content, ui.Style{}, width))
	}
	style := ui.Style{Fg: ui.Muted, Italic: true}
	rows := markdown.Render(content, style, width)
	switch {
	case layout.Details:
	case i.growing:
		rows = rows[max(len(rows)-thoughtRows, 0):]
	case len(rows) > 1:
		rows = []ui.Line{ui.Join(rows[0], ui.Text(" …", style)).Cut(width)}
	}
	return Marked("∴", muted, rows)
}

func leftOut(lines int) ui.Line {
	return ui.Text("… "+text.Count(lines, "more line")+" (ctrl+o)", muted)
}

func (layout Layout) head(rows []ui.Line, most int) []ui.Line {
	if layout.Details || len(rows) <= most+1 {
		return rows
	}
	return append(rows[:most:most], leftOut(len(rows)-most))
}

func (i *Item) drawStep(layout Layout) []ui.Line {
	mark, color := "○", ui.Muted
	switch i.Call.Status {
	case acp.StatusInProgress:
		mark, color = "●", ui.Accent
	case acp.StatusCompleted:
		mark, color = "✓", ui.Good
	case acp.StatusFailed:
		mark, color = "✗", ui.Bad
	}
	width := max(layout.Width-2, 1)
	rows := folded(Title(i.Call), ui.Style{}, width)
	body, counts := i.body(Layout{max(width-2, 1), layout.Details})
	if !layout.Details {
		rows = []ui.Line{ui.Join(ui.Plain(text.Line(Title(i.Call))).Cut(width-counts.Width()), counts)}
	}
	bar := ui.Text("│ ", ui.Fg(ui.Rule))
	return Marked(mark, ui.Fg(color), append(rows, ui.Indent(body, bar, bar)...))
}

// body returns what shows under a step's title, and a count of changed lines.
func (i *Item) body(layout Layout) (rows []ui.Line, counts ui.Line) {
	if i.Kind == Child {
		// One from an earlier run, or that failed to start, has only its call's result.
		if rows = i.child.summary(layout); len(rows) > 0 {
			return rows, nil
		}
	}
	quiet := slices.Contains([]string{"read", "search", "think", "fetch"}, i.Call.Kind) && i.Call.Status != acp.StatusFailed
	if quiet && !layout.Details {
		return nil, nil
	}
	plan := planOf(i.Call)
	if plan != "" && (i.Call.Status != acp.StatusPending || layout.Details) { // until then, the approval shows it
		rows = layout.head(markdown.Render(plan, ui.Style{}, layout.Width), diffRows)
	}
	var all code.Diff
	for _, content := range i.Call.Content {
		if content.Content != nil && content.Content.Text != plan {
			rows = append(rows, layout.output(unfenced(textOf(*content.Content)))...)
		} else if content.Type == "diff" {
			changes := diffOf(content)
			all.Hunks = append(all.Hunks, changes.Hunks...)
			rows = append(rows, layout.head(changes.Draw(layout.Width), diffRows)...)
		}
	}
	if rows == nil && i.Call.Kind == "execute" {
		rows = layout.output(runtimes.Output(i.Call.RawOutput))
	}
	return rows, all.Counts()
}

// output shows the end of what a tool printed.
func (layout Layout) output(printed string) (rows []ui.Line) {
	printed = strings.TrimRight(printed, "\r\n")
	if printed == "" {
		return nil
	} else if layout.Details {
		return folded(printed, muted, layout.Width)
	}
	lines := strings.Split(printed, "\n")
	if earlier := len(lines) - outputRows; earlier > 1 {
		rows = append(rows, leftOut(earlier))
		lines = lines[earlier:]
	}
	for _, line := range lines {
		wrapped := ui.Text(strings.TrimSuffix(line, "\r"), muted).Cut(3 * layout.Width).Wrap(layout.Width)
		rows = append(rows, wrapped...)
	}
	return rows
}

// summary shows the last things that a child did.
func (l *Log) summary(layout Layout) (rows []ui.Line) {
	for n := len(l.Items) - 1; n >= 0 && (layout.Details || len(rows) < childRows); n-- {
		own := l.Rows(n, layout)
		if !layout.Details {
			own = slices.DeleteFunc(slices.Clone(own), func(row ui.Line) bool { return strings.TrimSpace(row.String()) == "" })
			own = own[:min(len(own), childRows-len(rows))]
			if l.Items[n].Kind != Answer {
				own = own[:min(len(own), 1)]
			}
		}
		rows = slices.Concat(own, rows)
	}
	return rows
}

// folded keeps every character of s, as code needs.
func folded(s string, style ui.Style, width int) (rows []ui.Line) {
	for line := range strings.SplitSeq(s, "\n") {
		rows = append(rows, ui.Text(line, style).Fold(width)...)
	}
	return rows
}
