package code

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/text"
)

// A patch is the text of a unified diff, being drawn.
type patch struct {
	width   int
	rows    []ui.Line
	file    Diff
	remarks []string // about the file, such as its new mode
	// The numbers of the hunk's next lines, and how many it still has.
	old, new, oldLeft, newLeft int
}

// Patch draws the lines of a unified diff. It takes the loose ones that models write,
// and leaves out only the headers that a file's heading stands for.
func Patch(lines []string, width int) []ui.Line {
	p := patch{width: width}
	for i, line := range lines {
		inHunk := p.oldLeft > 0 || p.newLeft > 0
		switch {
		case strings.HasPrefix(line, "diff --git "):
			p.flush()
			p.file.Path = gitName(strings.TrimPrefix(line, "diff --git "))
		case !inHunk && strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ "):
			if p.file.Hunks != nil {
				p.flush()
			}
			p.name(line[len("--- "):], "a/")
		case !inHunk && strings.HasPrefix(line, "+++ ") && i > 0 && strings.HasPrefix(lines[i-1], "--- "):
			p.name(line[len("+++ "):], "b/")
		case strings.HasPrefix(line, "@@"):
			p.beginHunk(line)
		case p.file.Path != "" && p.file.Hunks == nil && line != "" && !strings.Contains("+- ", line[:1]), strings.HasPrefix(line, `\ `):
			p.remarks = append(p.remarks, strings.TrimPrefix(line, `\ `))
		default:
			p.add(line)
		}
	}
	p.flush()
	return p.rows
}

// gitName returns the second of "a/NAME b/NAME".
func gitName(names string) string {
	_, name, _ := strings.Cut(names, " b/")
	return cmp.Or(name, names)
}

func (p *patch) name(header, side string) {
	if name, _, _ := strings.Cut(header, "\t"); name != "/dev/null" {
		p.file.Path = strings.TrimPrefix(name, side)
	}
}

func (p *patch) beginHunk(header string) {
	extent := func(sign string) (first, count int) {
		_, rest, _ := strings.Cut(header, " "+sign)
		count = 1
		if n, _ := fmt.Sscanf(rest, "%d,%d", &first, &count); n == 0 || first < 0 || first > math.MaxInt32 {
			return 0, 0
		}
		return first, count
	}
	p.old, p.oldLeft = extent("-")
	p.new, p.newLeft = extent("+")
	p.file.Hunks = append(p.file.Hunks, nil)
}

func (p *patch) add(line string) {
	edit := text.Edit{Sign: ' ', Text: line, Old: p.old, New: p.new}
	if line != "" && strings.Contains("+- ", line[:1]) {
		edit.Sign, edit.Text = line[0], line[1:]
	}
	if edit.Sign != '+' && p.old > 0 {
		p.old++
		p.oldLeft--
	}
	if edit.Sign != '-' && p.new > 0 {
		p.new++
		p.newLeft--
	}
	if p.file.Hunks == nil {
		p.file.Hunks = append(p.file.Hunks, nil)
	}
	last := &p.file.Hunks[len(p.file.Hunks)-1]
	*last = append(*last, edit)
}

// flush draws the file so far, and begins another.
func (p *patch) flush() {
	var heading ui.Line
	if p.file.Path != "" {
		heading = ui.Join(ui.Text(p.file.Path, ui.Bold(ui.Default)), p.file.Counts())
	}
	for _, remark := range slices.Compact(p.remarks) {
		heading = ui.Join(heading, ui.Text("  "+remark, muted))
	}
	if heading != nil && p.rows != nil {
		p.rows = append(p.rows, nil)
	}
	if heading != nil {
		p.rows = append(p.rows, heading.Wrap(p.width)...)
	}
	*p = patch{width: p.width, rows: append(p.rows, p.file.Draw(p.width)...)}
}
