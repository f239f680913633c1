package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

type gemini struct {
	*Server
	version   string
	continued bool
}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text             *string
		Thought          bool
		ThoughtSignature string
		InlineData       *struct{ Data []byte }
		FunctionCall     *struct {
			Name string
			Args map[string]any
		}
		FunctionResponse *struct {
			Name     string
			Response map[string]any
		}
	}
}

func (s *gemini) parse(r *Request) error {
	var body struct {
		Contents          []geminiContent
		SystemInstruction geminiContent
		ContinuationToken string
		GenerationConfig  struct {
			ThinkingConfig *struct{ ThinkingLevel string }
		}
		Tools []struct {
			FunctionDeclarations []struct {
				Name                 string
				ParametersJSONSchema json.RawMessage
			}
		}
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	if s.version != "v1beta" && (s.version != "v1" || strings.HasSuffix(r.Model, "-preview")) {
		return &failure{status: 404, message: fmt.Sprintf("models/%s is not found for API version %s", r.Model, s.version)}
	}
	if thinking := body.GenerationConfig.ThinkingConfig; thinking != nil && r.Model == "plain" {
		return invalid("Thinking is not supported by this model.")
	} else if thinking != nil {
		r.Effort = strings.ToLower(thinking.ThinkingLevel)
	}
	s.continued = body.ContinuationToken != ""
	for _, part := range body.SystemInstruction.Parts {
		r.System += *cmp.Or(part.Text, new(string))
	}
	for _, tool := range body.Tools {
		for _, function := range tool.FunctionDeclarations {
			if err := r.offer(function.Name, function.ParametersJSONSchema); err != nil {
				return err
			}
		}
	}
	for i, c := range body.Contents {
		if err := s.content(r, c); err != nil {
			return fmt.Errorf("contents[%d]: %w", i, err)
		}
	}
	return nil
}

// content pairs calls and results by name. It is stricter than the service in
// wanting the signatures of earlier turns too.
func (s *gemini) content(r *Request, c geminiContent) error {
	t := turn{role: map[string]string{"user": "user", "model": "assistant"}[c.Role]}
	if t.role == "" || len(c.Parts) == 0 {
		return invalid("a content needs parts, and the role user or model")
	}
	results := 0
	for _, p := range c.Parts {
		switch {
		case p.FunctionCall != nil && t.calls == nil && p.ThoughtSignature == "":
			return invalid("Function call is missing a thought_signature in functionCall parts.")
		case p.FunctionCall != nil:
			if p.ThoughtSignature != "" && p.ThoughtSignature != "skip_thought_signature_validator" && p.ThoughtSignature != sign(r.Model, p.FunctionCall.Name) {
				return invalid("Corrupted thought signature.")
			}
			t.calls = append(t.calls, p.FunctionCall.Name)
		case p.ThoughtSignature != "" && p.ThoughtSignature != sign(r.Model):
			return invalid("Corrupted thought signature.")
		case p.FunctionResponse != nil && p.FunctionResponse.Response != nil:
			response := p.FunctionResponse.Response
			r.turns = append(r.turns, turn{role: "tool", answer: p.FunctionResponse.Name, text: fmt.Sprint(cmp.Or(response["output"], response["error"]))})
			results++
		case p.InlineData != nil:
			t.images++
		case p.Text == nil || *p.Text == "" && p.ThoughtSignature == "":
			return invalid("required oneof field 'data' must have one initialized field")
		case t.role == "user" && t.text != "":
			t.text += "\n" + *p.Text
		case !p.Thought:
			t.text += *p.Text
		}
	}
	if results == 0 {
		r.turns = append(r.turns, t)
	} else if before := len(r.turns) - results - 1; before < 0 || len(r.turns[before].calls) != len(c.Parts) {
		return invalid("Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.")
	}
	return nil
}

func (s *gemini) stream(out *events, r *Request, reply reply) {
	send := func(candidate object, parts ...object) {
		candidate["index"], candidate["content"] = 0, object{"role": "model", "parts": parts}
		out.send("", object{"candidates": []object{candidate}, "modelVersion": r.Model, "usageMetadata": object{"promptTokenCount": r.Tokens,
			"cachedContentTokenCount": r.cached, "candidatesTokenCount": outputTokens - reasoningTokens, "thoughtsTokenCount": reasoningTokens}})
	}
	last := object{"text": "", "thoughtSignature": sign(r.Model)}
	for st := range out.play(reply) {
		switch st.verb {
		case "SAY", "THINK":
			fragments := pieces(st.text)
			half := len(fragments) / 2
			if s.quirk("continuation") && s.continued {
				fragments = fragments[half:]
			} else if s.quirk("continuation") {
				send(object{"finishReason": "CONTINUATION", "continuationToken": sign("more")}, object{"text": strings.Join(fragments[:half], "")})
				return
			}
			for _, piece := range fragments {
				send(object{}, object{"text": piece, "thought": st.verb == "THINK"})
			}
		case "CALL":
			arguments := json.RawMessage(cmp.Or(st.text, "{}"))
			if !json.Valid(arguments) {
				reply.stop = strings.Replace(reply.stop, "tool_calls", "MALFORMED_FUNCTION_CALL", 1)
				continue
			}
			part := object{"functionCall": object{"name": st.tool, "args": arguments}}
			if last["thoughtSignature"] != nil { // of parallel calls, only the first is signed
				part["thoughtSignature"] = sign(r.Model, st.tool)
				last = object{"text": ""}
			}
			send(object{}, part)
		case "ERROR":
			// It comes as bare JSON, in no event.
			json.NewEncoder(out.w).Encode(s.errorBody(&failure{status: 503, message: cmp.Or(st.text, "The model is overloaded.")}))
		}
	}
	send(object{"finishReason": reply.stopAs(map[string]string{"end": "STOP", "tool_calls": "STOP", "max_output": "MAX_TOKENS", "refusal": "SAFETY"})}, last)
}

func (s *gemini) errorBody(f *failure) any {
	statuses := map[int]string{400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}
	body := object{"code": f.status, "message": f.message, "status": cmp.Or(statuses[f.status], "INTERNAL")}
	if f.code == "insufficient_quota" {
		body["details"] = []object{{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "3600s"}}
	}
	return object{"error": body}
}

func (s *gemini) overflow(tokens, window int) *failure {
	return &failure{status: 400, message: fmt.Sprintf("The input token count (%d) exceeds the maximum number of tokens allowed (%d).", tokens, window)}
}
