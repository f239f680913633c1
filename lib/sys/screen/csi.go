package screen

import "fmt"

const (
	maxParameters = 64
	maxValue      = 1<<16 - 1
)

// A csi is a parsed control sequence.
type csi struct {
	prefix, intermediate, final byte
	values                      [maxParameters]int
	count                       int
	afterColon                  uint64 // a bit for each value that belongs to the one before
}

// parse reads what follows ESC [ and reports whether it is well formed.
func (c *csi) parse(body []byte) bool {
	c.final = body[len(body)-1]
	body = body[:len(body)-1]
	c.prefix = 0
	c.intermediate = 0
	c.count = 1
	c.afterColon = 0
	c.values[0] = 0
	if len(body) > 0 && body[0] >= '<' {
		c.prefix, body = body[0], body[1:]
	}
	if end := len(body) - 1; end >= 0 && body[end] < '0' {
		c.intermediate, body = body[end], body[:end]
	}
	for _, b := range body {
		switch {
		case b >= '0' && b <= '9':
			c.values[c.count-1] = min(c.values[c.count-1]*10+int(b-'0'), maxValue)
		case (b == ';' || b == ':') && c.count < maxParameters:
			if b == ':' {
				c.afterColon |= 1 << c.count
			}
			c.values[c.count] = 0
			c.count++
		default:
			return false
		}
	}
	return c.afterColon == 0 || c.final == 'm'
}

// value returns a parameter, or fallback for one that is missing or zero.
func (c *csi) value(i, fallback int) int {
	if i < c.count && c.values[i] != 0 {
		return c.values[i]
	}
	return fallback
}

// doCSI carries out a control sequence and reports whether to forward it. Only
// what is known to draw or to set a mode is forwarded, so no query can be.
func (s *Screen) doCSI(c *csi) bool {
	if c.prefix == 0 && c.intermediate == 0 {
		if c.final == 'm' {
			s.cursor.pen.apply(c)
			return true
		}
		if s.move(c) || s.edit(c) {
			return true
		}
	}
	if s.configure(c) {
		return true
	}
	s.answer(c)
	return false
}

func (s *Screen) move(c *csi) bool {
	col := s.cursor.col
	row := s.cursor.row
	n := c.value(0, 1)
	switch c.final {
	case 'A':
		s.moveDown(col, -n)
	case 'B', 'e':
		s.moveDown(col, n)
	case 'C', 'a':
		s.moveTo(col+n, row)
	case 'D':
		s.moveTo(col-n, row)
	case 'E':
		s.moveDown(0, n)
	case 'F':
		s.moveDown(0, -n)
	case 'G', '`':
		s.moveTo(n-1, row)
	case 'H', 'f':
		s.moveTo(c.value(1, 1)-1, s.homeRow()+n-1)
	case 'd':
		s.moveTo(col, s.homeRow()+n-1)
	case 'I':
		s.tab(n, 1)
	case 'Z':
		s.tab(n, -1)
	case 'r':
		s.setRegion(n-1, c.value(1, s.rows)-1)
	case 's':
		s.page.saved = s.cursor
	case 'u':
		s.restoreCursor()
	default:
		return false
	}
	return true
}

func (s *Screen) edit(c *csi) bool {
	col := s.cursor.col
	row := s.cursor.row
	background := s.cursor.pen.background
	n := c.value(0, 1)
	switch c.final {
	case 'J':
		s.eraseScreen(c.values[0])
	case 'K':
		s.eraseLine(c.values[0])
	case '@':
		s.line().insert(col, n, background)
		s.moveTo(col, row)
	case 'P':
		s.line().delete(col, n, background)
		s.moveTo(col, row)
	case 'X':
		s.line().erase(col, min(col+n, s.cols), background)
		s.moveTo(col, row)
	case 'L', 'M':
		if row < s.top || row > s.bottom {
			break
		}
		s.moveTo(0, row)
		if c.final == 'L' {
			s.scrollDown(row, n)
		} else {
			s.scrollUp(row, n)
		}
	case 'S':
		s.scrollUp(s.top, n)
	case 'T':
		if c.count > 1 { // asks for mouse highlighting
			return false
		}
		s.scrollDown(s.top, n)
	case 'b':
		for range min(n, s.cols) { // programs repeat within a line, and tmux allows no more
			if s.last != 0 {
				s.print(s.last)
			}
		}
	default:
		return false
	}
	return true
}

// kind names a sequence by its prefix, intermediate and final bytes.
type kind struct{ prefix, intermediate, final byte }

func (c *csi) kind() kind { return kind{c.prefix, c.intermediate, c.final} }

func (s *Screen) configure(c *csi) bool {
	const pushTitle, popTitle, otherKeys = 22, 23, 4
	first := c.values[0]
	switch c.kind() {
	case kind{0, 0, 'h'}, kind{0, 0, 'l'}, kind{'?', 0, 'h'}, kind{'?', 0, 'l'}:
		return s.setModes(c)
	case kind{0, 0, 'g'}:
		if first == 0 {
			s.tabs[s.cursor.col] = false
		} else if first == 3 {
			clear(s.tabs[:])
		}
	case kind{0, 0, 't'}:
		return first == pushTitle || first == popTitle
	case kind{0, ' ', 'q'}:
		s.cursorShape = first
	case kind{0, '!', 'p'}:
		s.softReset()
	case kind{'>', 0, 'm'}, kind{'>', 0, 'n'}:
		if first != otherKeys && (first != 0 || c.count > 1) {
			return false
		}
		s.modifyOtherKeys = c.value(1, 0)
	case kind{'>', 0, 'u'}:
		s.page.keyboard.push(first)
	case kind{'<', 0, 'u'}:
		s.page.keyboard.pop(c.value(0, 1))
	case kind{'=', 0, 'u'}:
		s.page.keyboard.set(first, c.value(1, 1))
	default:
		return false
	}
	return true
}

// answer replies to the queries that a program may wait for.
func (s *Screen) answer(c *csi) {
	reply := func(format string, args ...any) {
		s.effects.Reply = fmt.Appendf(s.effects.Reply, "\x1b["+format, args...)
	}
	row, col := s.cursor.row-s.homeRow()+1, s.cursor.col+1
	switch k, first := c.kind(), c.values[0]; {
	case k == kind{0, 0, 'c'} && first == 0:
		reply("?62;22c") // a VT220 with colour
	case k == kind{'>', 0, 'c'} && first == 0:
		reply(">1;10;0c")
	case k == kind{0, 0, 'n'} && first == 5:
		reply("0n")
	case k == kind{0, 0, 'n'} && first == 6:
		reply("%d;%dR", row, col)
	case k == kind{'?', 0, 'n'} && first == 6:
		reply("?%d;%dR", row, col)
	case k == kind{0, 0, 't'} && first == 18:
		reply("8;%d;%dt", s.rows, s.cols)
	case k == kind{'?', '$', 'p'}:
		reply("?%d;%d$y", first, modeStatus(isPrivateMode(first), s.Mode(first)))
	case k == kind{0, '$', 'p'}:
		mode := s.ansiMode(first)
		reply("%d;%d$y", first, modeStatus(mode != nil, mode != nil && *mode))
	}
}

// modeStatus is the value that answers DECRQM.
func modeStatus(known, on bool) int {
	switch {
	case !known:
		return 0
	case on:
		return 1
	}
	return 2
}
