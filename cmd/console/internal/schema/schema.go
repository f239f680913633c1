// Package schema checks a JSON value against a JSON Schema. A schema that asks for
// a check which is not made here is refused, so that passing means what it says.
package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/disk"
)

// A Schema has been found usable.
type Schema struct {
	text     string
	root     any
	patterns map[string]*regexp.Regexp
}

type object = map[string]any

// Read returns the schema in a file.
func Read(path string) (*Schema, error) {
	content, err := disk.Settings.ReadText(path)
	if err != nil {
		return nil, err
	}
	s, err := parse([]byte(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func parse(data []byte) (*Schema, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, data); err != nil {
		return nil, fmt.Errorf("it is not JSON (%w)", err)
	}
	s := &Schema{text: compact.String(), patterns: map[string]*regexp.Regexp{}}
	if err := json.Unmarshal(data, &s.root); err != nil {
		return nil, err
	}
	return s, s.vet(s.root, "#", map[string]bool{})
}

// String returns the schema as compact JSON.
func (s *Schema) String() string { return s.text }

func oneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// vet checks the keywords of a schema and of all within it. Unknown ones are remarks,
// as the specification says.
func (s *Schema) vet(schema any, at string, followed map[string]bool) error {
	keywords, isObject := schema.(object)
	if _, isBool := schema.(bool); !isObject && !isBool {
		return fmt.Errorf("%s is not a schema", at)
	}
	for _, key := range slices.Sorted(maps.Keys(keywords)) {
		inner, err := s.vetKeyword(key, keywords[key], followed)
		if err != nil {
			return fmt.Errorf("%s/%s %w", at, key, err)
		}
		for _, name := range slices.Sorted(maps.Keys(inner)) {
			if err := s.vet(inner[name], strings.TrimSuffix(at+"/"+key+"/"+name, "/"), followed); err != nil {
				return err
			}
		}
	}
	return nil
}

// vetKeyword returns the schemas within a keyword's value.
func (s *Schema) vetKeyword(key string, value any, followed map[string]bool) (inner object, err error) {
	list, isList := value.([]any)
	word, isText := value.(string)
	fits := true
	switch {
	case oneOf(key, "unevaluatedProperties unevaluatedItems dependencies dependentSchemas dependentRequired additionalItems minContains maxContains $dynamicRef $recursiveRef"):
		return nil, errors.New("is not supported")
	case oneOf(key, "items additionalProperties propertyNames contains not if then else"):
		inner = object{"": value}
	case oneOf(key, "properties patternProperties"):
		inner, fits = value.(object)
		for pattern := range inner {
			if key == "patternProperties" {
				err = cmp.Or(err, s.compile(pattern))
			}
		}
	case oneOf(key, "allOf anyOf oneOf prefixItems"):
		inner, fits = object{}, isList
		for i, item := range list {
			inner[strconv.Itoa(i)] = item
		}
	case key == "$ref" && !followed[word]:
		followed[word] = true
		target := s.resolve(word)
		if target == nil {
			return nil, errors.New("must point within this file, as #/$defs/NAME does")
		}
		inner = object{"": target}
	case oneOf(key, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties"):
		number, isNumber := value.(float64)
		fits = isNumber && (key != "multipleOf" || number > 0)
	case key == "pattern":
		fits = isText
		err = s.compile(word)
	case key == "type":
		fits = !slices.ContainsFunc(listOf(value), func(name any) bool {
			return !oneOf(fmt.Sprint(name), "null boolean object array number integer string")
		})
	case key == "required":
		fits = isList && !slices.ContainsFunc(list, func(name any) bool { return typeOf(name) != "string" })
	case key == "enum":
		fits = isList
	case key == "uniqueItems":
		_, fits = value.(bool)
	}
	if !fits {
		return nil, errors.New("has a value that it cannot have")
	}
	return inner, err
}

func (s *Schema) compile(pattern string) (err error) {
	if s.patterns[pattern], err = regexp.Compile(pattern); err != nil {
		return fmt.Errorf("is not supported: %w", err)
	}
	return nil
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}

// resolve follows a JSON pointer within the schema, or returns nil.
func (s *Schema) resolve(reference string) any {
	pointer, err := url.PathUnescape(reference)
	steps := strings.Split(pointer, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	at := s.root
	for _, step := range steps[1:] {
		list, _ := at.([]any)
		members, _ := at.(object)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			at = list[i]
		} else {
			at = members[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		}
	}
	return at
}
