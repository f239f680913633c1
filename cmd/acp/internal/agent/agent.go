package agent

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"termlings/cmd/acp/internal/loop"
	"termlings/cmd/acp/internal/mcptools"
	"termlings/cmd/acp/internal/model"
	"termlings/cmd/acp/internal/policy"
	"termlings/cmd/acp/internal/prompt"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/modelconfig"
	"termlings/lib/model/sessionlog"
	"termlings/lib/model/skills"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/environ"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/xdg"
	"termlings/lib/team/confine"
)

// A Setup is what a client brings to a session.
type Setup struct {
	Dir      string
	MoreDirs []string
	Fragment string // for the system prompt
	Client   tools.Client
	User     loop.User
	// Child returns the user of the child that works on a task.
	Child func(task string) loop.User

	MCPServers []acp.MCPServer
	mcp        *mcptools.Provider // once started, so that a session made from this one shares them
}

// An Agent is an open session.
type Agent struct {
	*loop.Session
	Log  *sessionlog.Writer
	Gate *policy.Gate

	runtime     *Runtime
	setup       Setup
	workspace   *tools.Workspace
	servers     servers
	checkpoints *checkpoints // nil in a child, which has its parent's through the turn
	meter       *meter       // likewise

	changing sync.Mutex // held while settings change
	mu       sync.Mutex
	model    modelconfig.Model
	client   model.Client
	current  loop.Turn    // the latest, whose budget children share
	offered  []tools.Tool // by the MCP servers
}

// Create starts a session. It is on disk when this returns.
func (r *Runtime) Create(id string, setup Setup) (*Agent, error) {
	log, err := r.Store.Create(setup.Dir, id, r.settings(sessionlog.Settings{}))
	if err != nil {
		return nil, err
	}
	return r.assemble(log, setup)
}

// Open continues a stored session.
func (r *Runtime) Open(stored sessionlog.Session, setup Setup) (*Agent, error) {
	log, err := stored.Open()
	if err != nil {
		return nil, err
	}
	return r.assemble(log, setup)
}

func (r *Runtime) assemble(log *sessionlog.Writer, setup Setup) (a *Agent, err error) {
	a = &Agent{Log: log, runtime: r, setup: setup}
	a.workspace = a.newWorkspace()
	a.workspace.Delegate = a.delegate
	a.workspace.Sweep()
	a.checkpoints = newCheckpoints(a)
	a.Gate = &policy.Gate{GuardCommands: r.guarded(commandGuard), Rules: policy.RulesOf(log.Session, setup.Dir), Box: &policy.Box{
		Options: r.granted.Plus(sandbox.Options{
			Type: r.sandboxType(), Dir: setup.Dir, Grants: sandbox.Grants{
				Write: setup.MoreDirs, Hide: r.mcpSecrets(), Protect: []string{string(r.Store)},
				Read: slices.Concat(r.flags.SkillsDirs, skills.UserPaths(), []string{a.workspace.Outputs, filepath.Join(xdg.Home(), ".agents", "AGENTS.md")}),
			},
		}),
		Warn: func(text string) { setup.User.Show(loop.Notice{Text: text, Warning: true}) },
	}}
	if a.Session, err = a.load(log, a.workspace, "", setup.User); err == nil {
		err = a.change(func(settings *sessionlog.Settings) error {
			*settings = r.settings(*settings)
			return nil
		})
	}
	if err != nil {
		log.Close()
		return nil, err
	}
	a.meter = newMeter(a)
	a.startServers()
	return a, nil
}

func (a *Agent) newWorkspace() *tools.Workspace {
	return &tools.Workspace{
		Dir: a.setup.Dir, Outputs: a.Log.Path("output"), Client: a.setup.Client, Unchecked: !a.runtime.guarded(readGuard),
		Environ: a.runtime.environ, Limit: a.resultLimit,
	}
}

// load reads a conversation and its tasks, whose files have names that start with prefix.
func (a *Agent) load(log *sessionlog.Writer, w *tools.Workspace, prefix string, user loop.User) (*loop.Session, error) {
	session, err := loop.Open(log, a.Gate, &w.Ledger, user)
	if err != nil {
		return nil, err
	}
	return session, w.Tasks.Restore(filepath.Join(w.Outputs, prefix+"task-"), session.History().Tasks, session.Store, session.Record)
}

