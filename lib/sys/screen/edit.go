package screen

import "slices"

// moveTo takes screen coordinates. In origin mode it stays in the region.
func (s *Screen) moveTo(col, row int) {
	c := &s.cursor
	if c.origin {
		row = clamp(row, s.top, s.bottom)
	}
	c.col = clamp(col, 0, s.cols-1)
	c.row = clamp(row, 0, s.rows-1)
	c.pendingWrap = false
}

// homeRow is the row that the program calls the first.
func (s *Screen) homeRow() int {
	if s.cursor.origin {
		return s.top
	}
	return 0
}

// moveDown stops at a margin that lies in the way. A negative n moves up.
func (s *Screen) moveDown(col, n int) {
	row := s.cursor.row + n
	if s.cursor.row >= s.top {
		row = max(row, s.top)
	}
	if s.cursor.row <= s.bottom {
		row = min(row, s.bottom)
	}
	s.moveTo(col, row)
}

// tab moves over n tab stops in the given direction, 1 or -1.
func (s *Screen) tab(n, direction int) {
	col := s.cursor.col
	for n > 0 && col+direction >= 0 && col+direction < s.cols {
		col += direction
		if s.tabs[col] {
			n--
		}
	}
	if col != s.cursor.col {
		s.moveTo(col, s.cursor.row)
	}
}

func (s *Screen) index() {
	c := &s.cursor
	c.pendingWrap = false
	if c.row == s.bottom {
		s.scrollUp(s.top, 1)
	} else if c.row < s.rows-1 {
		c.row++
	}
}

func (s *Screen) reverseIndex() {
	if s.cursor.row == s.top {
		s.scrollDown(s.top, 1)
	}
	s.moveDown(s.cursor.col, -1)
}

// scrollUp moves the rows from top to the bottom margin. Lines that leave come
// back blank at the other end, so nothing is allocated.
func (s *Screen) scrollUp(top, n int) {
	lines := s.page.lines[top : s.bottom+1]
	n = min(n, len(lines))
	s.eraseRows(top, top+n)
	rotate(lines, n)
}

func (s *Screen) scrollDown(top, n int) {
	lines := s.page.lines[top : s.bottom+1]
	n = min(n, len(lines))
	rotate(lines, len(lines)-n)
	s.eraseRows(top, top+n)
}

// rotate moves the first n lines to the end.
func rotate(lines []*line, n int) {
	if n == 1 {
		first := lines[0]
		lines[copy(lines, lines[1:])] = first
		return
	}
	slices.Reverse(lines[:n])
	slices.Reverse(lines[n:])
	slices.Reverse(lines)
}

func (s *Screen) eraseRows(from, to int) {
	for _, l := range s.page.lines[from:to] {
		l.erase(0, s.cols, s.cursor.pen.background)
	}
}

// The parts that ED and EL erase.
const (
	toEnd = iota
	toStart
	whole
)

func (s *Screen) eraseLine(part int) {
	c := &s.cursor
	switch {
	case part == toEnd && !c.pendingWrap: // as in tmux, a full line keeps its last character
		s.line().erase(c.col, s.cols, c.pen.background)
	case part == toStart:
		s.line().erase(0, c.col+1, c.pen.background)
	case part == whole:
		s.line().erase(0, s.cols, c.pen.background)
	}
}

func (s *Screen) eraseScreen(part int) {
	s.eraseLine(part)
	if part == toEnd || part == whole {
		s.eraseRows(s.cursor.row+1, s.rows)
	}
	if part == toStart || part == whole {
		s.eraseRows(0, s.cursor.row)
	}
}

func (s *Screen) setRegion(top, bottom int) {
	bottom = min(bottom, s.rows-1)
	if top < bottom {
		s.top, s.bottom = top, bottom
		s.moveTo(0, 0)
	}
}

func (s *Screen) restoreCursor() {
	s.cursor = s.page.saved
	if s.cursor.origin {
		s.cursor.row = clamp(s.cursor.row, s.top, s.bottom)
	}
}
