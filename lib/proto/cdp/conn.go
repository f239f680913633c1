package cdp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// maxMessage bounds one message from the browser, a screenshot included.
const maxMessage = 256 << 20

// Why a call can get no answer.
var (
	ErrEnded   = errors.New("the browser has ended")
	ErrCrashed = errors.New("the tab has crashed")
	ErrClosed  = errors.New("the tab was closed")
)

// An Error is the browser's refusal of a call.
type Error struct {
	Method  string `json:"-"`
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Method + ": " + e.Message }

// An Event is something that the browser reports unasked.
type Event struct {
	SessionID string          `json:"sessionId"` // "" for the browser itself
	Method    string          `json:"method"`
	Params    json.RawMessage `json:"params"`
}

type message struct {
	Event
	ID     int             `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *Error          `json:"error"`
}

type answer struct {
	result json.RawMessage
	err    error
}

type pending struct {
	session, method string
	answer          chan answer
}

// A Browser is a running browser, and the session that addresses it as a whole.
// Its methods may be called from several goroutines.
type Browser struct {
	Session
	pipe   io.ReadWriter // takes each write whole, without waiting
	end    func(patience time.Duration)
	done   chan struct{}
	lastID atomic.Int64

	mu        sync.Mutex
	pending   map[int]pending
	listeners []func(Event)
	err       error
}

func connect(pipe io.ReadWriter) *Browser {
	b := &Browser{pipe: pipe, done: make(chan struct{}), pending: map[int]pending{}}
	b.browser = b
	go b.read()
	return b
}

// Done is closed once the browser can no longer be reached.
func (b *Browser) Done() <-chan struct{} { return b.done }

// Err is nil until then, and afterwards wraps [ErrEnded].
func (b *Browser) Err() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}

// Listen gives handle every later event of every session. Events and answers are
// delivered one at a time, in the order sent, so handle must not wait, and must
// leave calls to another goroutine.
func (b *Browser) Listen(handle func(Event)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.listeners = append(b.listeners, handle)
}

func splitAtNUL(data []byte, _ bool) (int, []byte, error) {
	if end := bytes.IndexByte(data, 0); end >= 0 {
		return end + 1, data[:end], nil
	}
	return 0, nil, nil
}

func (b *Browser) read() {
	scanner := bufio.NewScanner(b.pipe)
	scanner.Buffer(make([]byte, 64<<10), maxMessage)
	scanner.Split(splitAtNUL)
	for scanner.Scan() {
		var m message
		err := json.Unmarshal(scanner.Bytes(), &m)
		switch {
		case err != nil: // its caller's deadline will pass
		case m.ID != 0:
			b.answer(m)
		default:
			b.announce(m.Event)
		}
	}
	err := ErrEnded
	if scanner.Err() != nil {
		err = fmt.Errorf("%w: %w", ErrEnded, scanner.Err())
	}
	b.mu.Lock()
	b.err = err
	b.mu.Unlock()
	close(b.done)
}

func (b *Browser) answer(m message) {
	b.mu.Lock()
	call, waiting := b.pending[m.ID]
	delete(b.pending, m.ID)
	b.mu.Unlock()
	const noSuchSession = -32001
	switch {
	case !waiting:
	case m.Error == nil:
		call.answer <- answer{result: m.Result}
	case m.Error.Code == noSuchSession:
		call.answer <- answer{err: ErrClosed}
	case m.Error.Message == "Target crashed":
		call.answer <- answer{err: ErrCrashed}
	default:
		m.Error.Method = call.method
		call.answer <- answer{err: m.Error}
	}
}

func (b *Browser) announce(event Event) {
	b.mu.Lock()
	listeners := b.listeners
	b.mu.Unlock()
	for _, handle := range listeners {
		handle(event)
	}
	session, err := event.loss()
	if err == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, call := range b.pending {
		if call.session == session {
			delete(b.pending, id)
			call.answer <- answer{err: err}
		}
	}
}

// loss returns the session that the event says will not answer, if any, and why.
func (e Event) loss() (session string, why error) {
	switch e.Method {
	case "Inspector.targetCrashed":
		return e.SessionID, ErrCrashed
	case "Target.detachedFromTarget":
		var detached struct{ SessionID string }
		if json.Unmarshal(e.Params, &detached) == nil {
			return detached.SessionID, ErrClosed
		}
	}
	return "", nil
}
