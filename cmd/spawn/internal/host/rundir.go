package host

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"termlings/cmd/spawn/internal/plan"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/frame"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
)

// A runDir is a launcher's files and sockets outside the workspace.
type runDir struct {
	plan    plan.Plan
	folder  *os.File
	sockets map[string]*socket
	// policy is nil for an agent without a sandbox.
	policy *sandbox.Policy
}

type socket struct {
	handle   func(*frame.Conn)
	listener *frame.Listener
}

func controlSocket(p plan.Plan) string { return filepath.Join(p.RuntimeDir(), "control") }

func openRunDir(p plan.Plan, control func(*frame.Conn)) (*runDir, error) {
	d := &runDir{plan: p}
	if err := launcher.MakeRuntimeDir(p.RuntimeDir()); err != nil {
		return nil, err
	}
	sandbox.RemoveTemp(p.RuntimeDir()) // what a killed launcher left
	if err := errors.Join(d.makeMissing(), d.makePolicy()); err != nil {
		return d, err
	}
	d.sockets = map[string]*socket{
		controlSocket(p): {handle: control},
		filepath.Join(p.CallsDir(), gate.SocketName): {handle: confine.Server(p.Workspace, p.Caller, d.policy).Serve},
	}
	// systemd's cleaner passes over a folder that is locked.
	d.folder, _ = os.Open(p.RuntimeDir())
	if d.folder != nil {
		syscall.Flock(int(d.folder.Fd()), syscall.LOCK_SH)
	}
	return d, d.makeMissing()
}

// makeMissing makes whatever is missing under /tmp.
func (d *runDir) makeMissing() error {
	p := d.plan
	if err := launcher.MakeRuntimeDir(p.RuntimeDir()); err != nil {
		return err
	}
	errs := []error{libexec.LinkInto(p.BinDir()), os.MkdirAll(p.CallsDir(), 0o700), os.MkdirAll(p.TempDir(), 0o700)}
	for path, content := range p.Start.Files {
		if filepath.Dir(path) != p.Home.Dir && !disk.Exists(path) {
			errs = append(errs, disk.Write(path, []byte(content), disk.Secret))
		}
	}
	errs = append(errs, d.copyUsersFiles())
	for path, s := range d.sockets {
		if disk.Exists(path) {
			continue
		}
		fresh, err := frame.Listen(path)
		errs = append(errs, err)
		if err != nil {
			continue
		}
		if s.listener != nil {
			s.listener.Close()
		}
		s.listener = fresh
		go fresh.Serve(s.handle)
	}
	return errors.Join(errs...)
}

// copyUsersFiles brings the copies of the runtime's settings and login up to date.
// A sandbox that was granted such a file would lose it when it is saved by renaming.
func (d *runDir) copyUsersFiles() error {
	var errs []error
	for copy, original := range d.plan.Home.Copies {
		content, err := disk.Settings.Read(original)
		if err == nil {
			content, err = d.plan.Runtime().Redact(original, content, d.plan.Connection)
		}
		old, oldErr := disk.Settings.Read(copy)
		if errors.Is(err, fs.ErrNotExist) && oldErr == nil {
			errs = append(errs, os.Remove(copy))
		} else if err == nil && (oldErr != nil || !bytes.Equal(old, content)) {
			errs = append(errs, disk.Write(copy, content, disk.Disposable))
		}
	}
	return errors.Join(errs...)
}

// makePolicy makes what the agent's policy names, and then the policy.
func (d *runDir) makePolicy() error {
	p := d.plan
	if !p.Confined() {
		return confine.MakeOpenFolders(p.Workspace, p.Caller.Member)
	}
	if err := errors.Join(d.seedHome(), confine.MakeOpenFolders(p.Workspace, p.Caller.Member)); err != nil {
		return err
	}
	options, err := confine.Options(p.Workspace, p.Caller.Member, p.Dir)
	if err == nil {
		options.Given = confine.Given(p.Env)
		d.policy, err = confine.NewPolicy(p.SandboxOptions().Plus(options))
	}
	return err
}

// seedHome follows no link, since the agent could write that folder last time.
func (d *runDir) seedHome() error {
	home := d.plan.Home
	if home.Dir == "" {
		return nil
	}
	if err := os.MkdirAll(home.Dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(home.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var errs []error
	for name, target := range home.Links {
		errs = append(errs, root.RemoveAll(name), root.Symlink(target, name))
	}
	write := func(name, content string) {
		errs = append(errs, root.RemoveAll(name), root.WriteFile(name, []byte(content), 0o600))
	}
	for name, content := range home.Files {
		write(name, content)
	}
	for path, content := range d.plan.Start.Files {
		if filepath.Dir(path) == home.Dir {
			write(filepath.Base(path), content)
		}
	}
	return errors.Join(errs...)
}

func (d *runDir) close() {
	if d == nil {
		return
	}
	for _, s := range d.sockets {
		if s.listener != nil {
			s.listener.Close()
		}
	}
	for path := range d.plan.Start.Files {
		os.Remove(path)
	}
	sandbox.RemoveTemp(d.plan.RuntimeDir())
}
