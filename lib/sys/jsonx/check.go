package jsonx

import "fmt"

// Check is for a service's JSON, before encoding/json gets it. It refuses so many
// values as might take gigabytes to decode, and such nesting as would leave no
// room for a record around it. It does not check the syntax.
func Check(data []byte) error {
	const maxValues, deepest = 500_000, maxDepth / 2
	for i, values, depth, quoted := 0, 0, 0, false; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ']' || c == '}':
			depth--
		case c == '[' || c == '{':
			depth++
			if depth > deepest {
				return fmt.Errorf("the JSON nests deeper than the limit of %d levels", deepest)
			}
			fallthrough
		case c == ',':
			values++
			if values > maxValues {
				return fmt.Errorf("the JSON has more values than the limit of %d", maxValues)
			}
		}
	}
	return nil
}
