package loop

import (
	"cmp"
	"context"
	"slices"
	"time"

	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
)

// A Mark is how a session stood just before a message that began a turn.
type Mark struct {
	Text  string // as the user wrote it
	Time  time.Time
	Spans int // how many of [History.Spans] came before

	messages []conversation.Message
	plan     []sessionlog.Step
	tokens   int
	toldMode string
}

func (h *History) mark(event sessionlog.Event) {
	h.Marks = append(h.Marks, Mark{
		Text: cmp.Or(event.Typed, event.Message.Text()), Time: event.At(), Spans: len(h.Spans),
		messages: slices.Clip(h.Messages), plan: h.Plan, tokens: h.Tokens, toldMode: h.toldMode,
	})
}

func (h *History) rewind(kept int) {
	if kept < 0 || kept >= len(h.Marks) {
		return
	}
	to := h.Marks[kept]
	h.Marks = h.Marks[:kept:kept]
	h.Messages = to.messages
	h.Plan = to.plan
	h.Tokens = to.tokens
	h.toldMode = to.toldMode
	h.requests = nil
}

func (h *History) addSpan(span sessionlog.Checkpoint) {
	if last := len(h.Spans) - 1; span.After != "" && last >= 0 && h.Spans[last].After == "" && h.Spans[last].Before == span.Before {
		h.Spans = h.Spans[:last:last] // a reader may hold the old list
	}
	if span.Before != span.After {
		h.Spans = append(h.Spans, span)
	}
}

// Checkpoints record the work tree around the calls that may change it.
type Checkpoints interface {
	// Hold begins a span, unless one is open. Each is followed by a Release.
	Hold(ctx context.Context)
	// Cover makes the open span include the files that a tool is about to write. With
	// none, the tool is a command or the like, which may write any.
	Cover(ctx context.Context, paths []string)
	Release()
	// Watch keeps a shared span open whenever nobody holds one. Each is followed by an Unwatch.
	Watch()
	Unwatch()
}

// checkpoint is called before a call runs with that grant.
func (r *run) checkpoint(ctx context.Context, p prepared, grant tools.Grant) {
	can := p.can
	if grant.Sandbox != nil && grant.Sandbox.ReadOnly {
		can &^= tools.Executes
	}
	if r.Checkpoints == nil || can&(tools.Writes|tools.Executes|tools.CallsOut) == 0 {
		return
	}
	if !r.holding.Swap(true) {
		if !r.watching.Load() {
			r.runningBefore = r.Tasks.Count()
		}
		r.Checkpoints.Hold(ctx)
	}
	r.Checkpoints.Cover(ctx, p.action.Writes)
}

// pause ends the span, so that what changes while the model thinks, or the user
// does, is known to be theirs. While a task that it started runs, that is not known.
func (r *run) pause() {
	if r.Tasks.Count() <= r.runningBefore {
		r.release()
	} else if r.holding.Swap(false) {
		if !r.watching.Swap(true) {
			r.Checkpoints.Watch()
		}
		r.Checkpoints.Release()
	}
}

func (r *run) release() {
	if r.watching.Swap(false) {
		r.Checkpoints.Unwatch()
	}
	if r.holding.Swap(false) {
		r.Checkpoints.Release()
	}
}
