package main

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// A component is a BEGIN and END block of an iCalendar file, less those within it.
type component struct {
	line       int
	properties []property
}

// A property is one unfolded line, as in DTSTART;TZID=Europe/Oslo:20270305T090000.
type property struct {
	name, value string
	params      map[string]string
}

func (c component) all(name string) []property {
	return slices.DeleteFunc(slices.Clone(c.properties), func(p property) bool { return p.name != name })
}

func (c component) get(name string) property { return append(c.all(name), property{})[0] }

var unescape = strings.NewReplacer(`\\`, `\`, `\;`, ";", `\,`, ",", `\n`, "\n", `\N`, "\n")

func (c component) text(name string) string {
	return strings.TrimSpace(unescape.Replace(c.get(name).value))
}

var fold = regexp.MustCompile(`\r?\n[ \t]`)

// readComponents returns the components of a file by their kind, such as VEVENT.
func readComponents(source string, data []byte) (map[string][]component, error) {
	content, err := text.Decode(source, data)
	if err != nil { // a line may be folded in the middle of a character
		var unfoldedErr error
		if content, unfoldedErr = text.Decode(source, fold.ReplaceAll(data, nil)); unfoldedErr != nil {
			return nil, err
		}
	}
	found := map[string][]component{}
	var open []component
	for number, line := range unfolded(content) {
		p, ok := readProperty(line)
		kind := strings.ToUpper(strings.TrimSpace(p.value))
		switch last := len(open) - 1; {
		case p.name == "BEGIN":
			open = append(open, component{number, []property{{name: p.name, value: kind}}})
		case last < 0: // text around the calendar
		case !ok:
			return nil, diag.At(source, number, "%q is no property; a long line goes on after a space", text.Cut(line, 40))
		case p.name != "END":
			open[last].properties = append(open[last].properties, p)
		case kind != open[last].properties[0].value:
			return nil, diag.At(source, number, "END:%s does not end what began on line %d", text.Cut(kind, 40), open[last].line)
		default:
			found[kind] = append(found[kind], open[last])
			open = open[:last]
		}
	}
	if len(open) > 0 {
		return nil, diag.At(source, open[len(open)-1].line, "this BEGIN has no END, so the file may be cut short")
	}
	if found["VCALENDAR"] == nil {
		return nil, diag.Hint(fmt.Errorf("%s is not iCalendar", source), "export the calendar as an .ics file, and unpack it if it is zipped")
	}
	return found, nil
}

// unfolded yields each line that is not blank, with its continuations, and its number.
func unfolded(content string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		lines := strings.Split(content, "\n")
		for i := 0; i < len(lines); i++ {
			first, parts := i, []string{lines[i]}
			for i+1 < len(lines) && (lines[i+1] == "" || lines[i+1][0] == ' ' || lines[i+1][0] == '\t') {
				i++
				parts = append(parts, lines[i][min(len(lines[i]), 1):])
			}
			if line := strings.TrimLeft(strings.Join(parts, ""), "\ufeff \t"); line != "" && !yield(first+1, line) {
				return
			}
		}
	}
}

func readProperty(line string) (p property, ok bool) {
	var parts []string
	start, quoted := 0, false
	for i := 0; i < len(line) && !ok; i++ {
		quoted = quoted != (line[i] == '"')
		if !quoted && (line[i] == ';' || line[i] == ':') {
			parts = append(parts, line[start:i])
			start = i + 1
			ok = line[i] == ':'
		}
	}
	if !ok {
		return p, false
	}
	p = property{name: strings.ToUpper(parts[0]), value: line[start:], params: map[string]string{}}
	for _, param := range parts[1:] {
		key, value, _ := strings.Cut(param, "=")
		p.params[strings.ToUpper(key)] = strings.Trim(value, `"`)
	}
	return p, true
}
