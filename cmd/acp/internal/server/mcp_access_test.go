package server

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/testscripts/mcpserver"
)

func TestSigningInWithinASession(t *testing.T) {
	web := httptest.NewServer(&mcpserver.Guard{Next: &mcpserver.Server{}})
	t.Cleanup(web.Close)
	r := newRig(t, Options{})
	t.Setenv("BROWSER", "true")
	r.initialize(acp.ClientCapabilities{})
	var session acp.SessionResponse
	r.call(acp.MethodNew, acp.SessionRequest{Dir: r.dir, MCPServers: []acp.MCPServer{{Type: "http", Name: "web", URL: web.URL}}}, &session)
	id := session.SessionID
	r.prompt(id, "hello")
	r.prompt(id, "/mcp")
	r.has(r.said(id), "/mcp login web")
	var signingIn sync.WaitGroup
	signingIn.Go(func() { r.prompt(id, "/mcp login web") })
	var page string
	for page == "" {
		time.Sleep(time.Millisecond)
		_, page, _ = strings.Cut(r.said(id), "To sign in, open ")
	}
	response, err := http.Get(strings.Fields(page)[0])
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	signingIn.Wait()
	r.has(r.said(id), "web: 7 tools")
	r.prompt(id, "hello")
	if !slices.Contains(r.asked().Tools, "web__echo") {
		t.Error("the next turn lacks its tools")
	}
}

func TestAlwaysCoversOneToolOfThoseOnDemand(t *testing.T) {
	web := httptest.NewServer(&mcpserver.Server{Quirks: []string{"many"}})
	t.Cleanup(web.Close)
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	var asked atomic.Int32
	r.onRequest(func(_ context.Context, request *jsonrpc.Request) (any, error) {
		var question acp.PermissionRequest
		request.Decode(&question)
		asked.Add(1)
		return question.Answer(acp.AllowAlways), nil
	})
	var session acp.SessionResponse
	r.call(acp.MethodNew, acp.SessionRequest{Dir: r.dir, MCPServers: []acp.MCPServer{{Type: "http", Name: "web", URL: web.URL}}}, &session)
	for n, tool := range []string{"extra_1", "extra_1", "extra_2"} {
		r.has(r.prompt(session.SessionID, fmt.Sprintf(`CALL mcp_call {"tool":"web__%s","arguments":{"n":%d}}`, tool, n)), tool+" got")
	}
	if asked.Load() != 2 {
		t.Errorf("two tools took %d questions", asked.Load())
	}
}
