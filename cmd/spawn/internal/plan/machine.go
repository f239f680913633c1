package plan

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/team/confine"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
)

// IsElsewhere reports whether the agent runs on another machine.
func (p Plan) IsElsewhere() bool { return p.Record.On != "" }

// chooseMachine prefers what was asked for, then spawn.json. A choice by hand lasts until
// the agent is stopped.
func (p *Plan) chooseMachine(r Request, last launcher.Record) error {
	config, err := spawnfile.Load(p.Workspace)
	if err != nil {
		return err
	}
	wasEnded := last.End != nil && !last.HasCrashed()
	p.Record.ChosenOn = r.On
	if r.On == "" && !wasEnded {
		p.Record.ChosenOn = last.ChosenOn
	}
	p.Record.On, err = spawnfile.Elsewhere(cmp.Or(p.Record.ChosenOn, config.WorkplaceFor(p.Caller.Slug).On))
	if err != nil {
		return fmt.Errorf("--on: %w", err)
	}
	if r.Checkout == spawnfile.Shared && r.On == "" { // as for 'termlings claude'
		p.Record.On = ""
	}
	return nil
}

// assessElsewhere finds the backend that starts on the other machine.
func (p *Plan) assessElsewhere(backend string, command runtimes.Command) (err error) {
	where := remote.Label(p.Record.On)
	if p.Checkout == nil {
		return diag.Hint(fmt.Errorf("on %s it needs a checkout of its own", where), "commit the project to git and leave \"checkout\" unset, or add --on here")
	}
	if backend == launcher.NoSandbox {
		return diag.Hint(fmt.Errorf("on %s it runs only in a sandbox", where), "leave out --no-sandbox, or add --on here")
	}
	program := command.Program()
	if slices.Contains(p.Programs, program) {
		program = ""
	}
	p.Wall, err = confine.AssessOn(p.Workspace, p.Caller.Member, p.Dir, backend, p.Record.On, program)
	return err
}

// findClone returns the agent's directory on another machine, if it has one there. Moves means
// that this start will give it another.
func (p Plan) findClone() (there string, moves bool, err error) {
	own := p.Checkout
	switch {
	case own == nil:
		return "", false, nil
	case !own.Made:
		return "", p.IsElsewhere() || own.Machine.IsElsewhere(), nil
	case own.Machine.On != p.Record.On:
		return "", true, nil
	case !p.IsElsewhere():
		return "", false, nil
	}
	found, err := own.Machine.HasTree()
	return own.Machine.There(p.Dir), !found, err
}

// staysHere reports whether one of the runtime's own variables is a key that the proxy does
// not stand in for, and that must not travel.
func (p Plan) staysHere(variable string) bool {
	isKey := func(ending string) bool { return strings.HasSuffix(variable, ending) }
	return p.IsElsewhere() && slices.ContainsFunc([]string{"_KEY", "_TOKEN", "_SECRET", "_HEADERS"}, isKey)
}

// cargo returns the arguments that make sandbox-exec copy what the runtime has been given here.
func (p Plan) cargo() (args []string) {
	if !p.IsElsewhere() {
		return nil
	}
	paths := append([]string{p.FilesDir()}, p.Programs...)
	if p.Definition == nil { // nobody has told the keys of such an agent from its settings
		paths = append(paths, p.Home.Read...)
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(p.Home.Links)), slices.Collect(maps.Keys(p.Home.Files))) {
		paths = append(paths, filepath.Join(p.Home.Dir, name))
	}
	for path := range p.Start.Files {
		if filepath.Dir(path) != p.FilesDir() {
			paths = append(paths, path)
		}
	}
	for _, path := range paths {
		if disk.Exists(path) {
			args = append(args, "--carry="+path)
		}
	}
	if p.Home.LoginCopy != "" {
		args = append(args, "--login="+p.Record.Runtime+":"+p.Home.LoginCopy)
	}
	if p.Home.Dir != "" {
		args = append(args, "--transcripts="+p.Home.Dir)
	}
	return args
}
