package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"termlings/cmd/acp/internal/model"
	"termlings/lib/model/prices"
	"termlings/lib/proto/httpretry"
	"termlings/lib/sys/jsonx"
)

type chatChunk struct {
	Error   json.RawMessage
	Tier    string `json:"service_tier"`
	Choices []struct {
		Finish string `json:"finish_reason"`
		Delta  struct {
			Content, Refusal, Reasoning string
			ReasoningContent            string         `json:"reasoning_content"`
			Details                     []jsonx.Object `json:"reasoning_details"`
			Calls                       []chatCall     `json:"tool_calls"`
		}
	}
	Usage *struct {
		Prompt            int          `json:"prompt_tokens"`
		Completion        int          `json:"completion_tokens"`
		Total             int          `json:"total_tokens"`
		CacheHits         int          `json:"prompt_cache_hit_tokens"`
		PromptDetails     tokenDetails `json:"prompt_tokens_details"`
		CompletionDetails tokenDetails `json:"completion_tokens_details"`
	}
}

type tokenDetails struct {
	Cached    int `json:"cached_tokens"`
	Written   int `json:"cache_write_tokens"`
	Reasoning int `json:"reasoning_tokens"`
}

type chatStream struct {
	*reply
	text, reasoning *block
	field           string // that the reasoning came in
	details         []jsonx.Object
	calls           map[int]*block // by index
	last            *block
	refused         bool

	// Without a reasoning parser, a server leaves <think> at the start of the text.
	tags tagState
	held string
}

type tagState int

const (
	beforeText tagState = iota
	inThink
	afterThink
	inText
)

