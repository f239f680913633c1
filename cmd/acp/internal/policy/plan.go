package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"termlings/cmd/acp/internal/advice"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/sys/sandbox"
)

// harmless is what plan mode allows without more ado. A child is in the same mode.
const harmless = tools.Reads | tools.Delegates

var errPlanMode = errors.New("refused: the session is in plan mode, in which nothing may be changed" + advice.Plan)

// AfterPlan returns the mode in which an approved plan is carried out: the one
// that the session was in before.
func (g *Gate) AfterPlan() Mode {
	g.mu.Lock()
	defer g.mu.Unlock()
	return cmp.Or(g.beforePlan, Default)
}

// planBox returns the sandbox for a command in plan mode. Without a network it
// cannot change what is on a server either.
func (g *Gate) planBox(action *tools.Action) (*sandbox.Options, error) {
	if action.Escalate || action.Task != "" || sandbox.Inside() || g.harmOf(action.Command) != "" {
		return nil, errPlanMode
	}
	options, err := g.Box.usable()
	if err != nil {
		return nil, errors.New("refused: in plan mode a command needs a sandbox, and none works here" + advice.Plan)
	}
	options.ReadOnly = true
	options.NoNetwork = true
	return &options, nil
}

// staysWithinPlan reports whether a grant is one that plan mode could have made.
func staysWithinPlan(can tools.Capabilities, action *tools.Action, grant tools.Grant) bool {
	if box := grant.Sandbox; action.Fetches || box != nil && box.ReadOnly && box.NoNetwork && action.Task == "" {
		can &^= tools.Executes
	}
	return can&^harmless == 0
}

// authorizePlan asks the user to approve a plan, which is the action's Why.
func (g *Gate) authorizePlan(ctx context.Context, action *tools.Action, ask Ask) error {
	answer, err := ask(ctx, Question{Why: action.Why, Next: g.AfterPlan()})
	switch {
	case err != nil:
		return fmt.Errorf("the plan is not approved, since asking failed: %w", err)
	case answer.Allow:
		return nil
	case answer.Reason != "":
		return errors.New("the plan is not approved: " + answer.Reason + advice.Revise)
	}
	return errors.New("the plan is not approved" + advice.Revise)
}
