package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

const maxOutput = 16_000 // of every model

type anthropic struct {
	*Server
	prefix string // a hash of all that came before, to which a signature is bound
}

// anthropicBlock leaves out cache_control, which is no part of a prefix.
type anthropicBlock struct {
	Type, Text, Signature, Data, ID, Name string
	Thinking                              *string
	Input                                 json.RawMessage
	CallID                                string `json:"tool_use_id"`
	Content                               anthropicBlocks
	Source                                struct{ Data []byte }
}

type anthropicBlocks []anthropicBlock

func (b *anthropicBlocks) UnmarshalJSON(data []byte) error {
	if text := ""; json.Unmarshal(data, &text) == nil {
		*b = anthropicBlocks{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]anthropicBlock)(b))
}

type anthropicBody struct {
	Model       string
	Stream      bool
	MaxTokens   int `json:"max_tokens"`
	Temperature *float64
	TopP        *float64 `json:"top_p"`
	TopK        *float64 `json:"top_k"`
	System      anthropicBlocks
	Output      struct{ Effort string } `json:"output_config"`
	Thinking    struct {
		Type   string
		Budget int `json:"budget_tokens"`
	}
	Tools []struct {
		Name, Description string
		Schema            json.RawMessage `json:"input_schema"`
	}
	Messages []struct {
		Role    string
		Content anthropicBlocks
	}
}

func (s *anthropic) checkOptions(r *Request, body anthropicBody) error {
	version, old := r.Header.Get("Anthropic-Version"), s.quirk("budget") || r.Model == "plain"
	switch {
	case version != "2023-06-01" && (version != "2026-10-21" || s.quirk("oldversion")):
		return invalid("anthropic-version: %q is not a valid version", version)
	case version == "2026-10-21" && cmp.Or(body.Temperature, body.TopP, body.TopK) != nil:
		return invalid("temperature, top_p and top_k are not supported")
	case !body.Stream:
		return invalid("this stand-in only streams")
	case body.MaxTokens < 1 || body.MaxTokens > maxOutput:
		return invalid("max_tokens: %d is not between 1 and %d, the maximum allowed number of output tokens", body.MaxTokens, maxOutput)
	case old && body.Thinking.Type == "adaptive":
		return invalid("adaptive thinking is not supported on this model")
	case old && r.Effort != "":
		return invalid("This model does not support the effort parameter.")
	case body.Thinking.Type == "enabled" && (!s.quirk("budget") || body.Thinking.Budget < 1024 || body.Thinking.Budget >= body.MaxTokens):
		return invalid("thinking.type.enabled is not supported for this model, or not with this budget_tokens")
	case strings.Count(string(r.Body), `"cache_control":{`) > 4:
		return invalid("A maximum of 4 blocks with cache_control may be provided.")
	}
	return nil
}

func (s *anthropic) parse(r *Request) error {
	var body anthropicBody
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Effort = body.Model, body.Output.Effort
	if err := s.checkOptions(r, body); err != nil {
		return err
	}
	for _, tool := range body.Tools {
		if err := r.offer(tool.Name, tool.Schema); err != nil {
			return err
		}
	}
	system, err := userTurn(body.System)
	r.System = system.text
	s.prefix = sign(body.Model, body.System, body.Tools)
	ids := map[string]bool{}
	for i, m := range body.Messages {
		if err != nil {
			break
		} else if len(m.Content) == 0 {
			err = invalid("all messages must have non-empty content")
		} else if m.Role == "assistant" {
			err = s.assistant(r, m.Content, ids)
		} else {
			err = r.anthropicUser(m.Content)
		}
		if err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
		s.prefix = sign(s.prefix, m)
	}
	if !strings.Contains(string(r.Body), `"cache_control":{`) {
		delete(s.cached, r.System) // caching is opt-in
	}
	return err
}

func userTurn(blocks anthropicBlocks) (turn, error) {
	t := turn{role: "user"}
	var texts []string
	for _, b := range blocks {
		switch {
		case b.Type == "image" && len(b.Source.Data) > 0:
			t.images++
		case b.Type != "text":
			return t, invalid("a block of type %q is not allowed here", b.Type)
		case strings.TrimSpace(b.Text) == "":
			return t, invalid("text content blocks must be non-empty")
		default:
			texts = append(texts, b.Text)
		}
	}
	t.text = strings.Join(texts, "\n")
	return t, nil
}

func (r *Request) anthropicUser(blocks anthropicBlocks) error {
	for ; len(blocks) > 0 && blocks[0].Type == "tool_result"; blocks = blocks[1:] {
		t, err := userTurn(blocks[0].Content)
		if err != nil {
			return err
		}
		t.role, t.answer = "tool", blocks[0].CallID
		r.turns = append(r.turns, t)
	}
	t, err := userTurn(blocks)
	if len(blocks) > 0 {
		r.turns = append(r.turns, t)
	}
	return err
}

