package checkout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/disk"
	"termlings/lib/sys/git"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// Check runs the team's set-up command and then the check, in a new sandbox on
// exactly the files of commit. A command that fails gives a [*Failure]. Only one
// check may run at a time.
//
// Every check has the same directory, because build caches go by path.
func (c *Checkout) Check(ctx context.Context, commit string, settings workspace.Land) error {
	p := c.Project
	config, err := spawnfile.Load(p.WS)
	if err != nil {
		return err
	}
	workplace := config.TeamWorkplace()
	f := filling{clone: c.checkClone(), project: p, commit: commit}
	f.read, err = p.objectsToShow()
	if err != nil {
		return err
	}
	if err := p.beginCheck(commit, f.tree); err != nil {
		return err
	}
	if err := f.fillClean(settings.Keep); err != nil {
		sandbox.RemoveTemp(f.tree) // an earlier check may have left what git cannot remove
		if err := f.fillClean(settings.Keep); err != nil {
			return errors.New(err.Error()) // no failure of the check
		}
	}
	if err := errors.Join(p.copyIgnored(f.tree, workplace.Copy, ""), makeBelow(f.tree, p.Prefix)); err != nil {
		return err
	}
	given, err := givenBy(p.WS, "", workplace, p.counterparts(os.Getenv("PATH"), f.tree))
	if err != nil {
		return err
	}
	env := operatorEnviron(p.WS).Plus(confine.Giving(given))
	if f.backend == launcher.NoSandbox {
		env = confine.OnHost(p.WS, given)
	}
	dir := filepath.Join(f.tree, p.Prefix)
	wrapper, err := f.wrapper(sandbox.Options{Dir: dir, Home: p.checkHome()})
	if err != nil {
		return err
	}
	for _, command := range []string{workplace.Setup, settings.Check} {
		if command == "" {
			continue
		}
		spec := proc.Spec{Argv: slices.Concat(wrapper, []string{"/bin/sh", "-c", command}), Env: env, Dir: dir}
		if err := Run(ctx, settings.Patience(), spec, nil); err != nil {
			return err
		}
	}
	return nil
}

// checkClone is on this machine, and has a sandbox wherever one works, also for an agent
// that has none.
func (c *Checkout) checkClone() clone {
	check := c.clone()
	check.agent = ""
	check.tree = c.Project.place.Path("landing", "check")
	if check.machine.IsElsewhere() {
		check.machine = remote.Machine{}
		check.backend = "" // this machine's may be another
	}
	if check.backend == launcher.NoSandbox && os.MkdirAll(check.tree, 0o700) == nil {
		if report, err := confine.Probe(sandbox.Options{Dir: check.tree}); err == nil {
			check.backend = report.Backend
		}
	}
	return check
}

// objectsToShow returns the operator's object directories, which a check borrows
// as they are: those of the repository and of its submodules.
func (p *Project) objectsToShow() (dirs []string, err error) {
	commons := []string{p.Common}
	if disk.Exists(filepath.Join(p.Repo.Dir, ".gitmodules")) {
		output, err := p.Repo.Run("submodule", "--quiet", "foreach", "--recursive", "git rev-parse --path-format=absolute --git-common-dir")
		if err != nil {
			return nil, err
		}
		commons = append(commons, strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })...)
	}
	for _, common := range commons {
		dirs = append(dirs, git.ObjectDirs(common)...)
		dirs = append(dirs, filepath.Join(common, "lfs", "objects"))
	}
	return dirs, nil
}

// fillClean also removes every untracked file, but for keep and the directories
// that call themselves caches, as Cargo's target does.
func (f filling) fillClean(keep []string) error {
	if err := f.fill(); err != nil {
		return err
	}
	untracked, err := f.output(`git ls-files -z --others --directory`)
	if err != nil {
		return err
	}
	spared := excludeOptions(f.project.Prefix, keep)
	for _, name := range git.Records(untracked) {
		if disk.Exists(filepath.Join(f.tree, name, "CACHEDIR.TAG")) && !strings.ContainsAny(name, `*?[\`) {
			spared = append(spared, "--exclude=/"+name)
		}
	}
	return f.script(nil, `git clean -ffdxq "$@"
test ! -e .gitmodules || git submodule --quiet foreach --recursive git clean -ffdxq`, spared...)
}
