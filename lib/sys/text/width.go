package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

//go:generate go run tables_gen.go /usr/share/unicode

const (
	zeroWidthJoiner = 0x200d
	emojiSelector   = 0xfe0f
)

// RuneWidth returns the terminal cells that r takes alone: 0, 1 or 2.
func RuneWidth(r rune) int {
	switch {
	case r < ' ' || r >= 0x7f && r < 0xa0:
		return 0
	case r < 0x300:
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf), r >= 0x1160 && r <= 0x11ff:
		return 0
	case unicode.Is(wide, r):
		return 2
	}
	return 1
}

// Next returns the first character of s as a reader sees it, with its accents,
// joined emoji, skin tone or second half of a flag, and its width in cells.
func Next(s string) (character string, cells int) {
	first, end := utf8.DecodeRuneInString(s)
	if end == 0 {
		return "", 0
	}
	cells = RuneWidth(first)
	for previous, count := first, 1; end < len(s) && s[end] >= utf8.RuneSelf && first >= ' '; count++ {
		r, size := utf8.DecodeRuneInString(s[end:])
		emoji := unicode.Is(pictographic, first)
		switch {
		case r == emojiSelector && (emoji || strings.ContainsRune("#*0123456789", first)),
			isSkinTone(r) && emoji,
			isRegional(r) && isRegional(first) && count == 1,
			previous == zeroWidthJoiner && emoji && unicode.Is(pictographic, r):
			cells = 2
		case r >= 0x300 && RuneWidth(r) == 0:
		default:
			return s[:end], cells
		}
		previous, end = r, end+size
	}
	return s[:end], cells
}

func isSkinTone(r rune) bool { return r >= 0x1f3fb && r <= 0x1f3ff }
func isRegional(r rune) bool { return r >= 0x1f1e6 && r <= 0x1f1ff }

// Width returns the terminal cells that one line of text takes.
func Width(s string) int {
	total := 0
	for s != "" {
		character, cells := Next(s)
		total = total + cells
		s = s[len(character):]
	}
	return total
}

// Cut shortens s to at most width cells, between whole characters, and marks a
// cut with an ellipsis.
func Cut(s string, width int) string {
	if width <= 0 {
		return ""
	}
	keep := 0
	for at, used := 0, 0; at < len(s); {
		character, cells := Next(s[at:])
		at = at + len(character)
		used = used + cells
		if used > width {
			return s[:keep] + "…"
		}
		if used < width {
			keep = at
		}
	}
	return s
}

// Pad adds spaces after s until it takes width cells.
func Pad(s string, width int) string {
	return s + strings.Repeat(" ", max(width-Width(s), 0))
}
