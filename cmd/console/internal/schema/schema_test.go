package schema

import (
	"fmt"
	"strings"
	"testing"
)

// Each is a schema, a value that fits, one that does not, and what is said of that.
var cases = [][4]string{
	{`{"type":"integer"}`, `2.0`, `2.5`, `$ breaks type: "integer"`},
	{`{"type":["string","null"],"maxLength":2}`, `"éé"`, `"abc"`, `maxLength`},
	{`{"properties":{"a":{"items":{"enum":[1,"x"]}}}}`, `{"a":[1,"x"],"b":0}`, `{"a":[1,"y"]}`, `$.a[1] breaks enum`},
	{`{"required":["a"]}`, `{"a":null}`, `{}`, `$ lacks "a"`},
	{`{"properties":{"a":true},"patternProperties":{"^x":{"const":{"b":1}}},"additionalProperties":false}`, `{"a":1,"x1":{"b":1}}`, `{"c":1}`, `$.c is not allowed`},
	{`{"$defs":{"a/b":{"type":"array","items":{"$ref":"#"}}},"$ref":"#/$defs/a~1b"}`, `[[],[[]]]`, `[[1]]`, `$[0][0] breaks type`},
	{`{"oneOf":[{"minimum":1},{"multipleOf":0.1}]}`, `0.3`, `2`, `oneOf`},
	{`{"anyOf":[{"exclusiveMaximum":1},{"exclusiveMinimum":1}],"not":{"const":5}}`, `2`, `1`, `anyOf`},
	{`{"prefixItems":[{"pattern":"^a"}],"items":{"type":"object"},"uniqueItems":true}`, `["ab",{"a":1}]`, `["a",{"a":1,"b":2},{"b":2,"a":1}]`, `uniqueItems`},
	{`{"if":{"minItems":1},"then":{"contains":{"const":1}},"else":false}`, `[0,1]`, `[0]`, `contains`},
	{`{"allOf":[{"propertyNames":{"minLength":2}},{"maxProperties":1}],"format":"any","x-own":1}`, `{"ab":1}`, `{"a":1}`, `$.a is not allowed`},
}

func TestCheck(t *testing.T) {
	for _, c := range cases {
		s, err := parse([]byte(c[0]))
		if err != nil {
			t.Fatalf("%s: %v", c[0], err)
		}
		if good, bad := s.Check([]byte(c[1])), s.Check([]byte(c[2])); good != nil || !strings.Contains(fmt.Sprint(bad), c[3]) {
			t.Errorf("%s gave %v and %v", c[0], good, bad)
		}
	}
}

func TestWhatCannotBeCheckedIsRefused(t *testing.T) {
	for _, schema := range []string{
		`{`, `[]`, `{"type":"text"}`, `{"items":[{}]}`, `{"$ref":"other.json"}`, `{"$ref":"#/gone"}`, `{"pattern":"(?=a)"}`, `{"required":true}`,
		`{"properties":{"a":{"unevaluatedProperties":false}}}`, `{"$ref":"#/x","x":{"minimum":"1"}}`,
	} {
		if _, err := parse([]byte(schema)); err == nil {
			t.Errorf("%s was taken", schema)
		}
	}
	if s, _ := parse([]byte(`{"not":{"$ref":"#"}}`)); s.Check([]byte(`1`)) == nil {
		t.Error("an endless schema passed a value")
	}
}

func FuzzCheck(f *testing.F) {
	for _, c := range cases {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, schema, value string) {
		s, err := parse([]byte(schema))
		if err != nil || strings.Contains(schema, "ref") || strings.Contains(schema, `\`) {
			return
		}
		opposite, err := parse([]byte(`{"not":` + schema + `}`))
		if err == nil && s.Check([]byte(value)) == nil && opposite.Check([]byte(value)) == nil {
			t.Fatalf("%s fits both %s and its opposite", value, schema)
		}
	})
}
