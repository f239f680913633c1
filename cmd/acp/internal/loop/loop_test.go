package loop

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"termlings/cmd/acp/internal/model"
	"termlings/cmd/acp/internal/policy"
	"termlings/cmd/acp/internal/tools"
	"termlings/lib/model/conversation"
	"termlings/lib/model/sessionlog"
	"termlings/lib/sys/sandbox"
)

// A script is a model that calls the tools named in each reply, all with the same id.
type script struct {
	replies []string
	last    model.Request
}

func (s *script) Stream(_ context.Context, request model.Request, _ func(model.Delta)) (model.Reply, error) {
	s.last = request
	reply := model.Reply{Message: conversation.Message{Role: conversation.RoleAssistant, Parts: []conversation.Part{{Text: fmt.Sprint(len(s.replies), " to go")}}}}
	if len(s.replies) > 0 {
		for name := range strings.FieldsSeq(s.replies[0]) {
			reply.Message.Parts = append(reply.Message.Parts, conversation.Part{Call: &conversation.ToolCall{ID: "call_0", Name: name}})
		}
		s.replies = s.replies[1:]
	}
	return reply, nil
}

type nobody struct{}

func (nobody) Show(Event) {}
func (nobody) Approve(context.Context, Call, policy.Question) (policy.Answer, error) {
	return policy.Answer{}, nil
}

func open(t *testing.T, mode policy.Mode) *Session {
	log, err := sessionlog.Store(t.TempDir()).Create("/", "test", sessionlog.Settings{Mode: string(mode)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(log.Close)
	gate := &policy.Gate{Box: &policy.Box{Options: sandbox.Options{Dir: t.TempDir()}}}
	t.Cleanup(gate.Box.Close)
	gate.SetMode(mode)
	s, err := Open(log, gate, new(tools.Ledger), nobody{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func tool(name string, can tools.Capabilities, run func() string) tools.Tool {
	return tools.Tool{Tool: model.Tool{Name: name}, Can: can, Prepare: func(context.Context, json.RawMessage, *sandbox.Policy) (*tools.Action, error) {
		return &tools.Action{Command: name, Run: func(context.Context, tools.Grant) (tools.Result, error) { return tools.Result{Text: run()}, nil }}, nil
	}}
}

func results(request model.Request) (texts []string) {
	for _, part := range request.Messages[len(request.Messages)-1].Parts {
		texts = append(texts, part.Result.Text)
	}
	return texts
}

func TestReadsRunTogetherAndTheRestInOrder(t *testing.T) {
	var together sync.WaitGroup
	together.Add(3)
	state := "before"
	client := &script{replies: []string{"meet meet meet change look"}}
	_, err := open(t, policy.FullControl).Run(t.Context(), Request{Message: conversation.UserText("go")}, Turn{Client: client, Tools: []tools.Tool{
		tool("meet", tools.Reads, func() string { together.Done(); together.Wait(); return state }),
		tool("change", tools.Executes, func() string { state = "after"; return "changed" }),
		tool("look", tools.Reads, func() string { return state }),
	}})
	if got := results(client.last); err != nil || !slices.Equal(got, []string{"before", "before", "before", "changed", "after"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPolicyReadsCapabilitiesNotNames(t *testing.T) {
	client, ran := &script{replies: []string{"read shell"}}, func() string { return "ran" }
	_, err := open(t, policy.Plan).Run(t.Context(), Request{Message: conversation.UserText("go")}, Turn{Client: client, Tools: []tools.Tool{tool("read", tools.Writes, ran), tool("shell", tools.Reads, ran)}})
	if got := results(client.last); err != nil || !strings.Contains(got[0], "plan mode") || got[1] != "ran" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLoops(t *testing.T) {
	for replies, stopsAt := range map[string]int{
		"a a a a a a a": 6, strings.Repeat("b a ", 7): 12, "a a a a a b a a a a a": 0, strings.Repeat("count ", 7): 0,
		strings.Repeat("sleep a ", 10): 0, strings.Repeat("sleep ", 70): 60,
	} {
		count := 0
		same := func() string { return "same" }
		client := &script{replies: strings.Fields(replies)}
		outcome, err := open(t, policy.FullControl).Run(t.Context(), Request{Message: conversation.UserText("go")}, Turn{Client: client, StopLoops: true,
			Tools: []tools.Tool{tool("sleep", tools.Executes, same), tool("a", 0, same), tool("b", 0, same), tool("count", 0, func() string { count++; return fmt.Sprint(count) })}})
		if (err != nil) != (stopsAt > 0) || err != nil && outcome.Steps != stopsAt {
			t.Errorf("%s: %v after %d steps", replies, err, outcome.Steps)
		}
		if stopsAt > 0 && strings.Count(transcript(client.last.Messages), "Change your approach") != 1 {
			t.Errorf("%s: the model was not warned once", replies)
		}
	}
}

func TestBudgetHoldsWithoutReportedUsage(t *testing.T) {
	outcome, err := open(t, policy.Default).Run(t.Context(), Request{Message: conversation.UserText(strings.Repeat("word ", 400))},
		Turn{Client: &script{replies: strings.Fields("a b c d")}, Budget: &Budget{Tokens: 900}})
	if err != nil || outcome.Stop != OutOfTokens || outcome.Steps != 2 {
		t.Errorf("got %+v, %v", outcome, err)
	}
}
