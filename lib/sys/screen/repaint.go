package screen

import (
	"fmt"
	"slices"
)

// A painter writes the sequences that lead a terminal to a state.
type painter struct {
	*Screen
	out []byte
	pen pen // the one that out has selected
}

func (p *painter) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *painter) writeIf(due bool, sequence string) {
	if due {
		p.out = append(p.out, sequence...)
	}
}

func (p *painter) usePen(pen pen) {
	if pen != p.pen {
		p.out = pen.append(p.out)
		p.pen = pen
	}
}

// Repaint returns what brings a terminal of the same size, in its default modes,
// to this state. If the program has only used the alternate screen, what the
// terminal has on its main screen stays there.
func (s *Screen) Repaint() []byte {
	p := &painter{Screen: s, out: []byte("\x1b[0m")}
	p.setTabs()
	if s.alternateMode == 0 || !s.main.isUnused() {
		p.paint(&s.main)
		p.save(&s.main)
	}
	p.setKeyboard(s.main.keyboard)
	if s.alternateMode != 0 {
		if s.alternateMode == modeAlternateSave && !s.main.isUnused() {
			p.place(&s.main, s.main.saved, 0)
		}
		p.printf("\x1b[?%dh", s.alternateMode)
		p.unplace(s.main.saved)
		p.paint(&s.alternate)
		p.save(&s.alternate)
		p.setKeyboard(s.alternate.keyboard)
	}
	if s.hasRegion() {
		p.printf("\x1b[%d;%dr", s.top+1, s.bottom+1)
	}
	p.place(s.page, s.cursor, s.homeRow())
	p.setModes()
	if s.title != "" {
		p.printf("\x1b]2;%s\a", s.title)
	}
	return p.out
}

func (p *page) isUnused() bool {
	return p.saved == cursor{} && !slices.ContainsFunc(p.lines, func(l *line) bool { return l.end() > 0 })
}

func (s *Screen) hasRegion() bool { return s.top != 0 || s.bottom != s.rows-1 }

func (s *Screen) hasOwnTabs() bool {
	for col := 1; col < s.cols; col++ {
		if s.tabs[col] != (col%tabWidth == 0) {
			return true
		}
	}
	return false
}

func (p *painter) setTabs() {
	if p.hasOwnTabs() {
		p.writeTabs(func(col int) bool { return p.tabs[col] })
	}
}

func (p *painter) writeTabs(isStop func(col int) bool) {
	p.printf("\x1b7\x1b[3g")
	for col := 1; col < p.cols; col++ {
		if isStop(col) {
			p.printf("\x1b[%dG\x1bH", col+1)
		}
	}
	p.printf("\x1b8")
}

func (p *painter) paint(page *page) {
	p.usePen(pen{})
	p.printf("\x1b[H\x1b[2J")
	for row, l := range page.lines {
		lost := true
		for col, c := range l.cells[:l.end()] {
			if c.char == secondHalf {
				continue
			}
			// Terminals differ on the width of emoji, and neighbours must not join.
			emoji := c.char >= 0x1f000
			if lost || emoji {
				p.printf("\x1b[%d;%dH", row+1, col+1)
			}
			p.usePen(c.pen)
			p.out = p.characters.append(p.out, c.char)
			lost = emoji
		}
	}
}

func (p *painter) save(page *page) {
	if page.saved == (cursor{}) {
		return
	}
	p.place(page, page.saved, 0)
	p.printf("\x1b7")
	p.unplace(page.saved)
}

// place sets up c, given the screen row that the terminal counts from.
func (p *painter) place(page *page, c cursor, homeRow int) {
	p.writeIf(c.origin, "\x1b[?6h")
	cells, col := page.lines[c.row].cells, c.col
	if c.pendingWrap && cells[col].char == secondHalf {
		col--
	}
	p.printf("\x1b[%d;%dH", c.row-homeRow+1, col+1)
	if c.pendingWrap { // only printing the last cell again leads there
		p.usePen(cells[col].pen)
		p.out = p.characters.append(p.out, cells[col].char)
	}
	p.usePen(c.pen)
	p.writeIf(c.drawing[0], "\x1b(0")
	p.writeIf(c.drawing[1], "\x1b)0")
	p.writeIf(c.charset == 1, "\x0e")
}

// unplace takes back the origin mode and character sets of c.
func (p *painter) unplace(c cursor) {
	p.writeIf(c.origin, "\x1b[?6l")
	p.writeIf(c.drawing[0], "\x1b(B")
	p.writeIf(c.drawing[1], "\x1b)B")
	p.writeIf(c.charset == 1, "\x0f")
}

func (p *painter) setKeyboard(k keyboard) {
	if k.flags[0] != 0 {
		p.printf("\x1b[=%du", k.flags[0])
	}
	for _, flags := range k.flags[1 : k.depth+1] {
		p.printf("\x1b[>%du", flags)
	}
}

func (p *painter) setModes() {
	p.flipModes(p.flipped, false)
	p.writeIf(p.insert, "\x1b[4h")
	p.writeIf(p.newline, "\x1b[20h")
	p.writeIf(p.keypad, "\x1b=")
	if p.cursorShape != 0 {
		p.printf("\x1b[%d q", p.cursorShape)
	}
	if p.modifyOtherKeys != 0 {
		p.printf("\x1b[>4;%dm", p.modifyOtherKeys)
	}
}

func (p *painter) flipModes(which uint32, toDefault bool) {
	for i, n := range privateModes {
		if which&(1<<i) == 0 {
			continue
		}
		if onByDefault(n) == toDefault {
			p.printf("\x1b[?%dh", n)
		} else {
			p.printf("\x1b[?%dl", n)
		}
	}
}

// Undo returns what takes a terminal in this state back to its default modes.
// It does not depend on the cells, the pen, or the cursor's place or visibility.
func (s *Screen) Undo() []byte {
	p := painter{Screen: s, out: make([]byte, 0, 128)}
	c := s.cursor
	if s.alternateMode != 0 {
		p.resetKeyboard(s.alternate.keyboard)
		p.printf("\x1b[?%dl", s.alternateMode)
	}
	if s.alternateMode == modeAlternateSave {
		p.unplace(cursor{drawing: c.drawing, charset: c.charset}) // not every terminal restores these
		c = s.main.saved
	}
	p.resetKeyboard(s.main.keyboard)
	p.writeIf(s.hasRegion(), "\x1b7\x1b[r\x1b8") // alone, it would send the cursor home
	p.unplace(c)
	if s.hasOwnTabs() {
		p.writeTabs(func(col int) bool { return col%tabWidth == 0 })
	}
	p.writeIf(s.insert, "\x1b[4l")
	p.writeIf(s.newline, "\x1b[20l")
	p.writeIf(s.keypad, "\x1b>")
	p.writeIf(s.cursorShape != 0, "\x1b[0 q")
	p.writeIf(s.modifyOtherKeys != 0, "\x1b[>4m")
	for i, lasting := range oscResets {
		if s.touched&(1<<i) != 0 {
			p.printf("\x1b]%s\a", lasting.reset)
		}
	}
	p.flipModes(s.flipped|modeBit(modeCursor), true)
	return append(p.out, "\x1b[0m"...)
}

func (p *painter) resetKeyboard(k keyboard) {
	if k.depth > 0 {
		p.printf("\x1b[<%du", k.depth)
	}
	p.writeIf(k.flags[0] != 0, "\x1b[=0u")
}
