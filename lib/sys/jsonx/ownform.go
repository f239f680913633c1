package jsonx

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
)

// ownForm reads a type that has a form of its own, by the rules of encoding/json.
func (d *decoder) ownForm(v reflect.Value) (err error) {
	isText := d.peek() == '"'
	start := d.at
	switch own := v.Addr().Interface().(type) {
	case json.Unmarshaler:
		err = own.UnmarshalJSON(d.raw())
	case encoding.TextUnmarshaler:
		if !isText {
			return d.mismatch("text in double quotes")
		}
		err = own.UnmarshalText(unquote(d.raw()))
	case *json.Number:
		literal := d.raw()
		if isText {
			literal = unquote(literal)
		}
		*own = json.Number(literal)
		err = checkNumber(*own)
	default: // bytes
		if !isText {
			return d.array(v)
		}
		var decoded []byte
		decoded, err = base64.StdEncoding.AppendDecode([]byte{}, unquote(d.raw()))
		v.SetBytes(decoded)
	}
	if err != nil {
		d.at = start
		return d.errorf("%q: %v", d.key, err)
	}
	return nil
}

// ownForm writes a type that has a form of its own, by the rules of encoding/json.
func (e *encoder) ownForm(v reflect.Value) {
	switch own := v.Interface().(type) {
	case json.Marshaler:
		e.raw(own.MarshalJSON())
	case encoding.TextMarshaler:
		text, err := own.MarshalText()
		e.raw(appendString(nil, string(text)), err)
	case json.Number:
		if own == "" {
			own = "0"
		}
		e.raw([]byte(own), checkNumber(own))
	default: // bytes
		e.out = append(e.out, '"')
		e.out = base64.StdEncoding.AppendEncode(e.out, v.Bytes())
		e.out = append(e.out, '"')
	}
}

func checkNumber(n json.Number) error {
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	if !json.Valid([]byte(n)) || n[0] != '-' && !isDigit(n[0]) || !isDigit(n[len(n)-1]) {
		return fmt.Errorf("%.40q is not a number", n)
	}
	return nil
}
