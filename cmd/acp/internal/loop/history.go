package loop

import (
	"slices"
	"time"

	"termlings/cmd/acp/internal/policy"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
)

// A History is what a session's log adds up to.
type History struct {
	Started time.Time
	// FirstMode is the mode that the system prompt tells of: the one that the session
	// began in, unless that was plan mode, which is meant to end.
	FirstMode string
	Settings  sessionlog.Settings
	Title     string
	Messages  []conversation.Message // for the next request, before pairing
	Plan      []sessionlog.Step
	State     sessionlog.State
	Tokens    int // in the context now, as far as is known
	Tasks     []sessionlog.Task
	Marks     []Mark                  // of the turns that are part of the conversation
	Spans     []sessionlog.Checkpoint // in which the work tree changed, in any turn
	sessionlog.Turns

	compactions int
	queued      []Request // those that have not reached the model
	requests    []int     // where in Messages the user spoke in the latest turn
	toldMode    string    // the mode that the model believes in
	callIDs     map[string]bool
	// before is how things stood ahead of the latest turn.
	before struct {
		messages, tokens int
		toldMode         string
	}
}

func (h *History) apply(event sessionlog.Event) {
	beginsTurn := h.Turns.Add(event)
	switch event.Kind {
	case sessionlog.KindSession:
		h.Started = event.At()
		if event.Settings != nil {
			h.Settings = *event.Settings
			h.FirstMode = event.Settings.Mode
			if h.FirstMode == string(policy.Plan) {
				h.FirstMode = string(policy.Default)
			}
			h.toldMode = h.FirstMode
		}
	case sessionlog.KindSettings:
		if event.Settings != nil {
			h.Settings = *event.Settings
		}
	case sessionlog.KindMessage, sessionlog.KindNote:
		h.dequeue(event.Queued)
		if event.Message != nil {
			h.add(event, beginsTurn)
		}
	case sessionlog.KindQueued:
		h.dequeue(event.Queued)
		if event.Message != nil {
			h.queued = append(h.queued, Request{Message: *event.Message, Typed: event.Typed, Queued: event.Queued})
		}
	case sessionlog.KindTask:
		if event.Task != nil {
			h.setTask(*event.Task)
		}
	case sessionlog.KindCompaction:
		if event.Compaction != nil && len(event.Compaction.Context) > 0 {
			h.replace(*event.Compaction)
		}
	case sessionlog.KindCheckpoint:
		if event.Checkpoint != nil {
			h.addSpan(*event.Checkpoint)
		}
	case sessionlog.KindRewind:
		if event.Rewind != nil {
			h.rewind(event.Rewind.Kept)
		}
	case sessionlog.KindPlan:
		h.Plan = event.Plan
	case sessionlog.KindState:
		h.State = event.State
		if h.State == sessionlog.Refused {
			kept := h.before.messages
			h.Messages = h.Messages[:kept:kept]
			h.Tokens = h.before.tokens
			h.toldMode = h.before.toldMode
			h.requests = nil
		}
	}
}

func (h *History) dequeue(id string) {
	h.queued = slices.DeleteFunc(slices.Clone(h.queued), func(r Request) bool { return r.Queued == id })
}

func (h *History) setTask(task sessionlog.Task) {
	h.Tasks = slices.Clone(h.Tasks) // a reader may hold the old list
	if i := slices.IndexFunc(h.Tasks, func(t sessionlog.Task) bool { return t.ID == task.ID }); i >= 0 {
		h.Tasks[i] = task
	} else {
		h.Tasks = append(h.Tasks, task)
	}
}

func (h *History) replace(c sessionlog.Compaction) {
	h.compactions++
	h.Messages = slices.Clip(c.Context)
	h.Tokens = c.After
	h.toldMode = h.FirstMode
	h.requests = slices.DeleteFunc(slices.Clone(c.Requests), func(i int) bool { return i < 0 || i >= len(c.Context) })
	h.before.messages = len(h.Messages)
	h.before.toldMode = h.toldMode
	if len(h.requests) > 0 {
		h.before.messages = h.requests[0]
	}
	h.before.tokens = conversation.Tokens(h.Messages[:h.before.messages]...)
}

func (h *History) add(event sessionlog.Event, beginsTurn bool) {
	message := *event.Message
	if event.Kind == sessionlog.KindNote && event.Settings != nil {
		h.toldMode = event.Settings.Mode
	}
	if event.Kind == sessionlog.KindMessage && message.Role == conversation.RoleUser {
		if beginsTurn {
			h.mark(event)
			h.before.messages = len(h.Messages)
			h.before.tokens = h.Tokens
			h.before.toldMode = h.toldMode
			h.requests = nil
		}
		h.requests = append(h.requests, len(h.Messages))
		if h.Title == "" {
			h.Title = event.Title()
		}
	}
	for _, call := range message.Calls() {
		h.callIDs[call.ID] = true
	}
	h.Messages = append(h.Messages, message)
	h.Tokens = h.Tokens + conversation.Tokens(message)
	if event.Usage != nil && event.Usage.Input > 0 {
		h.Tokens = event.Usage.Input + event.Usage.Output
	}
}
