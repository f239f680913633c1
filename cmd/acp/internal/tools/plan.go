package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"termlings/cmd/acp/internal/advice"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/sandbox"
)

type planInput struct {
	Entries []struct {
		Content string `json:"content" doc:"One step, in a short line."`
		Status  string `json:"status" enum:"pending in_progress completed"`
	} `json:"entries" doc:"The whole plan, which replaces the last one. Empty clears it."`
}

func planTool() Tool {
	const description = `Keep a checklist that the user can see. Use it for work of three or more distinct steps, not for simple requests. Have one step in_progress at a time, mark each completed as soon as it is really done, and revise the list when you learn something. Call it alongside your other tools, not in a reply of its own.`
	return Define("plan", 0, description, func(_ context.Context, in planInput, _ *sandbox.Policy) (*Action, error) {
		const mostSteps = 100
		plan, count := []sessionlog.Step{}, map[string]int{}
		for _, entry := range in.Entries {
			if strings.TrimSpace(entry.Content) == "" {
				return nil, errors.New("an entry has no content")
			}
			plan = append(plan, sessionlog.Step(entry))
			count[entry.Status]++
		}
		switch {
		case len(plan) > mostSteps:
			return nil, fmt.Errorf("a plan has at most %d entries", mostSteps)
		case count["pending"]+count["in_progress"]+count["completed"] != len(plan):
			return nil, errors.New("each status must be pending, in_progress or completed")
		case count["in_progress"] > 1:
			return nil, errors.New("only one entry can be in_progress")
		}
		return &Action{View: sessionlog.View{Title: "Update the plan", Kind: "think"}, Run: func(context.Context, Grant) (Result, error) {
			return Result{Text: fmt.Sprintf("The plan is updated: %d of %d completed.", count["completed"], len(plan)), Plan: plan}, nil
		}}, nil
	})
}

// Proposes is the capability of asking to leave plan mode. [Action.Why] is the plan.
const Proposes Capabilities = 1 << 7

type proposal struct {
	Plan string `json:"plan" doc:"In Markdown."`
}

// ProposeTool returns the tool that ends plan mode, by calling leave once the user
// agrees. It is offered in every mode, so that a change of mode costs no cache.
func ProposeTool(leave func() error) Tool {
	const description = `Only in plan mode: ask the user to approve your finished plan. If they do, plan mode ends and you carry it out.`
	return Define("propose_plan", Proposes, description, func(_ context.Context, in proposal, _ *sandbox.Policy) (*Action, error) {
		if strings.TrimSpace(in.Plan) == "" {
			return nil, errors.New("plan is empty")
		}
		return &Action{View: sessionlog.View{Title: "Go ahead with this plan", Kind: "switch_mode"}, Why: in.Plan, Run: func(context.Context, Grant) (Result, error) {
			return Result{Text: "The plan is approved" + advice.Go}, leave()
		}}, nil
	})
}
