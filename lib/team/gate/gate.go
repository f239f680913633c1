// Package gate admits a call to a tool. It finds the workspace, works out who is
// calling, and refuses what the caller may not do.
//
// A tool in an agent's sandbox sends its arguments and streams through a socket
// instead. The launcher that serves the socket knows which agent it belongs to,
// and runs the tool again outside, under that identity.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"

	"termlings/lib/sys/cli"
	"termlings/lib/sys/diag"
	"termlings/lib/team/apps"
	"termlings/lib/team/roster"
	"termlings/lib/team/trust"
	"termlings/lib/team/workspace"
)

// A Call is one run of an action by a known caller in a known workspace.
type Call struct {
	*cli.Call
	WS     workspace.Dir
	Caller roster.Caller
	Apps   apps.Set
}

// A situation is what this process found out about its caller.
type situation struct {
	Call
	noWorkspace error
	unreadable  error // why the caller has only the required apps
	untrusted   error // why an agent has less than the files give it
	tooNew      error
}

var findWorkspace = sync.OnceValues(workspace.Find)

var locate = sync.OnceValue(func() (s situation) {
	if s.WS, s.noWorkspace = findWorkspace(); s.noWorkspace != nil {
		s.Apps = apps.Everything()
		return s
	}
	s.WS.KeepPrivate()
	var identityErr, appsErr error
	if s.Caller, identityErr = roster.Identify(s.WS); errors.Is(identityErr, roster.ErrNoMember) {
		identityErr = fmt.Errorf("TERMLINGS_AGENT_SLUG: %w", identityErr)
	}
	s.Apps, appsErr = apps.Resolve(s.WS, s.Caller.Member)
	if s.Caller.IsAgent() && identityErr == nil && appsErr == nil {
		// Where nothing has been trusted or started, the records can be read as anyone.
		if confined, why := trust.Confine(s.WS, s.Caller.Member); why != nil && (Served() != nil || trust.Known(s.WS)) {
			s.Caller.Member = confined
			s.untrusted = why
			s.Apps, appsErr = apps.Resolve(s.WS, confined)
		}
	}
	s.unreadable = cmp.Or(identityErr, appsErr)
	if errors.Is(appsErr, workspace.ErrTooNew) {
		s.tooNew = appsErr
	}
	return s
})

// Main is [cli.Main] behind the gate: the app that owns the tool must be on for
// the caller, and each action's Who must admit them. In an agent's sandbox, the
// call goes to its launcher, which runs the tool again outside.
//
// The actions of a core command take their Who from [apps.Core].
func Main(t cli.Tool) {
	if core, isCore := apps.CoreNamed(t.Name); isCore {
		for i := range t.Actions {
			t.Actions[i].Who = core.Audience(t.Actions[i].Name)
		}
		if core.Who == cli.Inside {
			cli.Main(t)
		}
	}
	t.Guard = func(action *cli.Action) error { return guard(t.Name, action) }
	if origin := Served(); origin != nil {
		t.Relay = &cli.Relay{Terminal: origin.Terminal, RequestInput: requestInput}
		for i, action := range t.Actions {
			if action.Who == cli.Inside { // passing the gate is all that happens out here
				t.Actions[i].Run = action.Run.Skipped()
			}
		}
	}
	cli.Main(t)
}

// ownApp is the id of the workspace's own app that this process is a command of, or "".
var ownApp string

// MainOf is [Main] for a command of one of the workspace's own apps.
func MainOf(app string, t cli.Tool) {
	ownApp = app
	Main(t)
}

func (s situation) admit(command string, action *cli.Action) error {
	if err := s.permit(command, action); err != nil {
		return err
	}
	if action == nil || s.noWorkspace != nil || !apps.Starts(command, action.Name) {
		return nil
	}
	if command == "browser" {
		if err := s.WS.CheckUntracked(workspace.Browser); err != nil {
			return err
		}
	}
	return trust.Ensure(s.WS)
}

