package host

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"termlings/lib/sys/pattern"
	"termlings/lib/sys/screen"
)

const asking pattern.Regexp = `(?i)\by(es)?/no?\b|\b(key|password|passphrase|token|code)\b[^:]*:$`

// takesLines reports whether a program that tells nothing of its state can be seen to want a line
// of any text: it is silent or shows a bare prompt. On any other screen, text might answer a
// dialog. Canonical says that the terminal hands over whole lines, and typed is the latest mail.
func takesLines(s *screen.Screen, canonical bool, typed string) bool {
	const alternateScreen = 1049
	cols, rows := s.Size()
	col, row, visible := s.Cursor()
	if !visible || s.Mode(alternateScreen) {
		return false
	}
	for x := col; x < cols; x++ {
		if strings.TrimSpace(s.Cell(x, row).Text) != "" {
			return false
		}
	}
	for y := row + 1; y < rows; y++ {
		if s.Line(y) != "" {
			return false
		}
	}
	line := strings.TrimSpace(s.Line(row))
	// The kernel stops echoing a long text anywhere, if the terminal is not read fast enough.
	const telling = 16
	if last := cmp.Or(line, s.Line(row-1)); canonical && strings.Contains(typed, last[max(len(last)-telling, 0):]) {
		return true
	}
	if asking.Compiled().MatchString(line) || asking.Compiled().MatchString(s.Line(row-1)) {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(line)
	return line == "" && canonical || strings.ContainsRune(">$#%❯›", last) && !strings.Contains(line, "?")
}

// asksIn reports whether output holds a question, other than in the echo of typed. The
// answer is not echoed if it was typed ahead, so more may follow on the question's line.
func asksIn(output, typed string) bool {
	const longest = 4 << 10 // a first dialog comes in no flood
	for line := range strings.Lines(output[:min(len(output), longest)]) {
		label, _, hasColon := strings.Cut(line, ":")
		awaitsValue := strings.HasSuffix(strings.TrimRight(line, " "), ":") || hasColon && asking.Compiled().MatchString(label+":")
		asks := awaitsValue || strings.Contains(line, "?") || asking.Compiled().MatchString(line)
		if asks && !strings.Contains(typed, strings.TrimSpace(line)) {
			return true
		}
	}
	return false
}
