package loop

import (
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/ids"
)

// A Request is a message from the user.
type Request struct {
	Message conversation.Message
	Typed   string // what the user wrote, if Message is something else
	Queued  string // its id in the log, if it had to wait
}

func (r Request) event() sessionlog.Event {
	event := messageEvent(r.Message)
	event.Queued = r.Queued
	event.Typed = r.Typed
	return event
}

// An Inbox holds what the user says while a turn runs.
type Inbox interface {
	// Take hands over what has come, in order. The turn then answers it.
	Take() []Request
	// Waiting is closed once Take has something.
	Waiting() <-chan struct{}
}

type noInbox struct{}

func (noInbox) Take() []Request          { return nil }
func (noInbox) Waiting() <-chan struct{} { return nil }

// Queue logs a message that has to wait. After a crash, it joins the conversation.
func (s *Session) Queue(request Request) (Request, error) {
	request.Queued = ids.Hex(8)
	event := request.event()
	event.Kind = sessionlog.KindQueued
	return request, s.Store(event)
}

// Withdraw undoes [Session.Queue], for a request whose sender is told that it failed.
func (s *Session) Withdraw(request Request) error {
	if request.Queued == "" {
		return nil
	}
	return s.Store(sessionlog.Event{Kind: sessionlog.KindQueued, Queued: request.Queued})
}
