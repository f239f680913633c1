package runtimes

import (
	"strings"

	"termlings/lib/sys/screen"
)

// A Terminal says how to read a runtime's screen and type into it. The zero
// Terminal assumes nothing of the program.
type Terminal struct {
	// ReportsState means that it sends its state as OSC 7501 once it is ready, so
	// a screen that stays still before the first report shows a dialog.
	ReportsState bool
	// ComposerEmpty reports whether the screen shows the place where a prompt is
	// typed, with nothing in it. It is nil if that cannot be seen.
	ComposerEmpty func(*screen.Screen) bool
	// Submit is the key that sends the composer's text and answers no dialog.
	Submit string
	// Steers means that the key Steer hands the composer's text to the turn that is running.
	// SteerApproves means that it would also answer a prompt that opens at that moment.
	Steers, SteerApproves bool
	Steer                 string
	// Interrupt ends a turn. The runtime then reports "idle", and not "done".
	Interrupt string
	// LongestPaste is how many bytes it is known to take in one paste, or 0.
	LongestPaste int
	// Suspends means that on Ctrl-Z it stops itself, and waits for a shell.
	Suspends bool
}

// escapeKey is Esc in a form that cannot be taken for the start of a sequence.
const escapeKey = "\x1b[27u"

// ruledComposer recognises a composer of one line between two rules, which holds
// the prompt's glyph and at most a dimmed hint. Menus reuse the glyph, and a draft
// can start with a blank line or have the cursor at its start, so every part of
// this matters.
func ruledComposer(prompt string) func(*screen.Screen) bool {
	return func(s *screen.Screen) bool {
		const textColumn = 2
		cols, _ := s.Size()
		col, row, _ := s.Cursor()
		if col != textColumn || s.Cell(0, row).Text != prompt || !isRuled(s, row) {
			return false
		}
		for x := textColumn; x < cols; x++ {
			cell := s.Cell(x, row)
			drawnCursorOnHint := x == textColumn && cell.Style.Inverse && x+1 < cols && s.Cell(x+1, row).Style.Dim
			if strings.TrimSpace(cell.Text) != "" && !cell.Style.Dim && !drawnCursorOnHint {
				return false
			}
		}
		return true
	}
}

// bareComposer recognises a blank line between two rules, with the cursor at its start, less any padding.
func bareComposer(s *screen.Screen) bool {
	const mostPadding = 3
	col, row, _ := s.Cursor()
	return col <= mostPadding && s.Line(row) == "" && isRuled(s, row)
}

func isRuled(s *screen.Screen, row int) bool {
	return strings.HasPrefix(s.Line(row-1), "─") && strings.HasPrefix(s.Line(row+1), "─")
}
