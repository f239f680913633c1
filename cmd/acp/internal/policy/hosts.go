package policy

import (
	"context"
	"slices"
	"strings"

	"termlings/lib/sys/sandbox"
)

// addedHosts returns the hosts that the user has added to the sandbox's list.
func (g *Gate) addedHosts() (entries []string) {
	for _, rule := range g.rules() {
		if rule.Host != "" && rule.same(Rule{Host: rule.Host}) {
			entries = append(entries, rule.Host)
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for entry, allowed := range g.turnHosts {
		if allowed {
			entries = append(entries, entry)
		}
	}
	return entries
}

// EndTurn forgets the answers about hosts that were given for once.
func (g *Gate) EndTurn() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.turnHosts = nil
}

// Askable returns those of the hosts that a command's output names as refused which
// may be put to the user. The command could have printed them itself, so none is a
// pattern or a range, and they are few. A teammate's proxy asks by itself.
func Askable(refused []string) []string {
	const most = 5
	if sandbox.Inside() {
		return nil
	}
	single := slices.DeleteFunc(slices.Clone(refused), func(entry string) bool { return strings.ContainsAny(entry, "*/") })
	return single[:min(len(single), most)]
}

// AllowHost asks whether later commands may reach a host that the sandbox has refused.
// Each host is asked about once in a turn. The error says why they may not.
func (g *Gate) AllowHost(ctx context.Context, entry string, ask Ask) error {
	g.mu.Lock()
	allowed, answered := g.turnHosts[entry]
	g.mu.Unlock()
	if answered && allowed {
		return nil
	} else if answered {
		return errRejected
	}
	forTurn := func(ctx context.Context, question Question) (Answer, error) {
		question.Host = entry
		answer, err := ask(ctx, question)
		if err != nil {
			return answer, err
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.turnHosts == nil {
			g.turnHosts = map[string]bool{}
		}
		g.turnHosts[entry] = answer.Allow
		return answer, nil
	}
	why := "This tried to reach " + entry + ", which is not on the sandbox's list of hosts."
	return g.approve(ctx, subject{host: entry}, why, g.byRule(forTurn, Rule{Host: entry}))
}
