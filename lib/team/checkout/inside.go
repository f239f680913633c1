package checkout

import (
	"cmp"
	"context"
	"errors"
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
	"termlings/lib/team/remote"
	"termlings/lib/team/roster"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// gitPatience bounds git in a clone, where a named pipe could hold it for ever.
const gitPatience = 10 * time.Minute

// A clone is a tree that commands run in, and the sandbox that they run under.
type clone struct {
	ws   workspace.Dir
	tree string
	// agent is empty for a check.
	agent string
	// backend is that of the sandbox, or [launcher.NoSandbox].
	backend string
	// read is what the sandbox shows besides.
	read []string
	// machine is zero for this one.
	machine remote.Machine
}

func (c *Checkout) clone() clone {
	return clone{ws: c.Project.WS, tree: c.Tree, agent: c.Agent, backend: c.Sandbox, machine: c.Machine}
}

// wrapper returns the words that run a command in the sandbox, with no app and no
// identity. They come from the team's policy and extra.
func (c clone) wrapper(extra sandbox.Options) ([]string, error) {
	if err := trust.Require(c.ws); err != nil { // git runs whatever a clone's settings name
		return nil, err
	}
	if c.machine.IsElsewhere() {
		if _, err := remote.Hold(c.ws, c.machine.On); err != nil {
			return nil, err
		}
	} else if c.backend == launcher.NoSandbox {
		return nil, nil
	}
	program, err := libexec.Path("sandbox-exec")
	if err != nil {
		return nil, err
	}
	team, err := confine.Options(c.ws, roster.Member{Kind: roster.Agent, Slug: c.agent, Apps: []string{}}, c.tree)
	if err != nil {
		return nil, err
	}
	team.ReadOnly = false // or no clone could be made
	extra.Type = c.backend
	extra.Read = c.read
	return slices.Concat([]string{program}, extra.Plus(team).Args(), []string{"--"}), nil
}

// script runs a shell script of ours at the top of the clone. Its standard
// output goes to output, if that is not nil.
func (c clone) script(output io.Writer, script string, args ...string) error {
	return c.feed(nil, output, script, args...)
}

// feed is [clone.script] with a standard input.
func (c clone) feed(input *os.File, output io.Writer, script string, args ...string) error {
	wrapper, err := c.wrapper(sandbox.Options{})
	if err != nil {
		return err
	}
	argv := slices.Concat(wrapper, []string{"/bin/sh", "-ec", script, "sh"}, args)
	return Run(context.Background(), gitPatience, proc.Spec{Argv: argv, Env: operatorEnviron(c.ws), Dir: c.tree, Stdin: input}, output)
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
	ws := c.Project.WS
	spec := proc.Spec{Argv: argv, Env: operatorEnviron(ws), Dir: c.Tree}
	if c.Sandbox != launcher.NoSandbox {
		program, err := libexec.Path("sandbox-exec")
		options := sandbox.Options{Type: c.Sandbox, Dir: c.Dir()}
		spec.Argv = slices.Concat([]string{program, "--agent=" + c.Agent}, options.Args(), []string{"--"}, argv)
		return spec, err
	}
	agent, err := roster.Read(ws, roster.Agent, c.Agent)
	if err != nil {
		return spec, err
	}
	spec.Dir = c.Dir()
	given, err := Variables(ws, roster.Caller{Member: agent}, c)
	spec.Env = confine.OnHost(ws, given)
	return spec, err
}

// Variables returns those that are given to an agent, whatever it runs on. It works
// in c or, if that is nil, in the project's directory.
func Variables(ws workspace.Dir, agent roster.Caller, c *Checkout) (environ.Env, error) {
	config, err := spawnfile.Load(ws)
	if err != nil {
		return nil, err
	}
	path := os.Getenv("PATH")
	if c != nil {
		path = c.Project.counterparts(path, c.Tree)
	}
	given, err := givenBy(ws, agent.Slug, config.WorkplaceFor(agent.Slug), path)
	secrets, secretsErr := confine.Secrets(ws, agent.Slug)
	return agent.Environ(ws, secrets.Plus(given)), errors.Join(err, secretsErr)
}

// givenBy returns the variables that sandbox.json keeps and that spawn.json sets.
func givenBy(ws workspace.Dir, slug string, workplace spawnfile.Workplace, path string) (environ.Env, error) {
	policy, err := confine.ReadPolicyFile(ws)
	if err != nil {
		return nil, err
	}
	all, err := ws.Environ()
	if err != nil {
		return nil, err
	}
	set, err := workplace.Variables(all.With("PATH", path))
	return git.Unbound(all).Only(policy.For(slug).Keep).With("PATH", path).Plus(set), err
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
