package apps

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/text"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A Decision says whether a caller has one app, and why.
type Decision struct {
	App     string `json:"app"`
	Enabled bool   `json:"enabled"`
	// Source is what decided: default, workspace, soul, required, operator-only or damaged.
	Source string `json:"source"`
	Reason string `json:"reason"`

	manifest *Manifest
}

// A Set is the decision on every app for one caller, in the order of help.
type Set []Decision

// Resolve returns the apps of a member of ws. All apps start on,
// workspace.json may switch some off, and an agent's own list narrows what is
// left. With an error, the set holds the required apps alone.
func Resolve(ws workspace.Dir, member roster.Member) (Set, error) {
	config, err := ws.Config()
	if err != nil {
		return Minimal(), err
	}
	switches, err := Switches(ws, config)
	if err := cmp.Or(err, checkAgentSwitches(ws, config, member)); err != nil {
		return Minimal(), err
	}
	var listed []string
	if member.Apps != nil {
		soul, _ := roster.SoulPath(ws, member.Kind, member.Slug)
		if listed, err = Named(ws, member.Apps, soul+": apps"); err != nil {
			return Minimal(), err
		}
	}
	return decide(Of(ws), switches, listed, member.Kind == roster.Agent), nil
}

// Switches returns apps.defaults of a workspace.json, by id. Of two
// switches for one app, off wins.
func Switches(ws workspace.Dir, config workspace.Config) (map[string]bool, error) {
	keys := slices.Sorted(maps.Keys(config.Apps.Defaults))
	ids, err := Named(ws, keys, ws.ConfigPath()+": apps.defaults")
	switches := map[string]bool{}
	for i, id := range ids {
		earlier, repeated := switches[id]
		switches[id] = config.Apps.Defaults[keys[i]] && (earlier || !repeated)
	}
	return switches, err
}

// checkAgentSwitches refuses a switch in apps.agents that was meant to restrict
// member. One under a slug that names nobody may have been meant for any agent.
func checkAgentSwitches(ws workspace.Dir, config workspace.Config, member roster.Member) error {
	for _, slug := range slices.Sorted(maps.Keys(config.Apps.Agents)) {
		if member.Kind != roster.Agent || !slices.Contains(slices.Collect(maps.Values(config.Apps.Agents[slug])), false) {
			continue
		}
		if meant, err := roster.FindAgent(ws, slug); err != nil || meant.Slug == member.Slug {
			return diag.Hint(fmt.Errorf("%s: %q switches nothing off", ws.ConfigPath(), "apps.agents."+slug),
				`remove it, and list the apps that the agent may use under "apps:" in its SOUL.md`)
		}
	}
	return nil
}

// Minimal returns the set of a caller whose allowlist cannot be read.
func Minimal() Set { return decide(All(), nil, []string{}, true) }

// Everything returns the set of the operator outside any workspace.
func Everything() Set { return decide(All(), nil, nil, false) }

// Find returns the id of the app that key names, in any letter case. A built-in app
// may also be named by one of its commands.
func Find(ws workspace.Dir, key string) (string, error) {
	name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "_", "-")
	if slices.Contains(IDs(""), name) {
		return name, nil
	}
	if owner, isCommand := Owning(name); isCommand {
		return owner.ID, nil
	}
	ids := IDs(ws)
	if slices.Contains(ids, name) {
		return name, nil
	}
	names := slices.Clone(ids)
	for _, m := range All() {
		for _, command := range m.Commands {
			names = append(names, command.Name)
		}
	}
	err := fmt.Errorf("unknown app %q", key)
	if near := text.Nearest(name, names); near != "" {
		return "", diag.Hint(err, "did you mean %q?", near)
	}
	return "", diag.Hint(err, "the apps are: %s", strings.Join(ids, ", "))
}

// Named returns the id of the app that each key names. The list is never nil, and is
// empty with an error, which names source.
func Named(ws workspace.Dir, keys []string, source string) ([]string, error) {
	ids := make([]string, len(keys))
	for i, key := range keys {
		id, err := Find(ws, key)
		if err != nil {
			return []string{}, fmt.Errorf("%s: %w", source, err)
		}
		ids[i] = id
	}
	return ids, nil
}

func decide(manifests []Manifest, switches map[string]bool, listed []string, isAgent bool) Set {
	set := make(Set, len(manifests))
	for i := range manifests {
		m := &manifests[i]
		switch on, switched := switches[m.ID]; {
		case m.Damage != nil:
			set[i] = Decision{m.ID, false, "damaged", m.Damage.Error(), m}
		case m.Required:
			set[i] = Decision{m.ID, true, "required", "always on", m}
		case m.OperatorOnly && isAgent:
			set[i] = Decision{m.ID, false, "operator-only", "it is for the operator alone", m}
		case switched && !on:
			set[i] = Decision{m.ID, false, "workspace", "switched off by apps.defaults in workspace.json", m}
		case listed != nil && !slices.Contains(listed, m.ID):
			set[i] = Decision{m.ID, false, "soul", "not in the apps list of SOUL.md", m}
		case listed != nil:
			set[i] = Decision{m.ID, true, "soul", "in the apps list of SOUL.md", m}
		case switched:
			set[i] = Decision{m.ID, true, "workspace", "switched on by apps.defaults in workspace.json", m}
		default:
			set[i] = Decision{m.ID, true, "default", "on by default", m}
		}
	}
	return set
}

// Has reports whether the app is on.
func (s Set) Has(id string) bool {
	return slices.ContainsFunc(s, func(d Decision) bool { return d.App == id && d.Enabled })
}

// Enabled returns the ids of the apps that are on.
func (s Set) Enabled() (ids []string) {
	for _, d := range s {
		if d.Enabled {
			ids = append(ids, d.App)
		}
	}
	return ids
}

// Manifests returns the manifests of the apps that are on.
func (s Set) Manifests() (manifests []Manifest) {
	for _, d := range s {
		if d.Enabled {
			manifests = append(manifests, *d.manifest)
		}
	}
	return manifests
}

// SlashCommands returns those of the apps that are on, and of the core commands.
func (s Set) SlashCommands() (commands []SlashCommand) {
	for _, m := range s.Manifests() {
		commands = append(commands, m.SlashCommands...)
	}
	return append(commands, coreSlashCommands()...)
}

// Require returns an error that gives the reason if the app is off.
func (s Set) Require(id string) error {
	for _, d := range s {
		if d.App == id && !d.Enabled {
			return diag.Hint(fmt.Errorf("the %s app is disabled: %s", id, d.Reason),
				"only the operator can change that; 'termlings resolve-apps --explain' shows every app")
		}
	}
	return nil
}
