package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/libexec"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/launcher"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/usage"
)

// Confined reports whether the agent runs in a sandbox.
func (p Plan) Confined() bool { return p.Wall.Backend != launcher.NoSandbox }

// chooseWall finds the backend that really starts here. It never falls back to
// the host unasked.
func (p *Plan) chooseWall(wanted string, command runtimes.Command) (err error) {
	p.Record.ChosenSandbox = wanted
	if p.IsElsewhere() {
		return p.assessElsewhere(wanted, command)
	}
	if wanted == launcher.NoSandbox {
		p.Wall = confine.Wall{Backend: launcher.NoSandbox, Missing: []string{"agents can do anything that you can, and the app allowlist is only advice"}}
		return nil
	}
	var own string
	if p.Checkout != nil {
		own = p.Dir
	}
	if p.Wall, err = confine.Assess(p.Workspace, p.Caller.Member, own, wanted); errors.Is(err, sandbox.ErrUnusable) {
		return diag.Hint(err, "%s; or run on the host with --no-sandbox", diag.HintOf(err))
	}
	return err
}

// connect keeps the model's key out of the sandbox. It refuses a start that a cap in
// money could not hold.
func (p *Plan) connect(command []string, user, given environ.Env) error {
	connection, err := p.Runtime().Connect(command, user, given)
	p.Model = connection.Model
	if p.Confined() {
		if err != nil {
			return err
		}
		if p.IsElsewhere() && len(connection.Direct) > 0 {
			return diag.Hint(fmt.Errorf("%s would use your login (%s), which is not copied to another machine", p.Record.Runtime, strings.Join(connection.Direct, ", ")),
				"give it an API key, or add --on here")
		}
		p.Connection = connection
	}
	return cmp.Or(usage.CheckAgents(p.Workspace), usage.CheckPriced(p.Workspace, p.Caller.Slug, connection.Model))
}

// moveIn gives a confined runtime its own config folder, which is kept from
// launch to launch for its transcripts.
func (p *Plan) moveIn(user environ.Env) (err error) {
	p.Record.Home = confine.AgentDir(p.Workspace, p.Caller.Slug)
	if !p.Confined() {
		return nil
	}
	p.Home, err = p.Runtime().Home(user, runtimes.Place{
		Dir: filepath.Join(p.Record.Home, p.Runtime().Name), Copies: filepath.Join(p.FilesDir(), "user"),
		WorkTree: p.Dir, Trusted: p.answersTrust(), Connection: p.Connection, Elsewhere: p.IsElsewhere(),
	})
	return err
}

// SandboxOptions returns what the launcher adds to the agent's policy.
func (p Plan) SandboxOptions() sandbox.Options {
	o := sandbox.Options{Type: p.Wall.Backend, Dir: p.Dir, Temp: p.TempDir(), Calls: p.CallsDir()}
	o.Read = slices.Concat([]string{p.FilesDir()}, p.Home.Read, p.Programs, p.Start.Read)
	if p.Home.Dir != "" {
		o.Write = []string{p.Home.Dir}
	}
	return o
}

// Argv returns the command that the launcher runs.
func (p Plan) Argv() ([]string, error) {
	if !p.Confined() {
		return p.Start.Argv, nil
	}
	program, err := libexec.Path("sandbox-exec")
	return slices.Concat([]string{program, "--agent=" + p.Caller.Slug, "--own-terminal"}, p.SandboxOptions().Args(), p.cargo(), []string{"--"}, p.Start.Argv), err
}

func (p Plan) confinement() runtimes.Confinement {
	switch {
	case p.Wall.Whole && p.Checkout != nil:
		return runtimes.Whole
	case p.Confined():
		return runtimes.Partial
	}
	return runtimes.Unconfined
}

// answersTrust reports whether we tell the runtime to trust its directory. Only a
// workspace that the operator has trusted gets this far, and the runtime has never
// seen a checkout's path.
func (p Plan) answersTrust() bool { return p.Wall.Whole || p.Checkout != nil }
