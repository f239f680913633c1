package talk

import (
	"context"
	"os"
	"slices"
	"time"

	"termlings/cmd/console/internal/transcript"
	"termlings/cmd/console/internal/widget"
	"termlings/lib/proto/acp"
	"termlings/lib/sys/cli"
)

// A Question is put by a command. [Talk.Interrupt] declines it.
type Question struct {
	Title, Help string
	// Problem is what was wrong with the last answer.
	Problem string
	// Choices, if there are any, are the answers. With Open, so is any other text.
	Choices []widget.Choice
	Open    bool
	// Default is text to start from, or the value of a choice.
	Default string
	Secret  bool

	answer chan string
}

func (t *Talk) ask(ctx context.Context, q Question) (string, error) {
	q.answer = make(chan string, 1)
	t.on(func() { t.Question = &q })
	select {
	case answer := <-q.answer:
		return answer, nil
	case <-ctx.Done():
		t.on(func() { t.Question = nil })
		return "", ctx.Err()
	}
}

// Answer answers the open question.
func (t *Talk) Answer(answer string) {
	t.Question.answer <- answer
	t.Question = nil
}

// Pause is how long an approval must have been in view, with no typing, before a
// key counts for it.
const Pause = 600 * time.Millisecond

// An Approval is a call that waits for the user's word.
type Approval struct {
	Call    acp.ToolCall
	Options []acp.PermissionOption
	// From is the title of the child session that asks, if one does.
	From string

	answer chan acp.PermissionResponse
}

func (t *Talk) approve(ctx context.Context, request acp.PermissionRequest) acp.PermissionResponse {
	a := &Approval{Options: request.Options, answer: make(chan acp.PermissionResponse, 1)}
	if len(a.Options) == 0 {
		return request.Answer("")
	}
	t.on(func() {
		log := t.Session.Log
		if c, found := t.Session.children[request.SessionID]; found {
			log, a.From = c.log, c.item.Call.Title
		}
		a.Call, t.Approvals = transcript.Merged(log.Known(request.Call.ID), request.Call), append(t.Approvals, a)
		t.Turned()
		if !t.Teammate && cli.IsTerminal(os.Stdout) {
			os.Stdout.WriteString("\a")
		}
	})
	select {
	case response := <-a.answer:
		return response
	case <-ctx.Done():
	case <-t.life.Done():
	}
	t.on(func() { t.withdraw(a) })
	return request.Answer("")
}

func (t *Talk) withdraw(a *Approval) {
	t.Approvals = slices.DeleteFunc(t.Approvals, func(other *Approval) bool { return other == a })
	t.Turned()
}

// TakesReason reports whether the agent would hear why an option was chosen.
func (t *Talk) TakesReason(option acp.PermissionOption) bool {
	return !t.Foreign && (option.Kind == acp.RejectOnce || option.Kind == acp.RejectAlways)
}

// Decide answers an approval that is still open with one of its options.
func (t *Talk) Decide(a *Approval, option acp.PermissionOption, reason string) {
	var response acp.PermissionResponse
	response.Outcome.Outcome = "selected"
	response.Outcome.OptionID = option.ID
	response.Meta.Reason = reason
	if slices.Contains(t.Approvals, a) {
		a.answer <- response
		t.withdraw(a)
	}
}

// An Aside is a question by /btw, which is no part of the conversation.
type Aside struct {
	Question, Answer string
	Done             bool
	Err              error

	cancel context.CancelFunc
}

// CloseAside drops the aside, answered or not.
func (t *Talk) CloseAside() {
	if t.Aside != nil {
		t.Aside.cancel()
		t.Aside = nil
	}
}

// askAside does not disturb a turn, even when it is dropped.
func (t *Talk) askAside(question string) {
	t.CloseAside()
	ctx, cancel := context.WithCancel(t.life)
	aside, l := &Aside{Question: question, cancel: cancel}, link{Client: t.client, id: t.Session.ID}
	t.Aside = aside
	t.loop.Go(func() {
		err := l.Call(ctx, acp.MethodPrompt, acp.PromptRequest{SessionID: l.id, Prompt: []acp.Content{acp.Text("/btw " + question)}}, nil)
		t.on(func() {
			aside.Answer = t.aside
			aside.Err = err
			aside.Done = true
			t.aside = ""
		})
	})
}
