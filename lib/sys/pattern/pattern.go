// Package pattern lets a regular expression be a constant. One in a package's variable,
// even a lazy one, puts the whole of regexp into every tool that imports the package.
package pattern

import (
	"regexp"
	"sync"
)

// A Regexp is the text of a regular expression.
type Regexp string

var compiled sync.Map

// Compiled compiles r at its first use, and panics if it is malformed.
func (r Regexp) Compiled() *regexp.Regexp {
	known, isKnown := compiled.Load(r)
	if !isKnown {
		known, _ = compiled.LoadOrStore(r, regexp.MustCompile(string(r)))
	}
	return known.(*regexp.Regexp)
}
