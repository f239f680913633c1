// Package markdown draws the Markdown that models and people write, also while
// it is still arriving. Line breaks are kept, as in a chat.
package markdown

import (
	"strings"

	"termlings/cmd/console/internal/code"
	"termlings/cmd/console/internal/ui"
)

// Quotes nested deeper than this are shown as they are written.
const deepest = 8

// Render returns source as rows of at most width cells.
func Render(source string, base ui.Style, width int) []ui.Line {
	source = strings.Trim(strings.ReplaceAll(source, "\r\n", "\n"), "\n")
	rows := blocks(strings.Split(source, "\n"), base, width, 0)
	for i := range rows {
		rows[i] = rows[i].Cut(width)
	}
	return rows
}

func blocks(lines []string, base ui.Style, width, depth int) (rows []ui.Line) {
	for len(lines) > 0 {
		line, used := strings.TrimSpace(lines[0]), 1
		switch {
		case line == "":
			if len(rows) == 0 || len(rows[len(rows)-1]) > 0 {
				rows = append(rows, nil)
			}
		case fenceOf(line) != "":
			var code []ui.Line
			code, used = fenced(lines, width)
			rows = append(rows, code...)
		case line[0] == '>' && depth < deepest && width > 8:
			var quoted []string
			for used = 0; used < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[used]), ">"); used++ {
				quoted = append(quoted, strings.TrimPrefix(strings.TrimSpace(lines[used])[1:], " "))
			}
			bar := ui.Text("▎ ", ui.Fg(ui.Muted))
			rows = append(rows, ui.Indent(blocks(quoted, base, width-2, depth+1), bar, bar)...)
		case len(lines) > 1 && strings.Contains(line, "|") && isDivider(lines[1]):
			used = 2
			for used < len(lines) && strings.Contains(lines[used], "|") {
				used++
			}
			rows = append(rows, table(lines[:used], base, width)...)
		default:
			rows = append(rows, single(lines[0], base, width)...)
		}
		lines = lines[used:]
	}
	return rows
}

func fenceOf(line string) string {
	for _, mark := range []string{"`", "~"} {
		if rest := strings.TrimLeft(line, mark); len(line)-len(rest) >= 3 && !strings.Contains(rest, mark) {
			return line[:len(line)-len(rest)]
		}
	}
	return ""
}

// fenced takes a block that is not yet closed to the end.
func fenced(lines []string, width int) (rows []ui.Line, used int) {
	opening := strings.TrimSpace(lines[0])
	fence, margin := fenceOf(opening), lines[0][:strings.Index(lines[0], opening)]
	var inside []string
	for used = 1; used < len(lines); {
		line := lines[used]
		used++
		if bare := strings.TrimSpace(line); strings.HasPrefix(bare, fence) && fenceOf(bare) == bare {
			break
		}
		inside = append(inside, strings.TrimPrefix(line, margin))
	}
	language, _, _ := strings.Cut(strings.TrimSpace(opening[len(fence):]), " ")
	if language == "diff" || language == "patch" {
		return code.Patch(inside, width), used
	}
	syntax := code.SyntaxOf(language)
	for _, line := range inside {
		drawn := ui.Text(line, ui.Fg(ui.Code))
		if syntax.Known() {
			drawn = syntax.Line(line)
		}
		rows = append(rows, ui.Indent(drawn.Fold(width-2), ui.Plain("  "), ui.Plain("  "))...)
	}
	return rows, used
}

// single draws a heading, a rule, an item of a list or a line of prose.
func single(line string, base ui.Style, width int) []ui.Line {
	content := strings.TrimLeft(line, " \t")
	margin := ui.Repeat(" ", min(ui.Plain(line[:len(line)-len(content)]).Width(), width/3), ui.Style{})
	marker, rest, _ := strings.Cut(content, " ")
	packed := strings.ReplaceAll(content, " ", "")
	switch number := strings.TrimRight(marker, ".)"); {
	case len(packed) >= 3 && strings.Contains("-*_", packed[:1]) && strings.Trim(packed, packed[:1]) == "":
		return []ui.Line{ui.Repeat("─", width, ui.Fg(ui.Rule))}
	case len(marker) <= 6 && strings.Trim(marker, "#") == "":
		base.Bold = true
		if len(marker) <= 2 {
			base.Fg = ui.Accent
		}
		return inline(rest, base).Wrap(width)
	case marker == "-" || marker == "*" || marker == "+":
		marker = "•"
		for box, symbol := range map[string]string{"[ ] ": "☐", "[x] ": "☑", "[X] ": "☑"} {
			if after, ok := strings.CutPrefix(rest, box); ok {
				marker, rest = symbol, after
				break
			}
		}
	case len(marker) == len(number)+1 && number != "" && len(number) < 10 && strings.Trim(number, "0123456789") == "":
	default:
		return ui.Indent(inline(content, base).Wrap(width-margin.Width()), margin, margin)
	}
	first := ui.Join(margin, ui.Text(marker+" ", ui.Fg(ui.Muted)))
	return ui.Indent(inline(rest, base).Wrap(width-first.Width()), first, ui.Repeat(" ", first.Width(), ui.Style{}))
}
