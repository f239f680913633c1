package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"unicode/utf8"

	"termlings/lib/sys/text"
)

// Check returns the first thing about a JSON value that does not fit.
func (s *Schema) Check(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	c := checker{Schema: s}
	err := c.check(s.root, value, "$")
	if c.endless {
		return errors.New("the schema refers to itself without end")
	}
	return err
}

type checker struct {
	*Schema
	depth, steps int
	endless      bool
}

func typeOf(value any) string {
	switch value.(type) {
	case bool:
		return "boolean"
	case float64:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	case object:
		return "object"
	}
	return "null"
}

func (c *checker) check(schema, value any, at string) error {
	const deepest, mostSteps = 500, 5_000_000
	c.steps++
	c.depth++
	defer func() { c.depth-- }()
	c.endless = c.endless || c.depth > deepest || c.steps > mostSteps
	if schema == false || c.endless {
		return fmt.Errorf("%s is not allowed", at)
	}
	keywords, _ := schema.(object)
	for _, key := range slices.Sorted(maps.Keys(keywords)) {
		if !c.holds(key, keywords[key], value) {
			wanted, _ := json.Marshal(keywords[key]) // it has just been decoded
			return fmt.Errorf("%s breaks %s: %s", at, key, text.Cut(string(wanted), 200))
		}
	}
	for _, schema := range c.alsoApplying(keywords, value) {
		if err := c.check(schema, value, at); err != nil {
			return err
		}
	}
	if members, ok := value.(object); ok {
		return c.checkMembers(keywords, members, at)
	}
	items, _ := value.([]any)
	first, _ := keywords["prefixItems"].([]any)
	for i, item := range items {
		schema := keywords["items"]
		if i < len(first) {
			schema = first[i]
		}
		if err := c.check(schema, item, fmt.Sprintf("%s[%d]", at, i)); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) fits(schema, value any) bool { return c.check(schema, value, "") == nil }

// alsoApplying returns the other schemas that a value must fit.
func (c *checker) alsoApplying(keywords object, value any) []any {
	all, _ := keywords["allOf"].([]any)
	all = slices.Clip(all)
	if reference, ok := keywords["$ref"].(string); ok {
		all = append(all, c.resolve(reference))
	}
	if condition := keywords["if"]; condition != nil && c.fits(condition, value) {
		all = append(all, keywords["then"])
	} else if condition != nil {
		all = append(all, keywords["else"])
	}
	return all
}

func (c *checker) checkMembers(keywords, members object, at string) error {
	required, _ := keywords["required"].([]any)
	for _, name := range required {
		if _, found := members[name.(string)]; !found {
			return fmt.Errorf("%s lacks %q", at, name)
		}
	}
	properties, _ := keywords["properties"].(object)
	byPattern, _ := keywords["patternProperties"].(object)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var schemas []any
		if schema := properties[name]; schema != nil {
			schemas = append(schemas, schema)
		}
		for pattern, schema := range byPattern {
			if c.patterns[pattern].MatchString(name) {
				schemas = append(schemas, schema)
			}
		}
		if schemas == nil {
			schemas = append(schemas, keywords["additionalProperties"])
		}
		if !c.fits(keywords["propertyNames"], name) {
			schemas = []any{false}
		}
		for _, schema := range schemas {
			if err := c.check(schema, members[name], at+"."+name); err != nil {
				return err
			}
		}
	}
	return nil
}

// holds judges the keywords that need no look at a value's parts one by one.
func (c *checker) holds(key string, wanted, value any) bool {
	list, _ := wanted.([]any)
	items, isArray := value.([]any)
	number, isNumber := value.(float64)
	equal := func(other any) bool { return reflect.DeepEqual(other, value) }
	switch key {
	case "type":
		return slices.ContainsFunc(listOf(wanted), func(name any) bool {
			return name == typeOf(value) || name == "integer" && isNumber && number == math.Trunc(number)
		})
	case "const":
		return equal(wanted)
	case "enum":
		return slices.ContainsFunc(list, equal)
	case "not":
		return !c.fits(wanted, value)
	case "anyOf", "oneOf":
		fitting := slices.DeleteFunc(slices.Clone(list), func(schema any) bool { return !c.fits(schema, value) })
		return len(fitting) == 1 || len(fitting) > 1 && key == "anyOf"
	case "contains":
		return !isArray || slices.ContainsFunc(items, func(item any) bool { return c.fits(wanted, item) })
	case "uniqueItems":
		return wanted == false || unique(items)
	case "pattern":
		word, isText := value.(string)
		return !isText || c.patterns[wanted.(string)].MatchString(word)
	}
	bound, _ := wanted.(float64)
	return withinBound(key, bound, value)
}

func unique(items []any) bool {
	seen := map[string]bool{}
	for _, item := range items {
		encoded, _ := json.Marshal(item) // with its keys in order
		seen[string(encoded)] = true
	}
	return len(seen) == len(items)
}

func withinBound(key string, bound float64, value any) bool {
	var size int
	var noun string
	switch value := value.(type) {
	case float64:
		return numberWithin(key, bound, value)
	case string:
		size, noun = utf8.RuneCountInString(value), "Length"
	case []any:
		size, noun = len(value), "Items"
	case object:
		size, noun = len(value), "Properties"
	default:
		return true
	}
	return (key != "min"+noun || float64(size) >= bound) && (key != "max"+noun || float64(size) <= bound)
}

func numberWithin(key string, bound, number float64) bool {
	switch key {
	case "minimum":
		return number >= bound
	case "maximum":
		return number <= bound
	case "exclusiveMinimum":
		return number > bound
	case "exclusiveMaximum":
		return number < bound
	case "multipleOf":
		const rounding = 1e-9
		return math.Abs(number/bound-math.Round(number/bound)) < rounding
	}
	return true
}
