package checkout

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/environ"
	"termlings/lib/sys/git"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// gitPatience bounds git in a clone, where a named pipe could hold it for ever.
const gitPatience = 10 * time.Minute

// gitVariables are all that git gets in a clone. Whoever asks for a status may
// have secrets in their environment, and the clone's settings can run anything.
var gitVariables = []string{"PATH", "HOME", "LANG", "LC_*", "TZ", "XDG_CONFIG_HOME", "GIT_PROTOCOL", "GIT_EXEC_PATH",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_AUTHOR_*", "GIT_COMMITTER_*", "TERMLINGS_*"}

// A clone is a tree that commands run in, and the sandbox that they run under.
type clone struct {
	ws   workspace.Dir
	tree string
	// backend is that of the sandbox, or [launcher.NoSandbox].
	backend string
	// read is what the sandbox shows besides.
	read []string
}

func (c *Checkout) clone() clone {
	return clone{ws: c.Project.WS, tree: c.Tree, backend: c.Sandbox}
}

// wrapper returns the words that run a command in the sandbox, with no app and no
// identity. They come from the team's policy and extra.
func (c clone) wrapper(extra sandbox.Options) ([]string, error) {
	if c.backend == launcher.NoSandbox {
		return nil, nil
	}
	program, err := libexec.Path("sandbox-exec")
	if err != nil {
		return nil, err
	}
	team, err := confine.Options(c.ws, roster.Member{Kind: roster.Agent, Apps: []string{}}, c.tree)
	if err != nil {
		return nil, err
	}
	team.ReadOnly = false // or no clone could be made
	extra.Type = c.backend
	extra.Read = c.read
	return slices.Concat([]string{program}, extra.Plus(team).Args(), []string{"--"}), nil
}

func (c clone) gitWrapper() ([]string, error) {
	return c.wrapper(sandbox.Options{Unset: []string{"*"}, Keep: gitVariables})
}

// script runs a shell script of ours at the top of the clone. Its standard
// output goes to output, if that is not nil.
func (c clone) script(output io.Writer, script string, args ...string) error {
	wrapper, err := c.gitWrapper()
	if err != nil {
		return err
	}
	argv := slices.Concat(wrapper, []string{"/bin/sh", "-ec", script, "sh"}, args)
	return Run(context.Background(), gitPatience, proc.Spec{Argv: argv, Env: operatorEnviron(c.ws), Dir: c.tree}, output)
}

func (c clone) output(script string, args ...string) (string, error) {
	const most = 64 << 20
	output := boundedText{room: most}
	err := c.script(&output, script, args...)
	return output.String(), err
}

// A boundedText refuses what does not fit, which ends the program that writes it.
type boundedText struct {
	strings.Builder
	room int
}

func (b *boundedText) Write(p []byte) (int, error) {
	if b.Len()+len(p) > b.room {
		return 0, io.ErrShortWrite
	}
	return b.Builder.Write(p)
}

func operatorEnviron(ws workspace.Dir) environ.Env {
	return gate.AsOperator(ws, git.Unbound(os.Environ()))
}

// AgentCommand returns the command that runs argv in the checkout as its agent,
// with the agent's sandbox, variables and apps.
func (c *Checkout) AgentCommand(argv ...string) (proc.Spec, error) {
	return c.agentCommand(sandbox.Options{}, argv)
}

func (c *Checkout) agentCommand(extra sandbox.Options, argv []string) (proc.Spec, error) {
	ws := c.Project.WS
	spec := proc.Spec{Argv: argv, Env: operatorEnviron(ws), Dir: c.Tree}
	if c.Sandbox != launcher.NoSandbox {
		program, err := libexec.Path("sandbox-exec")
		extra.Type = c.Sandbox
		extra.Dir = c.Dir()
		spec.Argv = slices.Concat([]string{program, "--agent=" + c.Agent}, extra.Args(), []string{"--"}, argv)
		return spec, err
	}
	agent, err := roster.Read(ws, roster.Agent, c.Agent)
	if err != nil {
		return spec, err
	}
	spec.Dir = c.Dir()
	spec.Env, err = Environ(ws, roster.Caller{Member: agent}, c)
	return spec, err
}

// Environ returns the variables of an agent that works in c, or in the project's
// directory if c is nil. A sandbox removes some of them.
func Environ(ws workspace.Dir, agent roster.Caller, c *Checkout) (environ.Env, error) {
	config, err := spawnfile.Load(ws)
	if err != nil {
		return nil, err
	}
	env, err := ws.Environ()
	if err != nil {
		return nil, err
	}
	if c != nil {
		env = git.Unbound(env).With("PATH", c.Project.counterparts(env.Get("PATH"), c.Tree))
	}
	return config.WorkplaceFor(agent.Slug).Environ(agent.Environ(ws, env))
}

// A Failure is a command that ran and did not succeed.
type Failure struct {
	proc.Outcome
	// Command is the last argument, which for a shell is its script.
	Command  string
	Patience time.Duration
}

// Ending says how the command ended.
func (f *Failure) Ending() string {
	if f.Stopped {
		return fmt.Sprintf("was stopped after %v", f.Patience)
	}
	return fmt.Sprintf("exited with status %d", f.Status)
}

func (f *Failure) Error() string { return cmp.Or(f.Tail, "it "+f.Ending()) }

// Run is [proc.Run] with a time limit. It returns a [*Failure] if the command
// starts and then fails.
func Run(ctx context.Context, patience time.Duration, spec proc.Spec, output io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	outcome, err := proc.Run(ctx, spec, output)
	if err == nil && (outcome.Status != 0 || outcome.Stopped) {
		return &Failure{Outcome: outcome, Command: spec.Argv[len(spec.Argv)-1], Patience: patience}
	}
	return err
}
