package provider

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/jsonx"
)

// streamed reads a stream as one of the wires, and also returns the text shown.
func streamed(wire int, body io.Reader) (_ model.Reply, shown string, err error) {
	r := &reply{emit: func(d model.Delta) { shown += d.Text }}
	switch response := (&http.Response{Body: io.NopCloser(body)}); wire {
	case 0:
		s := chatStream{reply: r, calls: map[int]*block{}}
		err = readEvents(response, r, s.handle)
		s.close()
	case 1:
		err = readEvents(response, r, (&responsesStream{reply: r, items: map[int]*block{}}).handle)
	case 2:
		err = readEvents(response, r, (&anthropicStream{reply: r, open: map[int]*block{}}).handle)
	case 3:
		err = readEvents(response, r, (&geminiStream{reply: r}).handle)
	}
	return r.finish(), shown, err
}

// Each line is an event. A reply that is taken can be stored and answered: its
// calls have names and ids of their own.
func FuzzStream(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":"<think>a</think>b","reasoning_details":[{"type":"t","text":"x"}],"tool_calls":[{"index":0,"id":"c","function":{"name":"read","arguments":"{}"}}]}}]}
{"choices":[{"delta":{"reasoning_details":[{"type":"t","text":"y"}]},"finish_reason":"stop"}]}`)
	f.Add(`{"type":"response.output_item.added","output_index":0,"item":{"type":"message"}}
{"type":"response.output_text.delta","output_index":0,"delta":"a"}
{"type":"response.output_item.done","output_index":1,"item":{"type":"function_call","call_id":"c","name":"read","arguments":"{}"}}
{"type":"response.completed","response":{"status":"completed"}}`)
	f.Add(`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"a"}}
{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c","name":"read"}}
{"type":"content_block_delta","index":1,"delta":{"partial_json":"{}","signature":"s"}}
{"type":"message_stop"}`)
	f.Add(`{"candidates":[{"content":{"parts":[{"text":"a","thought":true},{"text":"b"},{"functionCall":{"name":"read","args":{}},"thoughtSignature":"s"}]},"finishReason":"STOP"}]}`)
	f.Add(`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"read"},"extra_content":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}]},"finish_reason":"stop"}]}`)
	f.Fuzz(func(t *testing.T, events string) {
		stream := "data: " + strings.ReplaceAll(events, "\n", "\n\ndata: ") + "\n\n"
		for wire := range wires {
			got, shown, err := streamed(wire, strings.NewReader(stream))
			if _, again, againErr := streamed(wire, iotest.OneByteReader(strings.NewReader(stream))); again != shown || (err == nil) != (againErr == nil) {
				t.Fatalf("%s shows %q, %v, or byte by byte %q, %v", wires[wire], shown, err, again, againErr)
			}
			if err != nil {
				continue
			}
			if _, err := jsonx.Marshal(got.Message); err != nil || (got.Stop == model.StopToolCalls) != (len(got.Message.Calls()) > 0) {
				t.Fatalf("%s: %+v, %v", wires[wire], got, err)
			}
			seen := map[string]bool{"": true}
			for _, call := range got.Message.Calls() {
				if seen[call.ID] || call.Name == "" {
					t.Fatalf("%s: %+v", wires[wire], call)
				}
				seen[call.ID] = true
			}
		}
	})
}

// Thoughts in tags are told from text wherever the pieces break.
func FuzzThinkTags(f *testing.F) {
	f.Add("\n<think>a < b</thi</think>\n\nc<think>", uint8(3))
	f.Fuzz(func(t *testing.T, content string, size uint8) {
		read := func(size int) (all model.Delta) {
			s := chatStream{reply: &reply{emit: func(d model.Delta) { all.Text, all.Reasoning = all.Text+d.Text, all.Reasoning+d.Reasoning }}}
			for piece := range slices.Chunk([]byte(content), size) {
				s.content(string(piece))
			}
			s.close()
			return all
		}
		if whole, pieces := read(len(content)+1), read(int(size)+1); len(content) < 100 && (whole.Text != pieces.Text || whole.Reasoning != pieces.Reasoning) {
			t.Fatalf("%q gives %+v, or in pieces %+v", content, whole, pieces)
		}
	})
}

func TestAnEndlessAnswerIsRefusedForGood(t *testing.T) {
	event := `data: {"choices":[{"delta":{"content":"` + strings.Repeat("x", 1<<20) + "\"}}]}\n\n"
	var failed *httpretry.Error
	if _, _, err := streamed(0, strings.NewReader(strings.Repeat(event, 17))); !errors.As(err, &failed) || failed.Retry || !strings.Contains(failed.Message, "limit of 16 MiB") {
		t.Error(err)
	}
}
