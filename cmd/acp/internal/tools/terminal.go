package tools

import (
	"io"
	"slices"
	"strings"

	"termlings/lib/sys/screen"
)

// The size of a task's terminal.
const terminalCols, terminalRows = 120, 40

// A terminal turns what a program draws into text. Its model is taller than the
// program's screen, so that lines can be saved before they scroll away.
type terminal struct {
	screen *screen.Screen
	seen   []string // the rows as they were last given out
}

const terminalPiece, modelRows = 128, 400

func newTerminal() *terminal { return &terminal{screen: screen.New(terminalCols, modelRows)} }

func (t *terminal) fullScreen() bool { return t.screen.Mode(1049) }

// feed takes output, and writes the rows that have left the screen to scrolled.
func (t *terminal) feed(p []byte, scrolled io.Writer) (answers []byte) {
	for piece := range slices.Chunk(p, terminalPiece) {
		answers = append(answers, t.screen.Feed(piece).Reply...)
		_, row, _ := t.screen.Cursor()
		if row+terminalPiece < modelRows || t.fullScreen() {
			continue
		}
		gone := row + 1 - terminalRows
		rows := t.rows()
		io.WriteString(scrolled, t.unseen(rows[:min(gone, len(rows))]))
		t.seen = t.seen[min(gone, len(t.seen)):]
		t.screen.Resize(terminalCols, terminalRows)
		t.screen.Resize(terminalCols, modelRows)
	}
	return answers
}

func (t *terminal) rows() []string { return slices.Collect(strings.Lines(t.screen.Text())) }

// unseen joins rows from the first that has changed.
func (t *terminal) unseen(rows []string) string {
	same := 0
	for same < min(len(rows), len(t.seen)) && rows[same] == t.seen[same] {
		same++
	}
	return strings.Join(rows[same:], "")
}

// changed returns what is new, which of a full-screen program is all that it shows.
func (t *terminal) changed() string {
	if t.fullScreen() {
		return t.screen.Text()
	}
	return t.unseen(t.rows())
}

// flush writes what is new, which then counts as seen.
func (t *terminal) flush(to io.Writer) {
	io.WriteString(to, t.changed())
	if !t.fullScreen() {
		t.seen = t.rows()
	}
}

// render returns output as a terminal shows it.
func render(output []byte) string {
	var text strings.Builder
	t := newTerminal()
	t.feed(output, &text)
	t.flush(&text)
	return text.String()
}
