package host

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/proc"
	"termlings/lib/team/launcher"
)

// Both runtimes renew a token that has 200 seconds left, and neither one that
// has 600.
const refreshMargin = 3 * time.Minute

// refreshLogin renews the user's sign-in, which a sandboxed runtime can read but
// not save. It runs the user's own runtime on the user's own settings, away from
// anything that the agent can write.
func (h *host) refreshLogin(ctx context.Context) {
	login := h.plan.Runtime().Login
	user := environ.Env(os.Environ()).Plus(h.plan.Home.UsersEnv)
	due := func() bool {
		expiry := login.Expiry(user)
		return !expiry.IsZero() && time.Until(expiry) < refreshMargin
	}
	if !h.plan.Confined() || h.plan.Connection.Metered() || login.Expiry == nil {
		return
	}
	defer h.copyLogin(user) // somebody else may have renewed it
	if !due() {
		return
	}
	lock, err := disk.TryLock(filepath.Join(launcher.RuntimeRoot(), h.plan.Runtime().Name+"-login"))
	if err != nil {
		return // another launcher is at it
	}
	defer lock.Release()
	name := h.plan.Start.Argv[0]
	if h.plan.Start.Wrapped {
		name = h.plan.Runtime().Name
	}
	program, found := h.runDir.policy.LookTrusted(name)
	if !found {
		diag.Warnf("the sign-in cannot be refreshed: %s is not on PATH, or only where the agent can write", name)
	}
	if !found || !due() {
		return
	}
	user = user.With("PATH", h.runDir.policy.TrustedPath(user.Get("PATH"))).With("PWD", "/")
	process, err := proc.Start(proc.Spec{Argv: append([]string{program}, login.Refresh...), Env: user, Dir: "/"})
	if err != nil {
		diag.Warnf("refresh the sign-in: %v", err)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	context.AfterFunc(ctx, process.Stop)
	process.Wait()
	h.runDir.copyUsersFiles()
}

// copyLogin brings the agent's copy of a sign-in up to date.
func (h *host) copyLogin(user environ.Env) {
	path := h.plan.Home.LoginCopy
	if path == "" {
		return
	}
	login := h.plan.Runtime().Login.Read(user)
	if old, _ := disk.Settings.Read(path); login == nil {
		os.Remove(path)
	} else if !bytes.Equal(old, login) {
		warned(disk.Write(path, login, disk.Secret))
	}
}

// keepLogin looks once a minute, since a timer set for the expiry would stand
// still while the machine is suspended.
func (h *host) keepLogin(ctx context.Context) {
	for h.plan.Confined() && h.plan.Runtime().Login.Expiry != nil && changes(nil).wait(ctx, time.Minute) {
		h.refreshLogin(ctx)
	}
}
