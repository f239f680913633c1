package sandbox

import (
	"path/filepath"
	"slices"

	"termlings/lib/sys/disk"
)

// Unconfined returns the policy that lets file tools touch whatever the user
// can. Relative paths start at dir.
func Unconfined(dir string) *Policy {
	p := &Policy{dir: disk.Resolve(dir)}
	p.put("/", rule{access: Writable})
	return p
}

// Granting returns a copy of p in which file tools may write one more physical
// path, and make the folders that it lacks. A link put there later gains nothing.
func (p *Policy) Granting(target string) *Policy {
	wider := *p
	wider.rules = slices.Clone(p.rules)
	wider.put(target, rule{access: Writable})
	for dir := filepath.Dir(target); !disk.Exists(dir); dir = filepath.Dir(dir) {
		wider.put(dir, rule{access: Writable})
	}
	return &wider
}
