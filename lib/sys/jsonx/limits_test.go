package jsonx

import (
	"encoding/json"
	"strings"
	"testing"
)

func nested(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }

func TestNestingIsLimitedBothWays(t *testing.T) {
	var value json.RawMessage
	for depth, fits := range map[int]bool{maxDepth: true, maxDepth + 1: false, 20_000: false} {
		if err := Unmarshal(nested(depth), &value); fits != (err == nil) || !fits && !strings.Contains(err.Error(), "limit of 256 levels") {
			t.Errorf("%d levels: %v", depth, err)
		}
	}
	if _, err := Marshal([]json.RawMessage{nested(maxDepth)}); err != errTooDeep {
		t.Errorf("wrote what cannot be read: %v", err)
	}
	if file, err := Indent(json.RawMessage(nested(maxDepth))); err != nil || len(file) > 4*maxDepth || !json.Valid(file) {
		t.Errorf("%d bytes, %v", len(file), err)
	}
}

func TestEmptyRecordsCannotFillMemory(t *testing.T) {
	var records []struct{ Room [1 << 10]int64 }
	list := func(n int) []byte { return []byte("[{}" + strings.Repeat(",{}", n) + "]") }
	if err := Unmarshal(list(20_000), &records); err == nil || !strings.Contains(err.Error(), "too many values") {
		t.Errorf("took %d: %v", len(records), err)
	}
	if Check(list(500_000)) == nil || Check(Quote(`\"`+string(list(500_000)))) != nil {
		t.Error("Check must count values, and not what is in a text")
	}
}
