package jsonx

import (
	"encoding/json"
	"slices"
)

// Lookup returns the value at a path of keys through nested objects, or nil.
func (o Object) Lookup(path []string) json.RawMessage {
	if len(path) == 1 {
		return o.Get(path[0])
	}
	if child := o.child(path[0]); child != nil {
		return child.Lookup(path[1:])
	}
	return nil
}

// With returns a copy of o that has value at a path. A parent that is missing,
// or is no object, becomes one.
func (o Object) With(path []string, value json.RawMessage) Object {
	if len(path) > 1 {
		value, _ = Marshal(o.child(path[0]).With(path[1:], value)) // its parts were valid
	}
	o = slices.Clone(o)
	o.Set(path[0], value)
	return o
}

// Without returns a copy of o that lacks a path, and any parent left empty.
func (o Object) Without(path []string) Object {
	if o.Lookup(path) == nil {
		return o
	}
	if len(path) > 1 {
		if child := o.child(path[0]).Without(path[1:]); len(child) > 0 {
			value, _ := Marshal(child)
			return o.With(path[:1], value)
		}
	}
	o = slices.Clone(o)
	o.Delete(path[0])
	return o
}

func (o Object) child(key string) (child Object) {
	if value := o.Get(key); len(value) == 0 || Unmarshal(value, &child) != nil {
		return nil
	}
	return child
}

// Text returns a string's content, and any other value as it is written.
func Text(value json.RawMessage) string {
	var s string
	if len(value) == 0 || value[0] != '"' || Unmarshal(value, &s) != nil {
		return string(value)
	}
	return s
}

// Quote returns s as a JSON string.
func Quote(s string) json.RawMessage { return appendString(nil, s) }
