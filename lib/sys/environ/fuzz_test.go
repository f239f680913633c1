package environ

import (
	"maps"
	"strings"
	"testing"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
)

// Whatever the file, a value that is set reads back, and the others stay.
func FuzzSet(f *testing.F) {
	f.Add("export A='x y' # note\r\nKEY=old\nB=\"two\nlines\"\n", "a\"b\\$c\nd")
	f.Add("P=-----BEGIN KEY-----\nabc=\n-----END KEY-----\n", "-----BEGIN KEY-----")
	f.Add(`A="never closed`, "#")
	f.Add("A=-----BEGIN KEY-----\n", "\n-----END KEY-----")
	diag.Divert(func(string) {})
	defer diag.Divert(nil)
	f.Fuzz(func(t *testing.T, file, value string) {
		if !text.Valid([]byte(value)) || !text.Valid([]byte(file)) {
			return
		}
		changed, err := withVariable("f", []byte(file), "KEY", value)
		if err != nil {
			if !strings.ContainsAny(text.Lossy(file), `"'-`) {
				t.Fatalf("%q in %q: %v", value, file, err)
			}
			return
		}
		want := valuesOf(file)
		want["KEY"] = text.Lossy(value)
		if !maps.Equal(valuesOf(string(changed)), want) {
			t.Fatalf("%q became %q, which reads as %q", file, changed, valuesOf(string(changed)))
		}
	})
}

func valuesOf(file string) map[string]string {
	values := map[string]string{}
	for _, v := range parse("f", strings.Split(text.Lossy(file), "\n")) {
		values[v.Key] = v.Value
	}
	return values
}

// A variable's value is never expanded again, and other text is kept.
func FuzzExpand(f *testing.F) {
	f.Add("a${B}c${${D}}${")
	f.Fuzz(func(t *testing.T, s string) {
		if got, err := Expand(s, func(name string) string { return "${" + name + "}" }, nil); got != s || err != nil {
			t.Fatalf("%q became %q, %v", s, got, err)
		}
	})
}
