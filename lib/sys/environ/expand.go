package environ

import "strings"

// Expand replaces each ${NAME} in s, for the config files that allow that. If
// lookup has no value for one, the error is that of unset.
func Expand(s string, lookup func(name string) string, unset func(name string) error) (string, error) {
	var b strings.Builder
	for {
		before, rest, opened := strings.Cut(s, "${")
		name, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return b.String() + s, nil
		}
		value := lookup(name)
		if value == "" {
			return "", unset(name)
		}
		b.WriteString(before + value)
		s = after
	}
}
