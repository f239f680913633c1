package talk

import (
	"context"
	"testing"

	"termlings/lib/proto/acp"
)

// A directLoop runs each change at once.
type directLoop struct{ Loop }

func (directLoop) Post(change func()) { change() }

// A cancellation names only its session, so one that is late ends the next turn.
func TestOneInterruptionCancelsOnceAndBeforeTheNextTurn(t *testing.T) {
	talk := New(directLoop{}, Options{})
	ctx, interrupt := context.WithCancel(t.Context())
	sending, answered := make(chan bool), make(chan bool)
	cancels := 0
	// As with the client's own, a wait whose context has ended sends a cancellation.
	first := func(ctx context.Context) (acp.PromptResponse, error) {
		interrupt()
		if ctx.Err() != nil {
			t.Error("the wait cancels by itself, and nothing waits for that")
			return acp.PromptResponse{}, nil
		}
		<-sending
		return acp.PromptResponse{StopReason: acp.StopCancelled}, nil
	}
	correction := func(ctx context.Context) (acp.PromptResponse, error) {
		defer close(answered)
		if ctx.Err() != nil {
			t.Error("the correction's wait cancels again")
		}
		return acp.PromptResponse{StopReason: acp.StopCancelled, Meta: acp.Meta{Withdrawn: true}}, nil
	}
	talk.Job = &Job{Stopping: true, joined: []pending{{Request{Text: "correction"}, correction}}}
	talk.await(ctx, pending{wait: first}, func() {
		close(sending)
		<-answered
		cancels++
	})
	if cancels != 1 || len(talk.Queue) != 1 {
		t.Errorf("%d cancellations were sent, and the queue is %v", cancels, talk.Queue)
	}
}
