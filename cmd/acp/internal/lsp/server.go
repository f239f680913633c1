package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/proc"
	"termlings/lib/sys/text"
)

// A Server is a running language server.
type Server struct {
	project  Project
	language Language
	name     string
	service  *proc.Service
	conn     *jsonrpc.Conn
	ended    chan struct{}
	broken   error // why the connection ended
	encoding encoding

	documents map[string]*document
	stamps    map[string]stamp // of the project's files, at the last question
	version   int

	mu      sync.Mutex
	pulls   bool // it takes textDocument/diagnostic
	reports map[string]report
	news    chan struct{} // has a value after either of those has changed
}

// capabilities offers to watch files, which sync does in effect.
const capabilities = `{
	"general": {"positionEncodings": ["utf-16", "utf-8", "utf-32"]},
	"workspace": {"configuration": true, "workspaceFolders": true, "symbol": {}, "didChangeWatchedFiles": {"dynamicRegistration": true}},
	"textDocument": {
		"synchronization": {"didSave": true}, "definition": {"linkSupport": true}, "references": {},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
		"publishDiagnostics": {"versionSupport": true}, "diagnostic": {"dynamicRegistration": true}
	}
}`

type folder struct {
	URI  string `json:"uri"`
	Name string `json:"name"`
}

func start(ctx context.Context, project Project, language Language) (*Server, error) {
	argv, err := language.command(project.Root)
	if err != nil {
		return nil, err
	}
	s := &Server{
		project: project, language: language, name: filepath.Base(argv[0]), ended: make(chan struct{}),
		documents: map[string]*document{}, reports: map[string]report{}, news: make(chan struct{}, 1),
	}
	s.stamps = s.survey()
	env := append(slices.Clip(project.Env), "PWD="+project.Root)
	if s.service, err = proc.StartService(proc.Spec{Argv: slices.Concat(project.Confine, argv), Env: env, Dir: project.Root}); err != nil {
		return nil, fmt.Errorf("%s did not start: %w", s.name, err)
	}
	s.conn = jsonrpc.New(frames{bufio.NewReader(s.service), s.service}, jsonrpc.Options{Handle: s.handle, Abandon: abandon})
	go func() {
		defer close(s.ended)
		s.broken = s.conn.Serve(context.Background())
	}()
	if err := s.initialize(ctx); err != nil {
		s.service.Close(0)
		return nil, err
	}
	return s, nil
}

func abandon(conn *jsonrpc.Conn, id json.RawMessage) {
	conn.Notify("$/cancelRequest", struct {
		ID json.RawMessage `json:"id"`
	}{id})
}

func (s *Server) folders() []folder {
	return []folder{{uriOf(s.project.Root), filepath.Base(s.project.Root)}}
}

func (s *Server) initialize(ctx context.Context) error {
	offer := struct {
		// A server exits if it cannot see this process, as in a sandbox it cannot.
		ProcessID    *int            `json:"processId"`
		Root         string          `json:"rootUri"`
		Folders      []folder        `json:"workspaceFolders"`
		Capabilities json.RawMessage `json:"capabilities"`
		Options      json.RawMessage `json:"initializationOptions,omitempty"`
	}{nil, uriOf(s.project.Root), s.folders(), json.RawMessage(capabilities), json.RawMessage(s.language.options)}
	var answer struct {
		Capabilities struct {
			Encoding    encoding        `json:"positionEncoding"`
			Diagnostics json.RawMessage `json:"diagnosticProvider"`
		}
	}
	if err := s.call(ctx, "initialize", offer, &answer); err != nil {
		return err
	}
	s.encoding = answer.Capabilities.Encoding
	if offered := string(answer.Capabilities.Diagnostics); offered != "" && offered != "null" && offered != "false" {
		s.update(func() { s.pulls = true })
	}
	return s.conn.Notify("initialized", struct{}{})
}

// call asks again if the server gave up because it was still catching up.
func (s *Server) call(ctx context.Context, method string, params, result any) error {
	const contentModified, serverCancelled, mostAttempts = -32801, -32802, 5
	for attempt := 1; ; attempt++ {
		err := s.conn.Call(ctx, method, params, result)
		switch code := jsonrpc.CodeOf(err); {
		case err == nil:
			return nil
		case errors.Is(err, jsonrpc.ErrClosed):
			return s.failure()
		case code == jsonrpc.CodeNoMethod:
			return fmt.Errorf("%s does not offer %s; use search instead", s.name, method)
		case attempt == mostAttempts || code != contentModified && code != serverCancelled && code != jsonrpc.CodeCancelled:
			return fmt.Errorf("%s: %w", s.name, err)
		}
		time.Sleep(time.Duration(attempt) * 50 * time.Millisecond)
	}
}

func (s *Server) failure() error {
	<-s.ended
	if s.broken != nil {
		return fmt.Errorf("%s: %w", s.name, s.broken)
	}
	return fmt.Errorf("%s: %s", s.name, text.Cut(text.Line(s.service.Failure().Error()), 1000))
}

// handle answers what servers wait for. It grants no edit.
func (s *Server) handle(_ context.Context, r *jsonrpc.Request) (any, error) {
	var params struct {
		Items         []json.RawMessage
		Registrations []struct{ Method string }
	}
	r.Decode(&params)
	switch r.Method {
	case "textDocument/publishDiagnostics":
		s.takeReport(r)
	case "workspace/configuration":
		return make([]*struct{}, len(params.Items)), nil
	case "client/registerCapability":
		for _, registration := range params.Registrations {
			s.update(func() { s.pulls = s.pulls || registration.Method == methodPull })
		}
	case "workspace/applyEdit":
		return json.RawMessage(`{"applied":false}`), nil
	case "client/unregisterCapability", "window/workDoneProgress/create", "window/showMessageRequest", "workspace/diagnostic/refresh":
	default:
		return nil, r.Unknown()
	}
	return nil, nil
}

func (s *Server) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	select {
	case s.news <- struct{}{}:
	default:
	}
}

func (s *Server) alive() bool {
	select {
	case <-s.ended:
		return false
	default:
		return true
	}
}

func (s *Server) stop() {
	const patience = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.conn.Call(ctx, "shutdown", nil, nil)
	s.conn.Notify("exit", nil)
	s.service.Close(patience)
}
