package mcptools

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"termlings/cmd/acp/internal/model"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/proto/mcp"
	"termlings/lib/sys/jsonx"
)

func TestNamesAreValidAndDistinct(t *testing.T) {
	if name := nameOf(mcp.Server{Name: "x", Prefix: "My Files"}, "read.Text-file", map[string]bool{}); name != "my_files__read_text_file" {
		t.Error(name)
	}
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "A", "7", ".", "_", "設", strings.Repeat("b", 40)}
	word := func() (s string) {
		for range random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	valid, taken := regexp.MustCompile(`^[a-z_][a-z0-9_]{1,63}$`), map[string]bool{}
	for i := range 2000 {
		if name := nameOf(mcp.Server{Name: word()}, word(), taken); !valid.MatchString(name) || len(taken) != i+1 {
			t.Fatalf("%q is invalid or was taken", name)
		}
	}
}

func TestSchemaIsKept(t *testing.T) {
	const whole = `{"$defs":{"n":{"maximum":12345678901234567890}},"type":"object","properties":{"b":{"$ref":"#/$defs/n"},"a":true}}`
	for given, want := range map[string]string{whole: whole, "": `{"type":"object","properties":{}}`} {
		if got, rules := schemaOf(mcp.Tool{Schema: []byte(given)}); string(got) != want || rules != "" {
			t.Errorf("%s became %s", given, got)
		}
	}
}

func TestChoicesAtTheTopAreFlattened(t *testing.T) {
	for given, want := range map[string]string{
		`{"properties":{"id":{}},"oneOf":[{"required":["id"]},{"required":["name"]}]}`:                                                           `{"properties":{"id":{}},"type":"object"}`,
		`{"anyOf":[{"properties":{"k":{"const":1},"a":{}},"required":["a"]},{"properties":{"k":{"const":2}}},{"properties":{"k":{"const":1}}}]}`: `{"type":"object","properties":{"k":{"anyOf":[{"const":1},{"const":2}]},"a":{}}}`,
		`{"$ref":"#/$defs/a","$defs":{"a":{"allOf":[{"$ref":"#/$defs/a"}],"properties":{"x":{}},"required":["x"]}}}`:                             `{"$defs":{"a":{"allOf":[{"$ref":"#/$defs/a"}],"properties":{"x":{}},"required":["x"]}},"type":"object","properties":{"x":{}},"required":["x"]}`,
	} {
		if got, rules := schemaOf(mcp.Tool{Schema: []byte(given)}); string(got) != want || rules == "" {
			t.Errorf("%s became %s, with the rules %q", given, got, rules)
		}
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"$ref":"#/oneOf","oneOf":[true,{"$ref":"#/x"}],"properties":3}`)
	f.Fuzz(func(t *testing.T, given string) {
		var got struct {
			Type       string
			Properties map[string]json.RawMessage `json:"properties"`
		}
		var top jsonx.Object
		schema, _ := schemaOf(mcp.Tool{Schema: []byte(given)})
		json.Unmarshal(schema, &got)
		if jsonx.Unmarshal(schema, &top) != nil || top.Get("oneOf") != nil || got.Properties == nil {
			t.Errorf("%s became %s", given, schema)
		}
	})
}

func TestSearch(t *testing.T) {
	var all []tools.Tool
	for _, line := range []string{"gh__list_issues List the issues", "gh__create_issue Open a ticket", "gh__create_branch Create a branch, as for an issue", "db__query Run SQL"} {
		name, description, _ := strings.Cut(line, " ")
		all = append(all, tools.Tool{Tool: model.Tool{Name: name, Description: description}})
	}
	for query, want := range map[string]string{"create issues": "gh__create_issue", "sql": "db__query", "use gh__list_issues, to create": "gh__list_issues"} {
		if found := search(all, query); len(found) == 0 || found[0].Name != want {
			t.Errorf("%q does not find %s first", query, want)
		}
	}
}
