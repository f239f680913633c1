package cdp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// patience bounds a wait whose context has no deadline.
const patience = 30 * time.Second

// Params are the parameters of a call, for which a struct will also do.
type Params map[string]any

// A Session addresses the browser, or one of its pages or frames.
type Session struct {
	browser *Browser
	// ID is the SessionID of its events.
	ID string
}

// SessionOf returns the session with an id that an event has named.
func (b *Browser) SessionOf(id string) Session { return Session{b, id} }

// NewPage opens a blank page, with the events of the Page domain enabled.
func (b *Browser) NewPage(ctx context.Context) (Session, error) {
	var opened struct{ TargetID, SessionID string }
	if err := b.Call(ctx, "Target.createTarget", Params{"url": "about:blank"}, &opened); err != nil {
		return Session{}, err
	}
	if err := b.Call(ctx, "Target.attachToTarget", Params{"targetId": opened.TargetID, "flatten": true}, &opened); err != nil {
		return Session{}, err
	}
	page := b.SessionOf(opened.SessionID)
	return page, page.Call(ctx, "Page.enable", nil, nil)
}

func bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if _, has := ctx.Deadline(); has {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, patience)
}

// interrupted is the error of a wait that ctx has ended.
func interrupted(ctx context.Context, awaited string) error {
	if cause := context.Cause(ctx); cause != context.DeadlineExceeded {
		return cause
	}
	return fmt.Errorf("the browser gave no answer in time (%s): %w", awaited, context.DeadlineExceeded)
}

// Call calls a method and decodes its answer into result, with encoding/json.
// Both params and result may be nil. It waits until ctx ends, and then returns
// its cause, or for 30 seconds if ctx has no deadline.
func (s Session) Call(ctx context.Context, method string, params, result any) error {
	ctx, cancel := bounded(ctx)
	defer cancel()
	if ctx.Err() != nil {
		return interrupted(ctx, method)
	}
	b, call := s.browser, pending{s.ID, method, make(chan answer, 1)}
	id := int(b.lastID.Add(1))
	b.mu.Lock()
	b.pending[id] = call
	b.mu.Unlock()
	defer func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.pending, id)
	}()
	if err := s.write(id, method, params); err != nil {
		return err
	}
	return b.await(ctx, method, call.answer, result)
}

// Send calls a method whose answer does not matter. It returns at once, so a
// listener may use it, and the browser gets it before any later call.
func (s Session) Send(method string, params Params) {
	s.write(int(s.browser.lastID.Add(1)), method, params)
}

func (s Session) write(id int, method string, params any) error {
	if given, is := params.(Params); is && given == nil {
		params = nil
	}
	request, err := json.Marshal(struct {
		ID        int    `json:"id"`
		SessionID string `json:"sessionId,omitempty"`
		Method    string `json:"method"`
		Params    any    `json:"params,omitempty"`
	}{id, s.ID, method, params})
	if err != nil {
		return err
	}
	if _, err := s.browser.pipe.Write(append(request, 0)); err != nil {
		return ErrEnded
	}
	return nil
}

func (b *Browser) await(ctx context.Context, method string, answers <-chan answer, result any) error {
	var got answer
	select {
	case got = <-answers:
	case <-ctx.Done():
		return interrupted(ctx, method)
	case <-b.done:
		if len(answers) == 0 {
			return b.Err()
		}
		got = <-answers
	}
	if got.err != nil || result == nil {
		return got.err
	}
	if err := json.Unmarshal(got.result, result); err != nil {
		return fmt.Errorf("read %s: %w", method, err)
	}
	return nil
}

// Evaluate runs a JavaScript expression in a page, waits for it if it is a
// promise, and decodes its value into result. An exception is an error.
func (s Session) Evaluate(ctx context.Context, expression string, result any) error {
	var outcome struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails *struct {
			Text      string
			Exception struct{ Description string }
		}
	}
	if err := s.Call(ctx, "Runtime.evaluate", Params{"expression": expression, "awaitPromise": true, "returnByValue": true}, &outcome); err != nil {
		return err
	}
	if thrown := outcome.ExceptionDetails; thrown != nil {
		return errors.New(cmp.Or(thrown.Exception.Description, thrown.Text))
	}
	if result == nil || outcome.Result.Value == nil {
		return nil
	}
	return json.Unmarshal(outcome.Result.Value, result)
}
