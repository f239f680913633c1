package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/modelconfig"
	"termlings/lib/sys/diag"
	"termlings/testscripts/modelserver"
)

const key = "made-up-key"

// wires names a provider for each wire.
var wires = []string{"openai-compatible", "openai", "anthropic", "gemini"}

// A talk is a conversation with the stand-in.
type talk struct {
	*testing.T
	server  *modelserver.Server
	url     string
	client  *client
	req     model.Request
	shown   model.Delta // joined, since the last retry
	retries []string
}

func start(t *testing.T, provider, quirks string) *talk {
	server := &modelserver.Server{Key: key, Quirks: quirks}
	k := serve(t, provider, server)
	k.server = server
	return k
}

func serve(t *testing.T, provider string, handler http.Handler) *talk {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	k := &talk{T: t, url: listener.URL + "/v1"}
	k.req = model.Request{System: "Be brief.", CacheKey: strings.Repeat("session", 20), Tools: []model.Tool{
		{Name: "read", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}, {Name: "now"}}}
	k.use(provider, "large")
	return k
}

func (k *talk) use(provider, name string) {
	m, err := modelconfig.Entry{Provider: provider, Name: name, BaseURL: k.url, APIKey: key}.Resolve(nil)
	if err == nil {
		k.client, err = newClient(m)
	}
	if err != nil {
		k.Fatal(err)
	}
	k.client.http.Sleep = func(context.Context, time.Duration) error { return nil }
}

// try adds the user's lines, if any, and then the reply and a result for each call.
func (k *talk) try(lines ...string) (model.Reply, error) {
	if lines != nil {
		k.req.Messages = append(k.req.Messages, model.UserText(strings.Join(lines, "\n")))
	}
	k.shown, k.retries = model.Delta{}, nil
	before := encode(k.req)
	reply, err := k.client.Stream(k.Context(), k.req, func(d model.Delta) {
		k.shown.Text, k.shown.Reasoning = k.shown.Text+d.Text, k.shown.Reasoning+d.Reasoning
		if d.Retry != "" {
			k.shown = model.Delta{}
			k.retries = append(k.retries, d.Retry)
		}
	})
	k.same(string(encode(k.req)), string(before))
	if err != nil {
		return reply, err
	}
	var stored model.Message // as it would come back from a session's log
	json.Unmarshal(encode(reply.Message), &stored)
	k.req.Messages = append(k.req.Messages, stored)
	for _, call := range stored.Calls() {
		result := &model.ToolResult{CallID: call.ID, Name: call.Name, Text: "got " + call.Name}
		k.req.Messages = append(k.req.Messages, model.Message{Role: model.RoleTool, Parts: []model.Part{{Result: result}}})
	}
	return reply, nil
}

func (k *talk) ask(lines ...string) model.Reply {
	k.Helper()
	reply, err := k.try(lines...)
	if err != nil {
		k.Fatal(err)
	}
	return reply
}

func (k *talk) fails(wanted string, lines ...string) error {
	k.Helper()
	_, err := k.try(lines...)
	if said := fmt.Sprint(err, "; ", diag.HintOf(err)); err == nil || !strings.Contains(said, wanted) {
		k.Fatalf("got %q, wanted an error with %q", said, wanted)
	}
	return err
}

func (k *talk) same(got, wanted any) {
	k.Helper()
	if !reflect.DeepEqual(got, wanted) {
		k.Fatalf("got %+v, wanted %+v (retries: %q)", got, wanted, k.retries)
	}
}

func (k *talk) last() modelserver.Request {
	requests := k.server.Requests()
	return requests[len(requests)-1]
}

func (k *talk) rejected() (reasons []string) {
	for _, r := range k.server.Requests() {
		if r.Rejected != "" {
			reasons = append(reasons, r.Rejected)
		}
	}
	return reasons
}

