package mcp

import (
	"encoding/json"
	"slices"
	"testing"
)

// Comments and trailing commas are blanked in place, and JSON is left alone.
func FuzzStrict(f *testing.F) {
	f.Add([]byte("{\"a\": \"//\\\",]\", /* b\n*/ \"c\": [1,], // d\r\n}"))
	f.Add([]byte(`{"a":["/*",",}"]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		got := strict(data)
		for i := range data {
			if got[i] != data[i] && (got[i] != ' ' || data[i] == '\n' || json.Valid(data)) {
				t.Fatalf("%q became %q", data, got)
			}
		}
		if relaxed := slices.Concat([]byte("[/* \" */"), data, []byte(", // ]\n]")); json.Valid(data) && !json.Valid(strict(relaxed)) {
			t.Fatalf("%q became %q", relaxed, strict(relaxed))
		}
	})
}
