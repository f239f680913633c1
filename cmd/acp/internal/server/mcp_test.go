package server

import (
	"context"
	"net/http/httptest"
	"slices"
	"testing"

	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/testscripts/mcpserver"
)

func TestClientsMCPServers(t *testing.T) {
	web := httptest.NewServer(&mcpserver.Server{Token: "made-up"})
	t.Cleanup(web.Close)
	r := newRig(t, Options{})
	if offered := r.initialize(acp.ClientCapabilities{}).Capabilities.MCP; !offered.HTTP || !offered.SSE {
		t.Errorf("offered %+v", offered)
	}
	questions := make(chan string, 10)
	r.onRequest(func(_ context.Context, request *jsonrpc.Request) (any, error) {
		var question acp.PermissionRequest
		request.Decode(&question)
		questions <- question.Call.Title + " " + string(question.Call.RawInput)
		return question.Answer(acp.AllowAlways), nil
	})
	var session acp.SessionResponse
	r.call(acp.MethodNew, acp.SessionRequest{Dir: r.dir, MCPServers: []acp.MCPServer{
		{Type: "http", Name: "web", URL: web.URL, Headers: []acp.Pair{{Name: "Authorization", Value: "made-up"}}},
		{Type: "sse", Name: "locked", URL: web.URL + "/sse"},
	}}, &session)
	id := session.SessionID
	asks := func(count int, lines ...string) {
		t.Helper()
		before := len(questions)
		r.prompt(id, lines...)
		if len(questions)-before != count {
			t.Errorf("%q took %d questions", lines, len(questions)-before)
		}
	}

	const hi = `CALL web__echo {"text":"hi"}`
	asks(1, hi, hi)
	r.has(<-questions, `web: echo {"text":"hi"} {"text":"hi"}`)
	r.has(r.said(id), `going on without the MCP server "locked"`)
	first := r.asked().Tools
	asks(0, `CALL web__echo {"text":"other"}`)
	asks(1, `CALL web__grow {}`)
	if !slices.Equal(r.asked().Tools, first) {
		t.Errorf("the tools went from %q to %q", first, r.asked().Tools)
	}
	r.call(acp.MethodSetMode, map[string]string{"sessionId": id, "modeId": "plan"}, nil)
	asks(1, hi)
	if !slices.Contains(r.asked().Tools, "web__grown") {
		t.Error("the next turn lacks the new tool")
	}
}