func eachWire(t *testing.T, test func(k *talk)) {
	for _, provider := range wires {
		t.Run(provider, func(t *testing.T) { test(start(t, provider, "")) })
	}
}

func TestToolTurn(t *testing.T) {
	cases := []string{"openai-compatible:index0", "openai-compatible:noindex", "openai-compatible:noid", "openai-compatible:noid,noindex",
		"openai-compatible:objectargs,noid,index0", "openai-compatible:finishstop,nodone", "openai-compatible:thinktags", "openai-compatible:vllm",
		"openai-compatible:deepseek", "deepseek:deepseek", "openrouter:openrouter", "ollama:ollama", "openai:emptyoutput", "anthropic:budget"}
	for _, provider := range wires {
		cases = append(cases, provider+":", provider+":crlf,comments,nospace,multiline")
	}
	for _, name := range cases {
		t.Run(name, func(t *testing.T) {
			provider, quirks, _ := strings.Cut(name, ":")
			k := start(t, provider, quirks)
			k.req.Effort = "high"
			reply := k.ask("THINK is a < b, or <not>?", "SAY Voilà 世界", `CALL read {"path":"a"}`, `CALL read {"path":"b"}`, "CALL now {}",
				"NEXT", "THINK again", "CALL now {}", "NEXT", "SAY {results}")
			var calls []string
			for _, call := range reply.Message.Calls() {
				calls = append(calls, call.Name+strings.Join(strings.Fields(call.Arguments), ""))
			}
			k.same(calls, []string{`read{"path":"a"}`, `read{"path":"b"}`, "now{}"})
			k.same(k.shown, model.Delta{Text: "Voilà 世界", Reasoning: "is a < b, or <not>?"})
			k.same(reply.Message.Text(), "Voilà 世界")
			k.same(reply.Stop, model.StopToolCalls)
			first := k.last().Tokens

			used := k.ask().Usage
			wanted := model.Usage{Input: k.last().Tokens, Output: 20, Cached: first, Reasoning: 5}
			if k.client.Wire == modelconfig.Anthropic { // the stand-in caches all but one token
				wanted.CacheWrite = wanted.Input - first - 1
			}
			k.same(used, wanted)
			k.same(k.last().Results, []string{"got read", "got read", "got now"})
			k.same(k.ask().Stop, model.StopEnd)
			k.same(k.shown.Text, "got now")
			k.same(k.ask("SAY bye").Message.Text(), "bye")
			k.same(k.last().System, "Be brief.")
			k.same(k.rejected(), []string(nil))
			body := string(k.last().Body)
			if quirks == "budget" {
				k.same(strings.Contains(body, `"budget_tokens":8000`), true)
			} else {
				k.same(k.last().Effort, "high")
			}
			k.same(strings.Contains(string(k.last().Body), "skip_thought"), false)
		})
	}
}

// Whatever the order of models and replies, each request is valid at the first attempt.
func TestAnyHistoryOnAnyModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	steps := []string{"SAY hello", "SAY", "THINK hm", "THINK", "REDACTED", "CALL now", `CALL read {"path":"x"}`, "STOP max_output", "STOP refusal"}
	for range 10 {
		k := start(t, "openai", "")
		for range 25 {
			if random.IntN(3) == 0 {
				k.use(wires[random.IntN(len(wires))], []string{"large", "small"}[random.IntN(2)])
			}
			lines := []string{"THINK first"}
			for range random.IntN(4) {
				lines = append(lines, steps[random.IntN(len(steps))])
			}
			k.ask(lines...)
		}
		k.same(k.rejected(), []string(nil))
	}
}

