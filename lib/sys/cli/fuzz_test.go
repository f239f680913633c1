package cli

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"termlings/lib/sys/jsonx"
)

func filled(args ...string) (in sampleInput, err error) {
	line, err := scan(fieldsOf(reflect.TypeFor[sampleInput](), nil), args)
	if err == nil {
		line.stdinUsed = true // a lone - must not wait
		line.stdinJSON = false
		err = line.fill(reflect.ValueOf(&in).Elem())
	}
	return in, err
}

// A command line that is taken respects every declared bound, and a text is the
// same after --, in a flag and in --params.
func FuzzCommandLine(f *testing.F) {
	f.Add("a|--limit|3|-wait|two words|--tags=x, y|--field|k=v|--timeout|1.5d|--kind|HIGH")
	f.Add(`--params|{"ref":"a","tags":["x",1,null],"fields":{"k":2},"value":[{}]}`)
	f.Fuzz(func(t *testing.T, s string) {
		if in, err := filled(strings.Split(s, "|")...); err == nil &&
			(in.Limit < 1 || in.Timeout < 0 || in.Kind != nil && *in.Kind != "low" && *in.Kind != "high" || in.Value != nil && !json.Valid(in.Value) || slices.Contains(in.Tags, "")) {
			t.Fatalf("%q gives %+v", s, in)
		}
		if s == "-" || !utf8.ValidString(s) {
			return
		}
		for _, args := range [][]string{{"a", "--", s}, {"a", "--text=" + s}, {"a", "--params", `{"text":` + string(jsonx.Quote(s)) + "}"}} {
			if in, err := filled(args...); err != nil || in.Text != s {
				t.Fatalf("%q gives %q, %v", args, in.Text, err)
			}
		}
	})
}

func TestAListOfListsIsRefused(t *testing.T) {
	if in, err := filled("a", "--params", `{"tags":[["x"],["y"]]}`); err == nil {
		t.Errorf("took it as %q", in.Tags)
	}
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"1.5d", "90", "1h30m", "NaN", "1e30d", "-1", "9223372036.854775807"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if d, err := parseDuration(s); err == nil {
			if again, err := parseDuration(d.String()); d < 0 || err != nil || again != d {
				t.Fatalf("%q gives %v, which reads back as %v, %v", s, d, again, err)
			}
		}
	})
}
