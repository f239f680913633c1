package confine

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
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/launcher"
	"termlings/lib/team/runtimes"
)

// Both runtimes renew a token that has 200 seconds left, and neither one that
// has 600.
const refreshMargin = 3 * time.Minute

// A Login is the user's sign-in to a runtime, which a sandbox can read but not save.
type Login struct {
	Runtime runtimes.Runtime
	// Program is the runtime's own, and User the environment that leads to the user's settings.
	Program string
	User    environ.Env
	Policy  *sandbox.Policy
	// Copy is where the sandbox reads it, or "" if somebody else keeps that up to date.
	Copy string
}

// Keep looks once a minute until ctx ends, since a timer set for the expiry would stand
// still while the machine is suspended.
func (l Login) Keep(ctx context.Context, refreshed func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Minute):
			l.Refresh(ctx)
			refreshed()
		}
	}
}

// Refresh renews a sign-in that is about to expire. It runs the user's own runtime on the
// user's own settings, away from anything that the agent can write.
func (l Login) Refresh(ctx context.Context) {
	defer l.copy() // somebody else may have renewed it
	if !l.isDue() {
		return
	}
	lock, err := disk.TryLock(filepath.Join(launcher.RuntimeRoot(), l.Runtime.Name+"-login"))
	if err != nil {
		return // another launcher is at it
	}
	defer lock.Release()
	program, found := l.Policy.LookTrusted(l.Program)
	if !found {
		diag.Warnf("the sign-in cannot be refreshed: %s is not on PATH, or only where the agent can write", l.Program)
	}
	if !found || !l.isDue() {
		return
	}
	env := l.User.With("PATH", l.Policy.TrustedPath(l.User.Get("PATH"))).With("PWD", "/")
	process, err := proc.Start(proc.Spec{Argv: append([]string{program}, l.Runtime.Login().Refresh...), Env: env, Dir: "/"})
	if err != nil {
		diag.Warnf("refresh the sign-in: %v", err)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	context.AfterFunc(ctx, process.Stop)
	process.Wait()
}

func (l Login) isDue() bool {
	expiry := l.Runtime.Login().Expiry(l.User)
	return !expiry.IsZero() && time.Until(expiry) < refreshMargin
}

func (l Login) copy() {
	if l.Copy == "" {
		return
	}
	login := l.Runtime.Login().Read(l.User)
	if old, _ := disk.Settings.Read(l.Copy); login == nil {
		os.Remove(l.Copy)
	} else if !bytes.Equal(old, login) {
		if err := disk.Write(l.Copy, login, disk.Secret); err != nil {
			diag.Warnf("%v", err)
		}
	}
}
