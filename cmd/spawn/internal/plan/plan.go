// Package plan works out how to start one agent, and changes nothing.
package plan

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/ids"
	"termlings/lib/team/apps"
	"termlings/lib/team/checkout"
	"termlings/lib/team/confine"
	"termlings/lib/team/gate"
	"termlings/lib/team/launcher"
	"termlings/lib/team/prompt"
	"termlings/lib/team/roster"
	"termlings/lib/team/runtimes"
	"termlings/lib/team/spawnfile"
	"termlings/lib/team/workspace"
)

// A Request is what the caller asked for.
type Request struct {
	Agent roster.Member
	// Route and Command each replace the agent's route in spawn.json. With both, Command
	// is taken for Route's runtime.
	Route   spawnfile.Route
	Command []string
	// New begins a conversation, and forgets what was chosen last time. Conversation
	// names an earlier one to go back to.
	New          bool
	Conversation string
	// MustResume makes a conversation that is lost an error.
	MustResume bool
	// Crash is set for a restart after one, and says what happened.
	Crash string
	// Checkout is own or shared. Empty leaves the choice to spawn.json.
	Checkout string
	// On is as in spawn.json, which decides if it is empty.
	On string
	// Sandbox is a backend or [launcher.NoSandbox]. Empty leaves the choice to us.
	Sandbox string
	// ByAgent keeps a resumed agent from inheriting what only the operator may choose.
	ByAgent bool
}

// A Plan is everything that a launcher needs.
type Plan struct {
	Workspace workspace.Dir   `json:"workspace"`
	Caller    roster.Caller   `json:"caller"`
	Record    launcher.Record `json:"record"`
	Start     runtimes.Start  `json:"start"`
	Run       runtimes.Run    `json:"run"`
	Resumed   bool            `json:"resumed"`
	// Definition is that of a runtime from spawn.json.
	Definition *runtimes.Definition `json:"definition"`
	// Crash is that of the Request. Repaired means that the launcher chose that end.
	Crash    string `json:"crash"`
	Repaired bool   `json:"repaired"`
	// Model is the runtime's, if that is known.
	Model string        `json:"model"`
	Env   environ.Env   `json:"env"`
	Dir   string        `json:"dir"`
	Wall  confine.Wall  `json:"wall"`
	Home  runtimes.Home `json:"home"`
	// Connection is zero for an agent without a sandbox.
	Connection runtimes.Connection `json:"connection"`
	// Checkout is nil if the agent works in the project's directory.
	Checkout *checkout.Checkout `json:"-"`
	// Programs are those in the operator's tree that the agent was started on.
	Programs []string `json:"programs"`
	// Bypass is the argument that lifts the runtime's permission prompts, if any.
	Bypass string `json:"bypass"`
	// NotReady is why the runtime is likely to stop at a sign-in, if it is.
	NotReady error `json:"-"`
	// Inline ties the agent to the terminal that started it, which has Size.
	Inline bool          `json:"inline"`
	Size   launcher.Size `json:"size"`
}

// RuntimeDir returns the folder of the launcher's sockets and passing files.
func (p Plan) RuntimeDir() string { return launcher.RuntimeDir(p.Workspace, p.Caller.Slug) }

// CallsDir, FilesDir and TempDir are the parts of it that the agent sees.
func (p Plan) CallsDir() string { return launcher.CallsDir(p.Workspace, p.Caller.Slug) }
func (p Plan) FilesDir() string { return filepath.Join(p.RuntimeDir(), "files") }
func (p Plan) TempDir() string  { return filepath.Join(p.RuntimeDir(), "tmp") }

// BinDir returns the folder that puts termlings, and nothing else, on the
// agent's PATH.
func (p Plan) BinDir() string { return filepath.Join(p.FilesDir(), "bin") }

// Runtime returns the row of the runtimes' table.
func (p Plan) Runtime() runtimes.Runtime {
	if p.Definition != nil {
		return p.Definition.Runtime(p.Record.Runtime)
	}
	return runtimes.For(p.Record.Runtime)
}

