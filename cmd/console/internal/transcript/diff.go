package transcript

import (
	"slices"
	"strings"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/proto/acp"
)

const (
	contextLines = 2
	// Texts whose differing parts multiply to more are shown as one replacement.
	largestTable = 4 << 20
)

// A change is a line that is added (+), removed (-) or kept (a space).
type change struct {
	sign byte
	line string
}

type diff []change

func diffOf(content acp.ToolContent) diff {
	lines := func(s *string) []string {
		if s == nil {
			return nil
		}
		return slices.Collect(strings.Lines(*s))
	}
	return compare(lines(content.OldText), lines(content.NewText))
}

func (d diff) with(sign byte, lines ...string) diff {
	for _, line := range lines {
		d = append(d, change{sign, line})
	}
	return d
}

func compare(old, new []string) (d diff) {
	for len(old) > 0 && len(new) > 0 && old[0] == new[0] {
		d = d.with(' ', old[0])
		old = old[1:]
		new = new[1:]
	}
	shared := 0
	for shared < min(len(old), len(new)) && old[len(old)-1-shared] == new[len(new)-1-shared] {
		shared++
	}
	end := old[len(old)-shared:]
	old = old[:len(old)-shared]
	new = new[:len(new)-shared]
	i, j := 0, 0
	if len(old)*len(new) <= largestTable {
		for common := commonLines(old, new); i < len(old) && j < len(new); {
			switch {
			case old[i] == new[j]:
				d = d.with(' ', old[i])
				i = i + 1
				j = j + 1
			case common[i+1][j] >= common[i][j+1]:
				d = d.with('-', old[i])
				i = i + 1
			default:
				d = d.with('+', new[j])
				j = j + 1
			}
		}
	}
	return d.with('-', old[i:]...).with('+', new[j:]...).with(' ', end...)
}

// commonLines gives the longest common subsequence of each old[i:] and new[j:].
func commonLines(old, new []string) [][]uint16 {
	table := make([][]uint16, len(old)+1)
	for i := len(old); i >= 0; i-- {
		table[i] = make([]uint16, len(new)+1)
		for j := len(new) - 1; j >= 0 && i < len(old); j-- {
			table[i][j] = max(table[i+1][j], table[i][j+1])
			if old[i] == new[j] {
				table[i][j] = table[i+1][j+1] + 1
			}
		}
	}
	return table
}

func (d diff) count(sign byte) (n int) {
	for _, c := range d {
		if c.sign == sign {
			n++
		}
	}
	return n
}

// draw shows every changed line whole, among a few that are kept.
func (d diff) draw(width int) (rows []ui.Line) {
	skipped := false
	for n, c := range d {
		near := d[max(n-contextLines, 0):min(n+contextLines+1, len(d))]
		if near.count(' ') == len(near) {
			skipped = len(rows) > 0
			continue
		} else if skipped {
			rows = append(rows, ui.Text("⋮", muted))
			skipped = false
		}
		style, background := muted, map[byte]ui.Color{'+': ui.Added, '-': ui.Removed}[c.sign]
		if c.sign != ' ' {
			style = ui.Style{}
		}
		line := strings.TrimSuffix(strings.TrimSuffix(c.line, "\n"), "\r")
		for _, row := range Marked(string(c.sign), style, ui.Text(line, style).Fold(max(width-2, 1))) {
			if c.sign != ' ' {
				row = row.On(background, max(width, row.Width()))
			}
			rows = append(rows, row)
		}
	}
	return rows
}
