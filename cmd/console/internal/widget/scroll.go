package widget

import (
	"slices"

	"termlings/cmd/console/internal/ui"
)

// A Scroll shows the end of a growing list of items, each of some rows, and lets
// the user go back. It asks only for the items in view, so its cost does not
// grow with the list. While scrolled back it stays where it is.
type Scroll struct {
	back bool
	// The row at the top of the view, while scrolled back.
	item, row int
	pending   int // rows to move at the next Draw
	page      int
}

// Key reports whether the key scrolls: PgUp, PgDn, the wheel, Shift with Up or
// Down, and Ctrl-End.
func (s *Scroll) Key(name string) bool {
	switch name {
	case "pgup":
		s.By(-max(s.page-1, 1))
	case "pgdn":
		s.By(max(s.page-1, 1))
	case "wheelup", "shift+up":
		s.By(-3)
	case "wheeldown", "shift+down":
		s.By(3)
	case "ctrl+end":
		s.ToEnd()
	default:
		return false
	}
	return true
}

// By moves by some rows, back if negative.
func (s *Scroll) By(rows int) { s.pending += rows }

// ToEnd follows the end of the list again.
func (s *Scroll) ToEnd() { s.back, s.pending = false, 0 }

// Back reports whether there is more below the view.
func (s *Scroll) Back() bool { return s.back }

// AtStart reports whether the last Draw showed the first item, which is the time
// to load older ones.
func (s *Scroll) AtStart() bool { return s.item == 0 }

// Prepended keeps the view still when n items have been put before the first.
func (s *Scroll) Prepended(n int) { s.item += n }

// Draw returns at most height rows of count items. It may ask for an item twice.
func (s *Scroll) Draw(count, height int, rows func(item int) []ui.Line) (lines []ui.Line) {
	s.page = height
	if count == 0 || height <= 0 {
		return nil
	}
	toLastPage := func() {
		s.item, s.row = count-1, len(rows(count-1))
		s.move(-height, count, rows)
	}
	if !s.back || s.item >= count {
		toLastPage()
	}
	s.move(s.pending, count, rows)
	s.pending = 0
	from := func() (lines []ui.Line) {
		for item, skip := s.item, s.row; item < count && len(lines) <= height; item, skip = item+1, 0 {
			all := rows(item)
			all = all[min(skip, len(all)):]
			lines = append(lines, all[:min(len(all), height+1)]...)
		}
		return lines
	}
	lines = from()
	s.back = len(lines) > height
	if len(lines) < height && s.item+s.row > 0 {
		toLastPage()
		lines = from()
	}
	return slices.Clip(lines[:min(len(lines), height)])
}

func (s *Scroll) move(by, count int, rows func(int) []ui.Line) {
	for s.row += by; s.row < 0 && s.item > 0; s.row += len(rows(s.item)) {
		s.item--
	}
	for s.row = max(s.row, 0); s.item < count-1 && s.row > 0 && s.row >= len(rows(s.item)); s.item++ {
		s.row -= len(rows(s.item))
	}
}
