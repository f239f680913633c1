// Package confine is an agent's sandbox as its workspace defines it: the policy,
// the calls that are served outside, and the paths that those may touch.
package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/gitdir"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// PolicyPath returns the file in which the operator adds to every agent's policy.
func PolicyPath(ws workspace.Dir) string { return ws.Path("sandbox.json") }

// Options returns the sandbox of an agent that works in dir.
func Options(ws workspace.Dir, agent roster.Member, dir string) (sandbox.Options, error) {
	o, _, err := sandbox.ReadOptions(PolicyPath(ws))
	if err != nil {
		return o, err
	}
	o.Dir = dir
	o.Workspace = string(ws)
	if _, _, own := workspace.CheckoutAt(dir); own {
		o.Read = fromProject(ws, o.Read)
		// What the file opens in the project, the agent has in its checkout.
		o.Write = slices.DeleteFunc(fromProject(ws, o.Write), func(path string) bool { return strings.HasPrefix(disk.Resolve(path)+"/", ws.Project()+"/") })
	}
	set, err := apps.Resolve(ws, agent)
	for _, app := range set.Manifests() {
		for _, folder := range app.Open {
			switch path := ws.Path(folder.Path); {
			case !disk.Exists(path):
			case folder.Writable:
				o.Write = append(o.Write, path)
			default:
				o.Read = append(o.Read, path)
			}
		}
	}
	return o, err
}

// fromProject starts relative paths at the project, and not at a checkout, where
// the agent could lead them anywhere with a symbolic link.
func fromProject(ws workspace.Dir, paths []string) []string {
	for i, path := range paths {
		paths[i] = filepath.Clean(xdg.From(ws.Project(), path))
	}
	return paths
}

// MakeOpenFolders makes the folders that an agent's apps open to it, since a
// sandbox can be given only what exists when it starts. Nor can it hide anything
// else, so the folder of the browser's logins is made too.
func MakeOpenFolders(ws workspace.Dir, agent roster.Member) error {
	if disk.Exists(xdg.Home()) {
		os.MkdirAll(xdg.BrowserProfiles(), 0o700) // where this fails, so will the browser
	}
	set, err := apps.Resolve(ws, agent)
	for _, app := range set.Manifests() {
		for _, folder := range app.Open {
			err = errors.Join(err, os.MkdirAll(ws.Path(folder.Path), 0o777))
		}
	}
	return err
}

// Server returns what serves the calls of an agent. Policy is nil if the agent
// has no sandbox. The tools get this process's environment, never the agent's.
func Server(ws workspace.Dir, agent roster.Caller, policy *sandbox.Policy) *gate.Server {
	env := agent.Environ(ws, os.Environ()).Without(func(key string) bool { return key == gate.SocketVariable })
	s := &gate.Server{Admit: admit, Dir: ws.Project(), Env: env}
	if policy != nil {
		o := policy.Options()
		s.Confinement = gate.Confinement{Tree: policy.Dir(), Hide: o.Hide, Protect: o.Protect, ReadOnly: o.ReadOnly, NoNetwork: o.NoNetwork}
		s.Env = env.With("PATH", policy.TrustedPath(env.Get("PATH")))
	}
	return s
}

// admit lets through the tools that stand behind package gate, which
// then reads the agent's allowlist afresh and checks the action.
func admit(tool string) error {
	_, isApp := apps.Owning(tool)
	core, isCore := apps.CoreNamed(tool)
	switch {
	case isApp || tool == "help" || isCore && (core.Who == cli.Agent || core.Who == cli.Manager):
		return nil
	case isCore && core.Who == cli.Operator:
		return errors.New("only the operator may do this")
	}
	return fmt.Errorf("%q is not served outside the sandbox", tool)
}

// Missing says in what ways the wall is partial under a backend. A whole wall
// has none.
func Missing(ws workspace.Dir, o sandbox.Options, report sandbox.Report) (missing []string) {
	for _, gap := range report.Unenforced {
		if slices.Contains(gap.Paths, string(ws)) {
			missing = append(missing, "the app allowlist is only advice")
		}
		missing = append(missing, gap.What)
	}
	for _, better := range report.Skipped {
		missing = append(missing, fmt.Sprintf("%s would close these gaps, but %s (%s)", better.Backend, better.Reason, better.Hint))
	}
	if tracked := trackedSecrets(ws, o); len(tracked) > 0 {
		missing = append(missing, "git tracks "+strings.Join(tracked, ", ")+" in "+workspace.Name+", so agents can read that from history")
	}
	return missing
}

func trackedSecrets(ws workspace.Dir, o sandbox.Options) (tracked []string) {
	policy, err := NewPolicy(o)
	if _, inRepo := gitdir.Find(string(ws)); err != nil || !inRepo {
		return nil
	}
	git, found := policy.LookTrusted("git")
	if !found {
		return nil
	}
	private := []string{"store", "browser", ".env"}
	out, _, _ := disk.Document.Run(exec.Command(git, append([]string{"-C", string(ws), "-c", "core.fsmonitor=false", "ls-files", "-z", "--"}, private...)...))
	return slices.DeleteFunc(private, func(name string) bool { return !strings.Contains("\x00"+string(out), "\x00"+name) })
}
