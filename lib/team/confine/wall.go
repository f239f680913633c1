package confine

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/sandbox"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// A Wall is how well an agent is confined.
type Wall struct {
	Backend string `json:"backend"`
	Whole   bool   `json:"whole"`
	// Missing says what is not enforced.
	Missing []string `json:"missing"`
	// ExposesWorkspace means that the agent could read the keys and change the
	// settings in .termlings, and so widen its own rights.
	ExposesWorkspace bool `json:"-"`
}

// ExposesWorkspace reports whether a backend leaves a workspace's records in reach.
func ExposesWorkspace(report sandbox.Report) bool {
	return slices.ContainsFunc(report.Unenforced, func(gap sandbox.Gap) bool {
		return gap.ID == "hide" && slices.ContainsFunc(gap.Paths, func(path string) bool { return strings.HasSuffix(path, workspace.Name+"/store") })
	})
}

// Assess finds the backend that really starts for an agent, and what it leaves
// open. Checkout is the directory of the agent's own, which need not exist yet, or
// "" for the project's. An empty backend leaves the choice to sandbox.json.
func Assess(ws workspace.Dir, agent roster.Member, checkout, backend string) (Wall, error) {
	o, err := Options(ws, agent, cmp.Or(checkout, ws.Project()))
	if err != nil {
		return Wall{}, err
	}
	standIn, remove, err := sandbox.MakeTemp() // so that the probe leaves nothing behind
	if err != nil {
		return Wall{}, err
	}
	defer remove()
	o.Type = cmp.Or(backend, o.Type)
	o.Home = filepath.Join(standIn, "home")
	if checkout != "" {
		o.Dir = standIn
		o.Own = true
	}
	report, err := Probe(o)
	if err != nil {
		return Wall{}, err
	}
	wall := Wall{Backend: report.Backend, ExposesWorkspace: ExposesWorkspace(report)}
	if wall.ExposesWorkspace {
		wall.Missing = []string{"the app allowlist is only advice"}
	}
	for _, gap := range report.Unenforced {
		wall.Missing = append(wall.Missing, gap.What)
	}
	for _, better := range report.Skipped {
		if len(report.Unenforced) > 0 {
			wall.Missing = append(wall.Missing, fmt.Sprintf("%s would close these gaps, but %s (%s)", better.Backend, better.Reason, better.Hint))
		}
	}
	if tracked := ws.Tracked(); len(tracked) > 0 {
		wall.Missing = append(wall.Missing, "git tracks "+strings.Join(tracked, ", ")+" in "+workspace.Name+", so agents can read that from history")
	}
	wall.Whole = len(wall.Missing) == 0
	return wall, nil
}
