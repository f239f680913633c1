// Package jsonx reads and writes the JSON of stored records.
//
// It takes the struct tags of encoding/json and differs where that package
// would lose or damage a user's data:
//
//   - A field of type [Object] tagged `json:",unknown"` keeps, in order, the
//     members that no other field takes.
//   - A nil slice is written as [] and a nil map as {}, never as null.
//   - An integer field takes 1.5 or 1e3, as JavaScript programs write them.
//   - A lone surrogate escape survives a read and a write.
//   - <, > and & are written as they are, and C1 controls are escaped.
//   - An error gives its line.
package jsonx

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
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

func (o Object) index(key string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Key == key })
}

// MarshalJSON lets encoding/json write an Object too.
func (o Object) MarshalJSON() ([]byte, error) { return Marshal(o) }

// UnmarshalJSON lets encoding/json read an Object too.
func (o *Object) UnmarshalJSON(data []byte) error { return Unmarshal(data, o) }

var (
	objectType      = reflect.TypeFor[Object]()
	bytesType       = reflect.TypeFor[[]byte]()
	rawType         = reflect.TypeFor[json.RawMessage]()
	marshalerType   = reflect.TypeFor[json.Marshaler]()
	unmarshalerType = reflect.TypeFor[json.Unmarshaler]()
)

type field struct {
	key                 string
	index               []int
	omitEmpty, omitZero bool
}

// A layout is what the tags of one struct type say.
type layout struct {
	fields  []field
	unknown []int
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	l := new(layout)
	l.add(t, nil)
	layouts.Store(t, l)
	return l
}

func (l *layout) add(t reflect.Type, parent []int) {
	for i := range t.NumField() {
		f := t.Field(i)
		index := append(slices.Clip(parent), i)
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case key == "-":
		case f.Anonymous && key == "" && f.Type.Kind() == reflect.Struct:
			l.add(f.Type, index)
		case !f.IsExported():
		case options == "unknown":
			l.unknown = index
		default:
			if key == "" {
				key = f.Name
			}
			l.put(field{key, index, strings.Contains(options, "omitempty"), strings.Contains(options, "omitzero")})
		}
	}
}

// put lets an outer field hide an embedded one, as Go does.
func (l *layout) put(f field) {
	i := slices.IndexFunc(l.fields, func(other field) bool { return other.key == f.key })
	if i < 0 {
		l.fields = append(l.fields, f)
	} else if len(f.index) < len(l.fields[i].index) {
		l.fields[i] = f
	}
}

// find prefers the exact key, and accepts it in another letter case.
func (l *layout) find(key []byte) *field {
	for i := range l.fields {
		if l.fields[i].key == string(key) {
			return &l.fields[i]
		}
	}
	for i := range l.fields {
		if strings.EqualFold(l.fields[i].key, string(key)) {
			return &l.fields[i]
		}
	}
	return nil
}
