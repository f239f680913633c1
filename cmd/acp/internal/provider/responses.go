package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/prices"
	"termlings/lib/sys/jsonx"
)

// responses is OpenAI's Responses API, with nothing stored at the service. Each
// part keeps its output item as opaque data, less the text that the part holds.
type responses struct{}

type responsesRequest struct {
	Model        string          `json:"model"`
	Instructions string          `json:"instructions,omitempty"`
	Input        []any           `json:"input"`
	Tools        []responsesTool `json:"tools,omitempty"`
	Stream       bool            `json:"stream"`
	Store        bool            `json:"store"`
	Include      []string        `json:"include,omitempty"`
	Reasoning    reasoningLevel  `json:"reasoning,omitzero"`
	MaxOutput    int             `json:"max_output_tokens,omitempty"`
	CacheKey     string          `json:"prompt_cache_key,omitempty"`
}

type reasoningLevel struct {
	Effort  string `json:"effort,omitempty"`
	Summary string `json:"summary,omitempty"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	Strict bool `json:"strict"` // left out, it would make optional arguments required
}

type inputItem struct {
	Type    string `json:"type"`
	Role    string `json:"role,omitempty"`
	Content any    `json:"content,omitempty"`
	CallID  string `json:"call_id,omitempty"`
	Output  any    `json:"output,omitempty"`
}

type inputPart struct {
	Type        string   `json:"type"`
	Text        string   `json:"text,omitempty"`
	Annotations []string `json:"annotations,omitzero"`
	Image       string   `json:"image_url,omitempty"`
	Detail      string   `json:"detail,omitempty"`
}

func (responses) exchange(ctx context.Context, a *attempt) error {
	body := responsesRequest{Model: a.Name, Instructions: a.req.System, Stream: true}
	for _, m := range a.req.Messages {
		body.Input = append(body.Input, inputItems(m)...)
	}
	for _, tool := range a.req.Tools {
		body.Tools = append(body.Tools, responsesTool{Type: "function", function: function{tool.Name, tool.Description, schemaOf(tool)}})
	}
	if a.req.MaxOutput > 0 {
		body.MaxOutput = max(a.req.MaxOutput, 16) // the service's minimum
	}
	if a.req.CacheKey != "" && a.may("the cache key", "prompt_cache_key") {
		body.CacheKey = hash([]byte(a.req.CacheKey)) // it may have 64 characters, and the service need not see a session's name
	}
	reasons := len(a.Efforts) > 0
	if reasons && a.may("reasoning summaries", "reasoning.summary", "reasoning summaries") {
		body.Reasoning.Summary = "auto"
	}
	if effort := a.req.Effort; effort != "" && a.may("the effort "+effort, "reasoning.effort", "'"+effort+"'") {
		body.Reasoning.Effort = effort
	}
	if reasons && a.may("encrypted reasoning", "encrypted content is not supported", "'include'") {
		body.Include = []string{"reasoning.encrypted_content"}
	}
	return a.post(ctx, a.request("/responses", "Authorization", a.bearer()), body, func(response *http.Response) error {
		stream := responsesStream{reply: a.reply, items: map[int]*block{}}
		return readEvents(response, a.reply, stream.handle)
	})
}

func inputItems(m model.Message) (items []any) {
	if m.Role == model.RoleUser {
		return []any{inputItem{Type: "message", Role: "user", Content: inputParts(m.Parts)}}
	}
	var thoughts []any // a reasoning item may not come back without the item that followed it
	for _, p := range m.Parts {
		var item any
		switch {
		case p.Reasoning != nil:
			thoughts = append(thoughts, p.Reasoning.Opaque.Data)
			continue
		case p.Result != nil:
			item = outputItem(p.Result)
		case p.Call != nil:
			call := decode[jsonx.Object](p.Call.Signature)
			call.Set("type", encode("function_call"))
			call.Set("call_id", encode(p.Call.ID))
			call.Set("name", encode(p.Call.Name))
			call.Set("arguments", encode(p.Call.Arguments))
			item = call
		case p.Text == "":
			continue
		case p.Opaque != nil:
			message := decode[jsonx.Object](p.Opaque)
			message.Set("content", encode([]inputPart{{Type: "output_text", Text: p.Text, Annotations: []string{}}}))
			item = message
		default:
			item = inputItem{Type: "message", Role: "assistant", Content: p.Text}
		}
		items = append(append(items, thoughts...), item)
		thoughts = nil
	}
	return items
}

func outputItem(result *model.ToolResult) inputItem {
	item := inputItem{Type: "function_call_output", CallID: result.CallID, Output: resultText(result)}
	if len(result.Images) > 0 {
		parts := []model.Part{{Text: resultText(result)}}
		for _, image := range result.Images {
			parts = append(parts, model.Part{Image: &image})
		}
		item.Output = inputParts(parts)
	}
	return item
}

func inputParts(parts []model.Part) (out []inputPart) {
	for _, p := range parts {
		if p.Image != nil {
			out = append(out, inputPart{Type: "input_image", Image: dataURL(p.Image), Detail: "auto"})
		} else {
			out = append(out, inputPart{Type: "input_text", Text: p.Text})
		}
	}
	return out
}

type responsesEvent struct {
	Type, Delta  string
	Index        int `json:"output_index"`
	SummaryIndex int `json:"summary_index"`
	Item, Error  json.RawMessage
	Response     struct {
		Error      json.RawMessage
		Output     []json.RawMessage
		Tier       string                  `json:"service_tier"`
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Usage      struct {
			Input         int          `json:"input_tokens"`
			Output        int          `json:"output_tokens"`
			InputDetails  tokenDetails `json:"input_tokens_details"`
			OutputDetails tokenDetails `json:"output_tokens_details"`
		}
	}
}

type responsesStream struct {
	*reply
	items   map[int]*block // by output index
	refused bool
}

func (s *responsesStream) item(index int, k kind) *block {
	if b := s.items[index]; b == nil || b.kind != k {
		s.items[index] = s.add(k)
	}
	return s.items[index]
}

func (s *responsesStream) handle(e *responsesEvent, data []byte) error {
	switch strings.TrimPrefix(e.Type, "response.") {
	case "output_text.delta", "refusal.delta":
		s.write(s.item(e.Index, textBlock), e.Delta)
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		s.write(s.item(e.Index, reasoningBlock), e.Delta)
	case "reasoning_summary_part.added":
		if e.SummaryIndex > 0 {
			s.write(s.item(e.Index, reasoningBlock), "\n\n")
		}
	case "output_item.done":
		s.done(e.Index, e.Item)
	case "completed", "incomplete":
		return s.end(e)
	case "failed":
		return streamError(e.Response.Error)
	case "error":
		return streamError(data)
	}
	return nil
}

func (s *responsesStream) done(index int, raw json.RawMessage) {
	var item struct {
		Type, Name, Arguments, Status string
		CallID                        string `json:"call_id"`
		Encrypted                     string `json:"encrypted_content"`
		Content, Summary              []struct{ Text, Refusal string }
	}
	var rest jsonx.Object
	json.Unmarshal(raw, &item)
	json.Unmarshal(raw, &rest)
	rest.Delete("content")
	rest.Delete("arguments")
	var whole string
	for _, part := range append(item.Summary, item.Content...) {
		whole, s.refused = whole+part.Text+part.Refusal, s.refused || part.Refusal != ""
	}
	var b *block
	switch {
	case item.Type == "message":
		b = s.item(index, textBlock)
		b.opaque = encode(rest)
	case item.Type == "reasoning":
		b = s.item(index, reasoningBlock)
		if item.Encrypted != "" {
			b.opaque = raw
		}
	case item.Type == "function_call" && item.Status != "incomplete":
		b = s.item(index, callBlock)
		whole = item.Arguments
		b.id = item.CallID
		b.name = item.Name
		b.opaque = encode(rest)
	default:
		return
	}
	if b.text.Len() == 0 {
		s.write(b, whole)
	}
}

func (s *responsesStream) end(e *responsesEvent) error {
	if len(s.items) == 0 { // a gateway that sends nothing else
		for i, item := range e.Response.Output {
			s.done(i, item)
		}
	}
	s.tier = prices.TierOf(e.Response.Tier)
	u := e.Response.Usage
	s.usage = model.Usage{Input: u.Input, Output: u.Output, Cached: u.InputDetails.Cached, CacheWrite: u.InputDetails.Written, Reasoning: u.OutputDetails.Reasoning}
	if s.refused || e.Response.Incomplete.Reason == "content_filter" {
		s.stop = model.StopRefusal
	} else if e.Type == "response.incomplete" {
		s.stop = model.StopMaxOutput
	}
	s.stop = cmp.Or(s.stop, model.StopEnd)
	return errEnd
}
