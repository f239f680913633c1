package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/proc"
)

// A stream is a link on which all messages share one connection.
type stream struct {
	conn    *jsonrpc.Conn
	started atomic.Bool
	ended   chan struct{}
	broken  error // why it ended
	// stop ends the connection, and failure says why the server did.
	stop    func()
	failure func() error
}

const (
	methodInitialized = "notifications/initialized"
	methodCancelled   = "notifications/cancelled"
)

type cancellation struct {
	ID json.RawMessage `json:"requestId"`
}

func (c *Client) newStream(transport jsonrpc.Transport, stop func(), failure func() error) *stream {
	s := &stream{ended: make(chan struct{}), stop: stop, failure: failure}
	s.conn = jsonrpc.New(onlyMessages{transport}, jsonrpc.Options{
		Handle: func(_ context.Context, r *jsonrpc.Request) (any, error) { return c.answer(r.Method, r.Params) },
		Abandon: func(conn *jsonrpc.Conn, id json.RawMessage) {
			if s.started.Load() { // the handshake may not be cancelled
				conn.Notify(methodCancelled, cancellation{id})
			}
		},
	})
	go func() {
		defer close(s.ended)
		s.broken = s.conn.Serve(context.Background())
	}()
	return s
}

func (s *stream) call(ctx context.Context, method string, params any, _ http.Header, result any) error {
	err := s.conn.Call(ctx, method, params, result)
	if !errors.Is(err, jsonrpc.ErrClosed) {
		return err
	}
	<-s.ended
	if s.broken != nil {
		return s.broken
	}
	return s.failure()
}

func (s *stream) ready(_ context.Context, version string) error {
	s.started.Store(true)
	if version == modern {
		return nil
	}
	return s.conn.Notify(methodInitialized, nil)
}

func (s *stream) alive() bool {
	select {
	case <-s.ended:
		return false
	default:
		return true
	}
}

func (s *stream) close() { s.stop() }

// onlyMessages skips the banners and logs that some servers print among their
// messages. An answer to those could be logged in turn, without end.
type onlyMessages struct{ jsonrpc.Transport }

func (t onlyMessages) Read() ([]byte, error) {
	for {
		data, err := t.Transport.Read()
		if errors.Is(err, jsonrpc.ErrTooLong) { // final here, or its call would wait on
			return nil, errors.New(err.Error())
		}
		var envelope struct{ JSONRPC string }
		if err != nil || json.Unmarshal(data, &envelope) == nil && envelope.JSONRPC != "" {
			return data, err
		}
	}
}

func (c *Client) startCommand() (link, error) {
	spec := proc.Spec{Argv: append([]string{c.server.Command}, c.server.Args...), Dir: c.server.Workdir, Grace: time.Second}
	if !filepath.IsAbs(spec.Dir) {
		spec.Dir = filepath.Join(c.options.Dir, spec.Dir)
	}
	spec.Env = append(slices.Clip(c.options.Env), "PWD="+spec.Dir)
	for name, value := range c.server.Env {
		spec.Env = append(spec.Env, name+"="+value)
	}
	service, err := proc.StartService(spec)
	if errors.Is(err, fs.ErrNotExist) && strings.Contains(c.server.Command, " ") {
		return nil, diag.Hint(err, "command is the program alone; put its arguments in args")
	} else if err != nil {
		return nil, err
	}
	const patience = 500 * time.Millisecond
	return c.newStream(jsonrpc.Lines(service, service), func() { service.Close(patience) }, service.Failure), nil
}
