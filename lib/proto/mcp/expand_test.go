package mcp

import (
	"strings"
	"testing"
)

func TestExpand(t *testing.T) {
	t.Setenv("SET", "given")
	t.Setenv("EMPTY", "")
	t.Setenv("TRICK", "${SET}")
	for given, want := range map[string]string{
		"${SET}": "given", "${env:SET}": "given", "${SET:-no}": "given", "${NOT_SET:-a-b:c}": "a-b:c", "a${NOT_SET:-}b": "ab", "a${EMPTY}b": "ab",
		"${EMPTY:-x}": "x", "${EMPTY-x}": "", "${NOT_SET:-${SET}/x}": "given/x", "${TRICK}": "${SET}", "$SET ${open": "$SET ${open",
		"${NOT_SET}": "the variable NOT_SET is not set", "${input:api-key}": "${input:api-key} is not a form that is understood; use ${NAME} or ${NAME:-DEFAULT}",
	} {
		got, err := new(Server).expand(given)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gave %q, not %q", given, got, want)
		}
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("${A:-${B-x}}${")
	f.Fuzz(func(t *testing.T, value string) {
		if got, err := new(Server).expand(value); !strings.Contains(value, "${") && (got != value || err != nil) {
			t.Error(got, err)
		}
	})
}
