// Package confine says what a sandbox is granted: by default, of the system and of
// the user's tools and settings, and for an agent, by its workspace. It also serves
// the calls that leave one, and opens the paths that those name.
package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"termlings/lib/model/skills"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/apps"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
	"termlings/lib/team/workspace"
)

// AgentDir returns the directory, outside the project, that keeps an agent's home
// directory and its runtime's transcripts.
func AgentDir(ws workspace.Dir, slug string) string {
	agents := filepath.Join(xdg.State(), "agents")
	if last, _, _ := launcher.Read(ws, slug); filepath.Dir(last.Home) == agents { // the project may have moved
		return last.Home
	}
	return filepath.Join(agents, shortHash(ws.Path(slug)))
}

// Options returns the sandbox of an agent that works in dir. An agent without a
// slug stands for any.
func Options(ws workspace.Dir, agent roster.Member, dir string) (sandbox.Options, error) {
	file, err := ReadPolicyFile(ws)
	if err != nil {
		return sandbox.Options{}, err
	}
	o := file.For(agent.Slug)
	if agent.Slug != "" {
		o.Home = filepath.Join(AgentDir(ws, agent.Slug), "home")
	}
	o.Dir = dir
	o.Workspace = string(ws)
	if _, _, own := workspace.CheckoutAt(dir); own {
		o.Read = fromProject(ws, o.Read)
		// What the file opens in the project, the agent has in its checkout.
		o.Write = slices.DeleteFunc(fromProject(ws, o.Write), func(path string) bool { return inProject(ws, path) })
	}
	set, err := apps.Resolve(ws, agent)
	if agent.Slug != "" {
		o.Read = append(o.Read, secretsDir(ws, agent.Slug))
	}
	if set.Has("skills") {
		o.Read = append(o.Read, skills.UserPaths()...)
	}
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

func inProject(ws workspace.Dir, path string) bool {
	return within(ws.Project(), disk.Resolve(path))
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
// sandbox can be given only what exists when it starts.
func MakeOpenFolders(ws workspace.Dir, agent roster.Member) error {
	set, err := apps.Resolve(ws, agent)
	err = errors.Join(err, makeSecretsDir(ws, agent.Slug))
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
		if !o.NoNetwork && !o.HasHostNetwork() {
			s.Confinement.Proxy = ControlSocket(o.Calls)
		}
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
