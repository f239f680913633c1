package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"termlings/lib/proto/httpretry"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/proto/sse"
	"termlings/lib/sys/jsonx"
)

// A poster is the link over streamable HTTP, where each request has an exchange
// of its own.
type poster struct {
	web
	client   *Client
	life     context.Context
	end      context.CancelFunc
	lastID   atomic.Int64
	farewell sync.WaitGroup // cancellations on their way

	// These are set during the handshake of a legacy server.
	sessionID, version string
}

// errSessionLost is for a request that the server has not acted on.
var errSessionLost = errors.New("it has forgotten the session")

// lastWords bounds the requests whose answer nobody needs.
const lastWords = 2 * time.Second

type envelope struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *jsonrpc.Error  `json:"error,omitempty"`
}

func (c *Client) newPoster() *poster {
	p := &poster{web: c.newWeb(), client: c}
	p.life, p.end = context.WithCancel(context.Background())
	return p
}

func (p *poster) header(more http.Header) http.Header {
	header := http.Header{}
	if p.sessionID != "" {
		header.Set("Mcp-Session-Id", p.sessionID)
	}
	if p.version != "" {
		header.Set("Mcp-Protocol-Version", p.version)
	}
	maps.Copy(header, more)
	return header
}

func (p *poster) post(ctx context.Context, message envelope, params any, more http.Header, read func(*http.Response) error) (err error) {
	message.JSONRPC = "2.0"
	if params != nil {
		if message.Params, err = jsonx.Marshal(params); err != nil {
			return err
		}
	}
	body, err := jsonx.Marshal(message)
	if err != nil {
		return err
	}
	return p.do(ctx, http.MethodPost, p.url, p.header(more), body, read)
}

// An exchange is the wait for one answer, which may take several connections.
type exchange struct {
	id     json.RawMessage // nil on the stream that belongs to no request
	answer *envelope
	lastID string
	retry  time.Duration
}

func (p *poster) call(ctx context.Context, method string, params any, header http.Header, result any) error {
	x := &exchange{id: strconv.AppendInt(nil, p.lastID.Add(1), 10)}
	err := p.post(ctx, envelope{ID: x.id, Method: method}, params, header, func(response *http.Response) error {
		if method == "initialize" {
			p.sessionID = response.Header.Get("Mcp-Session-Id")
		}
		return p.read(ctx, x, response)
	})
	if x.answer == nil && x.lastID != "" && header == nil {
		err = p.follow(ctx, x, func() {})
	} else if err != nil {
		err = p.refusal(err)
	}
	switch {
	case x.answer != nil && x.answer.Error != nil:
		return x.answer.Error
	case x.answer != nil:
		if err := jsonx.Unmarshal(x.answer.Result, result); err != nil {
			return fmt.Errorf("the answer to %s is malformed: %w", method, err)
		}
		return nil
	case ctx.Err() != nil && p.version != "": // for a legacy server, hanging up is not cancelling
		p.farewell.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), lastWords)
			defer cancel()
			p.post(ctx, envelope{Method: methodCancelled}, cancellation{x.id}, nil, ignoreBody)
		})
	}
	return cmp.Or(err, errors.New("it closed the connection without an answer"))
}

// A refused is a failed exchange whose body is a JSON-RPC error.
type refused struct {
	error
	rpc *jsonrpc.Error
}

func (r refused) Unwrap() []error { return []error{r.error, r.rpc} }

func (p *poster) refusal(err error) error {
	var failed *httpretry.Error
	if !errors.As(err, &failed) {
		return err
	}
	// The protocol says 404; the reference server says 400.
	if p.sessionID != "" && (failed.Status == http.StatusNotFound ||
		failed.Status == http.StatusBadRequest && strings.Contains(strings.ToLower(failed.Message), "session")) {
		p.end()
		return errSessionLost
	}
	var answer envelope
	if jsonx.Unmarshal(failed.Body, &answer) == nil && answer.Error != nil {
		return refused{err, answer.Error}
	}
	return err
}

// read takes messages from a response until the answer comes.
func (p *poster) read(ctx context.Context, x *exchange, response *http.Response) error {
	if !isEventStream(response) {
		body, err := io.ReadAll(io.LimitReader(response.Body, jsonrpc.MaxMessage+1))
		if err == nil && len(body) > jsonrpc.MaxMessage {
			return jsonrpc.ErrTooLong
		}
		p.take(ctx, x, body)
		if err == nil && x.answer == nil {
			return fmt.Errorf("its answer is not MCP: %s", cmp.Or(httpretry.Parse(body).Message, "it is empty"))
		}
		return err
	}
	reader := sse.NewReader(response.Body)
	reader.LastID, reader.Retry = x.lastID, x.retry
	for x.answer == nil {
		event, err := reader.Next()
		x.lastID, x.retry = reader.LastID, reader.Retry
		if err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		p.take(ctx, x, event.Data)
	}
	return nil
}

func (p *poster) take(ctx context.Context, x *exchange, data []byte) {
	var message envelope
	switch err := jsonx.Unmarshal(data, &message); {
	case err != nil:
	case message.Method != "":
		reply := envelope{ID: message.ID}
		result, err := p.client.answer(message.Method, message.Params)
		reply.Result = result
		if message.ID != nil && (err == nil || errors.As(err, &reply.Error)) {
			p.post(ctx, reply, nil, nil, ignoreBody) // a failure shows as a missing answer
		}
	case x.id != nil && (string(message.ID) == string(x.id) || message.Error != nil && string(message.ID) == "null"):
		x.answer = &message
	}
}

// follow reads a legacy server's stream with GET, from where it broke off, for
// as long as that brings something.
func (p *poster) follow(ctx context.Context, x *exchange, opened func()) (err error) {
	const mostInVain = 3
	for inVain, first := 0, x.id == nil; x.answer == nil && inVain < mostInVain; inVain, first = inVain+1, false {
		if !first {
			select {
			case <-time.After(cmp.Or(x.retry, time.Second)):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		from, header := x.lastID, p.header(nil)
		if from != "" {
			header.Set("Last-Event-Id", from)
		}
		err = p.do(ctx, http.MethodGet, p.url, header, nil, func(response *http.Response) error {
			opened()
			return p.read(ctx, x, response)
		})
		if status := httpretry.Status(err); status/100 == 4 || errors.Is(err, sse.ErrTooLong) {
			return err
		} else if x.lastID != from {
			inVain = -1
		}
	}
	return err
}

func (p *poster) ready(ctx context.Context, version string) error {
	if version == modern {
		return nil
	}
	p.version = version
	if err := p.post(ctx, envelope{Method: methodInitialized}, nil, nil, ignoreBody); err != nil {
		return err
	}
	// The stream for what the server has to say unasked. A form that is sent
	// before it is open would be lost.
	opening, opened := context.WithTimeout(ctx, lastWords)
	go func() {
		defer opened()
		p.follow(p.life, &exchange{}, opened)
	}()
	if p.client.options.AcceptDefaults {
		<-opening.Done()
	}
	return nil
}

func (p *poster) alive() bool { return p.life.Err() == nil }

func (p *poster) close() {
	p.farewell.Wait()
	known := p.alive() && p.sessionID != ""
	p.end()
	if known {
		ctx, cancel := context.WithTimeout(context.Background(), lastWords)
		defer cancel()
		p.do(ctx, http.MethodDelete, p.url, p.header(nil), nil, ignoreBody)
	}
}
