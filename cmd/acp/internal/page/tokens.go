package page

import (
	"html"
	"iter"
	"strings"
)

// A token is a tag, or with no name the text between two.
type token struct {
	name, text string
	closes     bool
	empty      bool // it closes itself
	attributes map[string]string
}

func isOneOf(name, names string) bool {
	return name != "" && strings.Contains(" "+names+" ", " "+name+" ")
}

// tokens reads HTML in one pass, however broken it is. It leaves out comments, scripts and styles.
func tokens(source string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for rest := source; rest != ""; {
			var t token
			switch {
			case strings.HasPrefix(rest, "<!--"):
				_, rest, _ = strings.Cut(rest[2:], "-->")
				continue
			case strings.HasPrefix(rest, "<!"), strings.HasPrefix(rest, "<?"):
				_, rest, _ = strings.Cut(rest, ">")
				continue
			case startsTag(rest):
				t, rest = readTag(rest)
			default:
				end := 1 + strings.IndexByte(rest[1:], '<')
				if end == 0 {
					end = len(rest)
				}
				t.text = html.UnescapeString(rest[:end])
				rest = rest[end:]
			}
			if !t.closes && !t.empty && isOneOf(t.name, "script style") {
				rest = fromClosing(rest, t.name)
			} else if !yield(t) {
				return
			}
		}
	}
}

func startsTag(s string) bool {
	name, opens := strings.CutPrefix(s, "<")
	name = strings.TrimPrefix(name, "/")
	return opens && name != "" && name[0]|0x20 >= 'a' && name[0]|0x20 <= 'z'
}

const spaces = " \t\r\n\f"

// until splits s before the first of the characters.
func until(s, characters string) (word, rest string) {
	if end := strings.IndexAny(s, characters); end >= 0 {
		return s[:end], s[end:]
	}
	return s, ""
}

func readTag(s string) (t token, rest string) {
	rest, t.closes = strings.CutPrefix(s[1:], "/")
	t.name, rest = until(rest, spaces+"/>")
	t.name = strings.ToLower(t.name)
	for {
		t.empty = strings.HasPrefix(strings.TrimLeft(rest, spaces), "/>")
		rest = strings.TrimLeft(rest, spaces+"/=")
		if rest == "" || rest[0] == '>' {
			return t, strings.TrimPrefix(rest, ">")
		}
		var key, value string
		key, rest = until(rest, spaces+"/>=")
		rest = strings.TrimLeft(rest, spaces)
		if after, hasValue := strings.CutPrefix(rest, "="); hasValue {
			value, rest = readValue(strings.TrimLeft(after, spaces))
		}
		if t.attributes == nil {
			t.attributes = map[string]string{}
		}
		t.attributes[strings.ToLower(key)] = html.UnescapeString(value)
	}
}

func readValue(s string) (value, rest string) {
	if s == "" || s[0] != '"' && s[0] != '\'' {
		return until(s, spaces+">")
	}
	value, rest, _ = strings.Cut(s[1:], s[:1])
	return value, rest
}

// fromClosing returns s from the closing tag with that name on.
func fromClosing(s, name string) string {
	for {
		_, after, found := strings.Cut(s, "</")
		if !found {
			return ""
		}
		if len(after) >= len(name) && strings.EqualFold(after[:len(name)], name) {
			return s[len(s)-len(after)-2:]
		}
		s = after
	}
}
