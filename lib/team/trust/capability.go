package trust

import (
	"slices"
	"strings"
)

// A Capability is one thing that a file makes a workspace run or grant, or one
// restriction that the file sets.
type Capability struct {
	// File is relative to the project.
	File string `json:"file"`
	// Agent is set if it concerns one agent.
	Agent string `json:"agent,omitempty"`
	Key   string `json:"key"`
	Value string `json:"value"`
	// Restricts is set where losing it widens, and gaining it does not.
	Restricts bool `json:"restricts,omitempty"`
}

// The keys of an agent's SOUL.md and of an app's switch.
const (
	agentKey   = "agent"
	appsKey    = "apps"
	managesKey = "manage_agents"
	managerKey = "reports_to"
	switchKey  = "app switched off"
	// everyApp is what an agent without a list has, the apps of later releases too.
	everyApp = "every app"
)

// The keys of a file that cannot be read, and of a file's exact content.
const (
	unreadableKey = "unreadable"
	digestKey     = "sha256"
)

// The keys of patterns to copy. The exception that one overrides follows despiteKey.
const (
	copyKey    = "copy"
	despiteKey = "copy despite "
)

// A set holds capabilities in the order of their files.
type set []Capability

func (s *set) grant(agent, key string, values ...string) {
	s.add(Capability{Agent: agent, Key: key}, values)
}

func (s *set) restrict(agent, key string, values ...string) {
	s.add(Capability{Agent: agent, Key: key, Restricts: true}, values)
}

func (s *set) add(c Capability, values []string) {
	for _, value := range values {
		if value != "" {
			c.Value = value
			*s = append(*s, c)
		}
	}
}

func (s set) only(wanted func(Capability) bool) set {
	return slices.DeleteFunc(slices.Clone(s), func(c Capability) bool { return !wanted(c) })
}

func (s set) inFile(file string) set {
	return s.only(func(c Capability) bool { return c.File == file })
}

// An index answers questions about a set.
type index map[Capability]bool

func (s set) index() index {
	members := index{}
	for _, c := range s {
		members[c] = true
	}
	return members
}

func (s set) distinct() set {
	seen := index{}
	return s.only(func(c Capability) bool {
		isNew := !seen[c]
		seen[c] = true
		return isNew
	})
}

func (members index) covers(c Capability) bool {
	if exception, overrides := strings.CutPrefix(c.Key, despiteKey); overrides && !members[c] {
		// A pattern gains nothing by overriding an exception that is new.
		c.Key = copyKey
		return members[c] && !members[Capability{File: c.File, Agent: c.Agent, Key: copyKey, Value: exception, Restricts: true}]
	}
	if members[c] || c.Key != appsKey {
		return members[c]
	}
	c.Value = everyApp
	return members[c]
}

// widenings returns the grants that now adds to before, and the restrictions that
// it lacks.
func widenings(before, now set) set {
	had := before.index()
	has := now.index()
	gained := now.only(func(c Capability) bool { return !c.Restricts && !had.covers(c) })
	lost := before.only(func(c Capability) bool { return c.Restricts && !has[c] })
	return append(gained, lost...)
}

// follow returns what is trusted of now, given that trusted was and that the
// widenings in accepted are. What has been given up is trusted no longer.
func follow(trusted, now, accepted set) set {
	had := trusted.index()
	has := now.index()
	isAccepted := accepted.index()
	current := now.only(func(c Capability) bool { return c.Restricts || had.covers(c) || isAccepted[c] })
	covered := current.index()
	earlier := trusted.only(func(c Capability) bool {
		if c.Restricts {
			return !has[c] && !isAccepted[c]
		}
		return has.covers(c) && !covered.covers(c) // its list, while every app is not yet trusted
	})
	return append(current, earlier...)
}
