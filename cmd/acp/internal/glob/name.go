package glob

import (
	"strings"
	"unicode/utf8"
)

// matchName matches one name as git does. Package path refuses []a], [a-] and
// [[:digit:]]. It goes back only to the latest star.
func matchName(part, name string) bool {
	star := -1
	resume := 0
	i := 0
	for n := 0; n < len(name); {
		if i < len(part) && part[i] == '*' {
			i++
			star, resume = i, n
			continue
		}
		r, width := utf8.DecodeRuneInString(name[n:])
		if size, ok := matchUnit(part[i:], r); ok {
			i, n = i+size, n+width
		} else if star >= 0 {
			_, width = utf8.DecodeRuneInString(name[resume:])
			resume += width
			i, n = star, resume
		} else {
			return false
		}
	}
	return strings.Trim(part[i:], "*") == ""
}

// unitSize returns the length of the character, escape or set that starts a
// pattern, or 0 if that is malformed.
func unitSize(pattern string) int {
	size, _ := matchUnit(pattern, 0)
	return size
}

func matchUnit(pattern string, r rune) (size int, ok bool) {
	switch {
	case pattern == "":
		return 0, false
	case pattern[0] == '?':
		return 1, true
	case pattern[0] == '[':
		return matchSet(pattern, r)
	}
	wanted, size := literal(pattern)
	return size, size > 0 && wanted == r
}

func literal(pattern string) (r rune, size int) {
	rest, escaped := strings.CutPrefix(pattern, `\`)
	if r, size = utf8.DecodeRuneInString(rest); escaped && size > 0 {
		size++
	}
	return r, size
}

func matchSet(pattern string, r rune) (size int, ok bool) {
	first, negated := 1, strings.HasPrefix(pattern, "[!") || strings.HasPrefix(pattern, "[^")
	if negated {
		first++
	}
	for i, low := first, rune(-1); i < len(pattern); i += size {
		rest := pattern[i:]
		switch class, isClass := className(rest); {
		case rest[0] == ']' && i > first:
			return i + 1, ok != negated
		case rest[0] == '-' && low >= 0 && len(rest) > 1 && rest[1] != ']':
			high, width := literal(rest[1:])
			ok = ok || low <= r && r <= high
			low = -1
			size = width + 1
		case isClass:
			ranges := classRanges(class)
			if ranges == "" {
				return 0, false
			}
			for ; ranges != ""; ranges = ranges[2:] {
				ok = ok || rune(ranges[0]) <= r && r <= rune(ranges[1])
			}
			low = -1
			size = len(class) + len("[::]")
		default:
			if low, size = literal(rest); size == 0 {
				return 0, false
			}
			ok = ok || low == r
		}
	}
	return 0, false
}

func className(set string) (name string, ok bool) {
	if name, ok = strings.CutPrefix(set, "[:"); !ok {
		return "", false
	}
	name, _, closed := strings.Cut(name, "]")
	name, ok = strings.CutSuffix(name, ":")
	return name, ok && closed
}

// classRanges returns the first and last character of each range of a class.
func classRanges(class string) string {
	return map[string]string{
		"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f", "digit": "09", "graph": "!~",
		"lower": "az", "print": " ~", "punct": "!/:@[`{~", "space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
	}[class]
}
