package ui

import (
	"slices"
	"strings"

	"termlings/lib/sys/text"
)

// A Span is text in one style.
type Span struct {
	text  string
	Style Style
}

// A Line is one row of styled text. Its methods never change it.
type Line []Span

// Text returns s as a line. A line break in s shows as a symbol.
func Text(s string, style Style) Line {
	s = text.Safe(s)
	if strings.ContainsAny(s, "\t\n") {
		s = strings.ReplaceAll(expandTabs(s), "\n", "␊")
	}
	return Line{{s, style}}
}

// Plain is [Text] with no style.
func Plain(s string) Line { return Text(s, Style{}) }

// Paragraphs returns s wrapped to width, with its own line breaks kept.
func Paragraphs(s string, style Style, width int) (lines []Line) {
	for paragraph := range strings.SplitSeq(text.Safe(s), "\n") {
		lines = append(lines, Text(paragraph, style).Wrap(width)...)
	}
	return lines
}

func expandTabs(s string) string {
	const stop = 4
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, "\t")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString("    "[text.Width(before)%stop:])
		s = after
	}
}

// Join puts lines side by side.
func Join(lines ...Line) Line { return slices.Concat(lines...) }

// Repeat returns n of a one-cell character.
func Repeat(character string, n int, style Style) Line {
	return Text(strings.Repeat(character, max(n, 0)), style)
}

// Spread puts left and right at the ends of width cells. If both do not fit,
// left is shortened, and right goes before less than half is left for it.
func Spread(left, right Line, width int) Line {
	room := width - right.Width() - 1
	if room < min(left.Width(), width/2) {
		return left.Cut(width)
	}
	return Join(left.Cut(room).Pad(room+1), right)
}

// Indent puts first before the first of lines and rest before the others.
func Indent(lines []Line, first, rest Line) []Line {
	out := make([]Line, len(lines))
	for i, line := range lines {
		out[i] = Join(first, line)
		first = rest
	}
	return out
}

// String returns the line's text.
func (l Line) String() string {
	var out strings.Builder
	for _, span := range l {
		out.WriteString(span.text)
	}
	return out.String()
}

// Width returns the cells that the line takes.
func (l Line) Width() (cells int) {
	for _, span := range l {
		cells += text.Width(span.text)
	}
	return cells
}

// Cut shortens the line to width cells, and marks a cut with an ellipsis.
func (l Line) Cut(width int) Line {
	if width <= 0 {
		return nil
	}
	if _, rest := l.split(width); len(rest) == 0 {
		return l
	}
	head, rest := l.split(width - 1)
	return append(head, Span{"…", rest[0].Style})
}

// Pad adds spaces until the line takes width cells.
func (l Line) Pad(width int) Line { return Join(l, Repeat(" ", width-l.Width(), Style{})) }

// Restyle returns the line with change applied to each span's style.
func (l Line) Restyle(change func(*Style)) Line {
	out := slices.Clone(l)
	for i := range out {
		change(&out[i].Style)
	}
	return out
}

// On returns the line at exactly width cells, on a background.
func (l Line) On(background Color, width int) Line {
	return l.Cut(width).Pad(width).Restyle(func(s *Style) { s.Bg = background })
}

// split returns what fits in width cells, and the rest.
func (l Line) split(width int) (head, rest Line) {
	for i, span := range l {
		for at := 0; at < len(span.text); {
			character, cells := text.Next(span.text[at:])
			width -= cells
			if width < 0 {
				return l.splitAt(i, at)
			}
			at += len(character)
		}
	}
	return slices.Clip(l), nil
}

func (l Line) splitAt(span, offset int) (head, rest Line) {
	s := l[span]
	return append(l[:span:span], Span{s.text[:offset], s.Style}), append(Line{{s.text[offset:], s.Style}}, l[span+1:]...)
}

// Wrap breaks the line into rows of at most width cells: at spaces, between
// wide characters, and within a word only if it fills a row.
func (l Line) Wrap(width int) []Line { return l.wrap(width, true) }

// Fold breaks the line at exactly width cells and drops no space, for code.
func (l Line) Fold(width int) []Line { return l.wrap(width, false) }

