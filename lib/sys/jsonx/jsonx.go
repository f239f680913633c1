// Package jsonx reads and writes the JSON of stored records.
//
// It takes the struct tags of encoding/json, and either agrees with that package
// or returns an error. It refuses maps whose keys are not strings, arrays,
// embedded pointers, the option "string" and two fields with one key. The only
// other differences are these, which keep a user's data whole:
//
//   - A field of type [Object] tagged `json:",unknown"` keeps, in order, the
//     members that no other field takes.
//   - A nil slice or map is written as an empty one, never as null.
//   - Reading a null leaves a field as it is, and reading a list replaces all of it.
//   - An integer field takes a whole number that is written as 1.0 or 1e3.
//     With the tag `jsonx:"truncate"` it also takes a fraction, and drops it.
//     Every time and amount that Termlings 0.3.19 stored needs that tag.
//   - A lone surrogate escape survives a read and a write.
//   - <, > and & are written as they are, and C1 controls are escaped.
//   - An error gives its line.
package jsonx

import (
	"encoding/json"
	"fmt"
	"slices"
)

// An Error says where JSON is malformed or does not fit its Go type.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// A Member is one key of an [Object] and its undecoded value.
type Member struct {
	Key   string
	Value json.RawMessage
}

// An Object is a JSON object of unknown shape that keeps its order.
type Object []Member

// Get returns the value of key, or nil.
func (o Object) Get(key string) json.RawMessage {
	if i := o.index(key); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Set replaces the value of key, or adds it at the end.
func (o *Object) Set(key string, value json.RawMessage) {
	if i := o.index(key); i >= 0 {
		(*o)[i].Value = value
		return
	}
	*o = append(*o, Member{key, value})
}

// Delete removes key.
func (o *Object) Delete(key string) {
	*o = slices.DeleteFunc(*o, func(m Member) bool { return m.Key == key })
}

// index finds the last member with key, since that one wins in a struct or map.
func (o Object) index(key string) int {
	for i, m := range slices.Backward(o) {
		if m.Key == key {
			return i
		}
	}
	return -1
}

// MarshalJSON lets encoding/json write an Object too.
func (o Object) MarshalJSON() ([]byte, error) { return Marshal(o) }

// UnmarshalJSON lets encoding/json read an Object too.
func (o *Object) UnmarshalJSON(data []byte) error { return Unmarshal(data, o) }
