package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/diag"
)

// A compaction is one attempt to shorten the conversation.
type compaction struct {
	trigger, note string
	window        int // the tokens that a request is believed to hold
	recent        int // how many tokens of the latest steps to keep as they are
	least         int // do nothing for fewer tokens than this
}

// Compact replaces the conversation with a summary, between turns. The result
// is nil if there is nothing to summarise.
func (s *Session) Compact(ctx context.Context, note string, turn Turn) (*sessionlog.Compaction, error) {
	c := compaction{trigger: "manual", note: note, window: turn.Window}
	if messages := s.History().Messages; len(messages) > 0 { // without its answer, a request looks open
		c.recent = min(conversation.Tokens(messages[len(messages)-1]), turn.Window/8)
	}
	return s.newRun(turn).compact(ctx, c)
}

// askWithinWindow is ask, after a compaction if the window is nearly full or
// turns out to be.
func (r *run) askWithinWindow(ctx context.Context) (model.Reply, error) {
	mark := int(float64(r.Window) * r.Watermark)
	if mark > 0 && !r.stuck && r.size() > mark {
		room := max(mark-r.overhead(), r.Window/8)
		_, err := r.compact(ctx, compaction{trigger: "auto", window: r.Window, recent: room / 3, least: room / 3})
		r.stuck = err != nil
		if r.stuck && ctx.Err() == nil {
			r.user.Show(Notice{Text: err.Error(), Warning: true})
		}
	}
	if err := r.Record(r.notes()...); err != nil {
		return model.Reply{}, err
	}
	whole := r.History()
	reply, err := r.askAndShrink(ctx)
	if err != nil && ctx.Err() == nil && r.History().compactions > whole.compactions {
		err = cmp.Or(r.undoCompaction(whole), err)
	}
	return reply, err
}

// undoCompaction is for a refusal that compacting did not cure, and that so may have
// had another cause. It must not cost the conversation.
func (r *run) undoCompaction(whole History) error {
	const outcome = "The summary did not help, so the conversation stays as it was."
	r.user.Show(Notice{Text: outcome})
	restored := sessionlog.Compaction{
		Trigger: sessionlog.Undone, Summary: outcome, Before: r.size(), After: whole.Tokens, Context: whole.Messages, Requests: whole.requests,
	}
	return r.Store(sessionlog.Event{Kind: sessionlog.KindCompaction, Compaction: &restored})
}

// askAndShrink compacts, ever harder, while the request is refused as too large.
func (r *run) askAndShrink(ctx context.Context) (model.Reply, error) {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		if err := cmp.Or(ctx.Err(), r.Record(r.notes()...)); err != nil {
			return model.Reply{}, err
		}
		reply, err := r.ask(ctx)
		if !errors.Is(err, model.ErrContextOverflow) {
			return reply, err
		} else if attempt == attempts {
			return reply, tooLarge(err)
		}
		c := compaction{trigger: "overflow", window: min(r.Window, r.size())}
		if attempt == 1 {
			c.recent = (c.window - r.overhead()) / 4
		}
		if done, failure := r.compact(ctx, c); failure != nil {
			return reply, fmt.Errorf("%w, and %w", err, failure)
		} else if done == nil {
			return reply, tooLarge(err)
		}
		r.last = nil
	}
}

func tooLarge(err error) error {
	return diag.Hint(err, "%s", cmp.Or(diag.HintOf(err), "send a shorter request, or use a model with a larger window"))
}

// overhead is the size of what every request holds besides the conversation.
func (r *run) overhead() int {
	size := len(r.System)
	for _, tool := range r.Tools {
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	return size / bytesPerToken
}

// size is that of the next request. Some servers report too little, or nothing.
func (r *run) size() int {
	history := r.History()
	return max(history.Tokens, r.overhead()+conversation.Tokens(history.Messages...))
}

// compact logs a compaction, or else changes nothing.
func (r *run) compact(ctx context.Context, c compaction) (*sessionlog.Compaction, error) {
	history := r.History()
	cut := recentStart(history.Messages, c.recent)
	kept, requests, dropped := keep(history, cut, c.window/4)
	if dropped <= c.least {
		return nil, nil
	}
	r.user.Show(Compacting{})
	summary, usage, err := r.summarise(ctx, transcript(history.Messages[:cut]), c)
	if err != nil {
		err = fmt.Errorf("the conversation could not be compacted: %w", err)
		r.user.Show(Compacting{err})
		return nil, err
	}
	done := &sessionlog.Compaction{Trigger: c.trigger, Note: c.note, Summary: summary, Before: r.size(), Requests: requests}
	done.Context = slices.Insert(kept, 0, conversation.UserText(r.handover(summary, history.Plan)))
	done.After = r.overhead() + conversation.Tokens(done.Context...)
	return done, r.Record(sessionlog.Event{Kind: sessionlog.KindCompaction, Compaction: done, Usage: &usage})
}

// recentStart returns where the last whole steps begin that fit in tokens.
func recentStart(messages []conversation.Message, tokens int) int {
	start := len(messages)
	for i, message := range slices.Backward(messages) {
		tokens -= conversation.Tokens(message)
		if tokens < 0 {
			break
		} else if message.Role != conversation.RoleTool {
			start = i
		}
	}
	return start
}

// keep returns what is to follow the summary: the turn's newest request, its others
// as far as tokens allow, and all from cut on. Requests are their places behind the
// summary, and dropped is the size of the rest.
func keep(history History, cut, tokens int) (kept []conversation.Message, requests []int, dropped int) {
	asked := map[int]bool{}
	for n, i := range slices.Backward(history.requests) {
		tokens -= conversation.Tokens(history.Messages[i])
		asked[i] = tokens >= 0 || n == len(history.requests)-1
	}
	for i, message := range history.Messages {
		if i < cut && !asked[i] {
			dropped += conversation.Tokens(message)
			continue
		}
		kept = append(kept, unbound(message))
		if asked[i] {
			requests = append(requests, len(kept))
		}
	}
	return kept, requests, dropped
}

// unbound returns a message without the reasoning and signatures that hold only
// after the conversation in which they were made.
func unbound(message conversation.Message) conversation.Message {
	plain := conversation.Message{Role: message.Role}
	for _, part := range message.Parts {
		part.Opaque = nil
		if part.Call != nil {
			call := *part.Call
			call.Signature, part.Call = nil, &call
		}
		if part.Reasoning == nil {
			plain.Parts = append(plain.Parts, part)
		}
	}
	return plain
}

func (r *run) handover(summary string, plan []sessionlog.Step) string {
	var b strings.Builder
	b.WriteString("<runtime>The conversation grew long, and this summary stands for its earlier part. The user's latest request follows word for word. " +
		"Do not repeat what the summary says is done, and read a file again before you rely on its text.</runtime>\n<summary>\n" + summary + "\n</summary>\n")
	if len(plan) > 0 {
		b.WriteString("Your plan:\n")
	}
	for _, step := range plan {
		fmt.Fprintf(&b, "- [%s] %s\n", step.Status, step.Content)
	}
	return b.String() + r.Tasks.Running()
}
