package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"termlings/cmd/acp/internal/advice"
	"termlings/cmd/acp/internal/guard"
	"termlings/cmd/acp/internal/policy"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/jsonx"
	"termlings/lib/sys/sandbox"
	"termlings/lib/sys/text"
)

// runCalls gives each call a result, in order, except that neighbours which only
// read or delegate run at once. It returns the results as the loop guard compares
// them. Its error is the log's, or says that the user cancelled.
func (r *run) runCalls(ctx context.Context, calls []conversation.ToolCall) ([]conversation.ToolResult, error) {
	const mostAtOnce = 8
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	results, slots := make([]conversation.ToolResult, len(calls)), make(chan struct{}, mostAtOnce)
	var readers sync.WaitGroup
	for i, call := range calls {
		finish := func() {
			var err error
			if results[i], err = r.runCall(ctx, call); err != nil {
				stop(err)
			}
		}
		if tool, err := r.tool(call.Name); err != nil || tool.Can != tools.Reads && tool.Can != tools.Delegates {
			readers.Wait()
			finish()
			continue
		}
		slots <- struct{}{}
		readers.Go(func() {
			finish()
			<-slots
		})
	}
	readers.Wait()
	return results, context.Cause(ctx)
}

func (r *run) tool(name string) (tools.Tool, error) {
	for _, meant := range []string{name, strings.TrimPrefix(name, "mcp__"), tools.OurName(name)} {
		if i := slices.IndexFunc(r.Tools, func(tool tools.Tool) bool { return tool.Name == meant }); i >= 0 {
			return r.Tools[i], nil
		}
	}
	var names []string
	for _, tool := range r.Tools {
		names = append(names, tool.Name)
	}
	return tools.Tool{}, fmt.Errorf("there is no tool named %q; the tools are: %s", name, strings.Join(names, ", "))
}

func (r *run) runCall(ctx context.Context, toolCall conversation.ToolCall) (conversation.ToolResult, error) {
	call := Call{toolCall, sessionlog.View{Title: titleOf(toolCall), Kind: "other"}}
	ready, err := r.prepare(ctx, toolCall)
	if err == nil {
		call.View = ready.action.View
	}
	r.user.Show(CallBegan{call})
	var result tools.Result
	if err == nil {
		result, err = r.perform(ctx, call, ready)
	}
	var cancelled error
	if err == nil {
		result, cancelled = r.followRefusals(ctx, call, ready, result)
	}
	if errors.Is(err, context.Canceled) {
		cancelled = context.Canceled
		err = errors.New(advice.CancelledTurn + " before this call was done")
	}
	if err != nil {
		result = tools.Result{Text: err.Error(), Failed: true}
	}
	answer := conversation.ToolResult{CallID: call.ID, Name: call.Name, Text: strings.ToValidUTF8(result.Text, "\ufffd"), Images: result.Images, IsError: result.Failed}
	events := []sessionlog.Event{resultEvent(answer)}
	events[0].View, events[0].Seen = &call.View, result.Seen
	if result.Failed {
		call.View.Diff = nil
	}
	if result.Waited {
		r.waited.Store(true)
	}
	if result.Plan != nil {
		events = append(events, sessionlog.Event{Kind: sessionlog.KindPlan, Plan: result.Plan})
	}
	gist := answer
	if result.NewTask != "" {
		gist.Text = strings.ReplaceAll(gist.Text, "task "+result.NewTask, "task")
	}
	return gist, cmp.Or(r.Record(events...), cancelled)
}

// titleOf is for a call that is refused before its tool has given it a title.
func titleOf(call conversation.ToolCall) string {
	var about struct {
		Path, Command, Pattern, URL string
		File                        string `json:"file_path"`
	}
	json.Unmarshal([]byte(call.Arguments), &about) // the result tells of bad ones
	subject := cmp.Or(about.Path, about.File, about.Command, about.Pattern, about.URL)
	if _, patch, found := strings.Cut(call.Arguments, " File: "); found && subject == "" {
		subject, _, _ = strings.Cut(patch, `\n`)
	}
	return strings.TrimSpace(cmp.Or(call.Name, "a tool") + " " + text.Cut(text.Line(subject), 100))
}

// A prepared is a call that policy has yet to judge.
type prepared struct {
	can    tools.Capabilities
	files  *sandbox.Policy
	action *tools.Action
}

func (r *run) prepare(ctx context.Context, call conversation.ToolCall) (p prepared, err error) {
	tool, err := r.tool(call.Name)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return p, err
	}
	arguments, err := Arguments(call)
	if err != nil {
		return p, err
	}
	p.can = tool.Can
	if p.files, err = r.gate.Admit(tool.Can); err == nil {
		p.action, err = tool.Prepare(ctx, arguments, p.files)
	}
	return p, err
}

// Arguments returns a call's arguments as a JSON object.
func Arguments(call conversation.ToolCall) (json.RawMessage, error) {
	arguments := []byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}"))
	if err := jsonx.Check(arguments); err != nil {
		return nil, err
	} else if err := jsonx.Unmarshal(arguments, new(jsonx.Object)); err != nil {
		return nil, fmt.Errorf("the arguments are not a JSON object (%w); send the call again", err)
	}
	return arguments, nil
}

// askAbout returns what puts the policy's questions about a call to the user.
func (r *run) askAbout(call Call) policy.Ask {
	return func(ctx context.Context, question policy.Question) (policy.Answer, error) {
		r.pause()
		if err := r.Record(stateEvent(sessionlog.Waiting)); err != nil {
			return policy.Answer{}, err
		}
		answer, err := r.user.Approve(ctx, call, question)
		return answer, cmp.Or(err, r.Record(stateEvent(sessionlog.Running)))
	}
}

func (r *run) perform(ctx context.Context, call Call, p prepared) (tools.Result, error) {
	grant, err := r.gate.Authorize(ctx, p.can, p.action, p.files, r.askAbout(call))
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return tools.Result{}, err
	}
	grant.Report = func(progress tools.Progress) { r.user.Show(CallRunning{call.ID, progress}) }
	grant.Nudged = r.Inbox.Waiting()
	grant.Report(tools.Progress{})
	r.checkpoint(ctx, p, grant)
	if ctx.Err() != nil {
		return tools.Result{}, ctx.Err()
	}
	if p.can&tools.Executes != 0 && guard.Sleeps(p.action.Command) {
		r.slept.Store(true)
	}
	return p.action.Run(tools.WithCall(ctx, call.ID), grant)
}
