package server

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
	"termlings/lib/sys/disk"
)

func TestErrors(t *testing.T) {
	r := newRig(t, Options{})
	r.fails(jsonrpc.CodeInvalidRequest, acp.MethodNew, acp.SessionRequest{Dir: r.dir})
	r.fails(jsonrpc.CodeInvalidParams, acp.MethodInitialize, acp.Empty{})
	if got := r.initialize(acp.ClientCapabilities{}).Version; got != 1 {
		t.Errorf("a later version was answered with %d", got)
	}
	id := r.newSession()
	for code, calls := range map[int][][2]any{
		jsonrpc.CodeNoMethod: {{"session/fork", nil}, {acp.MethodLogout, nil}},
		acp.CodeNotFound: {
			{acp.MethodLoad, acp.SessionRequest{SessionID: "gone", Dir: r.dir}}, {acp.MethodResume, acp.SessionRequest{SessionID: "../" + id, Dir: r.dir}},
			{acp.MethodResume, acp.SessionRequest{SessionID: id, Dir: t.TempDir()}}, {acp.MethodPrompt, acp.PromptRequest{SessionID: "gone"}},
		},
		jsonrpc.CodeInvalidParams: {
			{acp.MethodNew, acp.SessionRequest{Dir: "."}}, {acp.MethodNew, acp.SessionRequest{Dir: r.dir + "/gone"}}, {acp.MethodNew, json.RawMessage(`[1]`)},
			{acp.MethodList, acp.ListRequest{Cursor: "x"}}, {acp.MethodAuthenticate, acp.AuthenticateRequest{}},
			{acp.MethodSetMode, acp.SetModeRequest{SessionID: id, ModeID: "x"}}, {acp.MethodSetOption, acp.SetOptionRequest{SessionID: id, ConfigID: "x"}},
			{acp.MethodSetOption, acp.SetOptionRequest{SessionID: id, ConfigID: "model", Value: "x/y"}},
			{acp.MethodPrompt, acp.PromptRequest{SessionID: id}}, {acp.MethodPrompt, acp.PromptRequest{SessionID: id, Prompt: []acp.Content{{Type: "audio"}}}},
			{acp.MethodPrompt, acp.PromptRequest{SessionID: id, Prompt: []acp.Content{{Type: "image", Data: []byte("text")}}}},
		},
	} {
		for _, call := range calls {
			r.fails(code, call[0].(string), call[1])
		}
	}
	r.call(acp.MethodClose, acp.SessionRef{SessionID: "gone"}, nil)
	r.call(acp.MethodDelete, acp.SessionRef{SessionID: "gone"}, nil)
	r.fails(jsonrpc.CodeInternal, acp.MethodPrompt, acp.PromptRequest{SessionID: id, Prompt: []acp.Content{acp.Text("FAIL 400")}})
	r.prompt(id, "SAY still here")
}

func TestAuthenticationAndRoot(t *testing.T) {
	root, _ := disk.Physical(t.TempDir())
	t.Setenv("TOKEN", "right")
	t.Setenv("MY_KEY", "wrong")
	r := newRig(t, Options{Root: root, Auth: Auth{MethodID: "my-key", TokenEnv: "TOKEN"}})
	method := acp.AuthenticateRequest{MethodID: r.initialize(acp.ClientCapabilities{}).AuthMethods[0].ID}
	r.fails(acp.CodeAuthRequired, acp.MethodAuthenticate, method)
	r.fails(acp.CodeAuthRequired, acp.MethodList, nil)
	t.Setenv("MY_KEY", "right")
	r.call(acp.MethodAuthenticate, method, nil)
	r.call(acp.MethodNew, acp.SessionRequest{Dir: root}, nil)
	r.fails(jsonrpc.CodeInvalidParams, acp.MethodNew, acp.SessionRequest{Dir: r.dir})
	r.fails(jsonrpc.CodeInvalidParams, acp.MethodNew, acp.SessionRequest{Dir: root, AdditionalDirs: []string{root + "/.."}})
	r.call(acp.MethodLogout, nil, nil)
	r.fails(acp.CodeAuthRequired, acp.MethodNew, acp.SessionRequest{Dir: root})
}

