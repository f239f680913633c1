package talk

import (
	"context"
	"slices"
	"strconv"
	"time"

	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/cli"
	"termlings/lib/sys/text"
)

// pickRewind asks what /rewind is to do.
func (t *Talk) pickRewind(ctx context.Context, l link) error {
	var listed acp.MessagesResponse
	if err := l.Call(ctx, acp.MethodMessages, acp.SessionRef{SessionID: l.id}, &listed); err != nil {
		return l.explain(err)
	} else if len(listed.Messages) == 0 {
		return t.forward(ctx, l, "/rewind")
	}
	question := Question{Title: "Go back to just before which message?"}
	for i, message := range slices.Backward(listed.Messages) {
		choice := widget.Choice{Value: strconv.Itoa(i + 1), Label: text.Cut(message.Title, 60)}
		if sent, err := time.Parse(time.RFC3339, message.UpdatedAt); err == nil {
			choice.Detail = cli.Span(time.Since(sent)) + " ago"
		}
		question.Choices = append(question.Choices, choice)
	}
	number, err := t.ask(ctx, question)
	if err != nil {
		return err
	}
	what, err := t.ask(ctx, Question{Title: "What should go back?", Choices: []widget.Choice{
		{Value: "both", Label: "The files and the conversation"},
		{Value: "files", Label: "Only the files"},
		{Value: "conversation", Label: "Only the conversation"},
	}})
	if err != nil {
		return err
	}
	return t.forward(ctx, l, "/rewind "+number+" "+what)
}

// showRewound draws the session afresh, with the agent's account of the rewind below,
// and offers the message that was taken back for editing.
func (t *Talk) showRewound(ctx context.Context, l link, message string) error {
	var account string
	t.on(func() {
		account = t.Session.Log.LastAnswer()
		t.open = false
	})
	if _, err := t.enter(ctx, l.Client, destination{id: l.id, replay: true}); err != nil {
		return err
	}
	t.note(transcript.Note, account)
	t.on(func() { t.Draft(message) })
	return nil
}
