package checkout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/launcher"
	"termlings/lib/team/remote"
	"termlings/lib/team/spawnfile"
)

// Prepare makes the checkout if need be, and runs its set-up command if that has
// not succeeded yet. Backend is the sandbox that the agent is about to run under, and on
// the command that reaches its machine, or "" for this one.
func (c *Checkout) Prepare(backend, on string) error {
	config, err := spawnfile.Load(c.Project.WS)
	if err != nil {
		return err
	}
	workplace := config.WorkplaceFor(c.Agent)
	turn, err := c.lock("prepare")
	if err != nil {
		return err
	}
	defer turn.Release()
	if _, err := disk.ReadJSON(c.recordPath(), &c.Record); err != nil {
		return err
	}
	if c.Machine, err = remote.Of(c.Tree); err != nil {
		return err
	}
	if err := c.leaveFor(on); err != nil {
		return err
	}
	if c.Sandbox != backend {
		if err := c.update(func(r *Record) { r.Sandbox = backend }); err != nil {
			return err
		}
	}
	if err := c.setAsideIfRuined(); err != nil {
		return err
	}
	home := filepath.Join(confine.AgentDir(c.Project.WS, c.Agent), "home")
	untouched := !c.Made && !disk.Exists(home) && backend != launcher.NoSandbox && on == ""
	if !c.Made {
		if err := c.makeOn(on, workplace); err != nil {
			return err
		}
	}
	if err := c.unpack(); err != nil {
		return err
	}
	if workplace.Setup == "" || workplace.Setup == c.Setup {
		return nil
	}
	if untouched && workplace.Setup == config.TeamWorkplace().Setup {
		return c.setUpSharing(workplace.Setup, home)
	}
	return c.setUp(workplace.Setup)
}

// failedSetUps has, by project, the error of a first set-up in this process. The checkouts
// that waited for it would otherwise each repeat it, one after another.
var failedSetUps sync.Map

// setUpSharing has only the first of a team's new checkouts fetch their packages.
func (c *Checkout) setUpSharing(command, home string) error {
	p := c.Project
	first, err := disk.Acquire(p.downloads())
	if err != nil {
		return err
	}
	defer first.Release()
	target, _ := p.Target()
	if disk.Exists(p.downloads()) || c.Mirrored() != target.Commit {
		first.Release()
		p.lendDownloads(home)
		return c.setUp(command)
	}
	if failure, failed := failedSetUps.Load(p.WS); failed {
		return failure.(error)
	}
	if err := c.setUp(command); err != nil {
		failedSetUps.Store(p.WS, err)
		return err
	}
	if err := p.keepDownloads(home); err != nil {
		diag.Warnf("other agents will fetch their packages again: %v", err)
	}
	return nil
}

// lock takes turns at one kind of work on the checkout.
func (c *Checkout) lock(work string) (*disk.Lock, error) {
	if err := c.Project.claimPlace(); err != nil {
		return nil, err
	}
	return disk.Acquire(c.Project.place.Path("records", c.Agent+"."+work))
}

// setAsideIfRuined has a clone made afresh, from its mirrored branch, once git no
// longer works in it. The files that are left stay beside it.
func (c *Checkout) setAsideIfRuined() error {
	if _, running := launcher.Running(c.Project.WS, c.Agent); running || !c.Made {
		return nil
	}
	if c.Machine.IsElsewhere() {
		return cmp.Or(os.MkdirAll(c.Dir(), 0o700), c.setAsideIfRuinedElsewhere())
	}
	if disk.Exists(c.Tree) {
		if ruined, err := c.isRuined(); !ruined {
			return err
		}
		aside := c.asidePath("ruined")
		if err := os.Rename(c.Tree, aside); err != nil {
			return err
		}
		diag.Warnf("git no longer works in the checkout of %s, so it gets a new one from %s; the old files are in %s", c.Agent, c.Branch, aside)
	}
	return c.markUnmade()
}

// asidePath names a place beside the clone for what must not be lost.
func (c *Checkout) asidePath(kind string) string {
	return c.Tree + "." + kind + "-" + time.Now().Format("20060102-150405")
}

