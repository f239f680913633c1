package sandbox

import (
	"path/filepath"
	"slices"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/xdg"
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

// Showing returns a copy of p in which file tools may read one more physical path.
// What is hidden on purpose below it stays so.
func (p *Policy) Showing(target string) *Policy {
	wider := *p
	wider.rules = slices.Clone(p.rules)
	if wider.accessOf(target) == Hidden {
		wider.put(target, rule{access: ReadOnly})
	}
	wider.hideSecrets()
	return &wider
}

// Withholds reports whether a physical path is hidden on purpose, and not merely
// left ungranted. No approval opens one.
func (p *Policy) Withholds(target string) bool {
	if r := p.ruleFor(target); r.path != "" {
		return r.access == Hidden
	}
	return within("/proc", target) || within("/dev", target) || slices.ContainsFunc(p.defaults.Secrets, func(secret string) bool {
		secret = disk.Resolve(secret)
		return within(secret, target) && secret != disk.Resolve(xdg.Home())
	})
}
