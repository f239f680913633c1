// Package jsonrpc speaks JSON-RPC 2.0 with a peer that may send requests too.
//
// What arrives is acted on in order: a handler has the connection's attention
// until it returns, calls the peer, or calls [Request.Detach]. So a call returns
// only after the notifications sent before its answer have been handled.
// Reading goes on meanwhile: the peer's writes wait for a handler only once
// 64 MiB have piled up.
package jsonrpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

// ErrClosed is wrapped by the error of a call that the peer can no longer answer.
var ErrClosed = errors.New("the connection is closed")

// Options say how a connection treats its peer.
type Options struct {
	// Handle answers a request, or takes a notification, for which its results
	// are ignored. A nil result is sent as null, and an error that is no
	// [*Error] as an internal one.
	Handle func(context.Context, *Request) (any, error)
	// Abandon, if set, tells the peer that nobody waits for a call any more.
	Abandon func(c *Conn, id json.RawMessage)
}

// A Conn is a connection. Several goroutines may use it at once.
type Conn struct {
	transport Transport
	options   Options
	writing   sync.Mutex

	mu      sync.Mutex
	changed sync.Cond
	queue   []arrival
	backlog int   // the sum of its sizes
	ended   error // why nothing more will be queued
	drained bool
	lastID  int
	calls   map[string]chan message
	serving map[string]*Request
}

type arrival struct {
	message
	fault *Error
	size  int // roughly, in memory
}

const maxBacklog = 64 << 20

// New returns a connection, which [Conn.Serve] brings to life.
func New(transport Transport, options Options) *Conn {
	c := &Conn{transport: transport, options: options, calls: map[string]chan message{}, serving: map[string]*Request{}}
	c.changed.L = &c.mu
	return c
}

// Serve handles messages until the input ends, a write fails or ctx is done. It
// then fails the open calls, cancels the handlers and waits for them. The end
// of the input is no error.
func (c *Conn) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { c.end(io.EOF) })
	go c.read()
	var handlers sync.WaitGroup
	for {
		next, ok := c.next()
		if !ok {
			break
		}
		c.dispatch(ctx, next, &handlers)
	}
	cancel()
	c.mu.Lock()
	c.drained = true
	for id, call := range c.calls {
		close(call)
		delete(c.calls, id)
	}
	c.mu.Unlock()
	handlers.Wait()
	if c.ended == io.EOF {
		return nil
	}
	return c.ended
}

func (c *Conn) read() {
	defer diag.Crash()
	for {
		next := arrival{size: 512}
		switch data, err := c.transport.Read(); {
		case errors.Is(err, ErrTooLong):
			next.fault = WithCode(CodeInvalidRequest, err)
		case err != nil:
			c.end(err)
			return
		default:
			next.message, next.fault = parse(data)
			next.size += len(data)
		}
		c.mu.Lock()
		open := c.ended == nil
		if open {
			c.queue = append(c.queue, next)
			c.backlog = c.backlog + next.size
			c.changed.Broadcast()
		}
		for c.backlog > maxBacklog && c.ended == nil {
			c.changed.Wait()
		}
		c.mu.Unlock()
		if !open {
			return
		}
	}
}

func (c *Conn) end(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended == nil {
		c.ended = cause
	}
	c.changed.Broadcast()
}

func (c *Conn) next() (next arrival, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.queue) == 0 {
		if c.ended != nil {
			return next, false
		}
		c.changed.Wait()
	}
	next, c.queue[0] = c.queue[0], arrival{}
	c.queue, c.backlog = c.queue[1:], c.backlog-next.size
	c.changed.Broadcast()
	return next, true
}

func (c *Conn) dispatch(ctx context.Context, next arrival, handlers *sync.WaitGroup) {
	switch {
	case next.isResponse():
		if next.fault != nil {
			next.Error = next.fault
		}
		if call := c.forget(next.ID); call != nil {
			call <- next.message
		}
	case next.fault != nil:
		c.respond(next.ID, nil, next.fault)
	default:
		ctx, r := c.accept(ctx, next.message)
		handlers.Go(func() { r.serve(ctx) })
		<-r.detached
	}
}

func (c *Conn) forget(id json.RawMessage) chan message {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := c.calls[string(id)]
	delete(c.calls, string(id))
	return call
}

func (c *Conn) respond(id json.RawMessage, result any, err error) {
	null := json.RawMessage("null")
	if id == nil {
		id = null
	}
	if result == nil {
		result = null
	}
	if err == nil {
		err = c.send(outgoing{ID: id, Result: result})
	}
	if err != nil && !errors.Is(err, ErrClosed) {
		c.send(outgoing{ID: id, Error: asError(err)})
	}
}

func (c *Conn) send(m outgoing) error {
	m.Version = "2.0"
	data, err := jsonx.Marshal(m)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if err := c.transport.Write(data); err != nil {
		c.end(err)
		return fmt.Errorf("%w: %w", ErrClosed, err)
	}
	return nil
}

// Notify sends a notification.
func (c *Conn) Notify(method string, params any) error {
	return c.send(outgoing{Method: method, Params: params})
}
