// Package policy decides, from a tool's capabilities and the session's mode,
// whether a call runs, where, and whether the user is asked first.
package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"termlings/cmd/acp/internal/advice"
	"termlings/cmd/acp/internal/guard"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/disk"
	"termlings/lib/sys/sandbox"
	"termlings/lib/team/confine"
	"termlings/lib/team/workspace"
)

// A Mode is how much a session may do.
type Mode string

const (
	Default     Mode = "default"      // the sandbox, and the host with approval
	Plan        Mode = "plan"         // reading only, also by commands
	FullControl Mode = "full_control" // the host, with no approval
)

// ParseMode returns the mode that a user named.
func ParseMode(name string) (Mode, error) {
	switch mode := Mode(strings.ReplaceAll(strings.ToLower(name), "-", "_")); mode {
	case Default, Plan, FullControl:
		return mode, nil
	case "full_access":
		return FullControl, nil
	}
	names := []string{string(Default), string(Plan), string(FullControl)}
	return "", diag.Unknown("permission mode", name, names, "the modes are: "+strings.Join(names, ", "))
}

// An Answer is the user's word on one action.
type Answer struct {
	Allow   bool
	Always  bool   // by the question's rules, or else for exactly this action while the session is open
	Project bool   // the rules are for the project, not only the session
	Reason  string // of a rejection, for the model
}

// A Question is about one action.
type Question struct {
	Why string
	// Rules are what the answer "always" would make, if it can make any.
	Rules []Rule
	// Next is set for a plan, to the mode in which it would be carried out.
	Next Mode
	// Host is set if the action has run, and was refused that host.
	Host string
}

// Ask puts a question about an action to the user. Its error wraps
// [context.Canceled] if the user ends the turn instead.
type Ask func(context.Context, Question) (Answer, error)

// A Gate holds the rights of one session. Several goroutines may use it at once.
type Gate struct {
	Box   *Box
	Rules Rules
	// GuardCommands asks before a destructive command, in every mode.
	GuardCommands bool

	mu         sync.Mutex
	mode       Mode
	beforePlan Mode
	answers    map[subject]Answer
	// shown are the paths that the user has let file tools read.
	shown []string
	// turnHosts says, of each host that was asked about in this turn, whether it is allowed.
	turnHosts map[string]bool
}

// A subject is exactly what an approval is for.
type subject struct {
	target, workdir, command, task, host string
	onHost                               bool
}

// Mode returns the current mode.
func (g *Gate) Mode() Mode {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.mode
}

// SetMode takes effect with the next call.
func (g *Gate) SetMode(mode Mode) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.mode != Plan {
		g.beforePlan = g.mode
	}
	g.mode = mode
}

// Admit fails if the mode rules a tool out, and else returns the file access
// with which to prepare its call.
func (g *Gate) Admit(can tools.Capabilities) (*sandbox.Policy, error) {
	mode := g.Mode()
	switch {
	case mode != Plan && can == tools.Proposes:
		return nil, errors.New("the session is not in plan mode, so no plan needs approval")
	case mode == Plan && can&^(harmless|tools.CallsOut|tools.Executes|tools.Proposes) != 0:
		return nil, errPlanMode
	case mode == FullControl || sandbox.Inside() || can&(tools.Reads|tools.Writes) == 0:
		return sandbox.Unconfined(g.Box.Options.Dir), nil
	}
	options, err := g.Box.options()
	if err != nil {
		return nil, err
	}
	files, err := confine.NewPolicy(options)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, path := range g.shown {
		files = files.Showing(path)
	}
	return files, nil
}

// Authorize returns the rights for an action that was prepared with files, or
// the reason for the model why it has none.
func (g *Gate) Authorize(ctx context.Context, can tools.Capabilities, action *tools.Action, files *sandbox.Policy, ask Ask) (grant tools.Grant, err error) {
	grant.Files = files
	if can == tools.Proposes {
		return grant, g.authorizePlan(ctx, action, ask)
	}
	if can == tools.CallsOut {
		if g.Mode() != Plan && action.Tool != "" {
			ask = g.byRule(ask, Rule{Tool: action.Tool})
		}
		return grant, g.authorizeCallOut(ctx, action, ask)
	}
	if can&tools.Writes != 0 {
		grant.Files, err = g.authorizeWrite(ctx, action, files, ask)
	} else if can&tools.Reads != 0 && action.Target != "" {
		grant.Files, err = g.authorizeRead(ctx, action.Target, files, ask)
	}
	if can&tools.Executes != 0 && err == nil {
		grant.Sandbox, err = g.authorizeCommand(ctx, action, ask)
	}
	if err == nil && g.Mode() == Plan && !staysWithinPlan(can, action, grant) { // it may have changed during a question
		err = errPlanMode
	}
	return grant, err
}

