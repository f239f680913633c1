package trust

import (
	"cmp"
	"slices"

	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// Confine returns agent with only the apps and rights that are trusted. If it took
// any away, or could not tell, why says so. Each call of an agent comes through
// here, so it looks only at that agent's SOUL.md and at workspace.json.
func Confine(ws workspace.Dir, agent roster.Member) (confined roster.Member, why error) {
	if Waived() {
		return agent, nil
	}
	bare := agent
	bare.Apps = []string{}
	bare.Manages = false
	r, known, err := load(ws)
	if err != nil || !known {
		return bare, cmp.Or(err, Status{Workspace: ws}.Err())
	}
	soul := soulOf(ws, agent.Slug)
	config := fileAt(ws, ws.ConfigPath())
	now, _ := survey([]file{soul, config}, r.Capabilities)
	pending, err := r.settle(now, func(c Capability) bool {
		return c.File == soul.name || c.File == config.name && c.Key == switchKey
	})
	if err != nil {
		return bare, err
	}
	if len(pending) == 0 {
		return agent, nil
	}
	if r, _, err = load(ws); err != nil {
		return bare, err
	}
	trusted := r.Capabilities.index()
	listed, _ := apps.Named(ws, agent.Apps, soul.path())
	if agent.Apps == nil {
		listed = apps.IDs(ws)
	}
	agent.Apps = slices.DeleteFunc(listed, func(id string) bool {
		return !trusted.covers(Capability{File: soul.name, Agent: agent.Slug, Key: appsKey, Value: id}) ||
			trusted[Capability{File: config.name, Key: switchKey, Value: id, Restricts: true}]
	})
	agent.Manages = agent.Manages && trusted[Capability{File: soul.name, Agent: agent.Slug, Key: managesKey, Value: "true"}]
	return agent, Status{Workspace: ws, Known: true, Pending: pending}.Err()
}
