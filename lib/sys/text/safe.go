// Package text decodes, measures and defuses text that somebody else wrote.
package text

import (
	"strings"
	"unicode/utf8"
)

// Safe returns s in a form that a terminal only displays. Line feeds and tabs
// stay, CRLF becomes LF, and other controls turn into visible stand-ins.
func Safe(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hazardous) {
		return s
	}
	return strings.Map(func(r rune) rune {
		switch {
		case !hazardous(r):
			return r
		case r < ' ':
			return '\u2400' + r // the Control Pictures block is in ASCII order
		}
		return utf8.RuneError
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is [Safe] for places that hold one line: each run of white space
// becomes one space.
func Line(s string) string {
	return Safe(strings.Join(strings.Fields(s), " "))
}

// IsControl reports whether r is a C0 or C1 control other than LF and tab.
func IsControl(r rune) bool {
	return r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r <= 0x9f
}

// isBidiControl reports whether r reorders the text that follows it.
func isBidiControl(r rune) bool {
	return r >= 0x202a && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

func hazardous(r rune) bool { return IsControl(r) || isBidiControl(r) }

// Quote returns s as one word for a POSIX shell.
func Quote(s string) string {
	special := func(r rune) bool { return !isAlnum(r) && !strings.ContainsRune("_-+:,./@%", r) }
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

func isAlnum(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
}
