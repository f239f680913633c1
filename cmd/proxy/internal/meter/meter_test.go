package meter

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"termlings/lib/model/prices"
)

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

// Each of these answers is 100 tokens of input, 20 of output, and 300 read from a cache.
var answers = map[string]string{
	"messages": events(`{"type":"message_start","message":{"model":"m","usage":{"input_tokens":100,"cache_read_input_tokens":300,"output_tokens":1}}}`,
		`{"type":"content_block_delta","delta":{"text":"the \"usage\" of words"}}`, `{"type":"message_delta","usage":{"input_tokens":null,"output_tokens":20}}`, `{"type":"message_stop"}`),
	"messages, whole": `{"type":"message","model":"m","usage":{"input_tokens":100,"cache_read_input_tokens":300,"output_tokens":20}}`,
	"responses": events(`{"type":"response.created","response":{"model":"m","usage":null}}`, `{"type":"response.output_text.delta","delta":"words"}`,
		`{"type":"response.completed","response":{"usage":{"input_tokens":400,"input_tokens_details":{"cached_tokens":300},"output_tokens":20}}}`),
	"chat": ": comment\r\n" + events(`{"model":"m","choices":[{"delta":{"content":"words"}}],"usage":null}`,
		`{"model":"m","usage":{"prompt_tokens":400,"completion_tokens":20,"prompt_tokens_details":{"cached_tokens":300}}}`, "[DONE]"),
	"chat, DeepSeek": "\n\n" + `{"model":"m","choices":[{"message":{"content":"words"}}],"usage":{"prompt_tokens":400,"completion_tokens":20,"prompt_cache_hit_tokens":300}}`,
	"chat, xAI":      `{"model":"m","usage":{"prompt_tokens":400,"completion_tokens":5,"total_tokens":420,"prompt_tokens_details":{"cached_tokens":300}}}`,
	"gemini":         events(geminiFirst, geminiLast),
	"gemini, array":  "[" + geminiFirst + ",\n" + geminiLast + "]",
}

const (
	geminiFirst = `{"modelVersion":"m","candidates":[{}],"usageMetadata":{"promptTokenCount":400}}`
	geminiLast  = `{"candidates":[{"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":400,"cachedContentTokenCount":300,"candidatesTokenCount":5,"thoughtsTokenCount":15}}`
)

// pieces hands out an answer in random parts, and checks that each was passed on before the next.
type pieces struct {
	t      *testing.T
	random *rand.Rand
	answer string
	read   int
	passed bytes.Buffer
}

func (p *pieces) Read(buffer []byte) (int, error) {
	if p.passed.Len() != p.read {
		p.t.Errorf("%d bytes are held back", p.read-p.passed.Len())
	}
	if p.read == len(p.answer) {
		return 0, io.EOF
	}
	n := copy(buffer[:min(len(buffer), 1+p.random.IntN(90))], p.answer[p.read:])
	p.read += n
	return n, nil
}

func TestAnswersPassUnchangedAndAreCountedBeforeTheyEnd(t *testing.T) {
	wanted := prices.Tokens{Input: 100, Output: 20, CacheRead: 300}
	for name, answer := range answers {
		for seed := range uint64(50) {
			p := &pieces{t: t, random: rand.New(rand.NewPCG(seed, 0)), answer: answer}
			var shown Reading
			final, err := Copy(&p.passed, p, int64(len(answer)), func(r Reading) { shown = r })
			if err != nil || p.passed.String() != answer || !final.Ended || final.Model != "m" || !shown.Counted || shown.Tokens(Request{}) != wanted {
				t.Fatalf("%s, seed %d: shown %+v, final %+v, %v", name, seed, shown, final, err)
			}
		}
	}
}

func TestACutStreamIsEstimated(t *testing.T) {
	words := strings.Repeat("word", 50)
	for answer, wanted := range map[string]prices.Tokens{
		events(`{"type":"message_start","message":{"usage":{"input_tokens":7,"output_tokens":1}}}`, `{"delta":{"text":"`+words+`"}}`):  {Input: 7, Output: 50},
		events(`{"type":"response.output_text.delta","delta":"`+words+`"}`, `{"type":"response.output_text.done","text":"`+words+`"}`): {Input: 1000, Output: 50},
	} {
		reading, err := Copy(io.Discard, io.MultiReader(strings.NewReader(answer), iotest.ErrReader(io.ErrUnexpectedEOF)), -1, func(Reading) {})
		if err == nil || reading.Counted || reading.Ended || reading.Tokens(Request{size: 4000}) != wanted {
			t.Errorf("got %+v, %v for %s", reading, err, answer)
		}
	}
}

func TestTiersAndServerToolsAreRead(t *testing.T) {
	const search = `{"type":"web_search_call","action":{"type":"search"}}`
	done := func(item string) string { return `{"type":"response.output_item.done","item":` + item + `}` }
	for _, c := range []struct{ request, answer, wanted string }{
		{`{"speed":"fast"}`, "", "{fast map[]}"},
		{`{"tools":[{"speed":"fast"}],"service_tier":"auto"}`, answers["messages"], "{ map[]}"},
		{`{"service_tier":"priority"}`, `{"service_tier":"default","usage":{"prompt_tokens":1}}`, "{ map[]}"},
		{"", `{"service_tier":"flex","output":[` + search + `,{"type":"code_interpreter_call"},{"type":"shell_call"}]}`, "{flex map[code_interpreter:1 web_search:1]}"},
		{"", events(`{"type":"message_start","message":{"model":"m","usage":{"service_tier":"standard","speed":"fast","inference_geo":"us"}}}`,
			`{"type":"message_delta","usage":{"server_tool_use":{"web_search_requests":2,"web_fetch_requests":0}}}`), "{fast+us map[web_search:2]}"},
		{"", events(`{"type":"response.created","response":{"model":"m","service_tier":"auto"}}`, done(search), done(search), done(`{"type":"function_call"}`),
			done(`{"type":"web_search_call","action":{"type":"open_page"}}`),
			`{"type":"response.completed","response":{"service_tier":"priority","output":[`+search+`,`+search+`]}}`), "{priority map[web_search:2]}"},
		{"", events(`{"type":"response.created","response":{"model":"m"}}`, done(search)), "{ map[web_search:1]}"},
		{"", events(geminiFirst, `{"candidates":[{"groundingMetadata":{"webSearchQueries":["a","b"]}}],"usageMetadata":{"serviceTier":"priority"}}`), "{priority map[web_search:2]}"},
	} {
		reading, _ := Copy(io.Discard, strings.NewReader(c.answer), -1, func(Reading) {})
		if got := fmt.Sprint(reading.Extras(ReadRequest([]byte(c.request)))); got != c.wanted {
			t.Errorf("got %s, not %s, for %s and %s", got, c.wanted, c.request, c.answer)
		}
	}
}

func FuzzCopy(f *testing.F) {
	for _, answer := range answers {
		f.Add(answer)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		var passed strings.Builder
		reading, err := Copy(&passed, strings.NewReader(answer), -1, func(Reading) {})
		tokens := reading.Tokens(Request{})
		if err != nil || passed.String() != answer || min(tokens.Input, tokens.Output, tokens.CacheRead, tokens.CacheWrite) < 0 {
			t.Errorf("passed %q, counted %+v, %v", passed.String(), tokens, err)
		}
	})
}