// permit refuses what the caller's apps and rights do not cover.
func (s situation) permit(command string, action *cli.Action) error {
	if err := s.usable(command); err != nil && action != nil && action.Who != cli.Inside {
		return err
	}
	builtIn, _ := apps.Owning(command)
	if app := cmp.Or(ownApp, builtIn.ID); app != "" && !s.Apps.Has(app) {
		return cmp.Or(s.unreadable, s.untrusted, s.Apps.Require(app), fmt.Errorf("the %s app is gone", app))
	}
	switch {
	case action == nil || !s.Caller.IsAgent():
		return nil
	case action.Who == cli.Operator:
		return diag.Hint(fmt.Errorf("only the operator may do this, and the caller is the agent %s", s.Caller.Slug),
			"ask with: termlings message %s 'what you need'", roster.OperatorAddress)
	case action.Who == cli.Manager && !s.Caller.Manages:
		return cmp.Or(s.unreadable, s.untrusted, diag.Hint(fmt.Errorf("the agent %s does not have manage_agents in its SOUL.md", s.Caller.Slug),
			"ask a manager or the operator"))
	}
	return nil
}

// usable refuses a workspace that a tool would damage, or would take for empty.
func (s situation) usable(command string) error {
	switch {
	case command == "help" || s.noWorkspace != nil:
	case s.tooNew != nil && command != "doctor" && command != "stop":
		return s.tooNew
	case os.Getenv(workspace.HiddenVariable) == string(s.WS) && command != "resolve-apps":
		return diag.Hint(fmt.Errorf("permission denied: this sandbox hides the records of %s", s.WS),
			"run the command outside it, or in an agent's own with 'termlings sandbox-exec --agent SLUG'")
	}
	return nil
}

// Do makes the handler of an action that needs a workspace.
func Do[In any](run func(*Call, In) error) cli.Handler {
	return cli.Do(func(c *cli.Call, in In) error {
		call, err := Open(c)
		if err != nil {
			return err
		}
		return run(call, in)
	})
}

// Open returns the workspace and the caller, for an action that can also work
// without them. Outside a workspace the error wraps [workspace.ErrNotFound].
func Open(c *cli.Call) (*Call, error) {
	s := locate()
	if s.noWorkspace != nil {
		return nil, s.noWorkspace
	}
	s.Call.Call = c
	return &s.Call, nil
}

// Unreadable returns why the caller was given only the required apps, or nil.
func (c *Call) Unreadable() error { return locate().unreadable }

// Agent returns the agent that name stands for, or the calling agent if name is
// empty.
func (c *Call) Agent(name string) (roster.Member, error) {
	switch {
	case name != "":
		return roster.FindAgent(c.WS, name)
	case c.Caller.IsAgent():
		return roster.Read(c.WS, roster.Agent, c.Caller.Slug)
	}
	return roster.Member{}, diag.Hint(errors.New("no agent was named"), "give an agent's slug; 'termlings presence' lists them")
}

// Inspect returns the agent that name stands for, or the caller if name is
// empty, with its apps. An agent that manages nobody may inspect only itself.
func (c *Call) Inspect(name string) (roster.Member, apps.Set, error) {
	if err := c.Unreadable(); err != nil || name == "" {
		return c.Caller.Member, c.Apps, err
	}
	agent, err := roster.FindAgent(c.WS, name)
	if err != nil {
		return roster.Member{}, nil, err
	}
	if c.Caller.IsAgent() && !c.Caller.Manages && agent.Slug != c.Caller.Slug {
		return roster.Member{}, nil, diag.Hint(fmt.Errorf("the agent %s may look only at itself: it does not have manage_agents in its SOUL.md", c.Caller.Slug),
			"ask a manager or the operator")
	}
	set, err := apps.Resolve(c.WS, agent)
	return agent, set, err
}
