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
