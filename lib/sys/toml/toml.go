// Package toml finds the values in other programs' TOML files. It checks no more
// than it must to find them.
package toml

import (
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/diag"
)

// A Value is one string, number, date or boolean.
type Value struct {
	// Key is its whole name, with dots between the parts. The items of an array share theirs.
	Key string
	// Text is a string's content, or else the value as it is written.
	Text string
	// Start and End are the offsets of the value as it is written.
	Start, End int
}

// Values holds those of a file, in their order.
type Values []Value

// Get returns the text of the last value with that key, or "".
func (values Values) Get(key string) string {
	for _, v := range slices.Backward(values) {
		if v.Key == key {
			return v.Text
		}
	}
	return ""
}

// Below returns the values within a table, with its name taken off their keys.
func (values Values) Below(table string) (below Values) {
	for _, v := range values {
		if rest, isBelow := strings.CutPrefix(v.Key, table+"."); isBelow {
			v.Key = rest
			below = append(below, v)
		}
	}
	return below
}

// Parse reads the content of the file at path.
func Parse(path, content string) (Values, error) {
	p := &parser{content: content}
	p.take("\ufeff")
	table := ""
	for p.skipBlank(); p.at < len(content); p.skipBlank() {
		ok := false
		if p.take("[") {
			isArray := p.take("[")
			table, ok = p.key()
			table += "."
			ok = ok && p.take("]") && (!isArray || p.take("]"))
		} else {
			ok = p.pair(table, 0)
		}
		if !ok {
			return nil, diag.At(path, 1+strings.Count(content[:p.at], "\n"), "this is not valid TOML")
		}
	}
	return p.values, nil
}

type parser struct {
	content string
	at      int
	values  Values
}

func (p *parser) rest() string { return p.content[p.at:] }

func (p *parser) take(token string) bool {
	found := strings.HasPrefix(p.rest(), token)
	if found {
		p.at += len(token)
	}
	return found
}

// until moves to the first of those characters, or to the end, and returns what it passed.
func (p *parser) until(stops string) string {
	passed := p.rest()
	if end := strings.IndexAny(passed, stops); end >= 0 {
		passed = passed[:end]
	}
	p.at += len(passed)
	return passed
}

func (p *parser) skip(characters string) {
	p.at = len(p.content) - len(strings.TrimLeft(p.rest(), characters))
}

func (p *parser) skipBlank() {
	for p.skip(" \t\r\n"); p.take("#"); p.skip(" \t\r\n") {
		p.until("\n")
	}
}

func (p *parser) key() (key string, ok bool) {
	var parts []string
	for {
		p.skip(" \t")
		part, quoted := p.text()
		if !quoted {
			part = p.until(" \t\r\n.=[]{},#\"'")
		}
		if part == "" && !quoted {
			return "", false
		}
		parts = append(parts, part)
		p.skip(" \t")
		if !p.take(".") {
			return strings.Join(parts, "."), true
		}
	}
}

func (p *parser) pair(prefix string, depth int) bool {
	key, ok := p.key()
	if !ok || !p.take("=") {
		return false
	}
	p.skip(" \t")
	return p.value(prefix+key, depth)
}

func (p *parser) value(key string, depth int) bool {
	const deepest = 50
	switch {
	case depth > deepest:
		return false
	case p.take("["):
		return p.items("]", func() bool { return p.value(key, depth+1) })
	case p.take("{"):
		return p.items("}", func() bool { return p.pair(key+".", depth+1) })
	}
	start := p.at
	text, quoted := p.text()
	if !quoted {
		text = strings.TrimRight(p.until(",]}#\r\n\"'"), " \t")
		p.at = start + len(text)
	}
	p.values = append(p.values, Value{key, text, start, p.at})
	return quoted || text != ""
}

func (p *parser) items(closer string, item func() bool) bool {
	for p.skipBlank(); !p.take(closer); p.skipBlank() {
		if !item() {
			return false
		}
		p.skipBlank()
		p.take(",")
	}
	return true
}

// text takes a string of any of the four kinds, if a whole one is next.
func (p *parser) text() (text string, found bool) {
	rest := p.rest()
	for _, quote := range []string{`"""`, `'''`, `"`, `'`} {
		if !strings.HasPrefix(rest, quote) {
			continue
		}
		for end := len(quote); end < len(rest); end++ {
			switch {
			case rest[end] == '\\' && quote[0] == '"':
				end++
			case rest[end] == '\n' && len(quote) == 1:
				return "", false
			case strings.HasPrefix(rest[end:], quote) && (len(quote) == 1 || !strings.HasPrefix(rest[end+1:], quote)):
				p.at += end + len(quote)
				return unescape(rest[len(quote):end], quote), true
			}
		}
		break
	}
	return "", false
}

// unescape leaves a string of several lines as it is written.
func unescape(content, quote string) string {
	if plain, err := strconv.Unquote(`"` + content + `"`); err == nil && quote == `"` {
		return plain
	}
	return content
}