func TestSessionsRunAtOnceAndPromptsInOrder(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	slow := r.newSession()
	turns := []*jsonrpc.Pending{r.send(slow, "HOLD "+r.dir+"/go", "SAY 1"), r.send(slow, "/compact"), r.send(slow, "SAY 3")}
	others := map[string]*jsonrpc.Pending{}
	for range pageSize + 5 {
		id := r.newSession()
		others[id] = r.send(id, "SAY "+id)
	}
	for id, turn := range others {
		r.ends(turn, acp.StopEndTurn)
		r.has(r.said(id), id)
	}
	r.put(r.dir+"/go", "")
	for _, turn := range turns {
		r.ends(turn, acp.StopEndTurn)
	}
	r.has(r.said(slow), "1There is nothing to compact yet.3")

	var first, second acp.ListResponse
	r.call(acp.MethodList, acp.ListRequest{Dir: r.dir}, &first)
	r.call(acp.MethodList, acp.ListRequest{Dir: r.dir, Cursor: first.Next}, &second)
	for _, session := range append(first.Sessions, second.Sessions...) {
		delete(others, session.SessionID)
	}
	if len(others) > 0 || len(second.Sessions) != 6 || second.Next != "" {
		t.Errorf("%d sessions were not listed, and the second page has %d", len(others), len(second.Sessions))
	}
}

func TestWaysToEndATurn(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	for _, method := range []string{acp.MethodCancel, acp.MethodClose} {
		id, streaming := r.newSession(), make(chan bool, 100)
		r.onChunk(func() { streaming <- true })
		turn, queued := r.send(id, "SAY x", "HOLD "+r.dir+"/never"), r.send(id, "SAY queued")
		<-streaming
		r.call(method, acp.SessionRef{SessionID: id}, nil)
		r.ends(turn, acp.StopCancelled)
		r.ends(queued, acp.StopCancelled)
		r.call(acp.MethodResume, acp.SessionRequest{SessionID: id, Dir: r.dir}, nil)
		r.ends(r.send(id, "SAY unkind", "STOP refusal"), acp.StopRefusal)
		r.ends(r.send(id, "SAY long", "STOP max_output"), acp.StopMaxTokens)
		history := strings.Join(r.asked().History, "\n")
		r.has(history, "assistant: x")
		r.has(history, "SAY queued")
		if strings.Contains(history, "unkind") {
			t.Errorf("a refused turn stayed in %q", history)
		}
	}
}

func TestApprovals(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{Terminal: true})
	id := r.newSession()
	var asked, ran []string
	answer := func(kind, reason string) {
		r.onRequest(func(ctx context.Context, request *jsonrpc.Request) (any, error) {
			var params struct {
				acp.PermissionRequest
				Args []string
			}
			request.Decode(&params)
			switch request.Method {
			case acp.MethodPermission:
				asked = append(asked, string(params.Call.RawInput))
				response := params.Answer(acp.AllowOnce)
				response.Outcome.OptionID, response.Meta.Reason = kind, reason
				return response, nil
			case acp.MethodTerminalCreate:
				r.has(strings.Join(params.Args, " "), "-u OPENAI_API_KEY")
				ran = append(ran, params.Args[len(params.Args)-1])
			}
			return json.RawMessage(`{"terminalId":"t","exitCode":0,"output":"from the editor"}`), nil
		})
	}
	run := func(command string) string {
		return r.prompt(id, fmt.Sprintf(`CALL shell {"command":%q,"require_escalated":true}`, command))
	}
	answer(acp.AllowAlways, "")
	r.has(run("git status"), "from the editor")
	answer(acp.RejectOnce, "use the fixture")
	r.has(run("git status"), "from the editor")
	r.has(run("git status; touch x"), "rejected, so it was not done. The reason given: use the fixture")
	answer("never-offered", "")
	r.has(run("git status; touch x"), "not offered")
	if !slices.Equal(ran, []string{"git status", "git status"}) || len(asked) != 3 || !strings.Contains(asked[1], "touch x") {
		t.Errorf("ran %q after the questions %q", ran, asked)
	}

	answer(acp.AllowOnce, "")
	r.put(r.dir+"/.mcp.json", "")
	r.has(r.prompt(id, `CALL write {"path":".mcp.json","content":"{}"}`), "Replaced")
	r.prompt(id, `CALL write {"path":"plain","content":""}`, `CALL write {"path":".mcp.json","content":"[]"}`)
	if len(asked) != 5 {
		t.Errorf("the questions were %q", asked)
	}
}

