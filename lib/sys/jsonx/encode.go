package jsonx

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Marshal returns v as one line of JSON, without a line end.
func Marshal(v any) ([]byte, error) {
	var e encoder
	e.value(reflect.ValueOf(v))
	return e.out, e.err
}

// Indent returns v as a JSON file: indented by two spaces, with a line end.
func Indent(v any) ([]byte, error) {
	e := encoder{indent: true}
	e.value(reflect.ValueOf(v))
	return append(e.out, '\n'), e.err
}

type encoder struct {
	out    []byte
	indent bool
	depth  int
	empty  bool // the open array or object has no element yet
	err    error
}

func (e *encoder) open(bracket byte) {
	e.out = append(e.out, bracket)
	e.empty = true
	e.depth++
	if e.depth > maxDepth {
		e.err = errTooDeep // it could not be read back
	}
}

func (e *encoder) close(bracket byte) {
	e.depth--
	if !e.empty && e.depth < deepestIndent {
		e.newline()
	}
	e.out = append(e.out, bracket)
	e.empty = false
}

func (e *encoder) element() {
	if !e.empty {
		e.out = append(e.out, ',')
	}
	e.empty = false
	e.newline()
}

// deepestIndent keeps indentation from making a file hundreds of times its content.
const deepestIndent = 12

func (e *encoder) newline() {
	if e.indent && e.depth <= deepestIndent {
		e.out = append(e.out, '\n')
		for range e.depth {
			e.out = append(e.out, "  "...)
		}
	}
}

func (e *encoder) key(key string) {
	e.element()
	e.out = append(appendString(e.out, key), ':')
	if e.indent {
		e.out = append(e.out, ' ')
	}
}

func (e *encoder) value(v reflect.Value) {
	if e.err != nil {
		return // or a value that holds itself would never end
	}
	if !v.IsValid() {
		e.out = append(e.out, "null"...)
		return
	}
	t := v.Type()
	l := layoutOf(t)
	switch {
	case t == rawType:
		e.raw(v.Bytes(), nil)
	case t == objectType:
		e.open('{')
		e.members(v)
		e.close('}')
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Interface:
		e.value(v.Elem())
	case l.ownWriteByPointer && v.CanAddr():
		e.ownForm(v.Addr())
	case l.ownWrite:
		e.ownForm(v)
	case l.err != nil:
		e.err = l.err
	case v.CanFloat():
		e.float(v.Float(), t.Bits())
	case t.Kind() == reflect.String:
		e.out = appendString(e.out, v.String())
	case t.Kind() == reflect.Bool:
		e.out = strconv.AppendBool(e.out, v.Bool())
	case v.CanInt():
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	case v.CanUint():
		e.out = strconv.AppendUint(e.out, v.Uint(), 10)
	case t.Kind() == reflect.Slice:
		e.open('[')
		for i := range v.Len() {
			e.element()
			e.value(v.Index(i))
		}
		e.close(']')
	case t.Kind() == reflect.Map:
		e.sortedMap(v)
	case t.Kind() == reflect.Struct:
		e.record(v, l)
	default:
		e.err = fmt.Errorf("cannot write %s as JSON", t)
	}
}

// float writes numbers as JavaScript does.
func (e *encoder) float(f float64, bits int) {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		e.err = fmt.Errorf("cannot write %v as JSON", f)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		e.out = append(e.out, strings.Replace(strconv.FormatFloat(f, 'e', -1, bits), "e-0", "e-", 1)...)
	default:
		e.out = strconv.AppendFloat(e.out, f, 'f', -1, bits)
	}
}

func (e *encoder) sortedMap(v reflect.Value) {
	var keys []string
	for _, key := range v.MapKeys() {
		keys = append(keys, key.String())
	}
	slices.Sort(keys)
	e.open('{')
	for _, key := range keys {
		e.key(key)
		e.value(v.MapIndex(reflect.ValueOf(key).Convert(v.Type().Key())))
	}
	e.close('}')
}

func (e *encoder) record(v reflect.Value, l *layout) {
	e.open('{')
	for _, f := range l.fields {
		value := v.FieldByIndex(f.index)
		if f.omitZero && isZero(value) || f.omitEmpty && isEmpty(value) {
			continue
		}
		e.key(f.key)
		e.value(value)
	}
	if l.unknown != nil {
		e.members(v.FieldByIndex(l.unknown))
	}
	e.close('}')
}

// isZero asks a type that has an IsZero method, as time.Time does.
func isZero(v reflect.Value) bool {
	type zeroer interface{ IsZero() bool }
	if v.Kind() == reflect.Interface && v.Type().Implements(reflect.TypeFor[zeroer]()) && !v.IsNil() {
		v = v.Elem()
	}
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil() && v.Type().Implements(reflect.TypeFor[zeroer]()):
		return v.Interface().(zeroer).IsZero()
	case reflect.PointerTo(v.Type()).Implements(reflect.TypeFor[zeroer]()):
		pointer := reflect.New(v.Type())
		pointer.Elem().Set(v)
		return pointer.Interface().(zeroer).IsZero()
	}
	return v.IsZero()
}

func isEmpty(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map || v.Kind() == reflect.Array {
		return v.Len() == 0
	}
	return v.Kind() != reflect.Struct && v.IsZero()
}

func (e *encoder) members(object reflect.Value) {
	if object.Len() == 0 {
		return
	}
	for _, m := range object.Interface().(Object) {
		e.key(m.Key)
		e.raw(m.Value, nil)
	}
}

// raw writes ready-made JSON in the encoder's own layout and escapes.
func (e *encoder) raw(data []byte, err error) {
	switch {
	case err != nil:
		e.err = err
	case len(data) == 0:
		e.out = append(e.out, "null"...)
	case !json.Valid(data):
		e.err = fmt.Errorf("not valid JSON: %.40q", data)
	default:
		e.copy(&decoder{data: bytes.TrimSpace(data)})
	}
}

func (e *encoder) copy(d *decoder) {
	switch d.peek() {
	case '{':
		e.open('{')
		for d.enter(); d.more(); e.copy(d) {
			e.key(string(unquote(d.raw())))
		}
		e.close('}')
	case '[':
		e.open('[')
		for d.enter(); d.more(); e.copy(d) {
			e.element()
		}
		e.close(']')
	case '"':
		e.out = appendString(e.out, string(unquote(d.raw())))
	default:
		e.out = append(e.out, d.raw()...)
	}
}

func appendString(out []byte, s string) []byte {
	out = append(out, '"')
	for i := 0; i < len(s); {
		if c := s[i]; c >= ' ' && c < 0x7f && c != '"' && c != '\\' {
			out = append(out, c)
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch short := strings.IndexRune("\b\f\n\r\t\"\\", r); {
		case short >= 0:
			out = append(out, '\\', `bfnrt"\`[short])
		case r < 0xa0:
			out = fmt.Appendf(out, `\u%04x`, r)
		case i+2 < len(s) && s[i] == 0xed && s[i+1]&0xe0 == 0xa0 && s[i+2]&0xc0 == 0x80:
			out = fmt.Appendf(out, `\u%04x`, 0xd000|int(s[i+1]&0x3f)<<6|int(s[i+2]&0x3f))
			size = 3
		default:
			out = utf8.AppendRune(out, r)
		}
		i += size
	}
	return append(out, '"')
}