// environ is read for each command, as a model may have been connected meanwhile.
func (r *Runtime) environ() (env, withheld []string) {
	withheld = append(modelconfig.KeyVariables(), r.Secrets...)
	return environ.Env(os.Environ()).Without(func(name string) bool { return slices.Contains(withheld, name) }), withheld
}

// resultLimit lets one result take about an eighth of a small window.
func (a *Agent) resultLimit() int {
	const least, most = 4 << 10, 40 << 10
	return min(max(a.Window()/2, least), most)
}

// Dir returns the working folder.
func (a *Agent) Dir() string { return a.setup.Dir }

// Tasks returns the session's commands and children.
func (a *Agent) Tasks() *tools.Tasks { return &a.workspace.Tasks }

// Close ends the session's tasks and its hold on its log. No turn may be running.
func (a *Agent) Close() {
	a.servers.close()
	a.workspace.Tasks.Close()
	a.checkpoints.close()
	a.Gate.Box.Close()
	a.Log.Close()
}

// Prompt runs one turn. With no model, the error wraps [modelconfig.ErrNoModel].
func (a *Agent) Prompt(ctx context.Context, request loop.Request, inbox loop.Inbox) (loop.Outcome, error) {
	a.awaitServers(ctx)
	turn, err := a.turn()
	if err != nil {
		return loop.Outcome{}, cmp.Or(a.Withdraw(request), err)
	}
	a.current, turn.Inbox = turn, inbox
	defer a.Gate.EndTurn()
	return a.Run(ctx, request, turn)
}

// Compact replaces the conversation with a summary. It is nil if there is too little.
func (a *Agent) Compact(ctx context.Context, note string) (*sessionlog.Compaction, error) {
	turn, err := a.turn()
	if err != nil {
		return nil, err
	}
	return a.Session.Compact(ctx, note, turn)
}

// RunOwn runs a command of the user's own, between turns and with no sandbox.
func (a *Agent) RunOwn(ctx context.Context, command string, report func(tools.Progress)) (tools.Result, error) {
	a.connect() // the model's window sets how much output is kept, but none is needed
	return a.workspace.RunOwn(ctx, command, report)
}

// Aside answers a question about the conversation, and stores nothing. A turn
// may be running.
func (a *Agent) Aside(ctx context.Context, question string) (string, error) {
	turn, err := a.turn()
	if err != nil {
		return "", err
	}
	return a.Session.Aside(ctx, question, turn)
}

func (a *Agent) turn() (turn loop.Turn, err error) {
	flags := a.runtime.flags
	turn = loop.Turn{Budget: &loop.Budget{Steps: flags.MaxSteps, Tokens: flags.MaxTokens}, StopLoops: a.runtime.guarded(loopGuard)}
	turn.Tasks = a.Tasks()
	turn.Checkpoints = a.checkpoints
	turn.Watermark = min(max(cmp.Or(flags.CompactWatermark, 0.8), 0.5), 0.9)
	m, client, err := a.connect()
	if err != nil {
		return turn, err
	}
	turn.Client = metered{client, m.Name, a.meter}
	turn.Window = m.ContextWindow
	turn.System = a.systemPrompt()
	turn.Tools = a.tools()
	turn.Effort, err = m.CheckEffort(cmp.Or(a.History().Settings.Effort, m.Effort))
	return turn, err
}

func (a *Agent) tools() []tools.Tool {
	all := a.workspace.Core()
	if a.workspace.Delegate != nil { // a child's plan is for its parent
		all = append(all, tools.ProposeTool(func() error { return a.SetMode(string(a.Gate.AfterPlan())) }))
	}
	for _, provider := range toolProviders() {
		if slices.Contains(a.runtime.providers, provider.name) {
			all = append(all, provider.tools(a)...)
		}
	}
	return all
}

func (a *Agent) systemPrompt() string {
	history := a.History()
	files := sync.OnceValues(func() (*sandbox.Policy, error) { return confine.NewPolicy(a.Gate.Box.Options) })
	return prompt.Session{
		Dir: a.setup.Dir, MoreDirs: a.setup.MoreDirs, Shell: tools.ShellPath(), Started: history.Started, Mode: policy.Mode(history.FirstMode),
		Fragments: []string{a.runtime.flags.SystemPrompt, a.setup.Fragment}, SkillsDirs: a.runtime.flags.SkillsDirs,
		Readable: func(path string) bool {
			policy, err := files()
			if err != nil {
				return false
			}
			_, access, _ := policy.Resolve(path)
			return access != sandbox.Hidden
		},
	}.Build()
}
