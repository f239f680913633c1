package code

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"termlings/cmd/console/internal/ui"
	"termlings/lib/sys/text"
)

// A Diff is the changes to one file. A line whose place is 0 has no number.
type Diff struct {
	Path  string
	Hunks [][]text.Edit
}

// Compare returns the diff of two texts, whose first line has that number in the
// file, or 0 if that is not known.
func Compare(path, old, new string, first int) Diff {
	const context = 2
	edits := text.Diff(slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(new)))
	for i := range edits {
		edits[i].Old += first - 1
		edits[i].New += first - 1
		if first == 0 {
			edits[i].Old, edits[i].New = 0, 0
		}
	}
	return Diff{path, text.Hunks(edits, context)}
}

// Counts returns how many lines are added and removed, to follow a title.
func (d Diff) Counts() (counts ui.Line) {
	count := map[byte]int{}
	for _, edit := range slices.Concat(d.Hunks...) {
		count[edit.Sign]++
	}
	if count['+'] > 0 {
		counts = ui.Text(fmt.Sprintf(" +%d", count['+']), ui.Fg(ui.Good))
	}
	if count['-'] > 0 {
		counts = ui.Join(counts, ui.Text(fmt.Sprintf(" -%d", count['-']), ui.Fg(ui.Bad)))
	}
	return counts
}

var muted = ui.Fg(ui.Muted)

func numberOf(edit text.Edit) int {
	if edit.Sign == '-' {
		return edit.Old
	}
	return edit.New
}

// Draw shows every line whole.
func (d Diff) Draw(width int) (rows []ui.Line) {
	const narrowest = 24 // with numbers
	syntax, gutter := SyntaxOf(d.Path), 0
	for _, edit := range slices.Concat(d.Hunks...) {
		if n := numberOf(edit); n > 0 && width >= narrowest {
			gutter = max(gutter, len(strconv.Itoa(n))+1)
		}
	}
	for i, hunk := range d.Hunks {
		if i > 0 {
			rows = append(rows, ui.Text(fmt.Sprintf("%*s", max(gutter-1, 1), "⋮"), muted))
		}
		lines := make([]string, len(hunk))
		for n, edit := range hunk {
			lines[n] = ui.Plain(strings.TrimSuffix(strings.TrimSuffix(edit.Text, "\n"), "\r")).String()
		}
		changed := changedWords(hunk, lines)
		for n, edit := range hunk {
			rows = append(rows, drawEdit(edit, syntax.marked(lines[n], changed[n]), gutter, width)...)
		}
	}
	return rows
}

func drawEdit(edit text.Edit, line ui.Line, gutter, width int) []ui.Line {
	margin := ui.Plain(string(edit.Sign) + " ")
	if gutter > 0 {
		margin = ui.Join(ui.Text(fmt.Sprintf("%*d ", gutter-1, numberOf(edit)), muted), margin)
	}
	rows := ui.Indent(line.Fold(max(width-margin.Width(), 1)), margin, ui.Repeat(" ", margin.Width(), ui.Style{}))
	if background, isChange := map[byte]ui.Color{'+': ui.Added, '-': ui.Removed}[edit.Sign]; isChange {
		for i, row := range rows {
			rows[i] = row.On(background, max(width, row.Width()))
		}
	}
	return rows
}

// changedWords pairs each removed line with the one that takes its place, and says
// which of their bytes differ.
func changedWords(hunk []text.Edit, lines []string) [][]bool {
	changed := make([][]bool, len(hunk))
	run := func(from int, sign byte) (count int) {
		for from+count < len(hunk) && hunk[from+count].Sign == sign {
			count++
		}
		return count
	}
	for i := 0; i < len(hunk); {
		removed := run(i, '-')
		added := run(i+removed, '+')
		for n := i; n < i+min(removed, added); n++ {
			changed[n], changed[n+removed] = differing(lines[n], lines[n+removed])
		}
		i += max(removed+added, 1)
	}
	return changed
}

// differing marks nothing in lines that have little in common.
func differing(old, new string) (inOld, inNew []bool) {
	const longest = 1000
	if len(old) > longest || len(new) > longest {
		return nil, nil
	}
	kept := 0
	for _, edit := range text.Diff(words(old), words(new)) {
		marks := slices.Repeat([]bool{edit.Sign != ' '}, len(edit.Text))
		if edit.Sign != '+' {
			inOld = append(inOld, marks...)
		}
		if edit.Sign != '-' {
			inNew = append(inNew, marks...)
		}
		if edit.Sign == ' ' {
			kept += len(strings.TrimSpace(edit.Text))
		}
	}
	if 3*kept < min(len(strings.TrimSpace(old)), len(strings.TrimSpace(new))) {
		return nil, nil
	}
	return inOld, inNew
}

func words(line string) (all []string) {
	for line != "" {
		word := firstWord(line)
		all = append(all, word)
		line = line[len(word):]
	}
	return all
}
