package jsonrpc

import (
	"context"
	"encoding/json"
	"sync"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

// A Request is a request or notification from the peer.
type Request struct {
	Conn   *Conn
	ID     json.RawMessage // as the peer wrote it; nil for a notification
	Method string
	Params json.RawMessage

	cancel   context.CancelFunc
	detach   sync.Once
	detached chan struct{}
	after    func()
}

type requestKey struct{}

// Decode fills v from the parameters. Its error has the code for bad ones.
func (r *Request) Decode(v any) error {
	if r.Params == nil {
		return nil
	}
	if err := jsonx.Unmarshal(r.Params, v); err != nil {
		return Errorf(CodeInvalidParams, "bad parameters of %s: %v", r.Method, err)
	}
	return nil
}

// Unknown returns the error for a method that is not served.
func (r *Request) Unknown() error { return Errorf(CodeNoMethod, "no method %q", r.Method) }

// Detach lets later messages be handled while this handler goes on.
func (r *Request) Detach() { r.detach.Do(func() { close(r.detached) }) }

// After has f called once the answer is written.
func (r *Request) After(f func()) { r.after = f }

// Cancel ends the context of the handler of the peer's request with that id.
func (c *Conn) Cancel(id json.RawMessage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.serving[string(id)]; r != nil {
		r.cancel()
	}
}

func (c *Conn) accept(ctx context.Context, m message) (context.Context, *Request) {
	r := &Request{Conn: c, ID: m.ID, Method: m.Method, Params: m.Params, detached: make(chan struct{})}
	ctx, r.cancel = context.WithCancel(context.WithValue(ctx, requestKey{}, r))
	if r.ID != nil {
		c.mu.Lock()
		c.serving[string(r.ID)] = r
		c.mu.Unlock()
	}
	return ctx, r
}

func (r *Request) serve(ctx context.Context) {
	defer r.Detach()
	defer r.cancel()
	defer diag.Crash()
	c := r.Conn
	result, err := c.options.Handle(ctx, r)
	if r.ID != nil {
		c.mu.Lock()
		if c.serving[string(r.ID)] == r {
			delete(c.serving, string(r.ID))
		}
		c.mu.Unlock()
		c.respond(r.ID, result, err)
	}
	if r.after != nil {
		r.after()
	}
}