// Make plans the start of an agent with its apps and goal as they are now.
func Make(ws workspace.Dir, r Request) (Plan, error) {
	p := Plan{Workspace: ws, Caller: roster.Caller{Member: r.Agent, Session: "tl-" + ids.Hex(8)}, Dir: ws.Project()}
	p.Crash = r.Crash
	last, _, err := launcher.Read(ws, r.Agent.Slug)
	if err != nil && !r.New {
		return p, diag.Hint(err, "start it afresh with --new")
	}
	// A command that has run to its end was for that once.
	if last.Command != nil && last.End != nil && !last.End.Stopped && last.End.Crash == "" && !r.MustResume {
		last.Command = nil
	}
	if last.Worktree {
		last.ChosenCheckout = spawnfile.Own
	}
	if r.New {
		last.ChosenRuntime = ""
	}
	if r.ByAgent || r.New {
		last.Command = nil
		last.ChosenSandbox = ""
		last.ChosenCheckout = ""
		last.ChosenOn = ""
	}
	command, err := p.chooseCommand(r, last)
	if err != nil {
		return p, err
	}
	r.Checkout = cmp.Or(r.Checkout, last.ChosenCheckout)
	if err := cmp.Or(p.chooseCheckout(r.Checkout), p.chooseMachine(r, last)); err != nil {
		return p, err
	}
	command.Wrapper = p.findInProject(command.Wrapper)
	command.Words = p.findInProject(command.Words)
	if err := p.chooseWall(cmp.Or(r.Sandbox, last.ChosenSandbox), command); err != nil {
		return p, err
	}
	p.Record.Dir, p.Record.Sandbox = p.Dir, p.Wall.Backend
	if r.ByAgent {
		p.Record.ByAgentAt = time.Now().UnixMilli()
	}
	if r.Crash != "" {
		p.Record.ByAgentAt = last.ByAgentAt
		p.Repaired = last.End != nil && last.End.Repair
		p.Record.Crashes = last.Crashes
		p.Record.RiskAccepted = last.RiskAccepted
	}
	err = p.prepare(command, last, r)
	return p, err
}

// prepare works out the program's environment and arguments.
func (p *Plan) prepare(command runtimes.Command, last launcher.Record, r Request) (err error) {
	launch := runtimes.Launch{ContextFile: filepath.Join(p.FilesDir(), "context.md"), Workspace: p.Workspace, Dir: p.Dir, Confinement: p.confinement(), Trusted: p.answersTrust()}
	if launch.DirThere, launch.Moves, err = p.findClone(); err != nil {
		return err
	}
	if launch.Context, err = p.context(); err != nil {
		return err
	}
	given, err := p.variables(launch.ContextFile)
	if err != nil {
		return err
	}
	// Outside, the runtime's row may look at all that the operator has.
	user, err := p.Workspace.Environ()
	if err != nil {
		return err
	}
	assigned := p.assignedBy(command)
	user = user.Plus(given).Plus(assigned)
	if err := p.connect(command.Words, user, given.Plus(assigned)); err != nil {
		return err
	}
	given = given.Plus(assigned.Without(func(key string) bool { return slices.Contains(p.Connection.Withheld, key) }))
	withheld := slices.Concat(runtimes.InheritedVariables(), p.Connection.Withheld)
	own := user.Only(p.Runtime().Variables(user))
	given = given.Plus(own.Without(func(key string) bool { return slices.Contains(withheld, key) || p.staysHere(key) }))
	p.NotReady = command.Check(user)
	if err := p.moveIn(user); err != nil {
		return err
	}
	given = given.Plus(p.Connection.Env).Plus(p.Home.Env)
	launch.Connection = p.Connection
	launch.Env = user.Plus(given)
	launch.Home = filepath.Join(p.Record.Home, p.Runtime().Name)
	if launch.Resume, err = p.conversation(command.Words, launch, &last, r); err != nil {
		return err
	}
	if p.Start, err = command.Start(launch); err != nil {
		return err
	}
	if _, written := p.Start.Files[launch.ContextFile]; !written {
		p.Start.Files = withFile(p.Start.Files, launch.ContextFile, launch.Context)
	}
	p.Env = gate.AsOperator(p.Workspace, os.Environ()).Plus(confine.Giving(given.Plus(p.Start.Env)))
	p.Env = p.Env.Plus(environ.Env{p.Connection.Network.Variable()})
	if !p.Confined() {
		onHost := confine.OnHost(p.Workspace, nil).Without(func(key string) bool { return slices.Contains(p.Start.Unset, key) })
		p.Env = onHost.Plus(given).Plus(p.Start.Env)
	}
	p.Resumed = launch.Resume != ""
	p.Bypass = command.BypassFlag()
	p.Run = p.Runtime().Run(command.Words, launch, p.Start)
	last.Enter(p.Start.Conversation)
	p.Record.Conversation = p.Start.Conversation
	p.Record.Earlier = last.Earlier
	p.Record.HadTurn = p.Resumed
	return nil
}

