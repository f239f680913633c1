package server

import (
	"fmt"
	"strings"

	"termlings/cmd/acp/internal/advice"
	"termlings/cmd/acp/internal/loop"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
)

// send ignores a failed write, which ends the connection and so the turn.
func (s *session) send(update acp.Update) {
	notification, err := acp.Notify(s.id, update)
	if err != nil {
		diag.Warnf("dropped an update: %v", err)
		return
	}
	s.conn.Notify(acp.MethodUpdate, notification)
}

// say sends a message from the runtime, which is no part of the conversation.
func (s *session) say(text string) {
	s.send(acp.AgentChunk{Content: acp.Text(text), MessageID: ids.UUID()})
}

// Show turns the loop's events into updates.
func (s *session) Show(event loop.Event) {
	switch event := event.(type) {
	case loop.Delta:
		s.sendChunks(event)
	case loop.CallBegan:
		s.send(announce(event.Call))
	case loop.CallRunning:
		s.send(progressOf(event))
	case loop.Compacting:
		s.showCompacting(event.Err)
	case loop.Notice:
		s.notify(event)
	case loop.Logged:
		s.showLogged(event.Event)
	}
}

func progressOf(event loop.CallRunning) acp.ToolCallUpdate {
	update := acp.ToolCallUpdate{ID: event.ID, Status: acp.StatusInProgress, Content: textContent(event.Output)}
	if event.Terminal != "" {
		update.Content = []acp.ToolContent{{Type: "terminal", TerminalID: event.Terminal}}
	}
	return update
}

func (s *session) sendChunks(delta loop.Delta) {
	if delta.Reasoning != "" {
		s.send(acp.ThoughtChunk{Content: acp.Text(delta.Reasoning), MessageID: delta.MessageID + "-thought"})
	}
	if delta.Text != "" {
		s.send(acp.AgentChunk{Content: acp.Text(delta.Text), MessageID: delta.MessageID})
	}
}

func (s *session) notify(notice loop.Notice) {
	switch notices := s.client.Session.Notices != nil; {
	case notices && notice.Warning:
		s.send(acp.Notice{Severity: "warning", Title: notice.Text})
	case notices:
		s.send(acp.Notice{Severity: "info", Title: notice.Text})
	case notice.Warning:
		s.say("Warning: " + notice.Text + "\n\n")
	default:
		diag.Notef("%s", notice.Text)
	}
}

// showLogged sends what has not been streamed already.
func (s *session) showLogged(event sessionlog.Event) {
	switch {
	case event.Kind == sessionlog.KindPlan:
		s.send(planOf(event.Plan))
	case event.Kind == sessionlog.KindCompaction:
		s.showCompacted(*event.Compaction)
	case event.Kind == sessionlog.KindTask && !event.Task.Told:
		s.followTask(*event.Task)
		s.showChild(*event.Task)
	case event.Kind != sessionlog.KindMessage:
	case event.Message.Role == conversation.RoleUser:
		s.send(infoOf(s.agent.History().Title, event.At()))
	case event.Message.Role == conversation.RoleAssistant:
		s.send(acp.UsageUpdate{Used: s.agent.History().Tokens, Size: s.agent.Window()})
	default:
		s.showResult(conclude(acp.ToolCall{}, *event.Message.Parts[0].Result, *event.View), s.updateCall)
		if event.View.Kind == "switch_mode" {
			s.sendMode()
		}
	}
}

