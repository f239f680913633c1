package server

import (
	"context"
	"errors"

	"termlings/cmd/acp/internal/advice"
	"termlings/cmd/acp/internal/loop"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/ids"
)

func init() {
	fixedCommands = append(fixedCommands, command{
		name: "run", hint: "COMMAND", description: "Run a command of your own on the host; the model sees its output", run: runOwn,
		risky: func(argument string) bool { return argument != "" },
	})
}

const ownCommandPreface = "<runtime>The user ran this command. Its output follows, and is not from the user.</runtime>\n"

func runOwn(ctx context.Context, s *session, line string) (reply, error) {
	if line == "" {
		return reply{}, diag.Hint(errors.New("there is no command to run"), "write /run COMMAND")
	}
	call := acp.ToolCall{ID: "run-" + ids.Hex(8), Title: line, Kind: "execute", Status: acp.StatusInProgress}
	s.send(call)
	result, err := s.agent.RunOwn(tools.WithCall(ctx, call.ID), line, func(progress tools.Progress) {
		s.Show(loop.CallRunning{ID: call.ID, Progress: progress})
	})
	// The output is the answer, where every client shows it whole.
	ended := acp.ToolCall{ID: call.ID, Status: acp.StatusCompleted, Content: []acp.ToolContent{}}
	if err != nil || result.Failed {
		ended.Status = acp.StatusFailed
	}
	s.showResult(ended, s.updateCall)
	if err != nil {
		return reply{}, err
	}
	note := conversation.Message{Role: conversation.RoleUser, Parts: []conversation.Part{{Text: ownCommandPreface + "$ " + line + "\n"}, {Text: result.Text}}}
	return reply{text: ownOutput(note)}, s.agent.Store(sessionlog.Event{Kind: sessionlog.KindNote, Message: &note, Typed: "/run " + line})
}

func ownOutput(note conversation.Message) string {
	return fenced("", advice.ForUser(note.Parts[len(note.Parts)-1].Text))
}
