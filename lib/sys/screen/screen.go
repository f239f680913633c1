// Package screen keeps a model of a terminal's screen from a program's output.
//
// It follows xterm, has no scrollback, and uses a fixed amount of memory
// whatever it is fed.
package screen

import "strings"

const (
	maxSize  = 1000 // columns or rows
	tabWidth = 8
)

// A Screen is one terminal. It is not safe for concurrent use.
type Screen struct {
	cols, rows int
	settings
	cursor          cursor
	main, alternate page
	page            *page // the one that is shown
	alternateMode   int   // the mode that switched to it, or 0
	tabs            [maxSize]bool
	title           string
	touched         uint8 // a bit for each of oscResets that is due

	characters characters
	last       rune // what was printed last, for REP
	adjacent   bool // nothing but text has come since then
	parser     parser
	effects    Effects
}

// settings are the modes that both pages share.
type settings struct {
	flipped         uint32 // a bit for each of privateModes that is not at its default
	top, bottom     int    // the scroll region, inclusive
	insert, newline bool
	keypad          bool
	cursorShape     int
	modifyOtherKeys int
}

// A cursor is everything that DECSC saves.
type cursor struct {
	col, row int
	// pendingWrap means that the last column has just been written.
	pendingWrap bool
	pen         pen
	origin      bool
	drawing     [2]bool // whether G0 and G1 are the line-drawing set
	charset     int     // which of them is in use
}

// A page is the main or the alternate screen.
type page struct {
	lines    []*line
	saved    cursor
	keyboard keyboard
}

// Effects are what a piece of output asks for besides changing the screen.
type Effects struct {
	// Reply holds the answers to the program's queries, in the order asked.
	Reply []byte
	// Forward is the output for a real terminal: whole characters and
	// sequences, without any that could make it answer. Sequences that the
	// model does not know, images among them, are left out for that reason.
	Forward []byte
	// Reports are the program's status reports, in order.
	Reports []Report
	// Drew is whether anything but spaces was printed.
	Drew bool
}

// ReportStart begins each [Report] in a program's output.
const ReportStart = "\x1b]7501;"

// A Report is one message of the Program Status Protocol (OSC 7501). Message is
// decoded, and may hold any characters.
type Report struct{ State, Kind, ID, Message string }

// A Cell is one position on the screen. Text is a space in a blank cell, and
// empty in the second half of a wide character.
type Cell struct {
	Text  string
	Style Style
}

// New returns a blank screen. Each size is brought within 1 to 1000.
func New(cols, rows int) *Screen {
	s := &Screen{cols: clamp(cols, 1, maxSize), rows: clamp(rows, 1, maxSize)}
	s.main.resize(s.cols, s.rows, 0)
	s.reset()
	return s
}

func (s *Screen) reset() {
	s.settings, s.cursor = settings{bottom: s.rows - 1}, cursor{}
	s.main, s.alternate = page{lines: s.main.lines}, page{lines: s.alternate.lines}
	s.page = &s.main
	s.alternateMode = 0
	s.last = 0
	s.main.clear()
	s.alternate.clear()
	for col := range s.tabs {
		s.tabs[col] = col%tabWidth == 0
	}
}

// Resize changes the size. Lines are cut, not wrapped again, and rows go from
// the top if the cursor's would otherwise be lost.
func (s *Screen) Resize(cols, rows int) {
	cols = clamp(cols, 1, maxSize)
	rows = clamp(rows, 1, maxSize)
	if cols == s.cols && rows == s.rows {
		return
	}
	for _, p := range []*page{&s.main, &s.alternate} {
		if p == s.page {
			s.cursor.fit(cols, rows, p.resize(cols, rows, s.cursor.row))
		} else if p.lines != nil {
			p.resize(cols, rows, p.saved.row)
		}
	}
	s.cols = cols
	s.rows = rows
	s.top = 0
	s.bottom = rows - 1
}

// resize keeps row keep on the page, and returns how many went from the top.
func (p *page) resize(cols, rows, keep int) (dropped int) {
	dropped = max(keep-rows+1, 0)
	lines := make([]*line, rows)
	copy(lines, p.lines[dropped:])
	for i := range lines {
		if lines[i] == nil {
			lines[i] = new(line)
		}
		lines[i].resize(cols)
	}
	p.lines = lines
	p.saved.fit(cols, rows, dropped)
	return dropped
}

func (p *page) clear() {
	for _, l := range p.lines {
		l.erase(0, len(l.cells), 0)
	}
}

func (c *cursor) fit(cols, rows, dropped int) {
	if c.pendingWrap {
		c.col++
	}
	c.pendingWrap = c.pendingWrap && c.col >= cols
	c.col = min(c.col, cols-1)
	c.row = clamp(c.row-dropped, 0, rows-1)
}

// Size returns the size in cells.
func (s *Screen) Size() (cols, rows int) { return s.cols, s.rows }

// Cursor returns where the cursor is, counting from 0.
func (s *Screen) Cursor() (col, row int, visible bool) {
	return s.cursor.col, s.cursor.row, s.Mode(modeCursor)
}

// Title returns the window title, which holds no control characters.
func (s *Screen) Title() string { return s.title }

// Cell returns one cell, or the zero Cell for a place off the screen.
func (s *Screen) Cell(col, row int) Cell {
	if col < 0 || col >= s.cols || row < 0 || row >= s.rows {
		return Cell{}
	}
	c := s.page.lines[row].cells[col]
	return Cell{string(s.characters.append(nil, c.char)), c.pen.style()}
}

// Line returns the text of a row without trailing blanks, or "" for a row off
// the screen.
func (s *Screen) Line(row int) string {
	if row < 0 || row >= s.rows {
		return ""
	}
	l := s.page.lines[row]
	text := make([]byte, 0, l.used)
	for _, c := range l.cells[:l.used] {
		text = s.characters.append(text, c.char)
	}
	return strings.TrimRight(string(text), " ")
}

// Text returns the rows down to the last that has text, each ending in a newline.
func (s *Screen) Text() string {
	var text strings.Builder
	end := 0
	for row := range s.rows {
		line := s.Line(row)
		text.WriteString(line + "\n")
		if line != "" {
			end = text.Len()
		}
	}
	return text.String()[:end]
}

func clamp(n, low, high int) int { return max(low, min(n, high)) }