// replay sends the whole conversation again.
func (s *session) replay() error {
	calls, count := map[string]conversation.ToolCall{}, 0
	history, replayed := s.agent.History(), map[string]bool{}
	tasks := history.Tasks
	for _, task := range tasks {
		s.followTask(task)
	}
	for event, err := range s.agent.Log.Events() {
		count++
		if err != nil {
			return err
		}
		if history.Rewound(count) {
			continue
		}
		id := fmt.Sprint("event-", count)
		if event.Compaction != nil && event.Compaction.Trigger != sessionlog.Undone && s.client.Session.Compaction != nil {
			s.send(compactionOf(id, *event.Compaction))
		}
		if event.Message != nil && len(event.Message.Parts) > 0 && event.Typed != "" {
			s.replayTyped(event, id)
			continue
		} else if event.Kind != sessionlog.KindMessage || event.Message == nil {
			continue
		}
		for _, part := range event.Message.Parts {
			switch {
			case part.Call != nil:
				calls[part.Call.ID] = *part.Call
			case part.Result != nil:
				s.replayCall(calls[part.Result.CallID], *part.Result, event.View)
				delete(calls, part.Result.CallID)
				replayed[part.Result.CallID] = true
			case part.Reasoning != nil:
				s.sendChunks(loop.Delta{MessageID: id, Reasoning: part.Reasoning.Text})
			case event.Message.Role == conversation.RoleAssistant:
				s.sendChunks(loop.Delta{MessageID: id, Text: part.Text})
			case part.Image != nil:
				s.send(acp.UserChunk{Content: imageContent(*part.Image), MessageID: id})
			case part.Text != "":
				s.send(acp.UserChunk{Content: acp.Text(part.Text), MessageID: id})
			}
		}
	}
	for _, task := range tasks {
		if task.Call == "" || replayed[task.Call] {
			s.showChild(task)
		}
	}
	if len(history.Plan) > 0 {
		s.send(planOf(history.Plan))
	}
	return nil
}

// replayTyped shows a message as the user wrote it, and not what the model got for it.
func (s *session) replayTyped(event sessionlog.Event, id string) {
	s.send(acp.UserChunk{Content: acp.Text(event.Typed), MessageID: id})
	for _, part := range event.Message.Parts {
		if part.Image != nil {
			s.send(acp.UserChunk{Content: imageContent(*part.Image), MessageID: id})
		}
	}
	if event.Kind == sessionlog.KindNote {
		s.sendChunks(loop.Delta{MessageID: id + "-output", Text: ownOutput(*event.Message)})
	}
}

func (s *session) replayCall(call conversation.ToolCall, result conversation.ToolResult, view *sessionlog.View) {
	if view == nil {
		view = &sessionlog.View{Title: "Interrupted: " + result.Name, Kind: "other"}
	}
	s.showResult(conclude(announce(loop.Call{ToolCall: call, View: *view}), result, *view), func(call acp.ToolCall) { s.send(call) })
}

func announce(call loop.Call) acp.ToolCall {
	view := call.View
	announced := acp.ToolCall{ID: call.ID, Name: call.Name, Title: view.Title, Kind: view.Kind, Status: acp.StatusPending, Content: diffContent(view)}
	announced.RawInput, _ = loop.Arguments(call.ToolCall) // the result tells of bad ones
	if view.Path != "" {
		announced.Locations = []acp.Location{{Path: view.Path, Line: view.Line}}
	}
	return announced
}

func conclude(call acp.ToolCall, result conversation.ToolResult, view sessionlog.View) acp.ToolCall {
	call.ID = result.CallID
	call.Status = acp.StatusCompleted
	call.Content = diffContent(view)
	if result.IsError {
		call.Status = acp.StatusFailed
	}
	if call.Content == nil {
		call.Content = textContent(advice.ForUser(result.Text))
	}
	for _, image := range result.Images {
		content := imageContent(image)
		call.Content = append(call.Content, acp.ToolContent{Type: "content", Content: &content})
	}
	return call
}

func diffContent(view sessionlog.View) []acp.ToolContent {
	if view.Diff == nil {
		return nil
	}
	content := acp.ToolContent{Type: "diff", Path: view.Path, OldText: view.Diff.Old, NewText: &view.Diff.New}
	if old := view.Diff.Old; old != nil && view.Line > 0 { // the first that differs
		same := 0
		for same < min(len(*old), len(view.Diff.New)) && (*old)[same] == view.Diff.New[same] {
			same++
		}
		content.Meta.Line = max(view.Line-strings.Count((*old)[:same], "\n"), 0)
	}
	return []acp.ToolContent{content}
}

func textContent(text string) []acp.ToolContent {
	if text == "" {
		return nil
	}
	content := acp.Text(text)
	return []acp.ToolContent{{Type: "content", Content: &content}}
}

func imageContent(image conversation.Image) acp.Content {
	return acp.Content{Type: "image", MimeType: image.MediaType, Data: image.Data}
}

func planOf(steps []sessionlog.Step) (plan acp.PlanUpdate) {
	for _, step := range steps {
		plan.Entries = append(plan.Entries, acp.PlanEntry{Content: step.Content, Status: step.Status, Priority: "medium"})
	}
	return plan
}
