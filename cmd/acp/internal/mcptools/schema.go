package mcptools

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"termlings/lib/proto/mcp"
	"termlings/lib/sys/jsonx"
)

// schemaOf returns a tool's schema as model services insist on it: one object, with no
// choice between schemas at its top. What that leaves out is in rules, as JSON.
func schemaOf(tool mcp.Tool) (schema json.RawMessage, rules string) {
	var whole, left jsonx.Object
	jsonx.Unmarshal(tool.Schema, &whole)
	flat := flattening{root: slices.Clone(whole), budget: 1000}
	flat.add(whole, true)
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const", "if", "then", "else"} {
		if value := whole.Get(keyword); value != nil {
			left.Set(keyword, value)
			whole.Delete(keyword)
		}
	}
	whole.Set("type", json.RawMessage(`"object"`))
	whole.Set("properties", encode(flat.properties))
	if left == nil {
		return encode(whole), ""
	}
	if flat.required != nil {
		whole.Set("required", encode(flat.required))
	}
	return encode(whole), string(encode(left))
}

// encode is for values that have just been decoded.
func encode(v any) json.RawMessage {
	encoded, _ := jsonx.Marshal(v)
	return encoded
}

// A flattening gathers the properties of every branch of a schema.
type flattening struct {
	root       jsonx.Object
	budget     int // of branches, since references may go round
	properties jsonx.Object
	required   []string
}

// add takes in a branch. Only one that always applies can require something.
func (f *flattening) add(branch jsonx.Object, always bool) {
	f.budget--
	if f.budget < 0 {
		return
	}
	var parts struct {
		Ref        string         `json:"$ref"`
		Properties jsonx.Object   `json:"properties"`
		Required   []string       `json:"required"`
		All        []jsonx.Object `json:"allOf"`
		Any        []jsonx.Object `json:"anyOf"`
		One        []jsonx.Object `json:"oneOf"`
	}
	json.Unmarshal(encode(branch), &parts) // whatever fits is used
	for _, property := range parts.Properties {
		f.properties.Set(property.Key, either(f.properties.Get(property.Key), property.Value, always))
	}
	for _, name := range parts.Required {
		if always && !slices.Contains(f.required, name) {
			f.required = append(f.required, name)
		}
	}
	var target jsonx.Object
	if path, local := strings.CutPrefix(parts.Ref, "#/"); local && jsonx.Unmarshal(f.root.Lookup(strings.Split(path, "/")), &target) == nil {
		parts.All = append(parts.All, target)
	}
	for _, inner := range parts.All {
		f.add(inner, always)
	}
	for _, inner := range append(parts.Any, parts.One...) {
		f.add(inner, false)
	}
}

// either returns the schema of a property that two branches describe.
func either(known, more json.RawMessage, always bool) json.RawMessage {
	if known == nil {
		return more
	}
	var union struct {
		Any []json.RawMessage `json:"anyOf"`
	}
	if !bytes.HasPrefix(known, []byte(`{"anyOf":`)) || json.Unmarshal(known, &union) != nil {
		union.Any = []json.RawMessage{known}
	}
	if always || slices.ContainsFunc(union.Any, func(s json.RawMessage) bool { return bytes.Equal(encode(s), encode(more)) }) {
		return known
	}
	union.Any = append(union.Any, more)
	return encode(union)
}