func (c *Checkout) isRuined() (bool, error) {
	const ruined = 3
	var failure *Failure
	err := c.clone().script(nil, `git --git-dir=.git cat-file -e "refs/heads/$1^{tree}" || git --git-dir=.git cat-file -e "HEAD^{tree}" || exit 3`, c.Branch)
	if errors.As(err, &failure) && failure.Status == ruined {
		return true, nil
	}
	return false, err
}

func (c *Checkout) markUnmade() error {
	return c.update(func(r *Record) {
		r.Made = false
		r.Setup = ""
	})
}

func (c *Checkout) makeOn(on string, workplace spawnfile.Workplace) (err error) {
	if _, migrating := c.oldWorktree(); migrating && on != "" {
		return diag.Hint(fmt.Errorf("%s still has the worktree of an earlier release", c.Agent), "start it once on this machine, with --on here")
	}
	if on != "" || c.Machine.IsElsewhere() {
		if c.Machine, err = remote.Assign(c.Project.WS, c.Tree, on); err != nil {
			return err
		}
	}
	if err = c.make(workplace); err != nil && !c.Made && on != "" {
		c.Machine.Remove()
	}
	return err
}

func (c *Checkout) make(workplace spawnfile.Workplace) error {
	p := c.Project
	target, err := p.Target()
	if err != nil {
		return err
	}
	f := filling{clone: c.clone(), project: p, branch: c.Branch, lasting: true}
	earlier := c.readMirror()
	f.commit = cmp.Or(earlier.fetched, earlier.visible, target.Commit)
	f.settings = [][2]string{{"user.name", c.Agent}, {"user.email", "agent@termlings.invalid"}} // unless the operator has their own
	if target.Branch != "" {
		f.settings = append(f.settings, [][2]string{{"branch." + c.Branch + ".remote", "origin"}, {"branch." + c.Branch + ".merge", "refs/heads/" + target.Branch}}...)
	}
	old, migrating := c.oldWorktree()
	if migrating {
		if err := c.migrate(f, old); err != nil {
			return fmt.Errorf("%w; the worktree's files may already be in %s, and the next start finishes the move", err, c.Tree)
		}
	} else {
		if err := c.rescueMigrated(); err != nil {
			return err
		}
		old.forgetDeleted(p, earlier)
		sandbox.RemoveTemp(c.Tree) // what an earlier try left
		err = f.fill()
	}
	if err == nil && !migrating {
		err = p.copyIgnored(c.Tree, workplace.Copy, f.hooksPath())
	}
	if err == nil && c.Machine.IsElsewhere() {
		err = f.scriptWithFiles(nil, shellCommand([]string{"mkdir", "-p", "./" + p.Prefix}))
	}
	if err == nil {
		err = makeBelow(c.Tree, p.Prefix)
	}
	if err == nil {
		err = c.publish(c.readMirror(), f.commit)
	}
	if err != nil {
		return err
	}
	err = c.update(func(r *Record) {
		r.Made = true
		r.Upstream = cmp.Or(r.Upstream, target.Branch)
	})
	if err != nil {
		return err
	}
	os.Remove(c.migratingPath())
	if migrating {
		return c.removeWorktree(old)
	}
	return nil
}

// makeBelow makes a directory of a clone, which git does not if it is empty.
func makeBelow(tree, dir string) error {
	root, err := os.OpenRoot(tree)
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(cmp.Or(dir, "."), 0o777)
}

func (c *Checkout) setUp(command string) error {
	config, err := c.Project.WS.Land()
	if err != nil {
		return err
	}
	spec, err := c.AgentCommand("/bin/sh", "-c", command)
	if err != nil {
		return err
	}
	diag.Notef("setting up the checkout of %s: %s", c.Agent, command)
	var failure *Failure
	if err := Run(context.Background(), config.Patience(), spec, nil); errors.As(err, &failure) {
		return diag.Hint(fmt.Errorf("the set-up command %s: %s\n%s", failure.Ending(), command, failure.Tail),
			"mend \"setup\" in %s, or try it with 'termlings checkout shell %s'", spawnfile.Path(c.Project.WS), c.Agent)
	} else if err != nil {
		return err
	}
	return c.update(func(r *Record) { r.Setup = command })
}