func (s *chatStream) handle(chunk *chatChunk, data []byte) error {
	if isSet(chunk.Error) {
		return streamError(data)
	}
	s.tier = cmp.Or(prices.TierOf(chunk.Tier), s.tier)
	if u := chunk.Usage; u != nil && u.Prompt+u.Completion > 0 {
		s.usage = model.Usage{Input: u.Prompt, Cached: cmp.Or(u.PromptDetails.Cached, u.CacheHits), Reasoning: u.CompletionDetails.Reasoning}
		s.usage.Output = max(u.Completion, u.Total-u.Prompt) // some services count reasoning in the total alone
		s.usage.CacheWrite = u.PromptDetails.Written
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	delta := chunk.Choices[0].Delta
	if delta.ReasoningContent != "" {
		s.field = "reasoning_content"
	} else if delta.Reasoning != "" {
		s.field = "reasoning"
	}
	s.extend(&s.reasoning, reasoningBlock, cmp.Or(delta.ReasoningContent, delta.Reasoning))
	s.content(delta.Content + delta.Refusal)
	s.refused = s.refused || delta.Refusal != ""
	for _, detail := range delta.Details {
		s.mergeDetail(detail)
		if len(s.details) > maxBlocks {
			return errTooManyParts()
		}
	}
	for _, call := range delta.Calls {
		s.mergeCall(call)
	}
	switch finish := chunk.Choices[0].Finish; finish {
	case "":
	case "length":
		s.stop = model.StopMaxOutput
	case "content_filter":
		s.stop = model.StopRefusal
	case "error", "insufficient_system_resource":
		return &httpretry.Error{Message: "the answer ended with " + finish, Retry: true}
	default:
		s.stop = cmp.Or(s.stop, model.StopEnd)
	}
	return nil
}

func (s *chatStream) extend(b **block, k kind, text string) {
	if text == "" {
		return
	}
	if *b == nil {
		*b = s.add(k)
	}
	s.write(*b, text)
}

// content holds back only what may be the start of a tag.
func (s *chatStream) content(text string) {
	const opening, closing = "<think>", "</think>"
	text, s.held = s.held+text, ""
	if s.tags == beforeText {
		trimmed := strings.TrimLeft(text, " \r\n")
		if strings.HasPrefix(trimmed, opening) {
			s.tags = inThink
			text = trimmed[len(opening):]
		} else if strings.HasPrefix(opening, trimmed) && len(text) < 100 {
			s.held = text
			return
		} else {
			s.tags = inText
		}
	}
	if s.tags == inThink {
		thought, rest, closed := strings.Cut(text, closing)
		if i := strings.LastIndexByte(thought, '<'); !closed && i >= 0 && strings.HasPrefix(closing, thought[i:]) {
			thought, s.held = thought[:i], thought[i:]
		}
		s.extend(&s.reasoning, reasoningBlock, thought)
		if !closed {
			return
		}
		s.tags, text = afterThink, rest
	}
	if s.tags == afterThink {
		text = strings.TrimLeft(text, "\r\n")
		if text != "" {
			s.tags = inText
		}
	}
	s.extend(&s.text, textBlock, text)
}

// mergeCall joins fragments by index. Another id starts another call, and so,
// where there are no ids, does a name after whole arguments.
func (s *chatStream) mergeCall(call chatCall) {
	b := s.last
	if call.Index != nil {
		b = s.calls[*call.Index]
	}
	var fragment string
	if json.Unmarshal(call.Function.Arguments, &fragment) != nil {
		fragment = string(call.Function.Arguments)
	}
	name := call.Function.Name
	another := b == nil || call.ID != "" && b.id != "" && call.ID != b.id ||
		call.ID == "" && name != "" && b.name != "" && (name != b.name || isSet(call.Function.Arguments) && startsAnew(b.text.String(), fragment))
	if another {
		b = s.add(callBlock)
	}
	s.last = b
	if call.Index != nil {
		s.calls[*call.Index] = b
	}
	b.id = cmp.Or(b.id, call.ID)
	b.name = cmp.Or(b.name, name)
	s.write(b, fragment)
	if isSet(call.Extra) {
		b.opaque = call.Extra
	}
}

// startsAnew reports whether fragment follows whole arguments. It looks at the
// ends first, as some servers repeat the name with each of thousands of fragments.
func startsAnew(arguments, fragment string) bool {
	fragment = strings.TrimSpace(fragment)
	return (fragment == "" || fragment[0] == '{') && strings.HasSuffix(strings.TrimSpace(arguments), "}") && json.Valid([]byte(arguments))
}

// mergeDetail joins OpenRouter's fragments of one type and index. Encrypted ones come whole.
func (s *chatStream) mergeDetail(fragment jsonx.Object) {
	for i, detail := range s.details {
		if detail.Get("data") != nil || !bytes.Equal(detail.Get("type"), fragment.Get("type")) || !bytes.Equal(detail.Get("index"), fragment.Get("index")) {
			continue
		}
		for _, member := range fragment {
			if before := detail.Get(member.Key); (member.Key == "text" || member.Key == "summary") && isString(before) && isString(member.Value) {
				s.details[i].Set(member.Key, append(before[:len(before)-1], member.Value[1:]...))
			} else if isSet(member.Value) && string(member.Value) != `""` {
				s.details[i].Set(member.Key, bytes.Clone(member.Value))
			}
		}
		return
	}
	var own jsonx.Object // its values grow in place
	for _, member := range fragment {
		own.Set(member.Key, bytes.Clone(member.Value))
	}
	s.details = append(s.details, own)
}

func isString(raw json.RawMessage) bool { return len(raw) >= 2 && raw[0] == '"' }

func (s *chatStream) close() {
	if s.tags == inThink {
		s.extend(&s.reasoning, reasoningBlock, s.held)
	} else if strings.TrimSpace(s.held) != "" {
		s.extend(&s.text, textBlock, s.held)
	}
	if s.details != nil {
		if s.reasoning == nil {
			s.reasoning = s.add(reasoningBlock)
		}
		s.reasoning.opaque = encode(chatReasoning{Details: encode(s.details)})
	} else if s.field != "" {
		s.reasoning.opaque = encode(chatReasoning{Field: s.field})
	}
	if s.refused {
		s.stop = model.StopRefusal
	}
}
