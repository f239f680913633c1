package acp

import (
	"context"
	"encoding/json"
	"io"
	"reflect"
	"testing"

	"termlings/lib/proto/jsonrpc"
)

func TestUpdatesSurviveTheWire(t *testing.T) {
	empty := ""
	for _, update := range []Update{
		AgentChunk{Content: Text("a"), MessageID: "m"}, UserChunk{Content: Content{Type: "image", Data: []byte{0, 255}}}, InfoUpdate{},
		ToolCallUpdate{ID: "c", Content: []ToolContent{{Type: "diff", Path: "/f", OldText: &empty, NewText: &empty}}}, UsageUpdate{Size: 1},
	} {
		if n, err := Notify("s", update); err != nil || !reflect.DeepEqual(n.Decode(), update) {
			t.Errorf("%+v became %s, %v", update, n.Update, err)
		}
	}
	if n, _ := Notify("s", PlanUpdate{}); string(n.Update) != `{"sessionUpdate":"plan","entries":[]}` {
		t.Errorf("an empty plan is %s", n.Update)
	}
	if update := (Notification{Update: json.RawMessage(`{"sessionUpdate":"later"}`)}).Decode(); update != nil {
		t.Errorf("an unknown kind became %+v", update)
	}
}

func TestCancellingVoidsAnOpenQuestion(t *testing.T) {
	agentIn, clientOut := io.Pipe()
	clientIn, agentOut := io.Pipe()
	defer agentOut.Close()
	cancelled := make(chan bool, 1)
	go jsonrpc.New(jsonrpc.Lines(agentIn, agentOut), jsonrpc.Options{Handle: func(ctx context.Context, r *jsonrpc.Request) (any, error) {
		switch r.Method {
		case MethodCancel:
			cancelled <- true
		case MethodPrompt:
			var answer PermissionResponse
			err := r.Conn.Call(ctx, MethodPermission, PermissionRequest{SessionID: "s", Options: []PermissionOption{{ID: "yes", Kind: AllowOnce}}}, &answer)
			<-cancelled
			return PromptResponse{StopReason: answer.Outcome.Outcome}, err
		}
		return InitializeResponse{Version: Version}, nil
	}}).Serve(t.Context())

	ctx, cancel := context.WithCancel(t.Context())
	client, err := connect(ctx, jsonrpc.Lines(clientIn, clientOut), Handlers{Permission: func(ctx context.Context, request PermissionRequest) PermissionResponse {
		cancel()
		<-ctx.Done()
		return request.Answer(AllowOnce) // too late to count
	}})
	if err != nil {
		t.Fatal(err)
	}
	if response, err := client.Prompt(ctx, "s", Text("go")); err != nil || response.StopReason != "cancelled" {
		t.Errorf("got %+v, %v", response, err)
	}
}
