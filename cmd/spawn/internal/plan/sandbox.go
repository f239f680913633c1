package plan

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/confine"
	"termlings/lib/team/launcher"
	"termlings/lib/team/runtimes"
)

// A Wall is how well an agent is confined.
type Wall struct {
	Backend string `json:"backend"`
	Whole   bool   `json:"whole"`
	// Missing says what is not enforced.
	Missing []string `json:"missing"`
}

// Confined reports whether the agent runs in a sandbox.
func (p Plan) Confined() bool { return p.Wall.Backend != launcher.NoSandbox }

// chooseWall finds the backend that really starts here. It never falls back to
// the host unasked.
func (p *Plan) chooseWall(wanted string) error {
	p.Record.ChosenSandbox = wanted
	if wanted == launcher.NoSandbox {
		p.Wall = Wall{Backend: launcher.NoSandbox, Missing: []string{"agents can do anything that you can, and the app allowlist is only advice"}}
		return nil
	}
	dir := p.Dir
	if !disk.Exists(dir) { // a checkout that is still to be made
		standIn, remove, err := sandbox.MakeTemp()
		if err != nil {
			return err
		}
		defer remove()
		dir = standIn
	}
	options, err := confine.Options(p.Workspace, p.Caller.Member, p.Dir)
	if err != nil {
		return err
	}
	options.Type = cmp.Or(wanted, options.Type)
	options.Calls = p.CallsDir()
	options.Dir = dir
	report, err := confine.Probe(options)
	if err != nil {
		return diag.Hint(err, "%s; or run on the host with --no-sandbox", diag.HintOf(err))
	}
	missing := confine.Missing(p.Workspace, options, report)
	p.Wall = Wall{report.Backend, len(missing) == 0, missing}
	return nil
}

// moveIn gives a confined runtime its own config folder, which is kept from
// launch to launch for its transcripts.
func (p *Plan) moveIn(last launcher.Record) (err error) {
	hash := fnv.New64a()
	hash.Write([]byte(p.Workspace.Path(p.Caller.Slug)))
	p.Record.Home = cmp.Or(last.Home, filepath.Join(xdg.State(), "agents", fmt.Sprintf("%016x", hash.Sum64())))
	if !p.Confined() {
		return nil
	}
	if p.Home, err = p.Runtime().Home(p.Env, p.Record.Home, p.Dir, p.Wall.Whole); err != nil {
		return err
	}
	for _, variable := range p.Home.Env {
		key, value, _ := strings.Cut(variable, "=")
		p.Env = p.Env.With(key, value)
	}
	return nil
}

// SandboxOptions returns what the launcher adds to the agent's policy.
func (p Plan) SandboxOptions() sandbox.Options {
	o := sandbox.Options{Type: p.Wall.Backend, Dir: p.Dir, Temp: p.TempDir(), Calls: p.CallsDir(), Read: append([]string{p.FilesDir()}, p.Home.Read...)}
	if p.Program != "" {
		o.Read = append(o.Read, p.Program)
	}
	if p.Home.Dir != "" {
		o.Write = []string{p.Home.Dir}
	}
	// To hide part of a folder Landlock grants each other file by itself, and so
	// would not see a refreshed login.
	if p.Wall.Backend != "landlock" {
		o.Hide = p.Home.Hide
	}
	return o
}

// Argv returns the command that the launcher runs.
func (p Plan) Argv() ([]string, error) {
	if !p.Confined() {
		return p.Start.Argv, nil
	}
	program, err := libexec.Path("sandbox-exec")
	return slices.Concat([]string{program, "--agent=" + p.Caller.Slug, "--own-terminal"}, p.SandboxOptions().Args(), []string{"--"}, p.Start.Argv), err
}

func (p Plan) confinement() runtimes.Confinement {
	switch {
	case p.Wall.Whole && p.Checkout != nil:
		return runtimes.Whole
	case p.Confined():
		return runtimes.Partial
	}
	return runtimes.Unconfined
}
