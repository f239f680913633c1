package jsonrpc

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"termlings/lib/sys/diag"
	"termlings/lib/sys/jsonx"
)

// Call sends a request and decodes its answer into result, unless that is nil.
// A failure that the peer reports wraps an [*Error].
func (c *Conn) Call(ctx context.Context, method string, params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.Send(method, params).Wait(ctx, result)
}

// A Pending is a request that has been sent.
type Pending struct {
	conn     *Conn
	method   string
	id       json.RawMessage
	answered chan message
	err      error
}

// Send is the first half of [Conn.Call], for a caller that minds the order of
// its messages. Any error comes from [Pending.Wait], which must be called.
func (c *Conn) Send(method string, params any) *Pending {
	p := &Pending{conn: c, method: method, answered: make(chan message, 1), err: ErrClosed}
	c.mu.Lock()
	if !c.drained {
		c.lastID++
		p.id = strconv.AppendInt(nil, int64(c.lastID), 10)
		c.calls[string(p.id)] = p.answered
	}
	c.mu.Unlock()
	if p.id != nil {
		p.err = c.send(outgoing{ID: p.id, Method: method, Params: params})
	}
	return p
}

// Wait is the second half of [Conn.Call].
func (p *Pending) Wait(ctx context.Context, result any) error {
	defer p.conn.forget(p.id)
	if p.err != nil {
		return p.err
	}
	if r, ok := ctx.Value(requestKey{}).(*Request); ok {
		r.Detach()
	}
	select {
	case answer, ok := <-p.answered:
		if !ok {
			return ErrClosed
		}
		return answer.decode(p.method, result)
	case <-ctx.Done():
		if abandon := p.conn.options.Abandon; abandon != nil {
			abandon(p.conn, p.id)
		}
		return ctx.Err()
	}
}

func (m *message) decode(method string, result any) error {
	if m.Error != nil {
		if cause, hint, ok := strings.Cut(m.Error.Message, hintMark); ok {
			m.Error.Message = cause
			return diag.Hint(m.Error, "%s", hint)
		}
		return m.Error
	}
	if result == nil {
		return nil
	}
	if err := jsonx.Unmarshal(m.Result, result); err != nil {
		return fmt.Errorf("the answer to %s is malformed: %w", method, err)
	}
	return nil
}
