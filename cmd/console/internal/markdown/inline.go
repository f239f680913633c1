package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"termlings/cmd/console/internal/ui"
)

// reach is how far a closing mark is looked for, which keeps the work linear.
const reach = 2000

// inline styles code, emphasis and links. A mark that is not closed is text.
func inline(s string, style ui.Style) (line ui.Line) {
	plainFrom := 0
	for i := 0; i < len(s); {
		styled, size := span(s, i, style)
		if styled != nil {
			line = append(append(line, ui.Text(s[plainFrom:i], style)...), styled...)
			plainFrom = i + size
		}
		i += size
	}
	return append(line, ui.Text(s[plainFrom:], style)...)
}

// span returns the styled text that starts at i, or nil, and the bytes to pass.
func span(s string, i int, style ui.Style) (styled ui.Line, size int) {
	rest := s[i:min(len(s), i+reach)]
	switch rest[0] {
	case '\\':
		if len(rest) > 1 && strings.ContainsRune("\\`*_~[]|#", rune(rest[1])) {
			return ui.Text(rest[1:2], style), 2
		}
	case '`':
		mark := run(rest)
		code, _, closed := strings.Cut(rest[len(mark):], mark)
		style.Fg = ui.Code
		if closed {
			return ui.Text(code, style), len(code) + 2*len(mark)
		}
		return nil, len(mark)
	case '[':
		// The address is always shown: a label can claim anything.
		label, after, isLink := strings.Cut(rest[1:], "](")
		if address, _, closed := strings.Cut(after, ")"); isLink && closed && !strings.ContainsAny(label, "[]") {
			style.Underline = true
			if label == address {
				return ui.Text(address, style), len(label+address) + 4
			}
			return ui.Join(inline(label, style), ui.Text(" ("+address+")", ui.Fg(ui.Muted))), len(label+address) + 4
		}
	case '*', '_', '~':
		before, _ := utf8.DecodeLastRuneInString(s[:i])
		return emphasis(rest, before, style)
	}
	return nil, 1
}

func run(s string) string { return s[:len(s)-len(strings.TrimLeft(s, s[:1]))] }

// emphasis leaves snake_case and 2*3*4 alone.
func emphasis(s string, before rune, style ui.Style) (ui.Line, int) {
	mark := run(s)
	inWord := func(r rune) bool { return r < 0x2e80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	body := s[len(mark):]
	if len(mark) > 3 || mark[0] == '~' && len(mark) != 2 || inWord(before) || strings.HasPrefix(body, " ") {
		return nil, len(mark)
	}
	const mostTries = 50
	for end, tries := 1, 0; end < len(body) && tries < mostTries; end, tries = end+1, tries+1 {
		next := strings.IndexByte(body[end:], mark[0])
		if next < 0 {
			break
		}
		end += next
		closing := run(body[end:])
		after, _ := utf8.DecodeRuneInString(body[end+len(closing):])
		if body[end-1] == ' ' || inWord(after) || closing != mark && len(closing) != 3 {
			end += len(closing) - 1
			continue
		}
		end += len(closing) - len(mark)
		if mark[0] == '~' {
			style.Strike = true
		} else {
			style.Bold = style.Bold || len(mark) >= 2
			style.Italic = style.Italic || len(mark) != 2
		}
		return inline(body[:end], style), end + 2*len(mark)
	}
	return nil, len(mark)
}
