package jsonx

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// maxDepth bounds the nesting of what is read and of what is written.
const maxDepth = 256

// Decoded lists and objects may take spareRoom more than roomFactor times the
// size of their text. A record's struct takes a hundred times the room of "{}".
const spareRoom, roomFactor = 64 << 20, 4

var errTooDeep = fmt.Errorf("the JSON nests deeper than the limit of %d levels", maxDepth)

// Unmarshal fills the value that v points to. A null leaves a field as it is,
// except a json.RawMessage, which keeps the null. Its errors are of type [*Error].
func Unmarshal(data []byte, v any) error { return decoder{data: data}.fill(v) }

// UnmarshalKnown is [Unmarshal] that refuses a key which no field takes.
func UnmarshalKnown(data []byte, v any) error { return decoder{data: data, onlyKnown: true}.fill(v) }

func (d decoder) fill(v any) error {
	if !json.Valid(d.data) {
		var syntax *json.SyntaxError
		errors.As(json.Indent(new(bytes.Buffer), d.data, "", ""), &syntax) // only for the place
		d.at = max(int(syntax.Offset)-1, 0)
		if strings.HasSuffix(syntax.Error(), "exceeded max depth") {
			return d.errorf("%v", errTooDeep)
		}
		return d.errorf("not valid JSON: %v", syntax)
	}
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return d.errorf("cannot read JSON into %T, which points to nothing", v)
	}
	err := d.value(target.Elem())
	if d.tooDeepAt > 0 {
		d.at = d.tooDeepAt
		return d.errorf("%v", errTooDeep)
	}
	return err
}

// A decoder walks JSON that is known to be well formed.
type decoder struct {
	data []byte
	at   int
	key  []byte // the member being read, for errors

	truncate  bool // the field being read drops a fraction
	onlyKnown bool

	depth, tooDeepAt int
	room             int // that the elements so far take
}

// enter passes the bracket that opens an array or object.
func (d *decoder) enter() {
	d.depth++
	if d.depth > maxDepth && d.tooDeepAt == 0 {
		d.tooDeepAt = d.at
	}
	d.at++
}

// reserve accounts for one more element of that size.
func (d *decoder) reserve(size uintptr) error {
	d.room += int(size)
	if d.room > spareRoom+roomFactor*len(d.data) {
		return d.errorf("the JSON has too many values: they would pass the limit of %d MiB in memory", (spareRoom+roomFactor*len(d.data))>>20)
	}
	return nil
}

func (d *decoder) errorf(format string, args ...any) error {
	return &Error{bytes.Count(d.data[:d.at], []byte("\n")) + 1, fmt.Sprintf(format, args...)}
}

func (d *decoder) mismatch(want string) error {
	if d.key == nil {
		return d.errorf("expected %s", want)
	}
	return d.errorf("expected %s in %q", want, d.key)
}

// peek moves to the next token. Separators carry no meaning in valid JSON.
func (d *decoder) peek() byte {
	for {
		switch c := d.data[d.at]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			d.at++
		default:
			return c
		}
	}
}

// more reports whether the open array or object has another element.
func (d *decoder) more() bool {
	if c := d.peek(); c == ']' || c == '}' {
		d.at, d.depth = d.at+1, d.depth-1
		return false
	}
	return true
}

// raw returns the next value undecoded.
func (d *decoder) raw() []byte {
	c := d.peek()
	start := d.at
	switch c {
	case '"':
		for d.at++; d.data[d.at] != '"'; d.at++ {
			if d.data[d.at] == '\\' {
				d.at++
			}
		}
		d.at++
	case '{', '[':
		d.enter()
		for d.more() {
			d.raw()
		}
	default:
		for d.at < len(d.data) && d.data[d.at] > ' ' && strings.IndexByte(",]}", d.data[d.at]) < 0 {
			d.at++
		}
	}
	return d.data[start:d.at]
}

func (d *decoder) value(v reflect.Value) error {
	c, t := d.peek(), v.Type()
	switch {
	case t == rawType:
		v.SetBytes(bytes.Clone(d.raw()))
		return nil
	case c == 'n':
		d.raw()
		return nil
	case t == objectType:
		return d.object(v, nil)
	}
	l := layoutOf(t)
	if l.ownRead {
		return d.ownForm(v)
	}
	if l.err != nil {
		return d.errorf("%v", l.err)
	}
	switch t.Kind() {
	case reflect.Interface:
		if t.NumMethod() > 0 || v.Elem().Kind() == reflect.Pointer {
			return d.errorf("jsonx does not read through the interface %s", t)
		}
		held := reflect.New(typeStarting(c)).Elem()
		defer v.Set(held)
		return cmp.Or(d.reserve(3*t.Size()), d.value(held))
	case reflect.Pointer:
		if err := d.reserve(t.Elem().Size()); err != nil {
			return err
		} else if v.IsNil() {
			v.Set(reflect.New(t.Elem()))
		}
		return d.value(v.Elem())
	case reflect.Struct, reflect.Map:
		return d.object(v, l)
	case reflect.Slice:
		return d.array(v)
	case reflect.String:
		if c != '"' {
			return d.mismatch("text in double quotes")
		}
		v.SetString(string(unquote(d.raw())))
	case reflect.Bool:
		if c != 't' && c != 'f' {
			return d.mismatch("true or false")
		}
		v.SetBool(d.raw()[0] == 't')
	default:
		return d.number(v)
	}
	return nil
}

