package acp

import (
	"fmt"
	"testing"

	"termlings/lib/sys/jsonx"
)

func TestOtherAgentsUsage(t *testing.T) {
	for usage, want := range map[string]string{
		// Gemini CLI's input holds the cache, and opencode's does not.
		`{"inputTokens":100,"outputTokens":15,"thoughtTokens":5,"cachedReadTokens":60,"totalTokens":115}`: "100 20 60",
		`{"inputTokens":40,"outputTokens":15,"thoughtTokens":5,"cachedReadTokens":60,"totalTokens":120}`:  "100 20 60",
		`"odd"`: "none",
	} {
		var response PromptResponse
		err := jsonx.Unmarshal([]byte(`{"stopReason":"end_turn","usage":`+usage+`}`), &response)
		got := "none"
		if used := response.Meta.Usage; used != nil {
			got = fmt.Sprint(used.Input, used.Output, used.Cached)
		}
		if err != nil || got != want || response.StopReason != StopEndTurn {
			t.Errorf("%s: got %s, %v", usage, got, err)
		}
	}
}
