package main

import (
	"regexp"
	"slices"
	"strings"
)

// A declaration is a property or variable of a style sheet, or a key of a
// Tailwind configuration.
type declaration struct {
	name  string // in lower case, without a variable's sign; nested keys are joined by dashes
	value string
	// named is whether the author chose the name, which a property's is not.
	named bool
	dark  bool // it is part of a dark theme
}

var darkTheme = regexp.MustCompile(`:not\([^)]*\)|(\bdark\b)`)

// declarations reads CSS, SCSS or Less, or if script is set, JavaScript's object
// literals. It passes over what it does not understand.
func declarations(source string, script bool) (found []declaration) {
	const deepest = 32
	type block struct {
		prelude string
		dark    bool
	}
	open := []block{{}}
	var statement []byte
	parentheses := 0
	for i := 0; i < len(source); i++ {
		c := source[i]
		rest := source[i:]
		inner := open[len(open)-1]
		switch {
		case strings.HasPrefix(rest, "/*"):
			i += lengthTo(rest, 2, "*/") + 1
		case strings.HasPrefix(rest, "//") && parentheses == 0: // in url() it is no comment
			i += lengthTo(rest, 2, "\n") - 1
		case c == '"' || c == '\'':
			end := 1 + strings.IndexAny(rest[1:], string(c)+"\n")
			if end == 0 {
				end = len(rest)
			}
			statement = append(statement, rest[1:end]...)
			i += end
		case c == '{' && len(open) < deepest:
			dark := slices.ContainsFunc(darkTheme.FindAllSubmatch(statement, -1), func(m [][]byte) bool { return m[1] != nil })
			open = append(open, block{string(statement), dark || inner.dark})
			statement = statement[:0]
			parentheses = 0
		case c == '}' || parentheses == 0 && (c == ';' || c == ',' && script):
			if d, ok := readDeclaration(string(statement), inner.prelude, script); ok {
				d.dark = inner.dark
				found = append(found, d)
			}
			if c == '}' && len(open) > 1 {
				open = open[:len(open)-1]
			}
			statement = statement[:0]
			parentheses = 0
		default:
			if c == '(' {
				parentheses++
			} else if c == ')' && parentheses > 0 {
				parentheses--
			}
			statement = append(statement, c)
		}
	}
	return found
}

// lengthTo returns where end is in s, at or after from, or else the length of s.
func lengthTo(s string, from int, end string) int {
	if i := strings.Index(s[from:], end); i >= 0 {
		return from + i
	}
	return len(s)
}

func readDeclaration(statement, prelude string, script bool) (d declaration, ok bool) {
	name, value, ok := strings.Cut(statement, ":")
	name = strings.ToLower(strings.TrimSpace(name))
	d.name = strings.TrimLeft(name, "-$@")
	d.named = script || strings.HasPrefix(name, "--") || strings.IndexAny(name, "$@") == 0
	value, _, _ = strings.Cut(value, "!") // !important and !default
	d.value = strings.TrimSpace(value)
	if parent, isKey := strings.CutSuffix(strings.ToLower(strings.TrimSpace(prelude)), ":"); script && isKey && parent != "colors" {
		d.name = strings.TrimSuffix(parent+"-"+d.name, "-default")
	}
	return d, ok && d.name != ""
}

var styleElement = regexp.MustCompile(`(?is)<style[^>]*>(.*?)</style>`)

// embeddedStyles returns the CSS of a page or component.
func embeddedStyles(markup string) string {
	var css strings.Builder
	for _, m := range styleElement.FindAllStringSubmatch(markup, -1) {
		css.WriteString(m[1] + "\n")
	}
	return css.String()
}
