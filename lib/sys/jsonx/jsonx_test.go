package jsonx

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

type note struct {
	Text    string `json:"text"`
	Unknown Object `json:",unknown"`
}

type record struct {
	ID      string          `json:"id"`
	At      int64           `json:"at"`
	Due     *int64          `json:"due"`
	Rate    float64         `json:"rate,omitempty"`
	Notes   []note          `json:"notes"`
	Apps    map[string]bool `json:"apps"`
	Unknown Object          `json:",unknown"`
}

func TestRewriteKeepsWhatWasStored(t *testing.T) {
	const stored = `{"id":"<a>&\ud83c é\u009b","at":12,"due":null,"notes":[{"text":"x","z":[1e+21,{}],"a":null}],"apps":{"crm":false},"big":12345678901234567890}`
	var r record
	if err := Unmarshal([]byte(stored), &r); err != nil {
		t.Fatal(err)
	}
	if got, err := Marshal(r); err != nil || string(got) != stored {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEmptyCollectionsAreNotNull(t *testing.T) {
	got, _ := Indent(record{})
	if want := "{\n  \"id\": \"\",\n  \"at\": 0,\n  \"due\": null,\n  \"notes\": [],\n  \"apps\": {}\n}\n"; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestLenientNumbersAndKeys(t *testing.T) {
	var r record
	if err := Unmarshal([]byte(`{"AT": 1798177546761.0, "due": 1e3}`), &r); err != nil || r.At != 1798177546761 || *r.Due != 1000 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestErrorsGiveTheLine(t *testing.T) {
	for in, want := range map[string]Error{
		"":                                    {1, "not valid JSON"},
		"{\n\"id\": \"a\",\n}":                {3, "not valid JSON"},
		"{\n\"apps\": {\n\"crm\": \"no\"}\n}": {3, `expected true or false in "crm"`},
		"{\n\"at\": 1e30}":                    {2, `expected a whole number within range in "at"`},
		"{\n\"at\": 0.9}":                     {2, `expected a whole number within range in "at"`},
		"\n[]":                                {2, "expected an object"},
	} {
		var got *Error
		if !errors.As(Unmarshal([]byte(in), new(record)), &got) || got.Line != want.Line || !strings.HasPrefix(got.Reason, want.Reason) {
			t.Errorf("%q: got %v, want %v", in, got, &want)
		}
	}
}

func randomValue(r *rand.Rand, depth int) any {
	switch kind := r.IntN(6); {
	case kind == 0:
		return r.NormFloat64() * 1e6
	case kind == 1:
		return r.IntN(2) == 0
	case kind == 2 && depth > 0:
		list := []any{}
		for range r.IntN(4) {
			list = append(list, randomValue(r, depth-1))
		}
		return list
	case kind == 3 && depth > 0:
		return map[string]any{"a": randomValue(r, depth-1), randomString(r): nil}
	}
	return randomString(r)
}

func randomString(r *rand.Rand) string {
	alphabet := []rune("a\"\\/\n\x00\x7f,:]} é😀\u2028")
	s := make([]rune, r.IntN(6))
	for i := range s {
		s[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(s)
}

func agreesWithStandardLibrary(t *testing.T, data []byte) {
	var want, got any
	var raw json.RawMessage
	wantErr, err := json.Unmarshal(data, &want), Unmarshal(data, &raw)
	if (err == nil) != json.Valid(data) {
		t.Fatalf("%q: %v", data, err)
	}
	if wantErr != nil || bytes.IndexByte(data, 0xed) >= 0 { // raw surrogates are kept on purpose
		return
	}
	out, err := Indent(raw)
	if err != nil || json.Unmarshal(out, &got) != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q became %q, %v", data, out, err)
	}
}

func TestRandomValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		value := randomValue(r, 4)
		data, _ := json.Marshal(value)
		agreesWithStandardLibrary(t, data)
		var back any
		if ours, err := Marshal(value); err != nil || json.Unmarshal(ours, &back) != nil || !reflect.DeepEqual(back, value) {
			t.Fatalf("%#v became %s, %v", value, ours, err)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add([]byte(`{"a":[1,"\ud83d\ude00\ud83d",{"b":null}]}`))
	f.Fuzz(agreesWithStandardLibrary)
}
