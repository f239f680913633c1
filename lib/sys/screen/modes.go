package screen

import (
	"fmt"
	"slices"
)

const (
	modeInsert  = 4
	modeNewline = 20

	modeCursorKeys     = 1
	modeOrigin         = 6
	modeAutowrap       = 7
	modeCursor         = 25
	modeAlternate      = 47
	modeKeypad         = 66
	modeAlternateClear = 1047
	modeSaveCursor     = 1048
	modeAlternateSave  = 1049
)

// privateModes are the DEC modes that are only remembered, to be replayed and
// undone. A mode that is neither here nor in setPrivateMode is not forwarded.
var privateModes = [...]int{
	9, 1000, 1002, 1003, // what the mouse reports; the last one set counts
	modeAutowrap, modeCursor, modeCursorKeys,
	5,                      // reverse video
	12,                     // blinking cursor
	1004,                   // focus reports
	1005, 1015, 1006, 1016, // how the mouse reports
	1007, // the wheel sends arrow keys
	2004, // bracketed paste
	2026, // synchronized output
	2031, // colour scheme reports
}

// mouseModes has the bits of the first line of privateModes.
const mouseModes = 1<<4 - 1

func modeBit(n int) uint32 {
	if i := slices.Index(privateModes[:], n); i >= 0 {
		return 1 << i
	}
	return 0
}

func onByDefault(n int) bool { return n == modeAutowrap || n == modeCursor }

func isAlternateMode(n int) bool {
	return n == modeAlternate || n == modeAlternateClear || n == modeAlternateSave
}

func isPrivateMode(n int) bool {
	return modeBit(n) != 0 || isAlternateMode(n) || n == modeOrigin || n == modeKeypad || n == modeSaveCursor
}

// Mode reports whether a DEC private mode is on, such as 2004 for bracketed
// paste. 47, 1047 and 1049 all tell whether the alternate screen is shown.
func (s *Screen) Mode(n int) bool {
	switch {
	case n == modeOrigin:
		return s.cursor.origin
	case n == modeKeypad:
		return s.keypad
	case isAlternateMode(n):
		return s.alternateMode != 0
	}
	return (s.flipped&modeBit(n) != 0) != onByDefault(n)
}

func (s *Screen) ansiMode(n int) *bool {
	switch n {
	case modeInsert:
		return &s.insert
	case modeNewline:
		return &s.newline
	}
	return nil
}

// setModes reports whether the sequence can be forwarded whole. If it names an
// unknown mode, the known ones are forwarded singly.
func (s *Screen) setModes(c *csi) bool {
	on := c.final == 'h'
	prefix := ""
	known := make([]int, 0, maxParameters)
	for _, n := range c.values[:c.count] {
		if c.prefix != 0 && isPrivateMode(n) {
			s.setPrivateMode(n, on)
			prefix = "?"
			known = append(known, n)
		} else if mode := s.ansiMode(n); c.prefix == 0 && mode != nil {
			*mode = on
			known = append(known, n)
		}
	}
	if len(known) == c.count {
		return true
	}
	for _, n := range known {
		s.effects.Forward = fmt.Appendf(s.effects.Forward, "\x1b[%s%d%c", prefix, n, c.final)
	}
	return false
}

func (s *Screen) setPrivateMode(n int, on bool) {
	switch bit := modeBit(n); {
	case n == modeOrigin:
		s.cursor.origin = on
		s.moveTo(0, 0)
	case n == modeKeypad:
		s.keypad = on
	case n == modeSaveCursor && on:
		s.page.saved = s.cursor
	case n == modeSaveCursor:
		s.restoreCursor()
	case isAlternateMode(n) && on:
		s.enterAlternate(n)
	case isAlternateMode(n):
		s.leaveAlternate(n)
	case bit&mouseModes != 0 && on:
		// Those later in the table go, so that a replay ends with this one.
		s.flipped = s.flipped&^(mouseModes&^(bit-1)) | bit
	case bit&mouseModes != 0:
		s.flipped &^= mouseModes
	case on == onByDefault(n):
		s.flipped &^= bit
	default:
		s.flipped |= bit
	}
}

// enterAlternate always starts with a blank page, as tmux does.
func (s *Screen) enterAlternate(mode int) {
	if s.alternateMode != 0 {
		return
	}
	if mode == modeAlternateSave {
		s.main.saved = s.cursor
	}
	if s.alternate.lines == nil {
		s.alternate.resize(s.cols, s.rows, 0)
	}
	s.page, s.alternateMode = &s.alternate, mode
}

func (s *Screen) leaveAlternate(mode int) {
	s.alternate = page{lines: s.alternate.lines}
	s.alternate.clear()
	s.page, s.alternateMode = &s.main, 0
	if mode == modeAlternateSave {
		s.restoreCursor()
	}
}

// softReset is DECSTR.
func (s *Screen) softReset() {
	s.flipped &^= modeBit(modeAutowrap) | modeBit(modeCursor) | modeBit(modeCursorKeys)
	s.top = 0
	s.bottom = s.rows - 1
	s.insert = false
	s.keypad = false
	s.cursor, s.page.saved = cursor{col: s.cursor.col, row: s.cursor.row}, cursor{}
}

// A keyboard is one page's stack of flags for kitty's keyboard protocol.
type keyboard struct {
	flags [16]int
	depth int // flags[depth] is in force, and those above are zero
}

func (k *keyboard) push(flags int) {
	if k.depth < len(k.flags)-1 {
		k.depth++
	} else {
		copy(k.flags[1:], k.flags[2:])
	}
	k.flags[k.depth] = flags
}

func (k *keyboard) pop(n int) {
	clear(k.flags[max(k.depth+1-n, 0):])
	k.depth = max(k.depth-n, 0)
}

func (k *keyboard) set(flags, how int) {
	switch how {
	case 1:
		k.flags[k.depth] = flags
	case 2:
		k.flags[k.depth] |= flags
	case 3:
		k.flags[k.depth] &^= flags
	}
}