// assignedBy returns the variables that the command sets. Its PATH still leads to termlings.
func (p *Plan) assignedBy(command runtimes.Command) environ.Env {
	if path := command.Env.Get("PATH"); path != "" {
		return command.Env.With("PATH", p.BinDir()+":"+path)
	}
	return command.Env
}

func withFile(files map[string]string, path, content string) map[string]string {
	if files == nil {
		files = map[string]string{}
	}
	files[path] = content
	return files
}

// chooseCommand prefers what was asked for, then what the agent was given by hand last
// time, unless its route has been changed since, and then spawn.json.
func (p *Plan) chooseCommand(r Request, last launcher.Record) (command runtimes.Command, err error) {
	config, err := spawnfile.Load(p.Workspace)
	if err != nil {
		return command, err
	}
	route := config.RouteFor(r.Agent.Slug)
	routeName := route.Runtime + "." + route.Preset
	if r.Command == nil && r.Route.Runtime == "" && (last.Route == routeName || last.Route == "") {
		r.Command = last.Command
		r.Route = spawnfile.Route{Runtime: last.ChosenRuntime, Preset: last.Preset}
	}
	p.Record = launcher.Record{Agent: r.Agent.Slug, Command: r.Command, ChosenRuntime: r.Route.Runtime, Route: routeName}
	if len(r.Command) > 0 {
		command, err = runtimes.Parse(r.Command, config.Row(r.Route.Runtime))
	} else {
		if r.Route.Runtime == "" {
			r.Route = route
		}
		command, err = config.Resolve(r.Route)
		p.Record.Preset = r.Route.Preset
	}
	if err != nil {
		return command, err
	}
	p.Record.Runtime = command.Name()
	p.Record.ACP = command.HostedAgent()
	p.Definition = command.Runtime.Definition
	if command.Runtime.Known() && p.Definition == nil {
		var name, dna string
		command.Words, name = runtimes.CutFlag(command.Words, "--name")
		if command.Words, dna = runtimes.CutFlag(command.Words, "--dna"); name+dna != "" {
			diag.Warnf("ignoring --name and --dna in the command of %s: its SOUL.md gives them", r.Agent.Slug)
		}
	}
	return command, nil
}

func (p *Plan) context() (string, error) {
	set, err := apps.Resolve(p.Workspace, p.Caller.Member)
	if err != nil {
		return "", err
	}
	text, err := prompt.Render(p.Workspace, p.Caller.Member, set.Enabled(), p.Checkout)
	return strings.TrimSpace(strings.ReplaceAll(text, "\x00", "")), err // no argument can hold a NUL
}

// variables returns those that the agent is given, whatever it runs on.
func (p *Plan) variables(contextFile string) (environ.Env, error) {
	env, err := checkout.Variables(p.Workspace, p.Caller, p.Checkout)
	env = env.With(gate.SocketVariable, filepath.Join(p.CallsDir(), gate.SocketName))
	path := p.BinDir()
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		if !strings.HasPrefix(dir, launcher.RuntimeRoot()+"/") { // another agent's
			path += ":" + dir
		}
	}
	env = env.With("PATH", path).With("PWD", p.Dir).With("TERM", "xterm-256color").
		With("TERMLINGS_CONTEXT_FILE", contextFile)
	return env, err
}
