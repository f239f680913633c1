package host

import (
	"errors"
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

// quarters are a launcher's files and sockets outside the workspace.
type quarters struct {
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

func openQuarters(p plan.Plan, control func(*frame.Conn)) (*quarters, error) {
	q := &quarters{plan: p}
	if err := launcher.MakeRuntimeDir(p.RuntimeDir()); err != nil {
		return nil, err
	}
	sandbox.RemoveTemp(p.RuntimeDir()) // what a killed launcher left
	if err := errors.Join(q.furnish(), q.settleIn()); err != nil {
		return q, err
	}
	q.sockets = map[string]*socket{
		controlSocket(p): {handle: control},
		filepath.Join(p.CallsDir(), gate.SocketName): {handle: confine.Server(p.Workspace, p.Caller, q.policy).Serve},
	}
	// systemd's cleaner passes over a folder that is locked.
	q.folder, _ = os.Open(p.RuntimeDir())
	if q.folder != nil {
		syscall.Flock(int(q.folder.Fd()), syscall.LOCK_SH)
	}
	return q, q.furnish()
}

// furnish makes whatever is missing under /tmp.
func (q *quarters) furnish() error {
	p := q.plan
	if err := launcher.MakeRuntimeDir(p.RuntimeDir()); err != nil {
		return err
	}
	errs := []error{libexec.LinkInto(p.BinDir()), os.MkdirAll(p.CallsDir(), 0o700), os.MkdirAll(p.TempDir(), 0o700)}
	for path, content := range p.Start.Files {
		if filepath.Dir(path) != p.Home.Dir && !disk.Exists(path) {
			errs = append(errs, disk.Write(path, []byte(content), disk.Disposable))
		}
	}
	for path, s := range q.sockets {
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

// settleIn makes what the agent's policy names, and then the policy.
func (q *quarters) settleIn() error {
	p := q.plan
	if !p.Confined() {
		return nil
	}
	if err := errors.Join(q.seedHome(), confine.MakeOpenFolders(p.Workspace, p.Caller.Member)); err != nil {
		return err
	}
	options, err := confine.Options(p.Workspace, p.Caller.Member, p.Dir)
	if err == nil {
		q.policy, err = confine.NewPolicy(p.SandboxOptions().Plus(options))
	}
	return err
}

// seedHome follows no link, since the agent could write that folder last time.
func (q *quarters) seedHome() error {
	home := q.plan.Home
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
	for path, content := range q.plan.Start.Files {
		if filepath.Dir(path) == home.Dir {
			write(filepath.Base(path), content)
		}
	}
	return errors.Join(errs...)
}

func (q *quarters) close() {
	if q == nil {
		return
	}
	for _, s := range q.sockets {
		if s.listener != nil {
			s.listener.Close()
		}
	}
	for path := range q.plan.Start.Files {
		os.Remove(path)
	}
	sandbox.RemoveTemp(q.plan.RuntimeDir())
}