// typeStarting returns what an interface holds for a value that starts with c.
func typeStarting(c byte) reflect.Type {
	switch c {
	case '{':
		return reflect.TypeFor[map[string]any]()
	case '[':
		return reflect.TypeFor[[]any]()
	case '"':
		return reflect.TypeFor[string]()
	case 't', 'f':
		return reflect.TypeFor[bool]()
	}
	return reflect.TypeFor[float64]()
}

func (d *decoder) number(v reflect.Value) error {
	start := d.at
	literal := string(d.raw())
	switch {
	case v.CanFloat():
		if f, err := strconv.ParseFloat(literal, v.Type().Bits()); err == nil {
			v.SetFloat(f)
			return nil
		}
		d.at = start
		return d.mismatch("a number within range")
	case v.CanInt():
		if n, err := strconv.ParseInt(d.asInteger(literal), 10, v.Type().Bits()); err == nil {
			v.SetInt(n)
			return nil
		}
	case v.CanUint():
		if n, err := strconv.ParseUint(d.asInteger(literal), 10, v.Type().Bits()); err == nil {
			v.SetUint(n)
			return nil
		}
	default:
		return d.errorf("jsonx does not support the type %s", v.Type())
	}
	d.at = start
	return d.mismatch("a whole number within range")
}

// asInteger rewrites 1.0 and 1e3 as 1 and 1000. It leaves as it is a fraction
// that the field does not drop, and a number that a float64 may have rounded.
func (d *decoder) asInteger(literal string) string {
	if !strings.ContainsAny(literal, ".eE") {
		return literal
	}
	f, err := strconv.ParseFloat(literal, 64)
	if err != nil || f != math.Trunc(f) && !d.truncate || math.Abs(f) >= 1<<53 {
		return literal
	}
	return strconv.FormatInt(int64(f), 10)
}

func (d *decoder) array(v reflect.Value) error {
	if d.peek() != '[' {
		return d.mismatch("a list in [ ]")
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	key := d.key
	for d.enter(); d.more(); d.key = key {
		if err := d.reserve(v.Type().Elem().Size()); err != nil {
			return err
		}
		n := v.Len()
		if n == v.Cap() {
			v.Grow(max(n, 1)) // doubling leaves less garbage than append's growth
		}
		v.SetLen(n + 1)
		if err := d.value(v.Index(n)); err != nil {
			return err
		}
	}
	return nil
}

// object fills a struct, a map or an Object.
func (d *decoder) object(v reflect.Value, fields *layout) error {
	if d.peek() != '{' {
		return d.mismatch("an object in { }")
	}
	switch {
	case v.Kind() == reflect.Slice:
		v.Set(reflect.ValueOf(Object{}))
	case v.Kind() == reflect.Map && v.IsNil():
		v.Set(reflect.MakeMap(v.Type()))
	}
	d.enter()
	for d.more() {
		d.key = unquote(d.raw())
		if err := d.member(v, fields); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) member(v reflect.Value, fields *layout) error {
	const memberSize = 48
	switch v.Kind() {
	case reflect.Map:
		key := reflect.ValueOf(string(d.key)).Convert(v.Type().Key())
		element := reflect.New(v.Type().Elem()).Elem()
		err := d.value(element)
		v.SetMapIndex(key, element)
		return cmp.Or(err, d.reserve(memberSize+element.Type().Size()))
	case reflect.Struct:
		if f := fields.find(d.key); f != nil {
			d.truncate = f.truncate
			return d.value(v.FieldByIndex(f.index))
		}
		if fields.unknown == nil && d.onlyKnown {
			return d.errorf("unknown field %q", d.key)
		}
		if fields.unknown == nil {
			d.raw()
			return nil
		}
		v = v.FieldByIndex(fields.unknown)
	}
	object := v.Addr().Interface().(*Object)
	*object = append(*object, Member{string(d.key), bytes.Clone(d.raw())})
	return d.reserve(memberSize)
}

// unquote decodes a string literal. A lone surrogate becomes the three bytes
// that UTF-8 would give it, which appendString turns back into the escape.
func unquote(literal []byte) []byte {
	s := literal[1 : len(literal)-1]
	if !utf8.Valid(s) {
		s = []byte(string(bytes.Runes(s))) // U+FFFD for each invalid byte
	}
	if bytes.IndexByte(s, '\\') < 0 {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] != '\\' {
			out = append(out, s[i])
			continue
		}
		i++
		if s[i] != 'u' {
			out = append(out, "\b\f\n\r\t\"\\/"[strings.IndexByte(`bfnrt"\/`, s[i])])
			continue
		}
		r := hex4(s[i+1:])
		i += 4
		if bytes.HasPrefix(s[i+1:], []byte(`\u`)) {
			if pair := utf16.DecodeRune(r, hex4(s[i+3:])); pair != utf8.RuneError {
				r, i = pair, i+6
			}
		}
		if utf16.IsSurrogate(r) {
			out = append(out, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

func hex4(s []byte) rune {
	n, _ := strconv.ParseUint(string(s[:4]), 16, 16)
	return rune(n)
}
