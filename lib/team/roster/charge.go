package roster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/workspace"
)

// A Charge is whose records a caller may change, and whose mail it may read. The
// operator's is everyone. An agent's is itself and all who report to it, directly
// or not. With manage_agents it is also the agents who have no manager.
type Charge struct {
	// Everyone is set for the operator, and Agents for anyone else.
	Everyone bool
	Agents   []Member

	manages bool
	ws      workspace.Dir
}

// Charge reads the roster. What cannot be read there grants nothing.
func (c Caller) Charge() Charge {
	if !c.IsAgent() {
		return Charge{Everyone: true}
	}
	charge := Charge{Agents: []Member{c.Member}, manages: c.Manages && c.ws != "", ws: c.ws}
	if c.ws == "" {
		return charge
	}
	r, _ := Load(c.ws)
	reports := map[string][]Member{}
	for _, agent := range r.Agents {
		manager := r.Manager(agent)
		if manager == "" && c.Manages && !agent.Manages {
			manager = c.Address()
		}
		if agent.Slug != c.Slug { // which also ends a cycle
			reports[manager] = append(reports[manager], agent)
		}
	}
	for i := 0; i < len(charge.Agents); i++ {
		charge.Agents = append(charge.Agents, reports[charge.Agents[i].Address()]...)
	}
	return charge
}

// ChargeOf is [Caller.Charge] for any member.
func ChargeOf(ws workspace.Dir, m Member) Charge { return Caller{Member: m, ws: ws}.Charge() }

// Has reports whether the member at address is in the charge. An agent that has
// left the team is in that of every agent with manage_agents.
func (c Charge) Has(address string) bool {
	if c.Everyone || slices.ContainsFunc(c.Agents, func(m Member) bool { return m.Address() == address }) {
		return true
	}
	slug, isAgent := strings.CutPrefix(address, "agent:")
	if !c.manages || !isAgent {
		return false
	}
	_, err := FindAgent(c.ws, slug)
	path, _ := SoulPath(c.ws, Agent, slug)
	return errors.Is(err, ErrNoMember) && !disk.Exists(path)
}

// May returns an error unless one of the addresses in owners is in c's [Charge].
// Deed finishes the sentence "the agent may not ...".
func (c Caller) May(deed string, owners ...string) error {
	if !c.IsAgent() || slices.Contains(owners, c.Address()) || slices.ContainsFunc(owners, c.Charge().Has) {
		return nil
	}
	return diag.Hint(fmt.Errorf("the agent %s may not %s", c.Slug, deed), "ask %s", cmp.Or(append(owners, OperatorAddress)...))
}
