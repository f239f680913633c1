// Package server serves agents over the Agent Client Protocol.
package server

import (
	"context"
	"sync"

	"termlings/cmd/acp/internal/agent"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/libexec"
)

// Options are what a server asks of its client.
type Options struct {
	Root string // if set, sessions work only at or below this physical path
	Auth Auth
}

type server struct {
	Options
	runtime *agent.Runtime
	conn    *jsonrpc.Conn

	// These are touched only by handlers that have not detached.
	initialized   bool
	authenticated bool
	client        acp.ClientCapabilities
	// isOurs is false for an editor, which may ask for any session that it has seen.
	isOurs bool

	mu       sync.Mutex
	sessions map[string]*session
}

// Serve answers a client until its input ends or ctx is done, and then closes
// every session.
func Serve(ctx context.Context, transport jsonrpc.Transport, runtime *agent.Runtime, options Options) error {
	s := &server{Options: options, runtime: runtime, sessions: map[string]*session{}}
	s.conn = jsonrpc.New(transport, jsonrpc.Options{Handle: s.handle, Abandon: acp.Abandon})
	err := s.conn.Serve(ctx)
	var closing sync.WaitGroup
	for _, open := range s.sessions {
		closing.Go(func() {
			open.agent.Close()
			if s.isOurs && open.isBlank() {
				open.agent.Log.Session.Delete()
			}
		})
	}
	closing.Wait()
	return err
}

type handler func(context.Context, *jsonrpc.Request) (any, error)

// takes makes a handler of a function of a method's parameters.
func takes[Params any](serve func(context.Context, *jsonrpc.Request, Params) (any, error)) handler {
	return func(ctx context.Context, r *jsonrpc.Request) (any, error) {
		var params Params
		if err := r.Decode(&params); err != nil {
			return nil, err
		}
		return serve(ctx, r, params)
	}
}

func (s *server) handle(ctx context.Context, r *jsonrpc.Request) (any, error) {
	serve := s.sessionMethod(r.Method)
	switch {
	case r.Method == acp.MethodCancelRequest:
		return acp.Empty{}, acp.CancelRequest(r)
	case r.ID == nil && r.Method != acp.MethodCancel:
		return nil, nil
	case r.Method == acp.MethodInitialize:
		return takes(s.initialize)(ctx, r)
	case serve == nil && r.Method != acp.MethodAuthenticate && (r.Method != acp.MethodLogout || !s.Auth.required()):
		return nil, r.Unknown()
	case !s.initialized:
		return nil, jsonrpc.Errorf(jsonrpc.CodeInvalidRequest, "send initialize first")
	case r.Method == acp.MethodAuthenticate:
		return takes(s.authenticate)(ctx, r)
	case r.Method == acp.MethodLogout:
		s.authenticated = false
		return acp.Empty{}, nil
	case s.Auth.required() && !s.authenticated && r.Method != acp.MethodCancel:
		return nil, jsonrpc.Errorf(acp.CodeAuthRequired, "authentication is required, with the method %q", s.Auth.MethodID)
	}
	return serve(ctx, r)
}

func (s *server) sessionMethod(method string) handler {
	switch method {
	case acp.MethodNew:
		return takes(s.newSession)
	case acp.MethodLoad, acp.MethodResume:
		return takes(s.loadSession)
	case acp.MethodList:
		return takes(s.listSessions)
	case acp.MethodClose, acp.MethodDelete:
		return takes(s.endSession)
	case acp.MethodPrompt:
		return takes(s.prompt)
	case acp.MethodCancel:
		return takes(s.cancel)
	case acp.MethodSetMode:
		return takes(s.setMode)
	case acp.MethodSetOption:
		return takes(s.setOption)
	case acp.MethodModels:
		return takes(listEndpoint)
	case acp.MethodMessages:
		return takes(s.listMessages)
	case acp.MethodSandbox:
		return takes(s.nameSandbox)
	}
	return nil
}

func badParams(format string, args ...any) error {
	return jsonrpc.Errorf(jsonrpc.CodeInvalidParams, format, args...)
}

func (s *server) initialize(_ context.Context, _ *jsonrpc.Request, params acp.InitializeRequest) (any, error) {
	if params.Version == nil {
		return nil, badParams("protocolVersion is missing")
	}
	s.initialized, s.client = true, params.Capabilities
	s.isOurs = params.Client.Name == "termlings"
	yes := &acp.Empty{}
	response := acp.InitializeResponse{
		Version: acp.Version,
		Agent:   acp.Implementation{Name: "termlings", Title: "termlings", Version: libexec.Version()},
		Capabilities: acp.AgentCapabilities{
			Load:    true,
			MCP:     acp.MCPCapabilities{HTTP: true, SSE: true},
			Prompt:  acp.PromptCapabilities{Image: true, EmbeddedContext: true},
			Session: acp.SessionCapabilities{List: yes, Resume: yes, Close: yes, Delete: yes, AdditionalDirectories: yes, SystemPrompt: yes},
		},
	}
	if s.Auth.required() {
		response.AuthMethods = []acp.AuthMethod{s.Auth.method()}
		response.Capabilities.Auth.Logout = yes
	}
	return response, nil
}
