package server

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
)

// delegate returns the call that gives a child a script.
func delegate(more string, script ...string) string {
	return fmt.Sprintf(`CALL delegate {"task":%q%s}`, strings.Join(script, "\n"), more)
}

// started returns once the turn has begun to answer.
func (r *rig) started(id string, lines ...string) *jsonrpc.Pending {
	streaming := make(chan bool, 100)
	r.onChunk(func() { streaming <- true })
	turn := r.send(id, lines...)
	<-streaming
	return turn
}

func TestTextReachesTheNextStepInOrder(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	id := r.newSession()
	turns := []*jsonrpc.Pending{r.started(id, "SAY x", "HOLD "+r.dir+"/go", `CALL list {}`), r.send(id, "second"), r.send(id, "third")}
	r.prompt(id, "/btw what now?", "SAY aside")
	turns = append(turns, r.send(id, "/fork"), r.send(id, "after the command"))
	r.prompt(id, "/status")
	r.put(r.dir+"/go", "")
	for _, turn := range turns {
		r.ends(turn, acp.StopEndTurn)
	}
	requests := r.model.Requests()
	if len(requests) != 4 || requests[2].User != "second\nthird" || len(requests[2].Results) != 1 || requests[3].User != "after the command" {
		t.Errorf("after %d requests, the history is %q", len(requests), r.history())
	}
	r.lacks(r.history(), "aside")
}

func TestARefusalTakesOutTheWholeTurn(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	id := r.newSession()
	first, second := r.started(id, "SAY unkind", "HOLD "+r.dir+"/go", `CALL list {}`), r.send(id, "STOP refusal")
	r.prompt(id, "/version")
	r.put(r.dir+"/go", "")
	r.ends(first, acp.StopRefusal)
	r.ends(second, acp.StopRefusal)
	r.prompt(id, "hello")
	r.lacks(r.history(), "unkind")
}

func TestChildrenRunAtOnceAndTakeFollowUps(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(knowsAll())
	id := r.newSession()
	var response acp.PromptResponse
	r.send(id, delegate("", `CALL write {"path":"a","content":""}`, "NEXT", "HOLD "+r.dir+"/b", "SAY from a"),
		delegate("", `CALL write {"path":"b","content":""}`, "NEXT", "HOLD "+r.dir+"/a", "SAY from b")).Wait(t.Context(), &response)
	if results := r.asked().Results; len(results) != 2 || !strings.HasPrefix(results[0], "from a") || !strings.HasPrefix(results[1], "from b") || response.Meta.Usage.Requests != 6 {
		t.Fatalf("the parent got %q, and used %+v", results, response.Meta.Usage)
	}
	if child := r.model.Requests()[1]; slices.Contains(child.Tools, "delegate") || len(child.History) != 1 {
		t.Errorf("a child had the tools %q and the history %q", child.Tools, child.History)
	}
	if states := taken[acp.SubagentUpdate](r, id); len(states) != 4 || states[0].State.State != "running" || states[3].State.StopReason != acp.StopEndTurn {
		t.Errorf("the client was told %+v", states)
	}
	r.has(r.said(id+"/t1")+r.said(id+"/t2"), "from a")

	r.call(acp.MethodClose, acp.SessionRef{SessionID: id}, nil)
	r.call(acp.MethodResume, acp.SessionRequest{SessionID: id, Dir: r.dir}, nil)
	r.has(r.prompt(id, delegate(`,"id":"t2"`, "SAY again")), "again")
	requests := r.model.Requests()
	r.has(strings.Join(requests[len(requests)-2].History, "\n"), "assistant: from ")
	r.has(r.prompt(id, delegate(`,"id":"../t9"`, "SAY x")), "there is no child")
	var listed acp.ListResponse
	r.call(acp.MethodList, nil, &listed)
	if len(listed.Sessions) != 1 {
		t.Errorf("listed %+v", listed)
	}
}

func TestAChildHasNoMoreRights(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	id, asked := r.newSession(), make(chan acp.PermissionRequest, 9)
	r.onRequest(func(_ context.Context, request *jsonrpc.Request) (any, error) {
		var question acp.PermissionRequest
		request.Decode(&question)
		asked <- question
		return question.Answer(acp.RejectOnce), nil
	})
	r.has(r.prompt(id, delegate("", `CALL shell {"command":"true","require_escalated":true}`), "NEXT", "SAY end"), "the user rejected this")
	if question := <-asked; question.SessionID != id || question.Call.Title != "t1: true" || r.said(id) != "end" {
		t.Errorf("the question was %+v", question)
	}
	r.call(acp.MethodSetMode, acp.SetModeRequest{SessionID: id, ModeID: "plan"}, nil)
	r.has(r.prompt(id, delegate("", `CALL write {"path":"a","content":""}`)), "done: Error: refused: the session is in plan mode")
}

