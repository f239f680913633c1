package apps

import (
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
	// Source is what decided: default, workspace, soul, required or operator-only.
	Source string `json:"source"`
	Reason string `json:"reason"`
}

// A Set is the decision on every app for one caller, in the order of help.
type Set []Decision

// Resolve returns the apps of a member of ws. All apps start on,
// workspace.json may switch some off, and an agent's own list narrows what is
// left. With an error, the set holds the required apps alone.
func Resolve(ws workspace.Dir, member roster.Member) (Set, error) {
	config, err := ws.Config()
	if err != nil {
		return minimal(), err
	}
	switches := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(config.Apps.Defaults)) {
		for _, id := range Known([]string{key}, ws.ConfigPath()) {
			earlier, repeated := switches[id]
			switches[id] = config.Apps.Defaults[key] && (earlier || !repeated)
		}
	}
	var listed []string
	if member.Apps != nil {
		soul, _ := roster.SoulPath(ws, member.Kind, member.Slug)
		listed = Known(member.Apps, soul)
	}
	return decide(switches, listed, member.Kind == roster.Agent), nil
}

// minimal returns the set of a caller whose allowlist cannot be read.
func minimal() Set { return decide(nil, []string{}, true) }

// Everything returns the set of the operator outside any workspace.
func Everything() Set { return decide(nil, nil, false) }

// Find returns the id of the app that key names, in any letter case.
func Find(key string) (string, error) {
	id := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "_", "-")
	if slices.Contains(IDs(), id) {
		return id, nil
	}
	err := fmt.Errorf("unknown app %q", key)
	near := text.Nearest(id, IDs())
	if owner, isCommand := Owning(id); isCommand {
		near = owner.ID
	}
	if near != "" {
		return "", diag.Hint(err, "did you mean %q?", near)
	}
	return "", diag.Hint(err, "the apps are: %s", strings.Join(IDs(), ", "))
}

// Known returns the ids of the apps that keys name, never nil. Each other key
// costs a warning that names source.
func Known(keys []string, source string) []string {
	ids := []string{}
	for _, key := range keys {
		if id, err := Find(key); err != nil {
			diag.Warnf("%s: ignoring the %v; %s", source, err, diag.HintOf(err))
		} else {
			ids = append(ids, id)
		}
	}
	return ids
}

func decide(switches map[string]bool, listed []string, isAgent bool) Set {
	set := make(Set, len(All()))
	for i, m := range All() {
		switch on, switched := switches[m.ID]; {
		case m.Required:
			set[i] = Decision{m.ID, true, "required", "always on"}
		case m.OperatorOnly && isAgent:
			set[i] = Decision{m.ID, false, "operator-only", "it is for the operator alone"}
		case switched && !on:
			set[i] = Decision{m.ID, false, "workspace", "switched off by apps.defaults in workspace.json"}
		case listed != nil && !slices.Contains(listed, m.ID):
			set[i] = Decision{m.ID, false, "soul", "not in the apps list of SOUL.md"}
		case listed != nil:
			set[i] = Decision{m.ID, true, "soul", "in the apps list of SOUL.md"}
		case switched:
			set[i] = Decision{m.ID, true, "workspace", "switched on by apps.defaults in workspace.json"}
		default:
			set[i] = Decision{m.ID, true, "default", "on by default"}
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
func (s Set) Manifests() []Manifest {
	return slices.DeleteFunc(slices.Clone(All()), func(m Manifest) bool { return !s.Has(m.ID) })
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
