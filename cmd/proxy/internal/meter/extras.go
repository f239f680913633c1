package meter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"termlings/lib/model/prices"
)

// A tier is how a request asks to be served, or an answer says that it was.
type tier struct {
	Service string `json:"service_tier"`
	Gemini  string `json:"serviceTier"`
	Speed   string `json:"speed"`
	Region  string `json:"inference_geo"`
}

// over returns t, with what it leaves out taken from earlier.
func (t tier) over(earlier tier) tier {
	return tier{Service: cmp.Or(t.Service, t.Gemini, earlier.Service, earlier.Gemini), Speed: cmp.Or(t.Speed, earlier.Speed), Region: cmp.Or(t.Region, earlier.Region)}
}

func (t tier) name() string { return prices.TierOf(t.Service, t.Gemini, t.Speed, t.Region) }

// A Request is what the meter needs of one, for all that its answer does not say.
type Request struct {
	size int
	tier tier
}

// ReadRequest looks at a request's body.
func ReadRequest(body []byte) Request {
	r := Request{size: len(body)}
	for _, key := range []string{`"service_tier"`, `"serviceTier"`, `"speed"`, `"inference_geo"`} {
		if bytes.Contains(body, []byte(key)) { // decoding each body would delay its answer
			json.Unmarshal(body, &r.tier)
			break
		}
	}
	return r
}

// Tier returns the one that the request asks for.
func (r Request) Tier() string { return r.tier.name() }

// Extras returns the tier that served the request, or else the one that it asked for,
// and the tools that the provider has run.
func (r Reading) Extras(request Request) prices.Extras {
	return prices.Extras{Tier: r.tier.over(request.tier).name(), Tools: r.tools}
}

// countTool takes a running total.
func (r *Reading) countTool(name string, calls int64) {
	if calls <= r.tools[name] {
		return
	}
	if r.tools == nil {
		r.tools = map[string]int64{}
	}
	r.tools[name] = calls
}

// takeServerTools reads Anthropic's counts, such as web_search_requests.
func (r *Reading) takeServerTools(counts map[string]int64) {
	for key, calls := range counts {
		r.countTool(strings.TrimSuffix(key, "_requests"), calls)
	}
}

// An item is one part of the output of OpenAI's Responses.
type item struct {
	Type        string
	Action      struct{ Type string }
	Environment struct{ Type string }
}

// feeless are the calls that the client runs, or that cost only their tokens.
var feeless = []string{"function", "custom_tool", "local_shell", "apply_patch", "computer", "tool_search", "mcp"}

// billedTool returns "" for an item without a fee.
func (i item) billedTool() string {
	tool, isCall := strings.CutSuffix(i.Type, "_call")
	switch {
	case !isCall, slices.Contains(feeless, tool):
		return ""
	case tool == "shell" && cmp.Or(i.Environment.Type, "local") == "local":
		return ""
	case tool == prices.WebSearch && cmp.Or(i.Action.Type, "search") != "search": // it opened a page that it had found
		return ""
	}
	return tool
}

// takeItems reads an answer's whole output, which repeats the items that have passed.
func (r *Reading) takeItems(output []item) {
	calls := map[string]int64{}
	for _, i := range output {
		if tool := i.billedTool(); tool != "" {
			calls[tool]++
			r.countTool(tool, calls[tool])
		}
	}
}