func TestEditorFiles(t *testing.T) {
	r := newRig(t, Options{})
	var offer acp.ClientCapabilities
	offer.Files.Read, offer.Files.Write = true, true
	r.initialize(offer)
	buffer := "unsaved"
	r.put(r.dir+"/f", "saved")
	r.onRequest(func(_ context.Context, request *jsonrpc.Request) (any, error) {
		var file acp.FileRequest
		request.Decode(&file)
		if file.Content != nil && file.Path == r.dir+"/f" {
			buffer = *file.Content
		}
		return acp.FileResponse{Content: &buffer}, nil
	})
	r.has(r.prompt(r.newSession(), `CALL read {"path":"f"}`, `CALL edit {"path":"f","old":"un","new":"not "}`), "1\tunsaved")
	r.has(buffer, "not saved")
}

func TestContentSettingsAndReplay(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	id, attached := r.newSession(), "attached text"
	r.put(r.dir+"/pic", "GIF89a..")
	r.call(acp.MethodPrompt, acp.PromptRequest{SessionID: id, Prompt: []acp.Content{
		{Type: "image", Data: []byte("GIF89a")}, {Type: "resource_link", Name: "a b", URI: "file:///src/a%20b"}, {Type: "resource", Resource: &acp.Resource{URI: "x:y", Text: &attached}},
		acp.Text(`CALL plan {"entries":[{"content":"look","status":"pending"}]}` + "\n" + `CALL read {"path":"pic"}` + "\nNEXT\nSAY seen"),
	}}, nil)
	if first := r.model.Requests()[0]; r.asked().Images != 2 || !strings.Contains(first.User, "(/src/a b)") || !strings.Contains(first.User, attached) {
		t.Errorf("the model got %q and %d images", first.User, r.asked().Images)
	}
	if usage := taken[acp.UsageUpdate](r, id); len(usage) != 2 || usage[1].Used < r.asked().Tokens || usage[1].Size == 0 {
		t.Errorf("usage was %+v", usage)
	}
	r.call(acp.MethodSetOption, acp.SetOptionRequest{SessionID: id, ConfigID: "model", Value: "openai-compatible/other"}, nil)
	r.call(acp.MethodSetOption, acp.SetOptionRequest{SessionID: id, ConfigID: "reasoning_effort", Value: "high"}, nil)
	r.call(acp.MethodSetMode, acp.SetModeRequest{SessionID: id, ModeID: "plan"}, nil)
	r.has(r.prompt(id, `CALL write {"path":"f","content":""}`, "NEXT", "SAY !"), "plan mode")
	if last := r.asked(); last.Model != "other" || last.Effort != "high" || last.System != r.model.Requests()[0].System {
		t.Errorf("the request was for %s at %s, or its prefix moved", last.Model, last.Effort)
	}
	r.call(acp.MethodClose, acp.SessionRef{SessionID: id}, nil)
	for _, how := range []string{"live", "replayed"} {
		said := r.said(id)
		calls := taken[acp.ToolCall](r, id)
		plans := taken[acp.PlanUpdate](r, id)
		if said != "seen!" || len(calls) != 3 || calls[1].Title != "Read pic" || calls[2].Title != "write f" || len(plans) != 1 || plans[0].Entries[0].Content != "look" {
			t.Errorf("%s: %q, %+v and %+v", how, said, calls, plans)
		}
		r.call(acp.MethodLoad, acp.SessionRequest{SessionID: id, Dir: r.dir}, nil)
	}
}
