package mcp

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/jsonx"
)

// A mirror is an argument that a modern server wants in a header too.
type mirror struct {
	header string
	path   []string
}

// mirrorsOf returns what a schema marks with x-mcp-header, or the rule that it breaks.
func mirrorsOf(schema json.RawMessage) ([]mirror, error) {
	if err := jsonx.Check(schema); err != nil {
		return nil, err
	}
	var root any
	json.Unmarshal(schema, &root)
	var found []mirror
	err := findMirrors(root, nil, true, &found)
	return found, err
}

// findMirrors walks a schema, which is direct if only properties lead to it.
func findMirrors(node any, path []string, direct bool, found *[]mirror) error {
	var indirect []any
	schema, _ := node.(map[string]any)
	if list, ok := node.([]any); ok {
		indirect = list
	}
	for _, keyword := range slices.Sorted(maps.Keys(schema)) {
		named, _ := schema[keyword].(map[string]any)
		switch keyword {
		case "x-mcp-header":
			if err := addMirror(schema, path, direct, found); err != nil {
				return err
			}
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			for name, inner := range named {
				if err := findMirrors(inner, append(slices.Clip(path), name), direct && keyword == "properties", found); err != nil {
					return err
				}
			}
		case "default", "const", "enum", "examples": // values, not schemas
		default:
			indirect = append(indirect, schema[keyword])
		}
	}
	for _, inner := range indirect {
		if err := findMirrors(inner, path, false, found); err != nil {
			return err
		}
	}
	return nil
}

func addMirror(schema map[string]any, path []string, direct bool, found *[]mirror) error {
	name, _ := schema["x-mcp-header"].(string)
	header := http.CanonicalHeaderKey("Mcp-Param-" + name)
	switch {
	case !direct || len(path) == 0:
		return fmt.Errorf("the x-mcp-header %q is not on a plain property", name)
	case name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }):
		return fmt.Errorf("the x-mcp-header %q cannot name a header", name)
	case !isPrimitive(schema["type"]):
		return fmt.Errorf("the x-mcp-header %q is not on a string, integer or boolean", name)
	case slices.ContainsFunc(*found, func(m mirror) bool { return m.header == header }):
		return fmt.Errorf("the x-mcp-header %q is used twice", name)
	}
	*found = append(*found, mirror{header, path})
	return nil
}

func isPrimitive(kind any) bool {
	if kinds, ok := kind.([]any); ok {
		kinds = slices.DeleteFunc(slices.Clone(kinds), func(kind any) bool { return kind == "null" })
		return len(kinds) == 1 && isPrimitive(kinds[0])
	}
	return kind == "string" || kind == "integer" || kind == "boolean"
}

func mirrored(mirrors []mirror, arguments json.RawMessage) http.Header {
	header := http.Header{}
	for _, m := range mirrors {
		raw := arguments
		for _, key := range m.path {
			var object jsonx.Object
			jsonx.Unmarshal(raw, &object)
			raw = object.Get(key)
		}
		var value any
		switch json.Unmarshal(raw, &value); value := value.(type) {
		case string:
			header.Set(m.header, headerValue(value))
		case float64:
			header.Set(m.header, strconv.FormatFloat(value, 'f', -1, 64))
		case bool:
			header.Set(m.header, strconv.FormatBool(value))
		}
	}
	return header
}

// headerValue wraps text that a header would not carry as it is.
func headerValue(s string) string {
	const opening, closing = "=?base64?", "?="
	if s == strings.TrimSpace(s) && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' }) &&
		!(strings.HasPrefix(s, opening) && strings.HasSuffix(s, closing)) {
		return s
	}
	return opening + base64.StdEncoding.EncodeToString([]byte(s)) + closing
}