func TestChildrenSpendTheParentsBudget(t *testing.T) {
	r := rigWith(t, Options{}, acp.Flags{MaxSteps: 4}, 0)
	r.initialize(acp.ClientCapabilities{})
	endless := delegate("", `CALL list {}`, "NEXT", `CALL glob {"pattern":"a"}`, "NEXT", `CALL glob {"pattern":"b"}`)
	r.ends(r.send(r.newSession(), endless, endless, endless), acp.StopMaxRequests)
	if len(r.model.Requests()) != 4 {
		t.Errorf("%d requests were made", len(r.model.Requests()))
	}
}

func TestATurnOutlastsItsChildren(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	id, slow := r.newSession(), delegate(`,"wait_seconds":0`, "HOLD "+r.dir+"/go", "SAY at last")
	turn := r.started(id, slow, "NEXT", "SAY waiting")
	r.call(acp.MethodCancel, acp.SessionRef{SessionID: id}, nil)
	r.ends(turn, acp.StopCancelled)

	turn = r.started(id, slow, "NEXT", "SAY waiting")
	spoken := r.started(id, "SAY heard you")
	r.put(r.dir+"/go", "")
	r.ends(turn, acp.StopEndTurn)
	r.ends(spoken, acp.StopEndTurn)
	r.has(r.history(), "task t1: cancelled")
	r.has(r.history(), "> at last")
}

func TestTheSameDelegationOverAndOverIsALoop(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	r.prompt(r.newSession(), strings.Repeat(delegate("", "SAY same")+"\nNEXT\n", 5))
	r.has(r.asked().User, "the same calls with the same results 3 times")
}

func TestATaskInTheEditorsTerminal(t *testing.T) {
	r := rigWith(t, Options{}, acp.Flags{PermissionMode: "full_control"}, 0)
	r.initialize(acp.ClientCapabilities{Terminal: true})
	id := r.newSession()
	printed := ""
	ended := ""
	r.onRequest(func(ctx context.Context, request *jsonrpc.Request) (any, error) {
		switch request.Method {
		case acp.MethodTerminalWait:
			request.Detach()
			<-ctx.Done()
		case acp.MethodTerminalOutput:
			printed += fmt.Sprintln("length", len(printed))
			return acp.TerminalOutput{Output: printed}, nil
		case acp.MethodTerminalKill, acp.MethodTerminalRelease:
			ended += request.Method
		}
		return acp.TerminalRef{TerminalID: "t"}, nil
	})
	r.prompt(id, `CALL shell {"command":"serve","wait_seconds":0}`)
	for !strings.Contains(r.history(), "length 9") {
		r.prompt(id, `CALL task {"action":"wait","id":"t1","wait_seconds":0}`)
	}
	r.call(acp.MethodClose, acp.SessionRef{SessionID: id}, nil)
	if ended != acp.MethodTerminalKill+acp.MethodTerminalRelease || strings.Count(r.history(), "tool: length 0") != 1 {
		t.Errorf("the terminal got %q, and the model %q", ended, r.history())
	}
}

func TestACommandTakesItsAttachments(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	r.call(acp.MethodPrompt, acp.PromptRequest{SessionID: r.newSession(), Prompt: []acp.Content{
		acp.Text("/btw is "), {Type: "resource_link", Name: "a", URI: "file:///a"}, acp.Text(" done?"),
	}}, nil)
	r.has(r.asked().User, "(/a)\n done?")
}

func TestTextEndsAWait(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(acp.ClientCapabilities{})
	id := r.newSession()
	turn := r.started(id, "SAY x", delegate("", "HOLD "+r.dir+"/go", "SAY at last"))
	spoken := r.started(id, "SAY heard you")
	r.put(r.dir+"/go", "")
	r.ends(turn, acp.StopEndTurn)
	r.ends(spoken, acp.StopEndTurn)
	r.has(r.history(), "task t1 is running")
}
