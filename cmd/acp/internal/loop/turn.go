package loop

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"termlings/cmd/acp/internal/model"
	"termlings/cmd/acp/internal/prompt"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/ids"
)

// A Turn is what stays the same from a user's request to its answer.
type Turn struct {
	Client      model.Client
	Window      int     // in tokens
	Watermark   float64 // the share of Window at which to compact
	Effort      string
	System      string
	Tools       []tools.Tool
	Tasks       *tools.Tasks
	Budget      *Budget     // nil for no limit
	Inbox       Inbox       // nil if nobody can add to the turn
	Checkpoints Checkpoints // nil for none
	StopLoops   bool
}

// A Stop says why a turn ended.
type Stop int

const (
	Finished Stop = iota
	Cancelled
	OutOfSteps
	OutOfTokens // of the budget, or of one reply
	Refused
)

// An Outcome is how a turn went.
type Outcome struct {
	Stop      Stop
	Steps     int                // with those of children
	Usage     conversation.Usage // of all requests
	LastInput int
}

// A run is a turn under way.
type run struct {
	*Session
	Turn
	Outcome
	behind        bool // the user may have said more since the request that the model is to see
	stuck         bool // compaction has failed
	repeats       repeats
	polling       bool        // the steps that repeat include a sleep
	warned        bool        // the model has been told that they repeat
	waited        atomic.Bool // a call of this step spent its time waiting for a task
	slept         atomic.Bool // or in sleep, as polling does
	holding       atomic.Bool // it has a span of its Checkpoints open
	watching      atomic.Bool // a task that it started may change files between its spans
	runningBefore int         // the tasks, when that began
	// last is the final reply, held back to share a sync with the turn's state.
	last []sessionlog.Event
}

func (s *Session) newRun(turn Turn) *run {
	turn.Tasks = cmp.Or(turn.Tasks, new(tools.Tasks))
	turn.Budget = cmp.Or(turn.Budget, new(Budget))
	if turn.Inbox == nil {
		turn.Inbox = noInbox{}
	}
	return &run{Session: s, Turn: turn}
}

// Run adds the user's request to the session and works until it is answered.
// However it ends, each call has a result, no child is at work, and the log has
// the turn's state.
func (s *Session) Run(ctx context.Context, request Request, turn Turn) (Outcome, error) {
	r := s.newRun(turn)
	r.behind = request.Queued != ""
	if err := s.Record(append(r.notes(), request.event(), stateEvent(sessionlog.Running))...); err != nil {
		return Outcome{}, err
	}
	var err error
	for more := true; more && err == nil; {
		more, err = r.step(ctx)
	}
	r.Tasks.StopChildren()
	r.release()
	r.Steps, r.Usage = r.Budget.used()
	if errors.Is(err, context.Canceled) || ctx.Err() != nil {
		r.Stop, err = Cancelled, nil
	}
	ending := stateEvent([...]sessionlog.State{
		Finished: sessionlog.Completed, Cancelled: sessionlog.Cancelled, OutOfSteps: sessionlog.Limited, OutOfTokens: sessionlog.Limited, Refused: sessionlog.Refused,
	}[r.Stop])
	if err != nil {
		ending.State = sessionlog.Failed
		ending.Error = err.Error()
	}
	logErr := s.Record(append(r.last, ending)...)
	if err == nil {
		err = logErr
	}
	return r.Outcome, err
}

// notes tell the model of a new mode and of tasks that have ended, at the end of
// the conversation, where they cost no cache.
func (r *run) notes() (events []sessionlog.Event) {
	if mode := r.gate.Mode(); r.History().toldMode != string(mode) {
		note := conversation.UserText(prompt.ModeNote(mode))
		events = append(events, sessionlog.Event{Kind: sessionlog.KindNote, Message: &note, Settings: &sessionlog.Settings{Mode: string(mode)}})
	}
	return append(events, r.Tasks.News()...)
}

// step makes one request and runs its calls. It reports whether another is due.
func (r *run) step(ctx context.Context) (more bool, err error) {
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	r.Stop = r.Budget.takeStep()
	if r.Stop != Finished {
		return false, nil
	}
	news := r.notes()
	if r.behind {
		for _, request := range r.Inbox.Take() {
			news = append(news, request.event())
		}
	}
	r.behind = true
	if err := r.Record(news...); err != nil {
		return false, err
	}
	reply, err := r.askWithinWindow(ctx)
	if err != nil {
		return false, err
	}
	r.renameRepeatedIDs(reply.Message)
	event, calls := messageEvent(reply.Message), reply.Message.Calls()
	event.Usage = &reply.Usage
	if len(calls) == 0 && reply.Stop == model.StopEnd && r.Tasks.ExpectsChild() {
		if err = r.Record(event); err == nil {
			r.Tasks.AwaitChild(ctx, r.Inbox.Waiting())
		}
		return true, err
	}
	if reply.Stop == model.StopRefusal || len(calls) == 0 && reply.Stop != model.StopPaused {
		r.last, r.Stop = []sessionlog.Event{event}, map[model.Stop]Stop{model.StopRefusal: Refused, model.StopMaxOutput: OutOfTokens}[reply.Stop]
		return false, nil
	}
	if err := r.Record(event); err != nil {
		return false, err
	}
	r.waited.Store(false)
	r.slept.Store(false)
	results, err := r.runCalls(ctx, calls)
	r.pause()
	if err == nil && r.StopLoops && !r.waited.Load() {
		err = r.guardLoop(r.repeats.add(calls, results))
	}
	return true, err
}

func (s *Session) request(turn Turn, messages []conversation.Message) model.Request {
	request := model.Request{System: turn.System, Messages: conversation.Paired(messages), Effort: turn.Effort, CacheKey: s.log.ID()}
	for _, tool := range turn.Tools {
		request.Tools = append(request.Tools, tool.Tool)
	}
	return request
}

func (r *run) ask(ctx context.Context) (model.Reply, error) {
	request := r.request(r.Turn, r.History().Messages)
	var shown strings.Builder
	id := ids.UUID()
	reply, err := r.Client.Stream(ctx, request, func(delta model.Delta) {
		if delta.Retry != "" {
			shown.Reset()
			id = ids.UUID()
			r.user.Show(Notice{Text: delta.Retry})
			return
		}
		shown.WriteString(delta.Text)
		r.user.Show(Delta{id, delta.Text, delta.Reasoning})
	})
	if err == nil {
		r.LastInput = reply.Usage.Input
		r.Budget.charge(request, reply, 1)
	} else if strings.TrimSpace(shown.String()) != "" { // the user has read it, and may refer to it
		r.last = []sessionlog.Event{messageEvent(conversation.Message{Role: conversation.RoleAssistant, Parts: []conversation.Part{{Text: shown.String()}}})}
	}
	return reply, err
}

// renameRepeatedIDs is for servers that number the calls of each reply from zero.
func (r *run) renameRepeatedIDs(reply conversation.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, part := range reply.Parts {
		if call := part.Call; call != nil {
			if r.history.callIDs[call.ID] {
				call.ID = "call_" + ids.Hex(16)
			}
			r.history.callIDs[call.ID] = true
		}
	}
}
