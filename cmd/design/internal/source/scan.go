package source

import (
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"termlings/lib/sys/text"
)

// A scanner walks through a file. JSX has no tokens that hold in every place,
// so the parser asks for what it expects.
type scanner struct {
	rest string
	line int
}

// A syntaxError ends the reading of a statement, by a panic that parser.attempt recovers.
type syntaxError struct {
	line    int
	message string
}

func (s *scanner) stop(format string, args ...any) { stopAt(s.line, format, args...) }

func stopAt(line int, format string, args ...any) {
	panic(syntaxError{line, fmt.Sprintf(format, args...)})
}

func (s *scanner) take(n int) (taken string) {
	taken, s.rest = s.rest[:n], s.rest[n:]
	s.line += strings.Count(taken, "\n")
	return taken
}

func (s *scanner) takeWhile(keep func(rune) bool) string {
	return s.take(len(s.rest) - len(strings.TrimLeftFunc(s.rest, keep)))
}

// skip passes white space and comments.
func (s *scanner) skip() {
	for {
		s.takeWhile(func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
		switch {
		case strings.HasPrefix(s.rest, "//"):
			s.takeWhile(func(r rune) bool { return r != '\n' })
		case strings.HasPrefix(s.rest, "/*"):
			end := strings.Index(s.rest[2:], "*/")
			if end < 0 {
				s.stop("this comment has no end; close it with */")
			}
			s.take(end + len("/**/"))
		default:
			return
		}
	}
}

// skipToLine passes all before the next line that has one of these starts.
func (s *scanner) skipToLine(starts ...string) {
	for s.rest != "" {
		s.takeWhile(func(r rune) bool { return r != '\n' })
		s.take(min(1, len(s.rest)))
		if slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(s.rest, start) }) {
			return
		}
	}
}

// at reports whether a mark or a whole word comes next.
func (s *scanner) at(token string) bool {
	s.skip()
	if inName(rune(token[0])) {
		ahead := *s
		return ahead.name() == token
	}
	return strings.HasPrefix(s.rest, token)
}

func (s *scanner) accept(token string) bool {
	found := s.at(token)
	if found {
		s.take(len(token))
	}
	return found
}

func (s *scanner) expect(token, advice string) {
	if !s.accept(token) {
		s.stop("expected %s, not %s; %s", token, s.next(), advice)
	}
}

// next quotes what comes next, for an error.
func (s *scanner) next() string {
	s.skip()
	if s.rest == "" {
		return "the end of the file"
	}
	line, _, _ := strings.Cut(s.rest[:min(len(s.rest), 200)], "\n")
	return "'" + text.Cut(text.Line(line), 32) + "'"
}

func inName(r rune) bool {
	return r == '_' || r == '$' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// name returns the word that comes next, or "".
func (s *scanner) name() string {
	s.skip()
	return s.takeWhile(inName)
}

// list reads items with commas between them, up to and including end.
func (s *scanner) list(end, advice string, item func()) {
	for !s.accept(end) {
		item()
		if !s.at(end) && !s.accept(",") {
			s.stop("expected a comma or %s, not %s; %s", end, s.next(), advice)
		}
	}
}

func (s *scanner) atString() bool { return s.at(`"`) || s.at("'") }

// quoted reads a JavaScript string.
func (s *scanner) quoted() string {
	quote := rune(s.take(1)[0])
	var b strings.Builder
	for {
		b.WriteString(s.takeWhile(func(r rune) bool { return r != quote && r != '\\' && r != '\n' }))
		if s.rest == "" || s.rest[0] == '\n' || s.rest == `\` {
			s.stop(`this string has no closing %c on its line; write \n for a line break`, quote)
		}
		if s.take(1) != `\` {
			return b.String()
		}
		b.WriteString(s.escape())
	}
}

// escape reads what follows a backslash.
func (s *scanner) escape() string {
	if i := strings.IndexByte("ntrbfv0", s.rest[0]); i >= 0 {
		s.take(1)
		return "\n\t\r\b\f\v\x00"[i : i+1]
	}
	switch s.rest[0] {
	case '\n':
		s.take(1)
		return ""
	case 'x', 'u':
		r := s.codePoint()
		if utf16.IsSurrogate(r) && strings.HasPrefix(s.rest, `\u`) {
			s.take(1)
			r = utf16.DecodeRune(r, s.codePoint())
		}
		return string(r)
	}
	return s.take(1)
}

// codePoint reads xHH, uHHHH or u{H...}.
func (s *scanner) codePoint() rune {
	length := len("HHHH")
	if s.take(1) == "x" {
		length = len("HH")
	} else if strings.HasPrefix(s.rest, "{") {
		length = strings.IndexByte(s.rest, '}') + 1
	}
	n, err := strconv.ParseUint(strings.Trim(s.rest[:min(length, len(s.rest))], "{}"), 16, 21)
	if err != nil || length > len(s.rest) {
		s.stop(`this escape is not complete; write it like \u00e9, or write \\ for a backslash`)
	}
	s.take(length)
	return rune(n)
}

// decodeEntities differs from HTML as JSX does: an entity needs its semicolon,
// so that the &copy=1 of an address stays.
func decodeEntities(s string) string {
	parts := strings.Split(s, "&")
	for i := 1; i < len(parts); i++ {
		name, after, ended := strings.Cut(parts[i], ";")
		parts[i] = "&" + parts[i]
		if decoded := html.UnescapeString("&" + name + ";"); ended && (decoded == ";" || !strings.HasSuffix(decoded, ";")) {
			parts[i] = decoded + after
		}
	}
	return strings.Join(parts, "")
}

// joinLines is how JSX reads text: white space next to a line end goes, and the
// lines that are left are joined by a space.
func joinLines(s string) string {
	lines := strings.Split(strings.ReplaceAll(s, "\t", " "), "\n")
	var kept []string
	for i, line := range lines {
		if i > 0 {
			line = strings.TrimLeft(line, " ")
		}
		if i < len(lines)-1 {
			line = strings.TrimRight(line, " ")
		}
		if line != "" {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, " ")
}
