package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"termlings/lib/app/records"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

func (e entry) markdown() []byte {
	out := fmt.Appendf(nil, "---\ntitle: %s%sstatus: %s\npublishedAt: %s\n", yamlText(e.Title), e.signature(), yamlText(e.Status), records.ISO(e.PublishedAt))
	for _, key := range slices.SortedFunc(maps.Keys(e.Fields), text.Compare) {
		if name := fieldKey(key); name != "" && !slices.Contains(ownKeys, strings.ToLower(name)) {
			out = fmt.Appendf(out, "%s: %s\n", name, yamlValue(e.Fields[key]))
		}
	}
	return fmt.Appendf(out, "---\n\n%s\n", e.Body)
}

// signature is the part of the front matter that marks a page as the entry's.
func (e entry) signature() []byte {
	return fmt.Appendf(nil, "\nslug: %s\ncollection: %s\n", yamlText(e.Slug), yamlText(e.Collection))
}

// yamlText quotes as JSON does, which YAML reads as text.
func yamlText(s string) string { return string(jsonx.Quote(s)) }

// A number such as 007 or 1.10 would not read back as it was written, so it is text.
var plainScalar = regexp.MustCompile(`^(true|false|-?(0|[1-9]\d{0,14})(\.\d*[1-9])?)$`)

// yamlValue gives a field the type that it is written in: a switch, a number, a
// date, or a JSON list or object. Anything else is text.
func yamlValue(value string) string {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if _, err := time.Parse(layout, value); err == nil {
			return value
		}
	}
	if plainScalar.MatchString(value) {
		return value
	}
	if strings.IndexAny(value, `[{`) == 0 {
		if line, err := jsonx.Marshal(json.RawMessage(value)); err == nil {
			return string(line)
		}
	}
	if quoted := jsonx.Text(json.RawMessage(value)); quoted != value && yamlValue(quoted) != yamlText(quoted) {
		return yamlText(quoted) // the quotes are there to keep it text
	}
	return yamlText(value)
}
