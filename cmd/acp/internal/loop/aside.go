package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/conversation"
)

// bytesPerToken is as [conversation.Tokens] counts.
const bytesPerToken = 4

const asidePreface = "<runtime>The user has a question on the side. Answer it briefly, from the conversation so far, and call no tool.</runtime>\n"

// Aside answers a question from the conversation so far, and runs no tool. The
// request begins as the turn's own do, so that it comes from the provider's cache.
func (s *Session) Aside(ctx context.Context, question string, turn Turn) (string, error) {
	messages := slices.Clone(s.History().Messages)
	for _, call := range conversation.Unanswered(messages) {
		messages = append(messages, *resultEvent(conversation.ToolResult{CallID: call.ID, Name: call.Name, Text: "(no result yet)"}).Message)
	}
	messages = append(messages, conversation.UserText(asidePreface+question))
	reply, err := turn.Client.Stream(ctx, s.request(turn, messages), func(model.Delta) {})
	answered := strings.TrimSpace(reply.Message.Text()) != "" && len(reply.Message.Calls()) == 0
	if errors.Is(err, model.ErrContextOverflow) || err == nil && !answered {
		return s.asideOnTranscript(ctx, question, turn)
	}
	return reply.Message.Text(), err
}

// asideOnTranscript offers no tools, and shortens the conversation until it fits.
func (s *Session) asideOnTranscript(ctx context.Context, question string, turn Turn) (string, error) {
	record := transcript(s.History().Messages)
	room := max(turn.Window*bytesPerToken*7/8-len(turn.System)-len(question), smallestPiece)
	for {
		record = abridge(record, room)
		request := model.Request{System: turn.System, Effort: turn.Effort, Messages: []conversation.Message{conversation.UserText(record + "\n" + asidePreface + question)}}
		reply, err := turn.Client.Stream(ctx, request, func(model.Delta) {})
		room = len(record) / 2
		if errors.Is(err, model.ErrContextOverflow) && room >= smallestPiece {
			continue
		} else if err == nil && strings.TrimSpace(reply.Message.Text()) == "" {
			err = errors.New("the model gave no answer")
		}
		return reply.Message.Text(), err
	}
}

// smallestPiece is the least of a transcript, in bytes, that is worth a request.
const smallestPiece = 1 << 10

// transcript writes messages as text, which any service takes without tools or
// signatures. What was said is quoted, so that it cannot pass for a heading.
func transcript(messages []conversation.Message) string {
	var b strings.Builder
	entry := func(heading, said string) {
		fmt.Fprintf(&b, "%s:\n> %s\n", heading, strings.ReplaceAll(strings.TrimSpace(said), "\n", "\n> "))
	}
	for _, message := range messages {
		for _, part := range message.Parts {
			switch {
			case part.Call != nil:
				entry("call of "+part.Call.Name, part.Call.Arguments)
			case part.Result != nil && part.Result.IsError:
				entry("failure of "+part.Result.Name, part.Result.Text)
			case part.Result != nil:
				entry("result of "+part.Result.Name, part.Result.Text)
			case part.Image != nil:
				entry(string(message.Role), "(an image)")
			case part.Text != "":
				entry(string(message.Role), part.Text)
			}
		}
	}
	return b.String()
}

// abridge keeps the start and end of s, in at most limit bytes.
func abridge(s string, limit int) string {
	const gap = "\n[a part is left out here]\n"
	if len(s) <= limit {
		return s
	}
	kept := max(limit-len(gap), 0)
	return strings.ToValidUTF8(s[:kept/3]+gap+s[len(s)-(kept-kept/3):], "")
}
