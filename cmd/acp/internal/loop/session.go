// Package loop runs turns: it asks the model, runs the calls, and asks again.
// It knows no protocol. What happens goes to the session's log, and then to one
// function as typed events.
package loop

import (
	"context"
	"sync"

	"termlings/cmd/acp/internal/policy"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
)

// An Event is one of the types below. Only [Logged] outlasts the process.
type Event interface{ event() }

type (
	// Logged is an event that is on disk.
	Logged struct{ sessionlog.Event }
	// Delta is a piece of a reply. Those of one attempt share a MessageID.
	Delta struct{ MessageID, Text, Reasoning string }
	// CallBegan precedes everything else about a call.
	CallBegan struct{ Call }
	// CallRunning says that a call was allowed, and later how it is getting on.
	CallRunning struct {
		ID string
		tools.Progress
	}
	// Compacting says that a summary is being made, and with Err that it was not.
	Compacting struct{ Err error }
	// Notice is for the user alone.
	Notice struct {
		Text    string
		Warning bool
	}
)

func (Logged) event()      {}
func (Delta) event()       {}
func (CallBegan) event()   {}
func (CallRunning) event() {}
func (Compacting) event()  {}
func (Notice) event()      {}

// A Call is a tool call, and how to show it.
type Call struct {
	conversation.ToolCall
	View sessionlog.View
}

// A User is the other side of a session. Its methods are called from several
// goroutines.
type User interface {
	Show(Event)
	// Approve is a [policy.Ask] about a call.
	Approve(ctx context.Context, call Call, question policy.Question) (policy.Answer, error)
}

// A Session is an open log and the conversation in it. It runs one turn at a time.
type Session struct {
	log  *sessionlog.Writer
	gate *policy.Gate
	user User

	mu      sync.Mutex
	history History
}

// Open reads a session's log, gives ledger what the model has read, and closes
// a turn that a crash left open.
func Open(log *sessionlog.Writer, gate *policy.Gate, ledger *tools.Ledger, user User) (*Session, error) {
	s := &Session{log: log, gate: gate, user: user, history: History{callIDs: map[string]bool{}}}
	for event, err := range log.Events() {
		if err != nil {
			return nil, err
		}
		s.history.apply(event)
		if event.Rewind != nil {
			ledger.Forget()
		}
		if event.Seen != nil {
			ledger.Restore(*event.Seen)
		}
	}
	var repairs []sessionlog.Event
	for _, call := range conversation.Unanswered(s.history.Messages) {
		repairs = append(repairs, resultEvent(conversation.Interrupted(call)))
	}
	for _, request := range s.history.queued {
		repairs = append(repairs, request.event())
	}
	if s.history.Running() {
		repairs = append(repairs, stateEvent(sessionlog.Interrupted))
	}
	return s, s.Store(repairs...)
}

// History returns how the session stands. The caller must not change it.
func (s *Session) History() History {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.history
}

// Record logs events, and then shows them.
func (s *Session) Record(events ...sessionlog.Event) error {
	if err := s.Store(events...); err != nil {
		return err
	}
	for _, event := range events {
		s.user.Show(Logged{event})
	}
	return nil
}

// Store logs events, and shows nothing.
func (s *Session) Store(events ...sessionlog.Event) error {
	if len(events) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.log.Append(events...); err != nil {
		return err
	}
	for _, event := range events {
		s.history.apply(event)
	}
	return nil
}

func stateEvent(state sessionlog.State) sessionlog.Event {
	return sessionlog.Event{Kind: sessionlog.KindState, State: state}
}

func messageEvent(message conversation.Message) sessionlog.Event {
	return sessionlog.Event{Kind: sessionlog.KindMessage, Message: &message}
}

func resultEvent(result conversation.ToolResult) sessionlog.Event {
	return messageEvent(conversation.Message{Role: conversation.RoleTool, Parts: []conversation.Part{{Result: &result}}})
}
