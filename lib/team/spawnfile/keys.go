package spawnfile

import (
	"cmp"
	"maps"
	"slices"

	"termlings/lib/team/workspace"
)

// checkKeys refuses a key that is misspelt or misplaced, since an agent would then
// run on another preset or outside its checkout. Other unknown keys are kept.
func (c Config) checkKeys() error {
	workplace := map[string]string{"checkout": "checkout", "setup": "setup", "copy": "copy", "env": "env", "environment": "env"}
	route := map[string]string{"runtime": "runtime", "preset": "preset"}
	top := map[string]string{"default": "default", "agents": "agents", "runtimes": "runtimes", "acp": "acp", "runtime": "default.runtime", "preset": "default.preset"}
	maps.Copy(route, workplace)
	maps.Copy(top, workplace)
	err := cmp.Or(workspace.Misspelt(c.path, "", c.Unknown, top), workspace.Misspelt(c.path, "default.", c.Default.Unknown, route))
	for _, slug := range slices.Sorted(maps.Keys(c.Agents)) {
		err = cmp.Or(err, workspace.Misspelt(c.path, "agents."+slug+".", c.Agents[slug].Unknown, route))
	}
	defined := map[string]string{"command": "command", "variables": "variables", "env": "variables", "read": "read", "hosts": "hosts", "providers": "providers"}
	for _, name := range slices.Sorted(maps.Keys(c.ACP)) {
		err = cmp.Or(err, workspace.Misspelt(c.path, "acp."+name+".", c.ACP[name].Unknown, defined))
	}
	inRoute := map[string]string{}
	for key, meant := range workplace {
		inRoute[key] = "agents.SLUG." + meant
	}
	for _, runtime := range slices.Sorted(maps.Keys(c.Runtimes)) {
		for _, name := range slices.Sorted(maps.Keys(c.Runtimes[runtime])) {
			err = cmp.Or(err, workspace.Misspelt(c.path, "runtimes."+runtime+"."+name+".", c.Runtimes[runtime][name].Unknown, inRoute))
		}
	}
	return err
}
