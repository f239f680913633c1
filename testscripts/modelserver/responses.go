package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

type responses struct{ *Server }

type responsesItem struct {
	Type, ID, Role, Phase string
	Content, Output       content
	CallID                string `json:"call_id"`
	Arguments             *string
	Summary               []struct{ Text string }
	Encrypted             string `json:"encrypted_content"`
}

func (s *responses) parse(r *Request) error {
	var body struct {
		Model, Instructions string
		Stream              bool
		Store               *bool
		Input               []responsesItem
		Reasoning           struct{ Effort, Summary string }
		CacheKey            string `json:"prompt_cache_key"`
		Tools               []struct {
			Name       string
			Parameters json.RawMessage
		}
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model = body.Model
	r.System = body.Instructions
	r.Effort = body.Reasoning.Effort
	switch {
	case !body.Stream || body.Store == nil || *body.Store:
		return invalid("this stand-in only streams, and stores nothing")
	case len(body.CacheKey) > 64:
		return invalid("Invalid 'prompt_cache_key': string too long")
	case (s.quirk("nosummary") || r.Model == "plain") && body.Reasoning.Summary != "":
		return invalid("Your organization must be verified to generate reasoning summaries.")
	case r.Model == "plain" && r.Effort != "":
		return invalid("Unsupported parameter: 'reasoning.effort' is not supported with this model.")
	}
	for _, tool := range body.Tools {
		if err := r.offer(tool.Name, tool.Parameters); err != nil {
			return err
		}
	}
	thought := "" // the newest reasoning item
	for i, item := range body.Input {
		if err := s.check(item, r.Model, thought, body.Input[i+1:]); err != nil {
			return err
		}
		switch last := len(r.turns) - 1; {
		case item.Type == "reasoning":
			thought = item.ID
		case item.Type == "function_call_output":
			r.turns = append(r.turns, turn{role: "tool", text: item.Output.text, images: item.Output.images, answer: item.CallID})
		case item.Role == "user":
			r.turns = append(r.turns, turn{role: "user", text: item.Content.text, images: item.Content.images})
		default:
			if last < 0 || r.turns[last].role != "assistant" || item.Type != "function_call" && r.turns[last].calls == nil && r.turns[last].text != "" {
				r.turns = append(r.turns, turn{role: "assistant"})
				last = last + 1
			}
			r.turns[last].text += item.Content.text
			if item.Type == "function_call" {
				r.turns[last].calls = append(r.turns[last].calls, item.CallID)
			}
		}
	}
	return nil
}

func (s *responses) check(item responsesItem, model, thought string, rest []responsesItem) error {
	needs := s.issued[item.ID].reasoning
	switch reasoning := item.Type == "reasoning"; {
	case reasoning && item.Summary == nil:
		return invalid("Missing required parameter: 'summary'.")
	case reasoning && item.Encrypted == "":
		return invalid("Item with id '%s' not found. Items are not persisted when `store` is set to false.", item.ID)
	case reasoning && item.Encrypted != sign(model, item.ID):
		return invalid("The encrypted content for item %s could not be verified.", item.ID)
	case reasoning && (len(rest) == 0 || rest[0].ID == ""):
		return invalid("Item '%s' of type 'reasoning' was provided without its required following item.", item.ID)
	case needs != "" && needs != thought:
		return invalid("Item '%s' of type '%s' was provided without its required 'reasoning' item: '%s'.", item.ID, item.Type, needs)
	case item.Type == "function_call" && (item.Arguments == nil || item.CallID == "" || len(item.CallID) > 64):
		return invalid("a function call needs arguments and a call_id of at most 64 characters")
	case item.Type == "function_call_output" && !item.Output.set:
		return invalid("Missing required parameter: 'output'.")
	case strings.HasPrefix(item.ID, "msg_") && item.Phase == "":
		return invalid("the phase of message %s was dropped", item.ID)
	}
	return nil
}

// A responseWriter streams the items of one response.
type responseWriter struct {
	*events
	sequence int
	output   []object
}

func (w *responseWriter) event(name string, v object) {
	v["sequence_number"] = w.sequence
	w.sequence++
	w.typed(name, v)
}

// item sends the item as begun, the events that fill it, and the item as done.
func (w *responseWriter) item(item object, fill func(send func(string, object))) {
	index := len(w.output)
	w.event("response.output_item.added", object{"output_index": index, "item": item})
	fill(func(name string, v object) {
		v["output_index"], v["item_id"] = index, item["id"]
		w.event("response."+name, v)
	})
	if item["status"] != nil {
		item["status"] = "completed"
	}
	w.event("response.output_item.done", object{"output_index": index, "item": item})
	w.output = append(w.output, item)
}

func (w *responseWriter) message(id, text string) {
	item := object{"type": "message", "id": id, "role": "assistant", "status": "in_progress", "phase": "commentary", "content": []object{}}
	w.item(item, func(send func(string, object)) {
		part := object{"type": "output_text", "text": "", "annotations": []object{}}
		send("content_part.added", object{"content_index": 0, "part": part})
		for _, piece := range pieces(text) {
			send("output_text.delta", object{"content_index": 0, "delta": piece})
		}
		part["text"], item["content"] = text, []object{part}
		send("output_text.done", object{"content_index": 0, "text": text})
		send("content_part.done", object{"content_index": 0, "part": part})
	})
}

func (w *responseWriter) reasoning(id, text string, r *Request) {
	item := object{"type": "reasoning", "id": id, "summary": []object{}, "encrypted_content": "partial"}
	w.item(item, func(send func(string, object)) {
		item["encrypted_content"] = nil
		if strings.Contains(string(r.Body), `"reasoning.encrypted_content"`) {
			item["encrypted_content"] = sign(r.Model, id)
		}
		if text == "" {
			return
		}
		send("reasoning_summary_part.added", object{"summary_index": 0, "part": object{"type": "summary_text", "text": ""}})
		for _, piece := range pieces(text) {
			send("reasoning_summary_text.delta", object{"summary_index": 0, "delta": piece})
		}
		item["summary"] = []object{{"type": "summary_text", "text": text}}
	})
}

func (w *responseWriter) call(id string, st step) {
	item := object{"type": "function_call", "id": id, "status": "in_progress", "call_id": st.id, "name": st.tool, "arguments": ""}
	w.item(item, func(send func(string, object)) {
		for _, piece := range pieces(st.text) {
			send("function_call_arguments.delta", object{"delta": piece})
		}
		item["arguments"] = st.text
	})
}

func (s *responses) stream(out *events, r *Request, reply reply) {
	w := &responseWriter{events: out, output: []object{}}
	response := object{"id": fmt.Sprint("resp_", reply.serial), "object": "response", "created_at": 1, "model": r.Model, "status": "in_progress", "output": w.output}
	w.event("response.created", object{"response": response})
	thought := ""
	for st := range out.play(reply) {
		switch id := fmt.Sprintf("_%d_%d", reply.serial, len(w.output)); st.verb {
		case "SAY":
			s.remember("msg"+id, issue{reasoning: thought})
			w.message("msg"+id, st.text)
		case "THINK", "REDACTED":
			thought = "rs" + id
			w.reasoning(thought, st.text, r)
		case "CALL":
			s.remember("fc"+id, issue{reasoning: thought})
			w.call("fc"+id, st)
		case "ERROR":
			response["status"] = "failed"
			response["error"] = object{"code": "server_error", "message": cmp.Or(st.text, "The server had an error")}
			w.event("response.failed", object{"response": response})
		}
	}
	if !s.quirk("emptyoutput") {
		response["output"] = w.output
	}
	response["usage"] = object{"input_tokens": r.Tokens, "input_tokens_details": object{"cached_tokens": r.cached}, "output_tokens": outputTokens,
		"output_tokens_details": object{"reasoning_tokens": reasoningTokens}, "total_tokens": r.Tokens + outputTokens}
	status := "completed"
	if reply.stop != "end" && reply.stop != "tool_calls" {
		status = "incomplete"
		response["incomplete_details"] = object{"reason": reply.stopAs(map[string]string{"max_output": "max_output_tokens", "refusal": "content_filter"})}
	}
	response["status"] = status
	w.event("response."+status, object{"response": response})
}

func (s *responses) errorBody(f *failure) any { return openAIError(f) }

func (s *responses) overflow(_, _ int) *failure {
	return &failure{status: 400, code: "context_length_exceeded", message: "Your input exceeds the context window of this model. Please adjust your input and try again."}
}
