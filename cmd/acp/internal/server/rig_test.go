package server

import (
	"cmp"
	"context"
	"io"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"termlings/cmd/acp/internal/agent"
	"termlings/lib/model/modelconfig"
	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/disk"
	"termlings/testscripts/modelserver"
)

// A rig is a server, a stand-in model, and a client that plays an editor.
type rig struct {
	*testing.T
	conn  *jsonrpc.Conn
	model *modelserver.Server
	dir   string

	mu      sync.Mutex
	updates map[string][]acp.Update
	watch   func(acp.Update)
	serve   func(context.Context, *jsonrpc.Request) (any, error) // the agent's requests
}

func newRig(t *testing.T, options Options) *rig {
	return rigWith(t, options, acp.Flags{}, 0)
}

// rigWith also takes the runtime's flags, and the window that the model really has.
func rigWith(t *testing.T, options Options, flags acp.Flags, window int) *rig {
	r := &rig{T: t, model: &modelserver.Server{Window: window}, dir: t.TempDir(), updates: map[string][]acp.Update{}}
	web := httptest.NewServer(r.model)
	for name, value := range map[string]string{
		"HOME": t.TempDir(), "XDG_CONFIG_HOME": "", "XDG_STATE_HOME": "", "TERMLINGS_SANDBOX": "", "OPENAI_BASE_URL": web.URL + "/v1", "OPENAI_API_KEY": "made-up",
		"ANTHROPIC_BASE_URL": web.URL, "GEMINI_BASE_URL": web.URL,
	} {
		t.Setenv(name, value)
	}
	flags.Model = cmp.Or(flags.Model, "openai-compatible/any")
	runtime, err := agent.NewRuntime(flags)
	if err != nil {
		t.Fatal(err)
	}
	agentIn, clientOut := io.Pipe()
	clientIn, agentOut := io.Pipe()
	r.conn = jsonrpc.New(jsonrpc.Lines(clientIn, clientOut), jsonrpc.Options{Handle: r.handle, Abandon: acp.Abandon})
	var running sync.WaitGroup
	running.Go(func() { r.conn.Serve(context.Background()) })
	running.Go(func() {
		Serve(context.Background(), jsonrpc.Lines(agentIn, agentOut), runtime, options)
		agentOut.Close()
	})
	t.Cleanup(func() {
		clientOut.Close()
		running.Wait()
		web.Close()
		for _, request := range r.model.Requests() {
			if request.Rejected != "" {
				t.Errorf("the model rejected a request: %s", request.Rejected)
			}
		}
	})
	return r
}

func (r *rig) handle(ctx context.Context, request *jsonrpc.Request) (any, error) {
	r.mu.Lock()
	serve, watch := r.serve, r.watch
	var n acp.Notification
	if request.Method == acp.MethodUpdate && request.Decode(&n) == nil {
		r.updates[n.SessionID] = append(r.updates[n.SessionID], n.Decode())
	}
	r.mu.Unlock()
	switch {
	case request.Method == acp.MethodCancelRequest:
		return nil, acp.CancelRequest(request)
	case request.ID != nil:
		return serve(ctx, request)
	case watch != nil:
		watch(n.Decode())
	}
	return nil, nil
}

func (r *rig) onRequest(serve func(context.Context, *jsonrpc.Request) (any, error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.serve = serve
}

// onChunk calls f for each piece of an answer.
func (r *rig) onChunk(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.watch = func(update acp.Update) {
		if _, ok := update.(acp.AgentChunk); ok {
			f()
		}
	}
}

func (r *rig) call(method string, params, result any) {
	r.Helper()
	if err := r.conn.Call(r.Context(), method, params, result); err != nil {
		r.Fatalf("%s: %v", method, err)
	}
}

func (r *rig) fails(code int, method string, params any) {
	r.Helper()
	if err := r.conn.Call(r.Context(), method, params, nil); jsonrpc.CodeOf(err) != code {
		r.Errorf("%s with %+v gave %d (%v), not %d", method, params, jsonrpc.CodeOf(err), err, code)
	}
}

func (r *rig) initialize(capabilities acp.ClientCapabilities) (response acp.InitializeResponse) {
	version := 2
	r.call(acp.MethodInitialize, acp.InitializeRequest{Version: &version, Capabilities: capabilities}, &response)
	return response
}

func (r *rig) newSession() string {
	var session acp.SessionResponse
	r.call(acp.MethodNew, acp.SessionRequest{Dir: r.dir}, &session)
	return session.SessionID
}

func (r *rig) send(id string, lines ...string) *jsonrpc.Pending {
	return r.conn.Send(acp.MethodPrompt, acp.PromptRequest{SessionID: id, Prompt: []acp.Content{acp.Text(strings.Join(lines, "\n"))}})
}

func (r *rig) ends(turn *jsonrpc.Pending, stop string) {
	r.Helper()
	var response acp.PromptResponse
	if err := turn.Wait(r.Context(), &response); err != nil || response.StopReason != stop {
		r.Fatalf("the turn ended with %q, %v", response.StopReason, err)
	}
}

// prompt runs a turn, and returns the tool results of its last request.
func (r *rig) prompt(id string, lines ...string) string {
	r.Helper()
	r.ends(r.send(id, lines...), acp.StopEndTurn)
	return strings.Join(r.asked().Results, "\n")
}

func (r *rig) asked() modelserver.Request {
	requests := r.model.Requests()
	return requests[len(requests)-1]
}

func (r *rig) has(got, want string) {
	r.Helper()
	if !strings.Contains(got, want) {
		r.Errorf("%q lacks %q", got, want)
	}
}

func (r *rig) put(path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		r.Fatal(err)
	}
}

// taken returns a session's updates of one type, and forgets those.
func taken[T acp.Update](r *rig, id string) (found []T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, update := range r.updates[id] {
		if u, ok := update.(T); ok {
			found = append(found, u)
			r.updates[id][i] = nil
		}
	}
	return found
}

func (r *rig) said(id string) (text string) {
	for _, chunk := range taken[acp.AgentChunk](r, id) {
		text += chunk.Content.Text
	}
	return text
}

func (r *rig) saveModel(entry string) {
	if err := disk.Write(modelconfig.ConfigPath(), []byte(`{"version":1,"models":[`+entry+`]}`), disk.Disposable); err != nil {
		r.Fatal(err)
	}
}