// assistant is stricter than the service in one way: it wants a call's thinking
// back for as long as nothing before it has changed and no signature has failed.
func (s *anthropic) assistant(r *Request, blocks anthropicBlocks, ids map[string]bool) error {
	t, thought := turn{role: "assistant"}, false
	for _, b := range blocks {
		switch with := s.issued[b.ID]; {
		case b.Type == "thinking" && b.Thinking == nil:
			return invalid("thinking.thinking: Field required")
		case b.Type == "thinking" && b.Signature != sign(s.prefix, *b.Thinking), b.Type == "redacted_thinking" && b.Data != sign(s.prefix):
			clear(s.issued)
			return invalid("Invalid `signature` in `thinking` block: it is bound to a different conversation")
		case strings.HasSuffix(b.Type, "thinking"):
			thought = true
		case b.Type == "text" && strings.TrimSpace(b.Text) != "":
			t.text += b.Text
		case b.Type != "tool_use":
			return invalid("text content blocks must be non-empty, and of a known type")
		case !isName(b.ID) || ids[b.ID] || !strings.HasPrefix(string(b.Input), "{"):
			return invalid("tool_use needs a unique id that matches ^[a-zA-Z0-9_-]+$, and an object as input")
		case with.reasoning != "" && with.prefix == s.prefix && !thought:
			return invalid("Expected `thinking` or `redacted_thinking`, but found `tool_use`.")
		default:
			ids[b.ID] = true
			t.calls = append(t.calls, b.ID)
		}
	}
	r.turns = append(r.turns, t)
	return nil
}

func (s *anthropic) stream(out *events, r *Request, reply reply) {
	usage := object{"input_tokens": 1, "cache_read_input_tokens": min(r.cached, r.Tokens-1), "cache_creation_input_tokens": max(r.Tokens-r.cached-1, 0), "output_tokens": 1}
	out.typed("message_start", object{"message": object{"id": fmt.Sprint("msg_", reply.serial), "type": "message", "role": "assistant",
		"model": r.Model, "content": []object{}, "stop_reason": nil, "stop_sequence": nil, "usage": usage}})
	out.typed("ping", object{})
	index, reasoning := 0, ""
	block := func(start object, kind, field, text string, last ...object) {
		out.typed("content_block_start", object{"index": index, "content_block": start})
		var deltas []object
		for _, piece := range pieces(text) {
			deltas = append(deltas, object{"type": kind, field: piece})
		}
		for _, delta := range append(deltas, last...) {
			out.typed("content_block_delta", object{"index": index, "delta": delta})
		}
		out.typed("content_block_stop", object{"index": index})
		index++
	}
	for st := range out.play(reply) {
		switch st.verb {
		case "SAY":
			block(object{"type": "text", "text": ""}, "text_delta", "text", st.text)
		case "THINK":
			reasoning += st.text
			block(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", st.text,
				object{"type": "signature_delta", "signature": sign(s.prefix, st.text)})
		case "REDACTED":
			block(object{"type": "redacted_thinking", "data": sign(s.prefix)}, "", "", "")
		case "CALL":
			s.remember(st.id, issue{reasoning: reasoning, prefix: s.prefix})
			block(object{"type": "tool_use", "id": st.id, "name": st.tool, "input": object{}}, "input_json_delta", "partial_json", st.text)
		case "ERROR":
			out.send("error", s.errorBody(&failure{status: 529, message: cmp.Or(st.text, "Overloaded")}))
		}
	}
	stop := reply.stopAs(map[string]string{"end": "end_turn", "tool_calls": "tool_use", "max_output": "max_tokens", "paused": "pause_turn"})
	out.typed("message_delta", object{"delta": object{"stop_reason": stop, "stop_sequence": nil},
		"usage": object{"input_tokens": nil, "output_tokens": outputTokens, "output_tokens_details": object{"thinking_tokens": reasoningTokens}}})
	out.typed("message_stop", object{})
}

func (s *anthropic) errorBody(f *failure) any {
	kinds := map[int]string{400: "invalid_request_error", 401: "authentication_error", 403: "permission_error", 404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error"}
	body := object{"type": cmp.Or(kinds[f.status], "api_error"), "message": f.message}
	if f.code == "insufficient_quota" {
		body["details"] = object{"error_code": "enforced_spend_limit_reached"}
	}
	return object{"type": "error", "error": body}
}

func (s *anthropic) overflow(tokens, window int) *failure {
	return &failure{status: 400, message: fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, window)}
}
