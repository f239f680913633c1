package provider

import (
	"cmp"
	"encoding/json"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/prices"
	"termlings/lib/proto/httpretry"
)

type anthropicEvent struct {
	Type    string
	Index   int
	Block   anthropicBlock `json:"content_block"`
	Message struct{ Usage json.RawMessage }
	Usage   json.RawMessage
	Delta   struct {
		Text, Thinking, Signature string
		JSON                      string `json:"partial_json"`
		Stop                      string `json:"stop_reason"`
	}
}

type anthropicStream struct {
	*reply
	open   map[int]*block // by index
	reason string
	// Counts are cumulative, so each that is not null replaces the one before.
	counts struct {
		Input   int    `json:"input_tokens"`
		Read    int    `json:"cache_read_input_tokens"`
		Written int    `json:"cache_creation_input_tokens"`
		Output  int    `json:"output_tokens"`
		Tier    string `json:"service_tier"`
		Region  string `json:"inference_geo"`
		Details struct {
			Thinking int `json:"thinking_tokens"`
		} `json:"output_tokens_details"`
	}
}

func (s *anthropicStream) handle(e *anthropicEvent, data []byte) error {
	switch b := s.open[e.Index]; e.Type {
	case "message_start":
		json.Unmarshal(e.Message.Usage, &s.counts)
	case "content_block_start":
		s.open[e.Index] = s.start(e.Block)
	case "content_block_delta":
		if b != nil {
			s.write(b, e.Delta.Text+e.Delta.Thinking+e.Delta.JSON)
			signThinking(b, e.Delta.Signature)
		}
	case "message_delta":
		json.Unmarshal(e.Usage, &s.counts)
		s.reason = cmp.Or(e.Delta.Stop, s.reason)
	case "message_stop":
		return s.end()
	case "error":
		return streamError(data)
	}
	return nil
}

// start returns nil for a kind of block that is not known.
func (s *anthropicStream) start(first anthropicBlock) (b *block) {
	switch first.Type {
	case "text":
		b = s.add(textBlock)
		s.write(b, first.Text)
	case "thinking":
		b = s.add(reasoningBlock)
		if first.Thinking != nil {
			s.write(b, *first.Thinking)
		}
		signThinking(b, first.Signature)
	case "redacted_thinking":
		b = s.add(reasoningBlock)
		b.opaque = encode(first)
	case "tool_use":
		b = s.add(callBlock)
		b.id, b.name = first.ID, first.Name
		if len(first.Input) > len("null") { // some gateways send it whole
			s.write(b, string(first.Input))
		}
	}
	return b
}

func signThinking(b *block, signature string) {
	if signature != "" && b.kind == reasoningBlock {
		b.opaque = encode(anthropicBlock{Type: "thinking", Signature: signature})
	}
}

func (s *anthropicStream) end() error {
	c := s.counts
	s.tier = prices.TierOf(c.Tier, c.Region)
	s.usage = model.Usage{Input: c.Input + c.Read + c.Written, Output: c.Output, Cached: c.Read, CacheWrite: c.Written, Reasoning: c.Details.Thinking}
	switch s.reason {
	case "max_tokens", "model_context_window_exceeded":
		s.stop = model.StopMaxOutput
	case "refusal":
		s.stop = model.StopRefusal
	case "pause_turn":
		s.stop = model.StopPaused
	case "schema_enforcement_failed":
		return &httpretry.Error{Message: "the model wrote a tool call that does not fit its schema", Retry: true}
	default:
		s.stop = model.StopEnd
	}
	return errEnd
}
