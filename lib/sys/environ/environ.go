// Package environ holds lists of environment variables, and reads and writes
// them as .env files of KEY=value lines.
package environ

import (
	"slices"
	"strings"
)

// An Env is a list of KEY=value strings.
type Env []string

// Get returns the value of key, or "".
func (e Env) Get(key string) string {
	for _, entry := range e {
		if name, value, _ := strings.Cut(entry, "="); name == key {
			return value
		}
	}
	return ""
}

// With returns a copy of e in which key has value.
func (e Env) With(key, value string) Env {
	return append(e.Without(func(name string) bool { return name == key }), key+"="+value)
}

// Without returns a copy of e without the keys that drop selects.
func (e Env) Without(drop func(key string) bool) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return drop(key)
	})
}

// Matches reports whether key is one of patterns, of which those that end in *
// are prefixes.
func Matches(patterns []string, key string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, isPrefix := strings.CutSuffix(pattern, "*")
		return key == pattern || isPrefix && strings.HasPrefix(key, prefix)
	})
}

// Keys returns the names in e, sorted.
func (e Env) Keys() (keys []string) {
	for _, entry := range e {
		key, _, _ := strings.Cut(entry, "=")
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Only returns a copy of e with just the keys that [Matches] finds in patterns.
func (e Env) Only(patterns []string) Env {
	return e.Without(func(key string) bool { return !Matches(patterns, key) })
}

// Plus returns a copy of e in which the variables of more have their values.
func (e Env) Plus(more Env) Env {
	keys := more.Keys()
	return append(e.Without(func(key string) bool { return slices.Contains(keys, key) }), more...)
}
