package server

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"termlings/lib/proto/acp"
	"termlings/lib/proto/jsonrpc"
)

func (r *rig) history() string { return strings.Join(r.asked().History, "\n") }

func (r *rig) lacks(got, unwanted string) {
	r.Helper()
	if strings.Contains(got, unwanted) {
		r.Errorf("%q has %q", got, unwanted)
	}
}

func knowsAll() (offer acp.ClientCapabilities) {
	offer.Session.Compaction, offer.Subagents = &acp.Empty{}, &acp.Empty{}
	return offer
}

func TestFiveHundredTurnsInASmallWindow(t *testing.T) {
	const window = 8000
	r := rigWith(t, Options{}, acp.Flags{ContextWindow: window}, window)
	r.initialize(knowsAll())
	id, random := r.newSession(), rand.New(rand.NewPCG(5, 0))
	r.put(r.dir+"/big", strings.Repeat("a line of the file\n", 150))
	r.prompt(id, `CALL plan {"entries":[{"content":"the lasting step","status":"pending"}]}`)
	for turn := range 500 {
		if turn%25 == 0 {
			wires := []string{"anthropic", "gemini", "openai", "openai-compatible"}
			r.call(acp.MethodClose, acp.SessionRef{SessionID: id}, nil)
			r.call(acp.MethodResume, acp.SessionRequest{SessionID: id, Dir: r.dir}, nil)
			r.call(acp.MethodSetOption, acp.SetOptionRequest{SessionID: id, ConfigID: "model", Value: wires[turn/25%4] + "/large"}, nil)
		}
		request := fmt.Sprintf("request %d %s.", turn, strings.Repeat("x", random.IntN(600)))
		r.prompt(id, request, "THINK hmm", fmt.Sprintf(`CALL read {"path":"big","limit":%d}`, 1+random.IntN(60)), "NEXT", "THINK so", "SAY done")
		r.has(r.history(), request)
	}
	r.has(r.history(), "[pending] the lasting step")
	for _, request := range r.model.Requests() {
		if request.Tokens > window {
			t.Fatalf("a request to %s had %d tokens", request.Wire, request.Tokens)
		}
	}
	if count := len(taken[acp.CompactionUpdate](r, id)) / 2; count < 25 || count > 250 {
		t.Errorf("there were %d compactions", count)
	}
	r.call(acp.MethodLoad, acp.SessionRequest{SessionID: id, Dir: r.dir}, nil)
	if kept := len(taken[acp.UserChunk](r, id)); kept != 501 {
		t.Errorf("the log has %d requests", kept)
	}
}

func TestCompactKeepsTheRequestAndPassesTheNote(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(knowsAll())
	id := r.newSession()
	r.prompt(id, "the first request")
	r.call(acp.MethodSetMode, acp.SetModeRequest{SessionID: id, ModeID: "plan"}, nil)
	r.prompt(id, "the newest request", "SAY its answer")
	for _, fault := range []string{"FAIL 400", "STOP refusal"} {
		r.fails(jsonrpc.CodeInternal, acp.MethodPrompt, acp.PromptRequest{SessionID: id, Prompt: []acp.Content{acp.Text("/compact now\n" + fault)}})
	}
	r.prompt(id, "/compact keep the names", "SAY the gist")
	r.has(r.asked().User, "keep the names")
	r.has(r.asked().User, "> the first request")
	r.prompt(id, "and now?")
	for _, kept := range []string{"the gist", "user: the newest request\nSAY its answer\nassistant: its answer", "You are in plan mode"} {
		r.has(r.history(), kept)
	}
	r.lacks(r.history(), "the first request")
	var statuses []string
	for _, update := range taken[acp.CompactionUpdate](r, id) {
		statuses = append(statuses, update.Status)
	}
	if !slices.Equal(statuses, strings.Fields("in_progress failed in_progress failed in_progress completed")) {
		t.Errorf("the client was told %q", statuses)
	}
}

func TestHistorySeveralTimesTheWindow(t *testing.T) {
	for _, known := range []bool{true, false} {
		r := newRig(t, Options{})
		r.initialize(acp.ClientCapabilities{})
		id := r.newSession()
		for turn := range 30 {
			r.prompt(id, fmt.Sprintf("fact %d: %s", turn, strings.Repeat("語", 2000)))
		}
		r.model.Window = 6000
		if known {
			r.saveModel(`{"alias":"tiny","provider":"openai-compatible","model":"any","contextWindow":6000}`)
			r.prompt(id, "/model use tiny")
		}
		before := len(r.model.Requests())
		r.prompt(id, "the newest request", "SAY fits")
		r.has(r.said(id), "fits")
		r.has(r.history(), "the newest request")
		var accepted string
		for _, request := range r.model.Requests()[before:] {
			if request.Tokens <= r.model.Window {
				accepted += strings.Join(request.History, "\n")
			} else if known {
				t.Errorf("a request had %d tokens", request.Tokens)
			}
		}
		for turn := range 30 {
			if !strings.Contains(accepted, fmt.Sprintf("fact %d:", turn)) {
				t.Errorf("fact %d never reached the model", turn)
			}
		}
	}
}

func TestARequestThatCanNeverFitDoesNotEndTheSession(t *testing.T) {
	r := rigWith(t, Options{}, acp.Flags{ContextWindow: 6000}, 6000)
	r.initialize(acp.ClientCapabilities{})
	id := r.newSession()
	r.fails(jsonrpc.CodeInternal, acp.MethodPrompt, acp.PromptRequest{SessionID: id, Prompt: []acp.Content{acp.Text(strings.Repeat("long ", 9000))}})
	r.prompt(id, "SAY short")
	r.has(r.said(id), "short")
}

func TestCompactionInMidTurn(t *testing.T) {
	none := "none"
	for _, wire := range []string{"anthropic", "gemini", "openai", "openai-compatible"} {
		r := rigWith(t, Options{}, acp.Flags{Model: wire + "/large", ContextWindow: 8000, MaxSteps: 20, PolicyProviders: &none}, 8000)
		r.initialize(knowsAll())
		id := r.newSession()
		r.put(r.dir+"/big", strings.Repeat("a line of the file\n", 100))
		r.ends(r.send(id, "the one request", strings.Repeat("THINK hmm\nCALL read {\"path\":\"big\"}\nNEXT\n", 20)), acp.StopMaxRequests)
		r.has(r.history(), "<summary>")
		r.has(r.history(), "user: the one request")
		if len(r.asked().Results) != 1 {
			t.Errorf("%s: the latest step was not kept", wire)
		}
	}
}

func TestARefusalThatCompactionDoesNotCureCostsNothing(t *testing.T) {
	r := newRig(t, Options{})
	r.initialize(knowsAll())
	id := r.newSession()
	r.prompt(id, "the first request "+strings.Repeat("word ", 20000))
	r.fails(jsonrpc.CodeInternal, acp.MethodPrompt, acp.PromptRequest{SessionID: id, Prompt: []acp.Content{acp.Text("OVERFLOW\nOVERFLOW\nOVERFLOW")}})
	r.has(r.history(), "<summary>")
	r.call(acp.MethodClose, acp.SessionRef{SessionID: id}, nil)
	r.call(acp.MethodResume, acp.SessionRequest{SessionID: id, Dir: r.dir}, nil)
	r.prompt(id, "SAY again")
	r.has(r.history(), "user: the first request word")
	r.lacks(r.history(), "<summary>")
}
