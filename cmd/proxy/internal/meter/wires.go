package meter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"

	"termlings/lib/model/prices"
)

// A part is what matters of an event or a whole answer, on any of the four wires.
// Their names do not collide.
type part struct {
	Type  string  `json:"type"`
	Model string  `json:"model"`
	Usage *counts `json:"usage"`
	tier
	// Message starts Anthropic's stream, and Response is in some events of OpenAI's Responses.
	Message  json.RawMessage `json:"message"`
	Response *part           `json:"response"`
	Item     item            `json:"item"`
	Output   []item          `json:"output"`
	// The rest is Gemini's.
	ModelVersion  string        `json:"modelVersion"`
	UsageMetadata *geminiCounts `json:"usageMetadata"`
	Candidates    []struct {
		FinishReason      string `json:"finishReason"`
		GroundingMetadata struct{ WebSearchQueries []string }
	} `json:"candidates"`
}

type counts struct {
	tier
	ServerTools map[string]int64 `json:"server_tool_use"`
	// Anthropic's input leaves out the cache, and that of Responses holds it.
	Input         *int64        `json:"input_tokens"`
	Output        *int64        `json:"output_tokens"`
	InputDetails  *cacheDetails `json:"input_tokens_details"`
	CacheRead     *int64        `json:"cache_read_input_tokens"`
	CacheCreation *int64        `json:"cache_creation_input_tokens"`
	Lifetimes     struct {
		Hour *int64 `json:"ephemeral_1h_input_tokens"`
	} `json:"cache_creation"`
	// Chat Completions, where DeepSeek has a name of its own for the cache.
	Prompt        *int64       `json:"prompt_tokens"`
	Completion    int64        `json:"completion_tokens"`
	Total         int64        `json:"total_tokens"`
	PromptDetails cacheDetails `json:"prompt_tokens_details"`
	CacheHits     int64        `json:"prompt_cache_hit_tokens"`
}

type cacheDetails struct {
	Read  int64 `json:"cached_tokens"`
	Write int64 `json:"cache_write_tokens"`
}

type geminiCounts struct {
	tier
	Prompt     int64 `json:"promptTokenCount"`
	ToolPrompt int64 `json:"toolUsePromptTokenCount"`
	Cached     int64 `json:"cachedContentTokenCount"`
	Candidates int64 `json:"candidatesTokenCount"`
	Thoughts   int64 `json:"thoughtsTokenCount"`
}

func (r *Reading) takeWhole(body []byte) {
	var parts []part // Gemini's stream, when it is not asked for events
	if json.Unmarshal(body, &parts) != nil {
		parts = make([]part, 1)
		json.Unmarshal(body, &parts[0])
	}
	for _, p := range parts {
		r.take(p)
	}
	r.text = wordsIn(body)
}

func (r *Reading) takeEvent(data []byte) {
	has := func(s string) bool { return bytes.Contains(data, []byte(s)) }
	if string(data) == "[DONE]" {
		r.Ended = true
		return
	}
	var p part
	// Most events hold a few words and nothing else, and are not worth decoding.
	if r.Model == "" || has(`"usage`) || has(`"message_stop"`) || has(`"response":`) || has(`"response.output_item.done"`) || has(`"webSearchQueries"`) {
		json.Unmarshal(data, &p)
		r.take(p)
	}
	if p.Response == nil && !has(`.done"`) { // those repeat what has passed
		r.text += wordsIn(data)
	}
	r.Ended = r.Ended || slices.Contains([]string{"message_stop", "response.completed", "response.incomplete", "response.failed"}, p.Type)
}

func (r *Reading) take(p part) {
	r.Model = cmp.Or(p.Model, p.ModelVersion, r.Model)
	r.tier = p.tier.over(r.tier)
	r.takeItems(p.Output)
	for _, candidate := range p.Candidates {
		r.countTool(prices.WebSearch, int64(len(candidate.GroundingMetadata.WebSearchQueries)))
	}
	switch {
	case p.Type == "response.output_item.done":
		if tool := p.Item.billedTool(); tool != "" {
			r.countTool(tool, r.tools[tool]+1)
		}
	case p.Type == "message_start":
		var message part
		json.Unmarshal(p.Message, &message)
		r.take(part{Model: message.Model, Usage: message.Usage})
		r.Counted = false // its output is still to come
	case p.Response != nil:
		r.take(*p.Response)
	case p.Usage != nil:
		r.takeCounts(*p.Usage)
	case p.UsageMetadata != nil:
		g := p.UsageMetadata
		r.tier = g.tier.over(r.tier)
		r.tokens = split(g.Prompt+g.ToolPrompt, g.Candidates+g.Thoughts, cacheDetails{Read: g.Cached})
		r.Counted = len(p.Candidates) == 0 || p.Candidates[0].FinishReason != "" || r.Counted
	}
}

// takeCounts replaces those that c has, since each count is a running total.
func (r *Reading) takeCounts(c counts) {
	r.tier = c.tier.over(r.tier)
	r.takeServerTools(c.ServerTools)
	r.Counted = r.Counted || c.Prompt != nil || c.Input != nil || c.Output != nil
	if c.Prompt != nil {
		c.PromptDetails.Read = cmp.Or(c.PromptDetails.Read, c.CacheHits)
		// Some services count reasoning in the total alone.
		r.tokens = split(*c.Prompt, max(c.Completion, c.Total-*c.Prompt), c.PromptDetails)
		return
	}
	update := func(count, given *int64) {
		if given != nil && *given > 0 { // a gateway may repeat as 0 what it does not know
			*count = *given
		}
	}
	update(&r.tokens.Input, c.Input)
	update(&r.tokens.Output, c.Output)
	update(&r.tokens.CacheRead, c.CacheRead)
	update(&r.tokens.CacheWrite, c.CacheCreation)
	update(&r.tokens.HourCacheWrite, c.Lifetimes.Hour)
	if c.InputDetails != nil && c.Input != nil {
		r.tokens = split(*c.Input, r.tokens.Output, *c.InputDetails)
	}
}

// split takes the cache out of a prompt that holds it.
func split(prompt, output int64, cache cacheDetails) prices.Tokens {
	read := max(cache.Read, 0)
	write := max(cache.Write, 0)
	return prices.Tokens{Input: max(prompt-read-write, 0), Output: max(output, 0), CacheRead: read, CacheWrite: write}
}

var words = regexp.MustCompile(`"(?:text|delta|content|partial_json|thinking|arguments|reasoning|reasoning_content)": ?"((?:[^"\\]|\\.)*)`)

// wordsIn returns how many bytes of some JSON are the model's words.
func wordsIn(data []byte) (size int) {
	for _, found := range words.FindAllSubmatchIndex(data, -1) {
		size += found[3] - found[2]
	}
	return size
}
