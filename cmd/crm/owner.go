package main

import (
	"slices"
	"strings"

	"termlings/lib/app/records"
	"termlings/lib/sys/diag"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// findOwner returns the member that an owner, which is any text, stands for.
func findOwner(ws workspace.Dir, owner string) (roster.Member, error) {
	if agent, err := roster.FindAgent(ws, owner); err == nil {
		return agent, nil
	}
	return roster.Read(ws, roster.Human, strings.TrimPrefix(owner, "human:"))
}

// free reports whether a person made r and gave it to nobody.
func (r record) free() bool { return r.Owner == "" && !strings.HasPrefix(r.CreatedBy, "agent:") }

// permits returns an error unless the caller may do to r what events say. Anyone
// may add a note, or give an owner to a record that is free.
func (r record) permits(c *gate.Call, events []event) error {
	if !slices.ContainsFunc(events, func(e event) bool { return e.Kind != "note" && !(r.free() && e.Field == "owner") }) {
		return nil
	}
	return r.mayChange(c)
}

func (r record) mayChange(c *gate.Call) error {
	if !c.Caller.IsAgent() {
		return nil
	}
	var owners []string
	for _, owner := range records.Unique([]string{r.Owner, r.Next.Owner}, strings.TrimSpace) {
		if member, err := findOwner(c.WS, owner); err == nil {
			owners = append(owners, member.Address())
		}
	}
	err := c.Caller.May("change "+r.Ref+", which is another's", append(owners, r.CreatedBy)...)
	if r.free() {
		return diag.Hint(err, "it has no owner; take it with 'termlings crm set %s owner %s'", r.Ref, c.Caller.Slug)
	}
	return err
}
