package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/text"
)

// An input is one field of an action's input struct.
type input struct {
	key     string
	options []string
	index   []int
	typ     reflect.Type // without its pointer
	tag     reflect.StructTag
}

var (
	durationType = reflect.TypeFor[time.Duration]()
	listType     = reflect.TypeFor[[]string]()
	pairsType    = reflect.TypeFor[map[string]string]()
	numberType   = reflect.TypeFor[json.Number]()
	rawType      = reflect.TypeFor[json.RawMessage]()
)

func inputsOf(action *Action) []*input { return fieldsOf(action.Run.input, nil) }

func fieldsOf(t reflect.Type, parent []int) (inputs []*input) {
	for i := range t.NumField() {
		f, index := t.Field(i), append(slices.Clip(parent), i)
		tag, tagged := f.Tag.Lookup("cli")
		if f.Type.Kind() == reflect.Pointer {
			f.Type = f.Type.Elem()
		}
		if tagged {
			words := strings.Split(tag, ",")
			inputs = append(inputs, &input{words[0], words[1:], index, f.Type, f.Tag})
		} else if f.Anonymous {
			inputs = append(inputs, fieldsOf(f.Type, index)...)
		}
	}
	return inputs
}

func (in *input) is(option string) bool { return slices.Contains(in.options, option) }
func (in *input) isSwitch() bool        { return in.typ.Kind() == reflect.Bool }
func (in *input) isPositional() bool    { return in.is("arg") || in.is("rest") }

func (in *input) list(tag string) []string {
	return strings.FieldsFunc(in.tag.Get(tag), func(r rune) bool { return r == ',' })
}

// choices returns the only values that the input takes, if it has such a list.
func (in *input) choices() []string {
	if typed, ok := reflect.Zero(in.typ).Interface().(interface{ Choices() []string }); ok {
		return typed.Choices()
	}
	return in.list("choices")
}

func hasPositional(inputs []*input) bool { return slices.ContainsFunc(inputs, (*input).isPositional) }

// aliases returns the input's other names. Every limit is also n.
func (in *input) aliases() []string {
	if in.key == "limit" {
		return append(in.list("alias"), "n")
	}
	return in.list("alias")
}

func (in *input) flag() string { return dashed(in.key) }

// dashed spells a key as a flag: fromRef gives from-ref.
func dashed(key string) string {
	var flag []byte
	for _, c := range []byte(key) {
		if c >= 'A' && c <= 'Z' {
			flag = append(flag, '-')
			c = c - 'A' + 'a'
		}
		flag = append(flag, c)
	}
	return string(flag)
}

// label names the input in an error as usage shows it.
func (in *input) label() string {
	if in.isPositional() || in.is("tail") {
		return in.placeholder()
	}
	return "--" + in.flag()
}

func (in *input) placeholder() string {
	switch {
	case in.tag.Get("value") != "":
		return in.tag.Get("value")
	case in.isPositional():
	case in.typ == durationType:
		return "DURATION"
	case in.typ == pairsType:
		return "KEY=VALUE"
	case in.typeName() == "number":
		return "N"
	}
	return strings.ToUpper(in.flag())
}

func (in *input) typeName() string {
	switch zero := reflect.Zero(in.typ); {
	case in.typ == durationType:
		return "duration"
	case in.typ == listType:
		return "list"
	case in.isSwitch():
		return "boolean"
	case in.typ == numberType:
		return "number"
	case in.typ.Kind() == reflect.String:
		return "string"
	case zero.CanInt(), zero.CanFloat():
		return "number"
	}
	return "json"
}

func findInput(inputs []*input, name string) *input {
	for _, in := range inputs {
		if spells(name, append(in.aliases(), in.key)) {
			return in
		}
	}
	return nil
}

// spells reports whether name is one of keys. It accepts from-ref, from_ref and
// fromRef alike.
func spells(name string, keys []string) bool {
	bare := func(s string) string { return strings.ReplaceAll(strings.ReplaceAll(s, "-", ""), "_", "") }
	for _, key := range keys {
		if key == name || len(name) > 1 && strings.EqualFold(bare(key), bare(name)) {
			return true
		}
	}
	return false
}

// field returns the input's place in record, making it if it is a pointer.
func (in *input) field(record reflect.Value) reflect.Value {
	v := record.FieldByIndex(in.index)
	if v.Kind() != reflect.Pointer {
		return v
	}
	if v.IsNil() {
		v.Set(reflect.New(in.typ))
	}
	return v.Elem()
}

// set stores one word of the command line.
func (in *input) set(record reflect.Value, word string) error {
	v := in.field(record)
	if !in.is("text") && !in.is("tail") {
		word = strings.TrimSpace(word)
	}
	items := []string{word}
	if in.is("commas") {
		items = strings.Split(word, ",")
	}
	for _, item := range items {
		if in.is("commas") {
			item = strings.TrimSpace(item)
			if item == "" {
				continue
			}
		}
		if err := in.parse(v, item); err != nil {
			return fmt.Errorf("%s must be %w, not %q", in.label(), err, text.Cut(item, 200))
		}
	}
	return nil
}

