package jsonx

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var (
	objectType = reflect.TypeFor[Object]()
	rawType    = reflect.TypeFor[json.RawMessage]()
	numberType = reflect.TypeFor[json.Number]()
)

// A layout is what the tags and methods of one type say about its JSON.
type layout struct {
	fields  []field
	unknown []int // the index of the field tagged ",unknown"
	err     error // why this package cannot take the type apart

	// Whether the type has a form of its own: see ownform.go.
	// A method with a pointer receiver writes only a value that has an address.
	ownRead, ownWrite, ownWriteByPointer bool
}

type field struct {
	key                 string
	index               []int
	omitEmpty, omitZero bool
	truncate            bool // a fraction is dropped, not refused
	ambiguous           bool // another field at the same depth has this key
}

var (
	layouts     sync.Map
	plainLayout layout
)

func layoutOf(t reflect.Type) *layout {
	if t.PkgPath() == "" && t.Name() != "" { // string, int and the like
		return &plainLayout
	}
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	isBytes := t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
	isBase64 := isBytes && !writesItself(reflect.PointerTo(t.Elem()))
	l := &layout{
		ownRead:           t == numberType || isBytes || readsItself(reflect.PointerTo(t)),
		ownWrite:          t == numberType || isBase64 || writesItself(t),
		ownWriteByPointer: writesItself(reflect.PointerTo(t)),
	}
	switch t.Kind() {
	case reflect.Map:
		if t.Key().Kind() != reflect.String || readsItself(reflect.PointerTo(t.Key())) {
			l.refuse(t, "its keys are not plain strings")
		}
	case reflect.Struct:
		l.add(t, nil)
		if slices.ContainsFunc(l.fields, func(f field) bool { return f.ambiguous }) {
			l.refuse(t, "two of its fields have the same key")
		}
		if t.Name() == "" && l.ownRead { // encoding/json finds the method in some places only
			l.ownRead = false
			l.refuse(t, "it has no name, and embeds a type that reads itself")
		}
	}
	layouts.Store(t, l)
	return l
}

func readsItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Unmarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func writesItself(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

func (l *layout) refuse(t reflect.Type, reason string) {
	l.err = fmt.Errorf("jsonx does not support the type %s: %s", t, reason)
}

// add takes the fields of the struct t, which is embedded at the index parent.
func (l *layout) add(t reflect.Type, parent []int) {
	for i := range t.NumField() {
		f := t.Field(i)
		index := append(slices.Clip(parent), i)
		tag := f.Tag.Get("json")
		words := strings.Split(tag, ",")
		key, options := words[0], words[1:]
		switch {
		case tag == "-":
		case strings.ContainsFunc(key, notInKeys):
			l.refuse(t, "encoding/json would ignore the key of "+f.Name)
		case f.Anonymous && key == "" && f.Type.Kind() == reflect.Struct:
			l.add(f.Type, index)
		case f.Anonymous && key == "" && f.Type.Kind() == reflect.Pointer:
			l.refuse(t, "it embeds a pointer")
		case f.Anonymous && key != "" && !f.IsExported():
			l.refuse(t, "it gives a key to an unexported field")
		case !f.IsExported():
		case slices.Contains(options, "string"):
			l.refuse(t, `it uses the option "string"`)
		case slices.Contains(options, "unknown") && f.Type == objectType:
			l.unknown = index
		default:
			if key == "" {
				key = f.Name
			}
			l.put(field{key: key, index: index, omitEmpty: slices.Contains(options, "omitempty"), omitZero: slices.Contains(options, "omitzero"),
				truncate: f.Tag.Get("jsonx") == "truncate"})
		}
	}
}

func notInKeys(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
}

// put lets an outer field hide an embedded one, as Go does.
func (l *layout) put(f field) {
	i := slices.IndexFunc(l.fields, func(other field) bool { return other.key == f.key })
	switch {
	case i < 0:
		l.fields = append(l.fields, f)
	case len(f.index) < len(l.fields[i].index):
		l.fields[i] = f
	case len(f.index) == len(l.fields[i].index):
		l.fields[i].ambiguous = true
	}
}

// find returns the field with that key, or else the first declared that has it
// in another letter case, or nil.
func (l *layout) find(key []byte) (found *field) {
	for i := range l.fields {
		if l.fields[i].key == string(key) {
			return &l.fields[i]
		}
	}
	for i := range l.fields {
		f := &l.fields[i]
		if strings.EqualFold(f.key, string(key)) && (found == nil || slices.Compare(f.index, found.index) < 0) {
			found = f
		}
	}
	return found
}