func (l Line) wrap(width int, atWords bool) (rows []Line) {
	type place struct{ span, offset int }
	between := func(from, to place) (row Line) {
		for i := from.span; i <= to.span && i < len(l); i++ {
			s := l[i]
			if i == to.span {
				s.text = s.text[:to.offset]
			}
			if i == from.span {
				s.text = s.text[from.offset:]
			}
			row = append(row, s)
		}
		return row
	}
	var start, gap place // where the row starts, and where it could end
	used := 0
	usedAtGap := 0
	mayBreak := false
	for i, span := range l {
		for at := 0; at < len(span.text); {
			character, cells := text.Next(span.text[at:])
			here, isSpace := place{i, at}, atWords && character == " "
			at += len(character)
			if atWords && !isSpace && (mayBreak || cells == 2) {
				gap, usedAtGap = here, used
			}
			mayBreak = isSpace || cells == 2
			if used+cells > width && used > 0 && isSpace {
				rows = append(rows, between(start, here))
				start = place{i, at}
				used = 0
				usedAtGap = 0
				continue
			}
			for used+cells > width && used > 0 {
				if usedAtGap == 0 {
					gap, usedAtGap = here, used
				}
				rows = append(rows, between(start, gap))
				start = gap
				used = used - usedAtGap
				usedAtGap = 0
			}
			used += cells
		}
	}
	if used > 0 || len(rows) == 0 {
		rows = append(rows, between(start, place{len(l), 0}))
	}
	return rows
}

// Encode appends the line as bytes for a terminal, leaving no style set.
func (l Line) Encode(out []byte, theme Theme) []byte {
	var current Style
	for _, span := range l {
		if span.Style != current && span.text != "" {
			out = theme.AppendSGR(out, span.Style)
			current = span.Style
		}
		out = append(out, span.text...)
	}
	if current != (Style{}) {
		out = append(out, "\x1b[m"...)
	}
	return out
}

// A Frame is what a view shows: its rows from the top, and perhaps a cursor.
type Frame struct {
	Lines  []Line
	Cursor *Point
}

// A Point is a cell, counted from 0.
type Point struct{ Col, Row int }

// Add puts lines at the bottom of the frame.
func (f *Frame) Add(lines ...Line) { f.Lines = append(f.Lines, lines...) }

// AddFrame puts another frame at the bottom, with its cursor if it has one.
func (f *Frame) AddFrame(below Frame) {
	if below.Cursor != nil {
		f.Cursor = &Point{below.Cursor.Col, below.Cursor.Row + len(f.Lines)}
	}
	f.Add(below.Lines...)
}

// Fill adds blank rows until the frame has height.
func (f *Frame) Fill(height int) { f.Add(make([]Line, max(height-len(f.Lines), 0))...) }

// Box draws a border of that colour around a frame whose lines are at most
// width-4 cells.
func Box(title string, inside Frame, border Color, width int) Frame {
	edge := Fg(border)
	top := Text("╭─", edge)
	if title != "" {
		top = Join(top, Plain(" "), Text(title, Bold(border)).Cut(width-6), Plain(" "))
	}
	box := Frame{Lines: []Line{Join(top, Repeat("─", width-1-top.Width(), edge), Text("╮", edge))}}
	for _, line := range inside.Lines {
		box.Add(Join(Text("│ ", edge), line.Cut(width-4).Pad(width-4), Text(" │", edge)))
	}
	box.Add(Join(Text("╰", edge), Repeat("─", width-2, edge), Text("╯", edge)))
	if inside.Cursor != nil {
		box.Cursor = &Point{inside.Cursor.Col + 2, inside.Cursor.Row + 1}
	}
	return box
}

// Hints returns a footer of keys and what they do, given in pairs, most
// important first. Those that do not fit are left out.
func Hints(width int, pairs ...string) (line Line) {
	for i := 0; i+1 < len(pairs); i += 2 {
		longer := Join(line, Repeat(" ", min(len(line), 2), Style{}), Plain(pairs[i]), Text(" "+pairs[i+1], Fg(Muted)))
		if longer.Width() > width {
			break
		}
		line = longer
	}
	return line
}
