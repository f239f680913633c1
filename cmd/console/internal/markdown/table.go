package markdown

import (
	"slices"
	"strings"

	"termlings/cmd/console/internal/ui"
)

func isDivider(line string) bool {
	return strings.Contains(line, "-") && strings.Contains(line, "|") && strings.Trim(line, "|-: \t") == ""
}

func cellsOf(line string) []string {
	line = strings.ReplaceAll(strings.TrimSpace(line), `\|`, "\x00")
	cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(line, "|"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|"))
	}
	return cells
}

// table wraps its widest columns to fit. Where even that fails, it shows the source.
func table(lines []string, base ui.Style, width int) (rows []ui.Line) {
	const gap, narrowest = 2, 4
	var cells [][]ui.Line
	var widths []int
	for i, line := range slices.Delete(slices.Clone(lines), 1, 2) {
		style, row := base, []ui.Line(nil)
		style.Bold = i == 0
		for column, cell := range cellsOf(line) {
			row = append(row, inline(cell, style))
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], min(row[column].Width(), width))
		}
		cells = append(cells, row)
	}
	if len(widths)*(narrowest+gap)-gap > width {
		return ui.Paragraphs(strings.Join(lines, "\n"), base, width)
	}
	total := gap * (len(widths) - 1)
	for _, w := range widths {
		total += w
	}
	for ; total > width; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	alignments := cellsOf(lines[1])
	for i, row := range cells {
		var block []ui.Line
		for column, left := 0, 0; column < len(row); column, left = column+1, left+widths[column]+gap {
			for y, part := range row[column].Wrap(widths[column]) {
				if y == len(block) {
					block = append(block, nil)
				}
				at := left
				if column < len(alignments) && strings.HasSuffix(alignments[column], ":") && !strings.HasPrefix(alignments[column], ":") {
					at += widths[column] - part.Width()
				}
				block[y] = ui.Join(block[y].Pad(at), part)
			}
		}
		rows = append(rows, block...)
		if i == 0 {
			rows = append(rows, ui.Repeat("─", total, ui.Fg(ui.Rule)))
		}
	}
	return rows
}
