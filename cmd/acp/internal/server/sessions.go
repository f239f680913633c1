package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"termlings/cmd/acp/internal/agent"
	"termlings/lib/model/sessionlog"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/jsonx"
)

// A session is an agent, and the client's view of it.
type session struct {
	id         string
	agent      *agent.Agent
	conn       *jsonrpc.Conn
	client     acp.ClientCapabilities
	line       line
	background background
	compaction string // the id of the latest
	// isUnnamed is set if it was made on this connection, with an id of our choosing.
	isUnnamed bool
}

// isBlank reports whether a new session has nothing to go back to, as after /status alone.
func (s *session) isBlank() bool {
	if _, hasCost := s.agent.Log.Cost(); !s.isUnnamed || hasCost {
		return false
	}
	events := 0
	for range s.agent.Log.Events() {
		if events++; events > 1 { // more than its heading
			return false
		}
	}
	return true
}

func notFound(id string, err error) error {
	failure := jsonrpc.WithCode(acp.CodeNotFound, err)
	failure.Data, _ = jsonx.Marshal(acp.SessionRef{SessionID: id})
	return failure
}

// session returns a session that is open.
func (s *server) session(id string) (*session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if open := s.sessions[id]; open != nil {
		return open, nil
	} else if id == "" {
		return nil, badParams("sessionId is missing")
	}
	return nil, notFound(id, fmt.Errorf("no session %q is open", id))
}

func (s *server) newSession(_ context.Context, r *jsonrpc.Request, params acp.SessionRequest) (any, error) {
	setup, err := s.setup(params)
	if err != nil {
		return nil, err
	}
	id, stored := params.Meta.Session, sessionlog.Session("")
	if id == "" {
		id = sessionlog.NewID()
	} else if stored, err = s.runtime.Store.Match(setup.Dir, id); err == nil {
		id = stored.ID()
	} else if !errors.Is(err, sessionlog.ErrNotFound) {
		return nil, err
	}
	open, err := s.open(id, stored, setup)
	if err != nil {
		return nil, err
	}
	open.isUnnamed = params.Meta.Session == ""
	r.After(open.welcome)
	response := open.describe()
	response.SessionID, response.Meta.Resumed = id, stored != ""
	return response, nil
}

func (s *server) loadSession(_ context.Context, r *jsonrpc.Request, params acp.SessionRequest) (any, error) {
	setup, err := s.setup(params)
	if err != nil {
		return nil, err
	} else if params.SessionID == "" {
		return nil, badParams("sessionId is missing")
	}
	stored, err := s.runtime.Store.Find(setup.Dir, params.SessionID)
	if err != nil {
		return nil, notFound(params.SessionID, err)
	}
	open, err := s.open(params.SessionID, stored, setup)
	if err == nil && r.Method == acp.MethodLoad {
		err = open.replay()
	}
	if err != nil {
		return nil, err
	}
	r.After(open.welcome)
	return open.describe(), nil
}

// open continues stored, or if that is empty starts a session.
func (s *server) open(id string, stored sessionlog.Session, setup agent.Setup) (open *session, err error) {
	if open, err := s.session(id); err == nil && open.agent.Log.Session == stored {
		return open, nil
	} else if err == nil {
		return nil, badParams("a session named %q is already open, in %s", id, open.agent.Dir())
	}
	open = &session{id: id, conn: s.conn, client: s.client}
	setup.User = open
	setup.Child = open.child
	setup.Client = open.editor()
	if stored == "" {
		open.agent, err = s.runtime.Create(id, setup)
	} else {
		open.agent, err = s.runtime.Open(stored, setup)
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sessions[id] = open
	return open, nil
}

// welcome sends what must follow the answer that opened a session.
func (s *session) welcome() {
	s.sendCommands()
	if s.agent.History().Tokens > 0 {
		s.sendUsage()
	}
}

func (s *session) sendUsage() {
	if m, err := s.agent.Model(); err == nil {
		s.send(acp.UsageUpdate{Used: s.agent.History().Tokens, Size: m.ContextWindow})
	}
}

func (s *server) setup(params acp.SessionRequest) (setup agent.Setup, err error) {
	if setup.Dir, err = s.folder("cwd", params.Dir); err != nil {
		return setup, err
	}
	for _, dir := range params.AdditionalDirs {
		if dir, err = s.folder("an additional directory", dir); err != nil {
			return setup, err
		}
		setup.MoreDirs = append(setup.MoreDirs, dir)
	}
	setup.MCPServers = params.MCPServers
	if params.SystemPrompt == nil {
		return setup, nil
	} else if params.SystemPrompt.Mode != "append" {
		return setup, badParams("a systemPrompt can only have the mode append, not %q", params.SystemPrompt.Mode)
	}
	fragment, err := messageOf(params.SystemPrompt.Content)
	setup.Fragment = fragment.Text()
	return setup, err
}

func (s *server) folder(what, dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		return "", badParams("%s must be an absolute path, not %q", what, dir)
	}
	dir = filepath.Clean(dir)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", badParams("%s is not a folder: %s", what, dir)
	}
	if !s.inRoot(dir) {
		return "", badParams("%s is outside the workspace root %s", dir, s.Root)
	}
	return dir, nil
}

func (s *server) inRoot(dir string) bool {
	if s.Root == "" {
		return true
	}
	physical, err := filepath.EvalSymlinks(dir)
	return err == nil && strings.HasPrefix(physical+"/", strings.TrimSuffix(s.Root, "/")+"/")
}

// endSession closes or deletes. Either succeeds for an id that is unknown.
func (s *server) endSession(_ context.Context, r *jsonrpc.Request, params acp.SessionRef) (any, error) {
	var stored sessionlog.Session
	open, err := s.session(params.SessionID)
	if err == nil {
		s.mu.Lock()
		delete(s.sessions, open.id)
		s.mu.Unlock()
		for _, answered := range open.line.cancel() {
			r.Detach() // the turn may need answers from the client to end
			<-answered
		}
		if open.agent.Tasks().Running() != "" {
			r.Detach() // and so may a task in its terminal
		}
		open.agent.Close()
		stored = open.agent.Log.Session
	} else if params.SessionID == "" {
		return nil, err
	}
	if r.Method == acp.MethodClose {
		return acp.Empty{}, nil
	}
	return acp.Empty{}, s.delete(params.SessionID, stored)
}

func (s *server) delete(id string, stored sessionlog.Session) (err error) {
	if stored == "" {
		if stored, err = s.runtime.Store.Find("", id); errors.Is(err, sessionlog.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if summary, _ := stored.Summary(); !s.inRoot(summary.Dir) {
			return badParams("session %q works outside the workspace root %s", id, s.Root)
		}
	}
	return stored.Delete()
}
