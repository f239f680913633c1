package gateway

import (
	"path/filepath"
	"slices"
	"time"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/hosts"
	"termlings/lib/team/confine"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// Rules are what the operator lets one sandbox reach, besides the defaults.
type Rules struct {
	// Workspace is empty outside of one, and Agent for a sandbox that is no agent's.
	Workspace workspace.Dir `json:"workspace"`
	Agent     string        `json:"agent"`
	// Fixed come from flags. AtStart are those that sandbox.json had for the agent.
	Fixed   hosts.List `json:"fixed"`
	AtStart hosts.List `json:"atStart"`
}

// Now returns the list as it is at this moment, so that no change needs a restart.
func (r Rules) Now() hosts.List {
	if r.Agent == "" {
		return r.Fixed
	}
	file, _ := confine.ReadPolicyFile(r.Workspace) // one that cannot be read grants nothing
	listed := file.For(r.Agent).Connect
	isNew := func(entry string) bool { return !slices.Contains(r.AtStart, entry) }
	if slices.ContainsFunc(listed, isNew) && trust.Require(r.Workspace) != nil { // a pull may have added it
		listed = slices.DeleteFunc(listed, isNew)
	}
	var passes []pass
	disk.ReadJSON(passesPath(r.Workspace), &passes)
	for _, p := range passes {
		if p.Agent == r.Agent && p.holds() {
			listed = append(listed, p.Entry)
		}
	}
	return slices.Concat(r.Fixed, listed)
}

// PassTime is how long "once" lasts. One download often takes many connections.
const PassTime = 30 * time.Minute

// A pass lets one agent reach one entry for a while.
type pass struct {
	Agent string `json:"agent"`
	Entry string `json:"entry"`
	Until int64  `json:"until"`
}

func (p pass) holds() bool { return time.Now().UnixMilli() < p.Until }

// Folder returns the directory of what a workspace's proxies keep.
func Folder(ws workspace.Dir) string { return ws.Path("store", "network") }

func passesPath(ws workspace.Dir) string { return filepath.Join(Folder(ws), "once.json") }

// AllowOnce lets an agent reach an entry of a list for [PassTime].
func AllowOnce(ws workspace.Dir, agent, entry string) error {
	return disk.UpdateJSON(passesPath(ws), disk.Durable, func(passes *[]pass, _ bool) error {
		*passes = slices.DeleteFunc(*passes, func(p pass) bool { return !p.holds() })
		*passes = append(*passes, pass{agent, entry, time.Now().Add(PassTime).UnixMilli()})
		return nil
	})
}
