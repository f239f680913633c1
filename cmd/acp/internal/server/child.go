package server

import (
	"context"

	"termlings/cmd/acp/internal/loop"
	"termlings/cmd/acp/internal/policy"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
)

// A child is the client's view of a delegated session. To a client that knows no
// subagents, its calls and questions appear as the parent's, and its words not at all.
type child struct {
	parent *session
	task   string
	view   *session // the parent, or a session that is good only for sending
}

func (s *session) childID(task string) string { return s.id + "/" + task }

func (s *session) child(task string) loop.User {
	if s.client.Subagents == nil {
		return child{s, task, s}
	}
	return child{s, task, &session{id: s.childID(task), conn: s.conn, client: s.client}}
}

func (c child) apart() bool { return c.view != c.parent }

func (c child) callID(id string) string {
	if c.apart() {
		return id
	}
	return c.task + "/" + id
}

func (c child) call(call loop.Call) loop.Call {
	call.ID = c.callID(call.ID)
	if !c.apart() {
		call.View.Title = c.task + ": " + call.View.Title
	}
	return call
}

func (c child) Show(event loop.Event) {
	switch event := event.(type) {
	case loop.CallBegan:
		c.view.Show(loop.CallBegan{Call: c.call(event.Call)})
	case loop.CallRunning:
		event.ID = c.callID(event.ID)
		c.view.Show(event)
	case loop.Delta, loop.Notice:
		if c.apart() {
			c.view.Show(event)
		}
	case loop.Logged:
		c.showLogged(event.Event)
	}
}

func (c child) showLogged(event sessionlog.Event) {
	switch {
	case event.Kind == sessionlog.KindMessage && event.Message.Role == conversation.RoleTool:
		result := *event.Message.Parts[0].Result
		result.CallID = c.callID(result.CallID)
		c.view.showResult(conclude(acp.ToolCall{}, result, *event.View), c.view.updateCall)
	case event.Kind == sessionlog.KindTask && !event.Task.Told:
		task := *event.Task
		task.Call = c.callID(task.Call)
		c.view.followTask(task)
	case event.Kind == sessionlog.KindPlan && c.apart():
		c.view.send(planOf(event.Plan))
	}
}

func (c child) Approve(ctx context.Context, call loop.Call, question policy.Question) (policy.Answer, error) {
	c.parent.sendChildState(sessionlog.Task{ID: c.task}, "requires_action", "")
	defer c.parent.sendChildState(sessionlog.Task{ID: c.task}, "running", "")
	return c.view.Approve(ctx, c.call(call), question)
}

// showChild tells a client that knows subagents how a child stands.
func (s *session) showChild(task sessionlog.Task) {
	switch {
	case !task.Child:
	case task.State == sessionlog.Running:
		s.sendChildState(task, "running", "")
	default:
		s.sendChildState(task, "idle", map[sessionlog.State]string{
			sessionlog.Completed: acp.StopEndTurn, sessionlog.Cancelled: acp.StopCancelled, sessionlog.Refused: acp.StopRefusal,
		}[task.State])
	}
}

func (s *session) sendChildState(task sessionlog.Task, state, stopReason string) {
	if s.client.Subagents != nil {
		update := acp.SubagentUpdate{SessionID: s.childID(task.ID), Title: task.Title, Meta: acp.Meta{Call: task.Call}}
		update.State.State, update.State.StopReason = state, stopReason
		s.send(update)
	}
}
