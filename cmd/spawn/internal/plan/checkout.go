package plan

import (
	"cmp"
	"path/filepath"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/team/checkout"
	"termlings/lib/team/spawnfile"
)

// chooseCheckout prefers what was asked for, then spawn.json.
func (p *Plan) chooseCheckout(wanted string) error {
	config, err := spawnfile.Load(p.Workspace)
	if err != nil {
		return err
	}
	p.Record.ChosenCheckout = wanted
	p.Record.Checkout = spawnfile.Shared
	p.Checkout, err = checkout.Choose(p.Workspace, p.Caller.Slug, cmp.Or(wanted, config.WorkplaceFor(p.Caller.Slug).Checkout))
	if p.Checkout != nil {
		p.Record.Checkout = spawnfile.Own
		p.Dir = p.Checkout.Dir()
	}
	return err
}

// findInProject keeps a program such as ./bot.sh the operator's, committed or
// not, although the rest of the operator's tree is out of the agent's reach.
func (p *Plan) findInProject(command []string) []string {
	if p.Checkout == nil || len(command) == 0 || !strings.Contains(command[0], "/") {
		return command
	}
	program := command[0]
	if !filepath.IsAbs(program) {
		program = filepath.Join(p.Workspace.Project(), program)
	}
	if !disk.Exists(program) || !strings.HasPrefix(program, p.Checkout.Project.Repo.Dir+"/") {
		return command
	}
	p.Programs = append(p.Programs, program)
	return append([]string{program}, command[1:]...)
}
