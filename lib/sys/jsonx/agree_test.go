package jsonx

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

type (
	byPointer struct{ N int8 }
	asText    struct{ N int8 }
	upperKey  string
	blob      []byte
	letter    uint8
	zeroIfOdd int8

	Inner   struct{ A, B int8 }
	Other   struct{ A string }
	private struct{ C int8 }
)

func (b *byPointer) MarshalJSON() ([]byte, error) { return json.Marshal([]int8{b.N}) }
func (a asText) MarshalText() ([]byte, error)     { return fmt.Append(nil, "<", a.N), nil }
func (l letter) MarshalText() ([]byte, error)     { return fmt.Appendf(nil, "%x", uint8(l)), nil }
func (z zeroIfOdd) IsZero() bool                  { return z%2 != 0 }

func (a *asText) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "<%d", &a.N)
	return err
}

func (k *upperKey) UnmarshalText(text []byte) error {
	*k = upperKey(strings.ToUpper(string(text)))
	return nil
}

// supported and refused hold a value of each type that random types are built from.
var supported = []any{
	"", false, int8(0), int64(0), uint8(0), uint64(0), float32(0), 0.0, []byte{}, blob{}, []letter{}, json.Number(""),
	byPointer{}, asText{}, upperKey(""), zeroIfOdd(0), time.Time{}, struct{ private }{}, struct{ Any any }{},
	struct {
		Inner
		Other
		A bool
	}{},
}

var refused = []any{
	map[int]bool{}, map[asText]bool{}, map[upperKey]bool{}, [2]int8{}, struct{ *Inner }{}, struct{ time.Time }{},
	struct {
		Inner
		Other
	}{},
	struct {
		N int `json:",string"`
	}{},
	struct {
		private `json:"p"`
	}{},
	reflect.Zero(reflect.StructOf([]reflect.StructField{{Name: "N", Type: reflect.TypeFor[int](), Tag: `json:"it's"`}})).Interface(),
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomType(r *rand.Rand, leaves []any, depth int) reflect.Type {
	if depth == 0 {
		return reflect.TypeOf(pick(r, leaves...))
	}
	switch r.IntN(5) {
	case 0:
		return reflect.SliceOf(randomType(r, leaves, depth-1))
	case 1:
		return reflect.MapOf(reflect.TypeFor[string](), randomType(r, leaves, depth-1))
	case 2:
		return reflect.PointerTo(randomType(r, leaves, depth-1))
	}
	var fields []reflect.StructField
	keys := []string{"", "key", "KEY", "-", "é"}
	for i, k := range r.Perm(len(keys))[:r.IntN(4)] {
		tag := keys[k] + pick(r, "", ",", ",omitempty", ",omitzero", ",omitemptyish")
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("F", i), Type: randomType(r, leaves, r.IntN(depth)), Tag: reflect.StructTag(`json:"` + tag + `"`),
		})
	}
	return reflect.StructOf(fields)
}

// fill leaves no slice or map nil, since those are written differently on purpose.
func fill(r *rand.Rand, v reflect.Value) {
	switch t := v.Type(); {
	case t.Kind() == reflect.Struct && t != reflect.TypeFor[time.Time]():
		for i := range v.NumField() {
			fill(r, v.Field(i))
		}
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, 2, 2).Slice(0, r.IntN(3)))
		for i := range v.Len() {
			fill(r, v.Index(i))
		}
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range r.IntN(3) {
			key, element := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			fill(r, key)
			fill(r, element)
			v.SetMapIndex(key, element)
		}
	case r.IntN(4) == 0: // the zero value
	case t.Kind() == reflect.Struct:
		v.Set(reflect.ValueOf(pick(r, time.Unix(r.Int64N(1e9), 0).UTC(), time.Time{}.In(time.FixedZone("", 0)))))
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		fill(r, v.Elem())
	case t.Kind() == reflect.Interface:
		v.Set(reflect.ValueOf(randomValue(r, 2)))
	case t == numberType:
		v.SetString(pick(r, "1", "-0.5", "1e400"))
	case t.Kind() == reflect.String:
		v.SetString(randomString(r) + pick(r, "", "<&", "\xff\xfe"))
	case t.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(r.Uint64()))
	case v.CanUint():
		v.SetUint(r.Uint64())
	case v.CanFloat():
		v.SetFloat(r.NormFloat64() * math.Pow10(r.IntN(60)-30))
	}
}

// untyped reads JSON so that only its meaning is compared.
func untyped(data []byte) (v any) {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	if err := decoder.Decode(&v); err != nil {
		return err
	}
	return v
}

// damage replaces some parts of an untyped value with ones that may not fit.
func damage(r *rand.Rand, v any) any {
	if r.IntN(8) == 0 {
		return json.RawMessage(pick(r, "0.9", "-1", "128", "256", "1e39", "1e400", "9223372036854775808", "18446744073709551616",
			"9007199254740993.0", "true", `"1"`, `"<1"`, `"YQ=="`, "\"\xff\xc3\"", "[1]", "{}", `{"Key":1}`, `{"a":1,"a":2}`))
	}
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = damage(r, v[i])
		}
	case map[string]any:
		for _, key := range []string{"F0", "F1", "F2", "key", "KEY", "A", "N"} {
			if member, found := v[key]; found {
				v[key] = damage(r, member)
			}
		}
	}
	return v
}

func TestAgreesWithEncodingJSONOrRefuses(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for round := range 20_000 {
		mayRefuse := round%4 == 0
		leaves := supported
		if mayRefuse {
			leaves = refused
		}
		typ := randomType(r, leaves, r.IntN(4))
		pointer := reflect.New(typ)
		fill(r, pointer.Elem())
		value := pick(r, pointer, pointer.Elem()).Interface()
		want, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		got, err := Marshal(value)
		if err != nil && !mayRefuse || err == nil && !reflect.DeepEqual(untyped(got), untyped(want)) {
			t.Fatalf("%T: wrote %s, not %s: %v", value, got, want, err)
		}

		damaged, _ := json.Marshal(damage(r, untyped(want)))
		for _, data := range [][]byte{want, damaged} {
			ours, theirs := reflect.New(typ).Interface(), reflect.New(typ).Interface()
			err, wantErr := Unmarshal(data, ours), json.Unmarshal(data, theirs)
			if err != nil && wantErr == nil && !mayRefuse || err == nil && (wantErr != nil || !reflect.DeepEqual(ours, theirs)) {
				t.Fatalf("%s: read %s as %+v (%v), not %+v (%v)", typ, data, ours, err, theirs, wantErr)
			}
		}
	}
}

func TestWhatCannotBeDoneIsAnError(t *testing.T) {
	type ring struct{ Next *ring }
	var loop ring
	loop.Next = &loop
	if _, err := Marshal(loop); err != errTooDeep {
		t.Errorf("a value that holds itself: %v", err)
	}
	var held any = new(int)
	for _, target := range []any{nil, 1, (*int)(nil), new(error), &held} {
		if Unmarshal([]byte("1"), target) == nil {
			t.Errorf("read into %T", target)
		}
	}
}

func TestTheLastOfTwoEqualKeysWins(t *testing.T) {
	var o Object
	if err := Unmarshal([]byte(`{"a":1,"a":2}`), &o); err != nil || string(o.Get("a")) != "2" {
		t.Errorf("got %s, %v", o.Get("a"), err)
	}
}
