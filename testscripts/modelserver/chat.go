package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

type chat struct {
	*Server
	usage bool
}

type chatMessage struct {
	Role      string
	Content   content
	CallID    string                             `json:"tool_call_id"`
	Reasoning *string                            `json:"reasoning_content"`
	Details   []struct{ Text, Signature string } `json:"reasoning_details"`
	Calls     []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func (c *chat) parse(r *Request) error {
	var body struct {
		Model     string
		Stream    bool
		Messages  []chatMessage
		Effort    string `json:"reasoning_effort"`
		Reasoning struct{ Effort string }
		Thinking  struct{ Type string }
		MaxTokens int `json:"max_tokens"`
		Options   struct {
			Usage bool `json:"include_usage"`
		} `json:"stream_options"`
		Tools []struct {
			Function struct {
				Name       string
				Parameters json.RawMessage
			}
		}
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model = body.Model
	r.Effort = cmp.Or(body.Effort, body.Reasoning.Effort)
	c.usage = body.Options.Usage
	switch {
	case !body.Stream:
		return invalid("this stand-in only streams")
	case body.Tools != nil && len(body.Tools) == 0:
		return invalid("Invalid 'tools': empty array")
	case c.quirk("openai") && body.MaxTokens > 0:
		return invalid("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
	case c.quirk("nousage") && c.usage:
		return invalid("Extra inputs are not permitted: stream_options")
	case r.Model == "plain" && body.Effort != "":
		return invalid("Unsupported parameter: 'reasoning_effort' is not supported with this model.")
	}
	for _, tool := range body.Tools {
		if err := r.offer(tool.Function.Name, tool.Function.Parameters); err != nil {
			return err
		}
	}
	for i, m := range body.Messages {
		if i == 0 && (m.Role == "system" || m.Role == "developer") {
			r.System = m.Content.text
			continue
		}
		if err := c.check(m, r.Model, body.Thinking.Type != "disabled"); err != nil {
			return fmt.Errorf("messages[%d]: %w", i, err)
		}
		if c.quirk("alternate") && m.Role != "tool" && i > 0 && body.Messages[i-1].Role == m.Role {
			return &failure{status: 500, message: "Conversation roles must alternate user/assistant/user/assistant/..."}
		}
		t := turn{role: m.Role, text: m.Content.text, images: m.Content.images, answer: m.CallID}
		for _, call := range m.Calls {
			t.calls = append(t.calls, call.ID)
		}
		r.turns = append(r.turns, t)
	}
	return nil
}

func (c *chat) check(m chatMessage, model string, thinking bool) error {
	switch {
	case m.Role != "user" && m.Role != "assistant" && m.Role != "tool":
		return invalid("the role %q is not allowed here", m.Role)
	case c.quirk("deepseek") && m.Content.images > 0:
		return invalid("unknown variant `image_url`, expected `text`")
	case m.Role != "user" && m.Content.images > 0:
		return invalid("Image URLs are only allowed for messages with role 'user'")
	case len(m.Calls) == 0 && (!m.Content.set || m.Role == "assistant" && m.Content.text == ""):
		return invalid("Invalid message: content or tool_calls must be set")
	case c.quirk("openai") && (m.Reasoning != nil || m.Details != nil):
		return invalid("reasoning is not a property of a message")
	}
	for _, call := range m.Calls {
		with := c.issued[call.ID]
		switch {
		case call.ID == "" || call.Type != "function" || call.Function.Name == "" || !json.Valid([]byte(call.Function.Arguments)):
			return invalid("a tool call needs an id, a type, a name and arguments in JSON")
		case c.quirk("deepseek") && thinking && (m.Reasoning == nil || with.model == model && *m.Reasoning != with.reasoning):
			return invalid("The `reasoning_content` in the thinking mode must be passed back to the API.")
		case c.quirk("openrouter") && with.model == model && with.reasoning != "" && len(m.Details) == 0:
			return invalid("reasoning details must be preserved in each request")
		}
	}
	for _, detail := range m.Details {
		if detail.Signature != sign(model, detail.Text) {
			clear(c.issued)
			return invalid("Invalid `signature` in `thinking` block")
		}
	}
	return nil
}

func (c *chat) stream(out *events, r *Request, reply reply) {
	chunk := func(choices ...object) object {
		return object{"id": fmt.Sprint("chatcmpl-", reply.serial), "object": "chat.completion.chunk", "created": 1, "model": r.Model, "choices": append([]object{}, choices...)}
	}
	delta := func(d object) { out.send("", chunk(object{"index": 0, "delta": d, "finish_reason": nil})) }
	delta(object{"role": "assistant", "content": ""})
	calls, reasoning := 0, ""
	for st := range out.play(reply) {
		switch st.verb {
		case "SAY":
			for _, piece := range pieces(st.text) {
				delta(object{"content": piece})
			}
		case "THINK":
			reasoning += st.text
			c.think(delta, r.Model, st.text)
		case "CALL":
			c.remember(st.id, issue{model: r.Model, reasoning: reasoning})
			c.call(delta, calls, st)
			calls++
		case "ERROR":
			out.send("", object{"error": object{"code": 502, "message": cmp.Or(st.text, "Provider disconnected")}})
		}
	}
	if reply.stop == "tool_calls" && c.quirk("finishstop") {
		reply.stop = "end"
	}
	finish := reply.stopAs(map[string]string{"end": "stop", "max_output": "length", "refusal": "content_filter"})
	out.send("", chunk(object{"index": 0, "delta": object{}, "finish_reason": finish}))
	if c.usage {
		last := chunk()
		usage := object{"prompt_tokens": r.Tokens, "completion_tokens": outputTokens, "total_tokens": r.Tokens + outputTokens,
			"completion_tokens_details": object{"reasoning_tokens": reasoningTokens}}
		last["usage"] = usage
		if c.quirk("deepseek") {
			usage["prompt_cache_hit_tokens"] = r.cached
		} else {
			usage["prompt_tokens_details"] = object{"cached_tokens": r.cached}
		}
		out.send("", last)
	}
	if !c.quirk("nodone") {
		out.send("", "[DONE]")
	}
}

func (c *chat) think(delta func(object), model, text string) {
	field := "reasoning_content"
	if c.quirk("thinktags") {
		field, text = "content", "<think>"+text+"</think>\n\n"
	} else if c.quirk("ollama") || c.quirk("vllm") || c.quirk("openrouter") {
		field = "reasoning"
	}
	detail := func(key, value string) []object {
		return []object{{"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1", key: value}}
	}
	for _, piece := range pieces(text) {
		d := object{field: piece}
		if c.quirk("openrouter") {
			d["reasoning_details"] = detail("text", piece)
		}
		delta(d)
	}
	if c.quirk("openrouter") {
		delta(object{"reasoning_details": detail("signature", sign(model, text))})
	}
}

func (c *chat) call(delta func(object), index int, st step) {
	send := func(call object) {
		if c.quirk("index0") || c.quirk("ollama") {
			call["index"] = 0
		} else if !c.quirk("noindex") {
			call["index"] = index
		}
		if c.quirk("noid") {
			delete(call, "id")
		}
		delta(object{"tool_calls": []object{call}})
	}
	if c.quirk("objectargs") {
		send(object{"id": st.id, "type": "function", "function": object{"name": st.tool, "arguments": json.RawMessage(cmp.Or(st.text, "{}"))}})
		return
	}
	send(object{"id": st.id, "type": "function", "function": object{"name": st.tool, "arguments": ""}})
	for _, piece := range pieces(st.text) {
		send(object{"function": object{"arguments": piece}})
	}
}

func (c *chat) errorBody(f *failure) any { return openAIError(f) }

func openAIError(f *failure) any {
	kind := "invalid_request_error"
	if f.status >= 500 {
		kind = "server_error"
	} else if strings.HasSuffix(f.code, "_error") || f.code == "insufficient_quota" {
		kind = f.code
	}
	return object{"error": object{"message": f.message, "type": kind, "param": nil, "code": f.code}}
}

func (c *chat) overflow(tokens, window int) *failure {
	if c.quirk("llamacpp") {
		return &failure{status: 400, code: "exceed_context_size_error", message: "the request exceeds the available context size, try increasing it"}
	}
	f := &failure{status: 400, message: fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.", window, tokens)}
	if !c.quirk("vllm") && !c.quirk("openrouter") && !c.quirk("deepseek") {
		f.code = "context_length_exceeded"
	}
	return f
}
