package acp

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/diag"
	"termlings/lib/sys/libexec"
)

// Handlers are how a client takes what an agent sends.
type Handlers struct {
	// Update is called in order, and for a turn or a replay before the call
	// that caused it returns. It must not call the agent. News of a new session
	// may come before [Client.NewSession] has returned its id.
	Update func(Notification)
	// Permission may take its time. Its context ends when the question is
	// void, and its answer is then ignored.
	Permission func(context.Context, PermissionRequest) PermissionResponse
	// Log takes the lines that a started agent writes to standard error.
	Log func(line string)
	// Detailed asks for the updates of child sessions and of compaction too.
	Detailed bool
}

// A Client is a connection to an agent. Several goroutines may use it at once.
type Client struct {
	// Agent is what the agent said about itself.
	Agent InitializeResponse

	conn     *jsonrpc.Conn
	handlers Handlers
	process  *process // nil unless the client started the agent
	done     chan struct{}

	mu    sync.Mutex
	turns map[string]*turn // by session
}

// A turn is the prompts of a session that are open and not cancelled.
type turn struct {
	ctx     context.Context
	cancel  context.CancelFunc
	prompts int
}

// connect greets the agent at the other end of a transport.
func connect(ctx context.Context, transport jsonrpc.Transport, handlers Handlers) (*Client, error) {
	c := newClient(transport, handlers)
	return c, c.initialize(ctx)
}

func newClient(transport jsonrpc.Transport, handlers Handlers) *Client {
	c := &Client{handlers: handlers, done: make(chan struct{}), turns: map[string]*turn{}}
	c.conn = jsonrpc.New(transport, jsonrpc.Options{Handle: c.handle, Abandon: Abandon})
	go func() {
		defer close(c.done)
		defer diag.Crash()
		c.conn.Serve(context.Background())
	}()
	return c
}

func (c *Client) initialize(ctx context.Context) error {
	version := Version
	request := InitializeRequest{Version: &version, Client: Implementation{Name: "termlings", Version: libexec.Version()}}
	request.Capabilities.Session.Notices = &Empty{}
	if c.handlers.Detailed {
		request.Capabilities.Subagents, request.Capabilities.Session.Compaction = &Empty{}, &Empty{}
	}
	if err := c.Call(ctx, MethodInitialize, request, &c.Agent); err != nil {
		return err
	}
	if c.Agent.Version != Version {
		return fmt.Errorf("the agent speaks version %d of ACP, not %d", c.Agent.Version, Version)
	}
	return nil
}

// Done is closed when the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.done }

// Failure says how the connection ended, once it has.
func (c *Client) Failure() error { return c.explain(jsonrpc.ErrClosed) }

// Call makes any request. If the agent has ended, the error says how.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	return c.explain(c.conn.Call(ctx, method, params, result))
}

func (c *Client) explain(err error) error {
	if errors.Is(err, jsonrpc.ErrClosed) && c.process != nil {
		return c.process.failure()
	}
	return err
}

// NewSession starts a session.
func (c *Client) NewSession(ctx context.Context, request SessionRequest) (response SessionResponse, err error) {
	err = c.Call(ctx, MethodNew, request, &response)
	return response, err
}

// Latest returns the id of the session in dir that was last used, or "". One
// without a title is passed over, as nothing has been said in it.
func (c *Client) Latest(ctx context.Context, dir string) (string, error) {
	if c.Agent.Capabilities.Session.List == nil {
		return "", diag.Hint(errors.New("this agent does not list its sessions"), "name one with -session")
	}
	var page ListResponse
	err := c.Call(ctx, MethodList, ListRequest{Dir: dir}, &page)
	var latest SessionInfo
	for _, s := range page.Sessions {
		if s.Title != "" && (latest.SessionID == "" || s.UpdatedAt > latest.UpdatedAt) {
			latest = s
		}
	}
	return latest.SessionID, err
}

// Prompt runs a turn. When ctx ends, it cancels the turn and still waits for the
// agent's last updates and answer.
func (c *Client) Prompt(ctx context.Context, sessionID string, prompt ...Content) (response PromptResponse, err error) {
	if ctx.Err() != nil {
		return PromptResponse{StopReason: StopCancelled}, nil
	}
	return c.Send(PromptRequest{SessionID: sessionID, Prompt: prompt})(ctx)
}

// Send is the first half of [Client.Prompt], for a caller that minds the order of
// its prompts. It returns the second half, which must be called.
func (c *Client) Send(request PromptRequest) func(context.Context) (PromptResponse, error) {
	sessionID := request.SessionID
	leave := c.enter(sessionID)
	call := c.conn.Send(MethodPrompt, request)
	return func(ctx context.Context) (response PromptResponse, err error) {
		defer leave()
		defer context.AfterFunc(ctx, func() { c.Cancel(sessionID) })() // only now, so that it cannot overtake the prompt
		err = c.explain(call.Wait(context.WithoutCancel(ctx), &response))
		return response, err
	}
}

func (c *Client) enter(sessionID string) (leave func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.turns[sessionID]
	if t == nil || t.ctx.Err() != nil {
		t = new(turn)
		t.ctx, t.cancel = context.WithCancel(context.Background())
		c.turns[sessionID] = t
	}
	t.prompts++
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		t.prompts--
		if t.prompts == 0 {
			t.cancel()
		}
	}
}

// Cancel asks the agent to end the session's turn, and voids its open questions.
func (c *Client) Cancel(sessionID string) error {
	err := c.conn.Notify(MethodCancel, SessionRef{sessionID})
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.turns[sessionID]; t != nil {
		t.cancel()
	}
	return err
}

func (c *Client) handle(ctx context.Context, r *jsonrpc.Request) (any, error) {
	switch r.Method {
	case MethodUpdate:
		var n Notification
		if r.Decode(&n) == nil {
			c.handlers.Update(n)
		}
		return nil, nil
	case MethodPermission:
		var request PermissionRequest
		if err := r.Decode(&request); err != nil {
			return nil, err
		}
		r.Detach()
		return c.ask(ctx, request), nil
	case MethodCancelRequest:
		return nil, CancelRequest(r)
	}
	return nil, r.Unknown()
}

func (c *Client) ask(ctx context.Context, request PermissionRequest) PermissionResponse {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.mu.Lock()
	t := c.turns[request.SessionID]
	c.mu.Unlock()
	if t != nil {
		defer context.AfterFunc(t.ctx, cancel)()
	}
	response := c.handlers.Permission(ctx, request)
	if ctx.Err() == nil {
		return response
	}
	return request.Answer("")
}