func TestForeignCalls(t *testing.T) {
	eachWire(t, func(k *talk) {
		k.req.Messages = []model.Message{model.UserText("go")}
		for i, id := range []string{"functions.read:0", "call_0", "call_0", strings.Repeat("x", 90)} {
			call := model.ToolCall{ID: id, Name: "read", Arguments: []string{"", `{"path":`, "[1]", "{}"}[i]}
			k.req.Messages = append(k.req.Messages,
				model.Message{Role: model.RoleAssistant, Parts: []model.Part{{Text: "\n"}, {Call: &call}}},
				model.Message{Role: model.RoleTool, Parts: []model.Part{{Result: &model.ToolResult{CallID: id, Name: "read", IsError: i == 0}}}})
		}
		k.ask()
		k.same(k.rejected(), []string(nil))
	})
}

func withImages(k *talk) {
	image := model.Image{MediaType: "image/png", Data: []byte("\x89PNG")}
	k.ask("CALL read {}", "CALL now {}", "NEXT", "SAY seen")
	k.req.Messages[0].Parts = append(k.req.Messages[0].Parts, model.Part{Image: &image})
	k.req.Messages[2].Parts[0].Result.Images = []model.Image{image, image}
	k.same(k.ask().Message.Text(), "seen")
}

func TestImages(t *testing.T) {
	eachWire(t, func(k *talk) {
		withImages(k)
		k.same(k.last().Images, 3)
		k.same(k.rejected(), []string(nil))
	})
	k := start(t, "deepseek", "deepseek")
	withImages(k)
	k.same(k.last().Images, 0)
	k.same(strings.Contains(k.last().Results[0], "An image is left out"), true)
	k.ask("SAY more")
	k.same(len(k.rejected()), 1)
}

func TestStaleReasoningIsDroppedOnce(t *testing.T) {
	spoil := func(k *talk) {
		for _, p := range k.req.Messages[1].Parts {
			var o *model.Opaque
			if p.Reasoning != nil {
				o = p.Reasoning.Opaque
			} else if p.Call != nil {
				o = p.Call.Signature
			}
			if o != nil {
				o.Data = []byte(strings.NewReplacer(`"signature":"`, `"signature":"AAAA`, `"encrypted_content":"`, `"encrypted_content":"AAAA`).Replace(string(o.Data)))
			}
		}
	}
	for name, change := range map[string]func(*talk){
		"anthropic:system": func(k *talk) { k.req.System += " It is noon." },
		"anthropic:tools":  func(k *talk) { k.req.Tools = k.req.Tools[:1] },
		"anthropic:":       spoil, "openai:": spoil, "gemini:": spoil, "openrouter:openrouter": spoil,
		"openai:dropped": func(k *talk) { k.req.Messages[1].Parts = k.req.Messages[1].Parts[1:] },
	} {
		t.Run(name, func(t *testing.T) {
			provider, quirks, _ := strings.Cut(name, ":")
			k := start(t, provider, quirks)
			k.ask("THINK old", "CALL read {}", "NEXT", "THINK new", "CALL read {}")
			change(k)
			k.ask()
			k.same(len(k.retries), 1)
			k.ask()
			k.same(len(k.rejected()), 1)
		})
	}
}

func TestRefusedOptionsAreLearned(t *testing.T) {
	for _, name := range []string{"openai-compatible:nousage:large", "openai-compatible:openai:large", "openai-compatible::plain", "openai:nosummary:large",
		"openai::plain", "anthropic:oldversion,budget:large", "gemini::plain", "gemini::large-preview"} {
		t.Run(name, func(t *testing.T) {
			fields := strings.Split(name, ":")
			k := start(t, fields[0], fields[1])
			if fields[0] == "gemini" {
				k.url = strings.TrimSuffix(k.url, "/v1") // which would pin the version
			}
			k.use(fields[0], fields[2])
			k.req.Effort, k.req.MaxOutput = "low", 20_000
			k.same(k.ask("SAY one").Message.Text(), "one")
			k.same(len(k.retries) > 0, true)
			k.ask("SAY two")
			k.same(len(k.retries), 0)
		})
	}
	k := start(t, "openai-compatible", "")
	k.req.Messages = []model.Message{model.UserText("first")}
	k.server.Quirks = "alternate"
	k.ask("second")
	k.same(k.last().History, []string{"user: first\n\nsecond"})

	k = start(t, "openai-compatible", "")
	k.ask("CALL now")
	k.server.Quirks = "deepseek"
	k.use("openai-compatible", "small")
	k.ask()
	k.same(len(k.retries), 1)
}

