package confine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// PolicyPath returns the file in which the operator adds to agents' sandboxes.
func PolicyPath(ws workspace.Dir) string { return ws.Path("sandbox.json") }

// A PolicyFile is sandbox.json: options for the team, and more for single agents.
type PolicyFile struct {
	sandbox.Options
	Agents  map[string]sandbox.Settings `json:"agents,omitempty"`
	Unknown jsonx.Object                `json:",unknown"`
}

// ReadPolicyFile refuses what it does not understand, since a misspelt restriction
// would leave something open.
func ReadPolicyFile(ws workspace.Dir) (file PolicyFile, err error) {
	if _, err := disk.Settings.ReadJSON(PolicyPath(ws), &file); err != nil {
		return file, err
	}
	if file.Options, err = (sandbox.Settings{Options: file.Options, Unknown: file.Unknown}).Checked("agents"); err != nil {
		return file, fmt.Errorf("%s: %w", PolicyPath(ws), err)
	}
	if len(file.Agents) == 0 {
		return file, nil
	}
	slugs, _ := roster.Slugs(ws, roster.Agent)
	for _, slug := range slices.Sorted(maps.Keys(file.Agents)) {
		own, err := file.Agents[slug].Checked()
		restricts := own.NoNetwork || own.ReadOnly || len(own.Hide)+len(own.Protect)+len(own.Unset) > 0
		if err == nil && restricts && !slices.ContainsFunc(slugs, func(known string) bool { return strings.EqualFold(known, slug) }) {
			err = diag.Unknown("agent", slug, slugs, "remove the entry, or mend its name")
		}
		if err != nil {
			return file, fmt.Errorf("%s: agents.%s: %w", PolicyPath(ws), slug, err)
		}
		file.Agents[slug] = sandbox.Settings{Options: own}
	}
	return file, nil
}

// For returns the team's options with those of one agent.
func (f PolicyFile) For(slug string) sandbox.Options {
	var own sandbox.Options
	for _, key := range slices.Sorted(maps.Keys(f.Agents)) {
		if strings.EqualFold(key, slug) {
			own = own.Plus(f.Agents[key].Options)
		}
	}
	return own.Plus(f.Options)
}
