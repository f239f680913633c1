package screen

import (
	"unicode/utf8"

	"termlings/lib/sys/text"
)

// maxCluster bounds the bytes in one cell; the longest emoji has 35.
const maxCluster = 48

// lineDrawing is the DEC Special Graphics set, from _ to ~.
var lineDrawing = [...]rune{
	' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼',
	'⎺', '⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

// printASCII prints a run of printable ASCII, a line's worth at a time.
func (s *Screen) printASCII(run []byte) {
	c := &s.cursor
	if drawing := c.drawing[c.charset]; drawing || s.insert {
		for _, b := range run {
			if drawing && b >= '_' {
				s.print(lineDrawing[b-'_'])
			} else {
				s.print(rune(b))
			}
		}
		return
	}
	for i := 0; !s.effects.Drew && i < len(run); i++ {
		s.effects.Drew = run[i] != ' '
	}
	s.last = rune(run[len(run)-1])
	s.adjacent = true
	for len(run) > 0 {
		if c.pendingWrap && s.Mode(modeAutowrap) {
			s.wrap()
		}
		n := min(len(run), s.cols-c.col)
		cells, pen := s.line().claim(c.col, c.col+n), c.pen
		for i, b := range run[:len(cells)] {
			cells[i].char = rune(b)
			cells[i].pen = pen
		}
		s.advance(n)
		run = run[n:]
	}
}

func (s *Screen) print(r rune) {
	width := s.characters.width(r)
	if (width == 0 || s.adjacent && r >= utf8.RuneSelf) && s.join(r, width) || width == 0 {
		return
	}
	s.last, s.adjacent = r, true
	s.effects.Drew = s.effects.Drew || r != ' '
	c := &s.cursor
	fits := c.col+width <= s.cols
	if (c.pendingWrap || !fits) && width <= s.cols && s.Mode(modeAutowrap) {
		s.wrap()
	} else if !fits {
		return
	}
	if s.insert {
		s.line().insert(c.col, width, 0)
	}
	s.put(cell{r, c.pen}, width)
}

// put writes at the cursor, where there must be room, and moves on.
func (s *Screen) put(c cell, width int) {
	cells := s.line().claim(s.cursor.col, s.cursor.col+width)
	cells[0] = c
	if width == 2 {
		cells[1] = cell{secondHalf, c.pen}
	}
	s.advance(width)
}

// join adds r to the character before the cursor if the two are read as one,
// and reports whether that dealt with r.
func (s *Screen) join(r rune, width int) bool {
	l := s.line()
	col := s.cursor.col - 1
	had := 1
	if s.cursor.pendingWrap {
		col++
	}
	if col < 0 {
		return false
	}
	if l.cells[col].char == secondHalf {
		col--
	}
	if col+1 < s.cols && l.cells[col+1].char == secondHalf {
		had = 2
	}
	base := l.cells[col]
	if width > 0 && base.char < firstCluster && !isEmojiPart(r) {
		return false
	}
	var buffer [maxCluster + utf8.UTFMax]byte
	cluster := utf8.AppendRune(s.characters.append(buffer[:0], base.char), r)
	character, needs := text.Next(string(cluster))
	switch {
	case len(character) < len(cluster):
		return false
	case len(cluster) > maxCluster || col+needs > s.cols:
		return true
	}
	s.characters.sweep(&s.main, &s.alternate)
	base.char = s.characters.number(cluster)
	s.effects.Drew = true
	if needs > had {
		s.cursor.col = col
		s.put(base, needs)
	} else {
		l.cells[col] = base
		l.used = max(l.used, col+1)
	}
	return true
}

// isEmojiPart covers the flag letters and skin tones, which take up room alone
// but may join a single character before them.
func isEmojiPart(r rune) bool { return r >= 0x1f1e6 && r <= 0x1f3ff }

// width is text.RuneWidth, whose table searches are too slow for every cell.
func (c *characters) width(r rune) int {
	known := &c.widths[uint(r)%uint(len(c.widths))]
	if known.char != r {
		known.char = r
		known.width = rune(text.RuneWidth(r))
	}
	return int(known.width)
}

func (s *Screen) line() *line { return s.page.lines[s.cursor.row] }

func (s *Screen) advance(n int) {
	c := &s.cursor
	c.pendingWrap = c.col+n >= s.cols
	c.col = min(c.col+n, s.cols-1)
}

func (s *Screen) wrap() {
	s.cursor.col = 0
	s.index()
}
