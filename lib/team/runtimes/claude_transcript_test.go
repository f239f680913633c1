package runtimes

import (
	"maps"
	"testing"

	"termlings/lib/model/prices"
)

func TestATranscriptGivesTheTierAndTheServerTools(t *testing.T) {
	line := `{"type": "assistant", "message": {"id": "m", "usage": {"output_tokens": 1, "service_tier": "standard", "speed": "fast",
		"server_tool_use": {"web_search_requests": 2, "web_fetch_requests": 0}}}}`
	got := claudeDecoder()([]byte(line)).request.Extras
	if got.Tier != "fast" || !maps.Equal(got.Tools, map[string]int64{prices.WebSearch: 2}) {
		t.Errorf("got %+v", got)
	}
}