// authorizeRead asks before a path outside the sandbox's grants is read. What has
// been read once stays readable, so that it can be edited.
func (g *Gate) authorizeRead(ctx context.Context, target string, files *sandbox.Policy, ask Ask) (*sandbox.Policy, error) {
	if _, access, err := files.Resolve(target); err != nil || access != sandbox.Hidden || files.Withholds(target) || !disk.Exists(target) {
		return files, err
	}
	if err := g.approve(ctx, reading(target), "This reads "+target+", which is outside the sandbox.", ask); err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Contains(g.shown, target) {
		g.shown = append(g.shown, target)
	}
	return files.Showing(target), nil
}

func (g *Gate) authorizeWrite(ctx context.Context, action *tools.Action, files *sandbox.Policy, ask Ask) (*sandbox.Policy, error) {
	switch _, access, err := files.Resolve(action.Target); {
	case err != nil || access == sandbox.Writable:
		return files, err
	case access == sandbox.Hidden && files.Withholds(action.Target):
		return nil, fmt.Errorf("%s is hidden: %w", action.Target, sandbox.ErrDenied)
	}
	why := "This writes " + action.Target + ", which the sandbox does not let it change."
	if err := g.approve(ctx, subject{target: action.Target}, why, ask); err != nil {
		return nil, err
	}
	return files.Granting(action.Target), nil
}

func (g *Gate) authorizeCommand(ctx context.Context, action *tools.Action, ask Ask) (*sandbox.Options, error) {
	box, why, err := g.placeFor(action)
	if err != nil {
		return nil, err
	}
	if box != nil {
		box.Connect = slices.Concat(box.Connect, g.addedHosts())
		box.ReadOnly = box.ReadOnly || action.Fetches
	}
	exactly := subject{workdir: action.Workdir, command: action.Command, task: action.Task}
	if box != nil && g.Box.exposesWorkspace() {
		const exposed = "Under this sandbox, commands can read the team's keys and change its settings, in " + workspace.Name + "."
		if err := g.approve(ctx, subject{target: workspace.Name}, exposed, ask); err != nil {
			return nil, err
		}
	}
	switch harm := g.harmOf(action.Command); {
	case harm != "" && sandbox.Inside(): // a teammate would wait for an answer all night
		return nil, fmt.Errorf("refused as destructive: %s%s", harm, advice.LeaveToUser)
	case harm != "":
		exactly.onHost = box == nil
		return box, g.approve(ctx, exactly, strings.TrimSpace("This is destructive: "+harm+". "+why), ask)
	case why == "":
		return box, nil
	}
	exactly.onHost = true
	if action.Fetches { // or its rule would allow a program of that name
		ask = g.byRule(ask, Rule{Tool: action.Tool})
	} else if action.Task == "" {
		ask = g.byCommandRules(ask, action)
	}
	return nil, g.approve(ctx, exactly, why, ask)
}

// harmOf returns what the guard holds against a command.
func (g *Gate) harmOf(command string) string {
	if !g.GuardCommands {
		return ""
	}
	harm := guard.Check(command)
	if harm == guard.DiscardsWork && g.Mode() == FullControl {
		return ""
	}
	return harm
}

// placeFor returns the sandbox for a command. With none, it says why the user
// must be asked, if they must.
func (g *Gate) placeFor(action *tools.Action) (box *sandbox.Options, why string, err error) {
	const onHost = "This runs on the host, outside the sandbox."
	switch {
	case g.Mode() == Plan && !action.Fetches:
		box, err = g.planBox(action)
		return box, "", err
	case sandbox.Inside() && action.Escalate:
		return nil, "", errors.New("refused: this whole session runs in a sandbox, and no command can leave it")
	case sandbox.Inside(), g.Mode() == FullControl:
		return nil, "", nil
	case action.Escalate && action.Why != "":
		return nil, onHost + " The model's reason: " + action.Why, nil
	case action.Escalate:
		return nil, onHost, nil
	}
	options, err := g.Box.usable()
	if err != nil {
		return nil, "This runs on the host, because no sandbox works here.", nil
	}
	return &options, "", nil
}

func (g *Gate) approve(ctx context.Context, about subject, why string, ask Ask) (err error) {
	g.mu.Lock()
	answer, known := g.answers[about]
	g.mu.Unlock()
	if !known {
		if answer, err = ask(ctx, Question{Why: why}); err != nil {
			return fmt.Errorf("not done: it needs the user's approval, and asking failed: %w", err)
		}
	}
	if answer.Always {
		g.mu.Lock()
		if g.answers == nil {
			g.answers = map[subject]Answer{}
		}
		g.answers[about] = answer
		g.mu.Unlock()
	}
	switch {
	case answer.Allow:
		return nil
	case answer.Reason != "":
		return fmt.Errorf("this needed approval and was rejected, so it was not done. The reason given: %s", answer.Reason)
	}
	return errRejected
}

var errRejected = errors.New(advice.Rejected + ", so it was not done" + advice.Accept)
