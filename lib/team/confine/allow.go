package confine

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/hosts"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/launcher"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// The kinds of [Grant], which are keys of sandbox.json.
const (
	Read    = "read"
	Write   = "write"
	Keep    = "keep"
	Connect = "connect"
)

// A Grant is one more path, variable or host for a sandbox.
type Grant struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
	// Agent is empty for the whole team.
	Agent string `json:"agent,omitempty"`
}

// NewGrant checks a value and puts it as sandbox.json has it. A path must be
// absolute or start with ~. Its links are followed now, so that what is shown to
// the operator is what is granted.
func NewGrant(ws workspace.Dir, kind, value, agent string) (Grant, error) {
	g := Grant{Kind: kind, Value: value, Agent: agent}
	if kind == Keep {
		return g, environ.CheckKey(strings.TrimSuffix(value, "*"))
	}
	if kind == Connect {
		g.Value = strings.ToLower(value)
		return g, hosts.Check(g.Value)
	}
	if !filepath.IsAbs(xdg.From(".", value)) {
		return g, diag.Hint(fmt.Errorf("%q is a relative path", value), "give all of it, or start it with ~/ for the operator's home directory")
	}
	home := disk.Resolve(xdg.Home())
	g.Value = disk.Resolve(xdg.From("", value))
	for _, ours := range []string{string(ws), xdg.State(), xdg.Config(), xdg.BrowserProfiles(), launcher.RuntimeRoot()} {
		if within(disk.Resolve(ours), g.Value) {
			return g, diag.Hint(fmt.Errorf("%s holds the keys, records or settings of termlings", g.Value), "an agent reaches those through its apps")
		}
	}
	if within(home, g.Value) {
		g.Value = "~" + g.Value[len(home):]
	}
	return g, g.CheckEffect(ws)
}

// CheckEffect returns an error for a grant that changes nothing, and says why.
func (g Grant) CheckEffect(ws workspace.Dir) error {
	if g.Kind != Write || !inProject(ws, xdg.From(ws.Project(), g.Value)) {
		return nil
	}
	return diag.Hint(fmt.Errorf("%s is in the project, which an agent with a checkout of its own changes only by landing commits", g.Value),
		`use a directory outside the project, or put "checkout": "shared" in spawn.json, which needs no grant`)
}

// Apply adds the grant to sandbox.json, or removes it. It reports whether that
// changed anything.
func (g Grant) Apply(ws workspace.Dir, remove bool) (changed bool, err error) {
	err = trust.Editing(ws, func() (err error) {
		changed, err = g.write(ws, remove)
		return err
	})
	return changed, err
}

func (g Grant) write(ws workspace.Dir, remove bool) (changed bool, err error) {
	if _, err := ReadPolicyFile(ws); err != nil {
		return false, err
	}
	err = disk.UpdateJSON(PolicyPath(ws), disk.Durable, func(file *PolicyFile, _ bool) error {
		own := file.Agents[g.Agent]
		grants := &own.Grants
		if g.Agent == "" {
			grants = &file.Grants
		}
		list := listOf(grants, g.Kind)
		changed = slices.Contains(*list, g.Value) == remove
		if !changed {
			return disk.ErrUnchanged
		}
		*list = slices.DeleteFunc(*list, func(value string) bool { return value == g.Value })
		if !remove {
			*list = append(*list, g.Value)
		}
		if g.Agent != "" {
			file.Agents = withEntry(file.Agents, g.Agent, own)
		}
		return nil
	})
	return changed, err
}

func withEntry(agents map[string]sandbox.Settings, slug string, own sandbox.Settings) map[string]sandbox.Settings {
	if agents == nil {
		agents = map[string]sandbox.Settings{}
	}
	agents[slug] = own
	if len(own.Args()) == 0 {
		delete(agents, slug)
	}
	return agents
}

func listOf(grants *sandbox.Grants, kind string) *[]string {
	return map[string]*[]string{Read: &grants.Read, Write: &grants.Write, Keep: &grants.Keep, Connect: &grants.Connect}[kind]
}

// All returns every grant in the file, the team's first.
func (f PolicyFile) All() (all []Grant) {
	add := func(agent string, grants sandbox.Grants) {
		for _, kind := range []string{Read, Write, Keep, Connect} {
			for _, value := range *listOf(&grants, kind) {
				all = append(all, Grant{kind, value, agent})
			}
		}
	}
	add("", f.Grants)
	for _, slug := range slices.Sorted(maps.Keys(f.Agents)) {
		add(slug, f.Agents[slug].Grants)
	}
	return all
}

// Forget takes from an agent its grants, its secrets and its home directory, which
// a later agent of that name would inherit.
func Forget(ws workspace.Dir, slug string) error {
	sandbox.RemoveTemp(filepath.Join(AgentDir(ws, slug), "home"))
	if err := os.RemoveAll(secretsDir(ws, slug)); err != nil {
		return err
	}
	return disk.UpdateJSON(PolicyPath(ws), disk.Durable, func(file *PolicyFile, _ bool) error {
		before := len(file.Agents)
		maps.DeleteFunc(file.Agents, func(key string, _ sandbox.Settings) bool { return strings.EqualFold(key, slug) })
		if len(file.Agents) == before {
			return disk.ErrUnchanged
		}
		return nil
	})
}