func TestPassingFaults(t *testing.T) {
	eachWire(t, func(k *talk) {
		reply := k.ask("FAIL 429", "FAIL 529", "SAY half", "ERROR it broke", "CALL now {}", "CUT")
		k.same(len(k.retries), 4)
		k.same(strings.Contains(k.retries[2], "it broke"), true)
		k.same(k.shown.Text, "half")
		k.same(len(reply.Message.Calls()), 1)
		k.fails("broke off; try again later", slices.Repeat([]string{"CALL now {}", "CUT"}, 6)...)
	})
}

func TestStops(t *testing.T) {
	eachWire(t, func(k *talk) {
		reply := k.ask("SAY so", `CALL read {"path":"a`, "STOP max_output")
		k.same([]any{reply.Stop, len(reply.Message.Calls())}, []any{model.StopMaxOutput, 0})
		reply = k.ask("CALL now {}", "STOP refusal")
		k.same([]any{reply.Stop, len(reply.Message.Calls())}, []any{model.StopRefusal, 0})
	})
	k := start(t, "anthropic", "")
	k.same(k.ask("SAY wait", "STOP paused").Stop, model.StopPaused)
	k.fails("does not fit its schema", "CALL now {}", "STOP schema_enforcement_failed")
	k = start(t, "gemini", "continuation")
	reply := k.ask("SAY the first half and the second")
	k.same([]any{reply.Message.Text(), reply.Stop, reply.Usage.Output, len(k.server.Requests())}, []any{"the first half and the second", model.StopEnd, 40, 2})
}

func TestErrors(t *testing.T) {
	eachWire(t, func(k *talk) {
		k.same(errors.Is(k.fails("/compact", "OVERFLOW"), model.ErrContextOverflow), true)
		k.fails("exceeded your current quota", "QUOTA")
		k.same(len(k.retries), 0)
		k.ask("FAIL 429 rate limit: maximum context length per minute")
		k.fails("answered 400: no such thing", "FAIL 400 no such thing")
		k.use(k.client.Provider, "missing")
		k.fails(`check the name "missing"`, "hello")
		k.server.Key = "another"
		k.same(strings.Contains(k.fails("check the key in", "hello").Error(), key), false)
	})
	for _, quirk := range []string{"llamacpp", "vllm"} {
		k := start(t, "openai-compatible", quirk)
		k.server.Window = 100
		k.same(errors.Is(k.fails("context", strings.Repeat("long ", 200)), model.ErrContextOverflow), true)
	}
}

func TestOllama(t *testing.T) {
	k := start(t, "ollama", "ollama")
	k.server.Window = 500
	k.use("ollama", "small")
	k.ask("SAY fits")
	k.same(errors.Is(k.fails("OLLAMA_CONTEXT_LENGTH", strings.Repeat("long ", 1000)), model.ErrContextOverflow), true)
	k.use("ollama", "missing")
	k.fails("ollama pull missing", "hello")

	stopped := httptest.NewServer(k.server)
	stopped.Close()
	k.url = stopped.URL
	k.use("ollama", "small")
	k.fails("ollama serve", "hello")
	k.same(len(k.retries), 0)
}

func TestCancel(t *testing.T) {
	eachWire(t, func(k *talk) {
		ctx, cancel := context.WithCancel(k.Context())
		defer cancel()
		k.req.Messages = []model.Message{model.UserText("SAY a\nHOLD " + filepath.Join(k.TempDir(), "never"))}
		_, err := k.client.Stream(ctx, k.req, func(model.Delta) { cancel() })
		k.same(err, context.Canceled)
	})
}

