// Package glob matches paths against shell patterns and .gitignore files.
package glob

import (
	"fmt"
	"strings"
)

// A Pattern matches relative paths. It has *, ?, [a-z], {a,b}, and ** for any
// number of folders. Without a slash it matches a name at any depth.
type Pattern [][]string

// longest bounds a pattern, and is the length of the longest path.
const longest = 4 << 10

// Compile checks a pattern.
func Compile(pattern string) (p Pattern, err error) {
	const mostAlternatives = 256
	if len(pattern) > longest {
		return nil, fmt.Errorf("the pattern is longer than the limit of %d KiB: use several shorter ones", longest>>10)
	}
	for todo := []string{pattern}; len(todo) > 0; todo = todo[1:] {
		if len(p)+len(todo) > mostAlternatives {
			return nil, fmt.Errorf("the pattern has more than %d alternatives", mostAlternatives)
		}
		if expanded := expand(todo[0]); expanded != nil {
			todo = append(todo, expanded...)
			continue
		}
		if strings.HasPrefix(todo[0], "./") {
			todo[0] = todo[0][1:]
		}
		parts, ok := segments(todo[0])
		if !ok {
			return nil, fmt.Errorf("%q is not a valid pattern: a [ or \\ is left open, or a [:class:] is unknown", pattern)
		}
		p = append(p, parts)
	}
	return p, nil
}

// expand returns the alternatives of the first innermost braces, or nil.
func expand(pattern string) (all []string) {
	var marks []int // the opening brace and each comma since
	for i := 0; i < len(pattern); i += max(unitSize(pattern[i:]), 1) {
		switch c := pattern[i]; {
		case c == '{':
			marks = []int{i}
		case c == ',' && marks != nil:
			marks = append(marks, i)
		case c == '}' && marks != nil:
			for n, end := range append(marks[1:], i) {
				all = append(all, pattern[:marks[0]]+pattern[marks[n]+1:end]+pattern[i+1:])
			}
			return all
		}
	}
	return nil
}

// segments splits a pattern at its slashes, and fails if a [ or \ is left open.
func segments(pattern string) (parts []string, ok bool) {
	if !strings.Contains(pattern, "/") {
		parts = []string{"**"}
	}
	rest, end := strings.TrimPrefix(pattern, "/")+"/", 0
	for rest != "" {
		size := unitSize(rest[end:])
		if size == 0 || end+size == len(rest) && size > 1 {
			return nil, false
		} else if unit := rest[end : end+size]; unit != "/" && unit != `\/` {
			end += size
			continue
		}
		if part := rest[:end]; len(part) > 1 && strings.Trim(part, "*") == "" {
			parts = append(parts, "**")
		} else {
			parts = append(parts, part)
		}
		rest, end = rest[end+size:], 0
	}
	if parts[len(parts)-1] == "**" {
		parts = append(parts, "*") // what is inside, not the folder itself
	}
	return parts, true
}

// Match reports whether the pattern matches a relative path.
func (p Pattern) Match(relative string) bool {
	names := strings.Split(relative, "/")
	for _, parts := range p {
		if match(parts, names) {
			return true
		}
	}
	return false
}

// match goes back only to the latest **, so no pattern takes exponential time.
func match(parts, names []string) bool {
	star := -1
	resume := 0
	i := 0
	for n := 0; n < len(names); {
		switch {
		case i < len(parts) && parts[i] == "**":
			star, resume = i, n
			i++
		case i < len(parts) && matchName(parts[i], names[n]):
			i, n = i+1, n+1
		case star >= 0:
			resume++
			i, n = star+1, resume
		default:
			return false
		}
	}
	return i == len(parts)
}
