package confine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/remote"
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
	o.Type = cmp.Or(backend, o.Type)
	report, err := probeStandIn(o, checkout != "", nil)
	if err != nil {
		return Wall{}, err
	}
	return wallOf(ws, report), nil
}

// AssessOn is [Assess] for a checkout on the machine that the command on reaches. It also
// fails if the program, unless that is empty, is not installed there.
func AssessOn(ws workspace.Dir, agent roster.Member, checkout, backend, on, program string) (Wall, error) {
	o, err := Options(ws, agent, checkout)
	if err != nil {
		return Wall{}, err
	}
	o.Type = cmp.Or(backend, o.Type)
	report, err := remote.ProbeOn(ws, on, o, program)
	if err != nil {
		return Wall{}, err
	}
	return wallOf(ws, report), nil
}

// ProbeOwn is the other machine's side of [AssessOn].
func ProbeOwn(o sandbox.Options, argv []string) (sandbox.Report, error) {
	return probeStandIn(o, true, argv)
}

// probeStandIn leaves nothing behind. With own, it is for a clone that need not exist.
func probeStandIn(o sandbox.Options, own bool, argv []string) (sandbox.Report, error) {
	standIn, remove, err := sandbox.MakeTemp()
	if err != nil {
		return sandbox.Report{}, err
	}
	defer remove()
	o.Home = filepath.Join(standIn, "home")
	if own {
		o.Dir = standIn
		o.Own = true
	}
	policy, err := NewPolicy(o)
	if err != nil {
		return sandbox.Report{}, err
	}
	if len(argv) > 0 {
		if _, err := policy.FindProgram(argv); errors.Is(err, fs.ErrNotExist) {
			return sandbox.Report{}, diag.Hint(fmt.Errorf("%s is not installed there", argv[0]), "install it there, on the PATH of a login shell")
		} else if err != nil {
			return sandbox.Report{}, err
		}
	}
	return policy.Probe()
}

func wallOf(ws workspace.Dir, report sandbox.Report) Wall {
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
	return wall
}
