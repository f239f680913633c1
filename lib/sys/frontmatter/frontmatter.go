// Package frontmatter reads and writes the "key: value" block that starts a
// Markdown file. It takes the YAML that people write there, and also what YAML
// would refuse, such as a colon inside a value.
package frontmatter

import (
	"bytes"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// A Document is a parsed file.
type Document struct {
	// Found is whether the file has front matter at all.
	Found  bool
	Fields []Field
	Body   string // trimmed
}

// A Field is one key with its value.
type Field struct {
	Key  string // lower case, with _ for - and space
	Line int
	// Below holds the indented or list lines under the key, blank ones too.
	Below []string

	inline string
}

// Parse reads the content of the file at path. An error names path and line.
func Parse(path string, data []byte) (Document, error) {
	content, err := decode(path, data)
	if err != nil {
		return Document{}, err
	}
	lines := strings.Split(content, "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || strings.TrimSpace(lines[start]) != "---" {
		return Document{Body: strings.TrimSpace(content)}, nil
	}
	doc := Document{Found: true}
	margin := -1
	for i := start + 1; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		indent := len(lines[i]) - len(strings.TrimLeft(lines[i], " \t\u00a0"))
		nested := len(doc.Fields) > 0 && (line == "" || indent > margin)
		switch {
		case !nested && (line == "---" || line == "..."):
			doc.Body = strings.TrimSpace(strings.Join(lines[i+1:], "\n"))
			return doc, nil
		case nested, len(doc.Fields) > 0 && (isItem(line) || line == "]"):
			last := &doc.Fields[len(doc.Fields)-1]
			last.Below = append(last.Below, line)
		case line == "" || line[0] == '#':
			if len(doc.Fields) > 0 { // keep Below in step with line numbers
				last := &doc.Fields[len(doc.Fields)-1]
				last.Below = append(last.Below, "")
			}
		default:
			key, value, ok := SplitLine(line)
			if !ok {
				return doc, diag.At(path, i+1, `expected "key: value" or the closing ---`)
			}
			doc.Fields = append(doc.Fields, Field{Key: key, Line: i + 1, inline: value})
			margin = indent
		}
	}
	return doc, diag.At(path, start+1, "the front matter has no closing ---")
}

// SplitLine splits "Some-Key: value" into "some_key" and "value".
func SplitLine(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	key = strings.ReplaceAll(text.Slug(key, ""), "-", "_")
	return key, strings.TrimSpace(value), ok && !isItem(line)
}

func isItem(line string) bool {
	return line != "" && line != "---" && (line[0] == '-' || strings.HasPrefix(line, "* "))
}

// Get returns the first field with that key.
func (d Document) Get(key string) (Field, bool) {
	i := slices.IndexFunc(d.Fields, func(f Field) bool { return f.Key == key })
	if i < 0 {
		return Field{}, false
	}
	return d.Fields[i], true
}

// Text returns the value of key as text, or "".
func (d Document) Text(key string) string {
	f, _ := d.Get(key)
	return f.Text()
}

// Text returns the value as prose, in which # is an ordinary character.
func (f Field) Text() string {
	if style := withoutComment(f.inline); strings.Trim(style, "|>+-0123456789") == "" && strings.IndexAny(style, "|>") == 0 {
		if style[0] == '|' {
			return strings.TrimSpace(strings.Join(f.Below, "\n"))
		}
		return strings.Join(strings.Fields(strings.Join(f.Below, " ")), " ")
	}
	lines := []string{f.inline}
	for _, line := range f.Below {
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return unquote(strings.TrimSpace(strings.Join(lines, " ")))
}

// Word returns the value as a code, number or switch, without a comment.
func (f Field) Word() string { return unquote(withoutComment(f.Text())) }

// List returns the items of an inline, bracketed or block list of names.
func (f Field) List() []string {
	items := []string{}
	for _, line := range append([]string{f.inline}, f.Below...) {
		line = withoutComment(line)
		if isItem(line) {
			line = line[1:]
		}
		items = append(items, strings.FieldsFunc(line, func(r rune) bool {
			return strings.ContainsRune("[],;\"'“”‘’ \t\u00a0", r)
		})...)
	}
	return items
}

func withoutComment(s string) string {
	for i := range len(s) {
		if s[i] == '#' && (i == 0 || s[i-1] == ' ' || s[i-1] == '\t') {
			return strings.TrimSpace(s[:i])
		}
	}
	return s
}

// unquote removes one pair of quotes, and a comment after them.
func unquote(s string) string {
	for _, pair := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		rest, opens := strings.CutPrefix(s, pair[0])
		end := strings.LastIndex(rest, pair[1])
		if !opens || end < 0 || withoutComment(strings.TrimSpace(rest[end+len(pair[1]):])) != "" {
			continue
		}
		switch pair[0] {
		case `"`:
			return strings.ReplaceAll(rest[:end], `\"`, `"`)
		case "'":
			return strings.ReplaceAll(rest[:end], "''", "'")
		}
		return rest[:end]
	}
	return s
}

// Line returns one line of front matter that reads back as value, with its
// white space folded. It returns "" for a blank value.
func Line(key, value string) string {
	value = text.Line(value)
	if value == "" {
		return ""
	}
	if (Field{inline: value}).Text() != value {
		value = `"` + strings.ReplaceAll(value, `"`, `\"`) + `"`
	}
	return key + ": " + value + "\n"
}

// Set returns the content of the file at path with key set to value, and every
// other line as it was. Line ends become LF.
func Set(path string, data []byte, key, value string) ([]byte, error) {
	doc, err := Parse(path, data)
	if err != nil {
		return nil, err
	}
	content, _ := decode(path, data) // Parse has checked it
	lines := strings.SplitAfter(content, "\n")
	if len(doc.Fields) == 0 {
		return []byte("---\n" + Line(key, value) + "---\n\n" + doc.Body + "\n"), nil
	}
	start, end := doc.Fields[0].Line-1, doc.Fields[0].Line-1
	if f, found := doc.Get(key); found {
		start, end = f.Line-1, f.Line
		for i, line := range f.Below {
			if line != "" {
				end = f.Line + i + 1
			}
		}
	}
	margin := strings.TrimSuffix(lines[start], strings.TrimLeft(lines[start], " \t\u00a0"))
	return []byte(strings.Join(slices.Replace(lines, start, end, margin+Line(key, value)), "")), nil
}

// decode drops a NUL from the body, where create stores whatever purpose it is
// given. In the front matter one is refused, since it may have replaced a restriction.
func decode(path string, data []byte) (string, error) {
	const fence = "\n---\n"
	if head, body, found := bytes.Cut(data, []byte(fence)); found {
		data = slices.Concat(head, []byte(fence), bytes.ReplaceAll(body, []byte{0}, nil))
	}
	return text.Decode(path, data)
}