// parse fails with a description of what it wanted.
func (in *input) parse(v reflect.Value, word string) error {
	if choices := in.choices(); len(choices) > 0 {
		i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, word) })
		if i < 0 {
			err := errors.New("one of " + strings.Join(choices, ", "))
			if near := text.Nearest(word, choices); near != "" {
				return diag.Hint(err, "did you mean %q?", near)
			}
			return err
		}
		word = choices[i]
	}
	switch {
	case in.typ == durationType:
		d, err := parseDuration(word)
		v.SetInt(int64(d))
		return err
	case in.typ == listType:
		v.Set(reflect.Append(v, reflect.ValueOf(word)))
	case in.typ == pairsType:
		key, value, ok := strings.Cut(word, "=")
		if !ok || key == "" {
			return errors.New("KEY=VALUE")
		}
		if v.IsNil() {
			v.Set(reflect.MakeMap(in.typ))
		}
		v.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(value))
	case in.typ == rawType && !json.Valid([]byte(word)):
		v.SetBytes(jsonx.Quote(word))
	case v.CanFloat() || in.typ == numberType:
		return setNumber(v, word)
	case v.Kind() == reflect.String:
		v.SetString(word)
	case in.isSwitch():
		on, err := strconv.ParseBool(word)
		if err != nil {
			return errors.New("true or false")
		}
		v.SetBool(on)
	case v.CanInt():
		n, err := strconv.ParseInt(word, 10, in.typ.Bits())
		if err != nil {
			return errors.New("a whole number")
		}
		if least, err := strconv.ParseInt(in.tag.Get("min"), 10, 64); err == nil && n < least {
			return fmt.Errorf("at least %d", least)
		}
		v.SetInt(n)
	default:
		if err := jsonx.Unmarshal([]byte(word), v.Addr().Interface()); err != nil {
			return fmt.Errorf("JSON that fits (%w)", err)
		}
	}
	return nil
}

// setNumber keeps every digit in a json.Number, since an id can have more than a float.
func setNumber(v reflect.Value, word string) error {
	n, err := strconv.ParseFloat(word, 64)
	switch {
	case err != nil || math.IsNaN(n) || math.IsInf(n, 0):
		return errors.New("a number such as 12 or 0.5")
	case v.CanFloat():
		v.SetFloat(n)
	case json.Valid([]byte(word)):
		v.SetString(word)
	default: // such as .5 or 007
		v.SetString(strconv.FormatFloat(n, 'f', -1, 64))
	}
	return nil
}

// parseDuration adds days and bare seconds to Go's forms.
func parseDuration(word string) (time.Duration, error) {
	number, unit := word, time.Second
	if days, ok := strings.CutSuffix(word, "d"); ok {
		number, unit = days, 24*time.Hour
	}
	if n, err := strconv.ParseFloat(number, 64); err == nil && n >= 0 && n*float64(unit) < math.MaxInt64 {
		return time.Duration(n * float64(unit)), nil
	}
	if d, err := time.ParseDuration(word); err == nil && d >= 0 {
		return d, nil
	}
	return 0, errors.New("a length of time such as 500ms, 30s, 5m, 2h or 1d")
}

// setJSON stores one member of --params or --stdin-json. It reports whether
// that counts as given: null does not, unless the input takes any JSON.
func (in *input) setJSON(record reflect.Value, value json.RawMessage) (given bool, err error) {
	switch kind := value[0]; {
	case in.typ == rawType:
		in.field(record).SetBytes(value)
		return true, nil
	case kind == 'n':
		return false, nil
	case kind == '[' && in.typ == listType:
		var items []json.RawMessage
		if err := jsonx.Unmarshal(value, &items); err != nil {
			return false, err
		}
		in.field(record).Set(reflect.ValueOf([]string{}))
		for _, item := range items {
			if item[0] == '[' {
				return false, fmt.Errorf("%q must be a list of texts, not of lists", in.key)
			}
			if _, err := in.setJSON(record, item); err != nil {
				return false, err
			}
		}
		return true, nil
	case kind == '{' && in.typ == pairsType:
		var pairs jsonx.Object
		err := jsonx.Unmarshal(value, &pairs)
		for _, pair := range pairs {
			err = cmp.Or(err, in.set(record, pair.Key+"="+jsonx.Text(pair.Value)))
		}
		return true, err
	case (kind == '{' || kind == '[') && in.typeName() != "json":
		return false, fmt.Errorf("%q must be a %s, not %.40s", in.key, in.typeName(), value)
	}
	return true, in.set(record, jsonx.Text(value))
}