func TestLongLine(t *testing.T) {
	k := start(t, "gemini", "")
	arguments := `{"path":"` + strings.Repeat("x", 12<<20) + `"}`
	k.same(k.ask("CALL read " + arguments).Message.Calls()[0].Arguments == arguments, true)
}

func TestAnswersThatAreNoStream(t *testing.T) {
	for body, wanted := range map[string]string{
		"<html><title>Sign in</title></html>":      "a web page: Sign in; check the base address",
		`{"error":{"message":"no such endpoint"}}`: "no such endpoint",
		"":                   "broke off",
		"data: {oops\n\n":    "not JSON",
		"data: [DONE]\n\n":   "broke off",
		"data: {\"choices\"": "broke off",
	} {
		for _, provider := range wires {
			serve(t, provider, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })).fails(wanted, "hello")
		}
	}
}

func TestConfiguredRequest(t *testing.T) {
	k := start(t, "openrouter", "")
	k.client.Headers = map[string]string{"x-title": "mine"}
	k.client.Body.Set("provider", json.RawMessage(`{"sort":"price"}`))
	k.client.Body.Set("stream_options", json.RawMessage("null"))
	k.ask("hello")
	body := string(k.last().Body)
	k.same([]any{k.last().Header.Get("X-Title"), strings.Contains(body, `"provider":{"sort":"price"}`), strings.Contains(body, "stream_options")}, []any{"mine", true, false})
}

func TestList(t *testing.T) {
	efforts := strings.Fields("none low medium high max")
	for name, wanted := range map[string][]Listed{
		"openai:":                    {{Name: "large"}, {Name: "small"}},
		"openrouter:openrouter":      {{Name: "large", ContextWindow: 1_000_000}, {Name: "small", ContextWindow: 32_000}},
		"openai-compatible:vllm":     {{Name: "large", ContextWindow: 1_000_000}, {Name: "small", ContextWindow: 32_000}},
		"openai-compatible:llamacpp": {{Name: "small", ContextWindow: 32_000}},
		"ollama:ollama":              {{Name: "large"}, {Name: "small", ContextWindow: 32_000}},
		"anthropic:":                 {{"large", 1_000_000, 16_000, efforts}, {"small", 32_000, 16_000, efforts}},
		"gemini:":                    {{"large", 1_000_000, 16_000, nil}, {"small", 32_000, 16_000, nil}},
	} {
		provider, quirks, _ := strings.Cut(name, ":")
		k := start(t, provider, quirks)
		listed, err := List(t.Context(), k.client.Model)
		k.same([]any{listed, err}, []any{wanted, nil})
	}
}

func TestErrorsNameTheServiceBehindAProxy(t *testing.T) {
	m := modelconfig.Model{Provider: "openai", Wire: modelconfig.Chat, BaseURL: "https://user:secret@provider.test/v1?key=secret"}
	handover := m.Through("http://127.0.0.1:61080/v1").Handover()
	inside, _ := modelconfig.Resolve("", []string{handover})
	c, err := newClient(inside)
	if err != nil {
		t.Fatal(err)
	}
	if c.http.Service != "openai (provider.test)" || strings.Contains(handover, "secret") {
		t.Errorf("%s gives %s", handover, c.http.Service)
	}
}

func TestReasoningThatIsOnlyInTheTotalIsOutput(t *testing.T) {
	var chunk chatChunk
	json.Unmarshal([]byte(`{"usage": {"prompt_tokens": 32, "completion_tokens": 9, "total_tokens": 135}}`), &chunk)
	stream := &chatStream{reply: &reply{}}
	if err := stream.handle(&chunk, nil); err != nil || stream.usage.Output != 103 {
		t.Errorf("%+v, %v", stream.usage, err)
	}
}

func TestTheTierThatServedAReplyIsKept(t *testing.T) {
	k := serve(t, "openai-compatible", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"service_tier":"priority","choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
	k.same(k.ask("hello").Tier, "priority")
}
