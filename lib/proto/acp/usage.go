package acp

import (
	"encoding/json"

	"termlings/lib/sys/jsonx"
)

// UnmarshalJSON also takes the count of tokens that other agents give, which is not yet a
// stable part of the protocol, and puts it where ours is.
func (r *PromptResponse) UnmarshalJSON(data []byte) error {
	var answer struct {
		StopReason string          `json:"stopReason"`
		Meta       Meta            `json:"_meta"`
		Usage      json.RawMessage `json:"usage"`
	}
	err := jsonx.Unmarshal(data, &answer)
	*r = PromptResponse{StopReason: answer.StopReason, Meta: answer.Meta}
	var used struct {
		InputTokens, OutputTokens, ThoughtTokens, CachedReadTokens, CachedWriteTokens, TotalTokens int
	}
	if r.Meta.Usage != nil || json.Unmarshal(answer.Usage, &used) != nil || used.TotalTokens == 0 {
		return err
	}
	usage := TurnUsage{Input: used.InputTokens, Output: used.OutputTokens + used.ThoughtTokens,
		Cached: used.CachedReadTokens, CacheWrite: used.CachedWriteTokens, Reasoning: used.ThoughtTokens}
	// Agents differ on whether the input holds the cache. The total tells.
	if cache := usage.Cached + usage.CacheWrite; used.TotalTokens >= used.InputTokens+used.OutputTokens+cache {
		usage.Input += cache
	}
	r.Meta.Usage = &usage
	return err
}
