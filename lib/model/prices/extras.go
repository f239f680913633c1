package prices

import (
	"maps"
	"slices"
	"strings"
)

// Extras are what a provider bills beyond a model's tokens at their standard rates.
type Extras struct {
	// Tier is from [TierOf].
	Tier string `json:"tier,omitempty"`
	// Tools counts the calls of each tool that the provider ran itself.
	Tools map[string]int64 `json:"serverTools,omitempty"`
}

// The tools that have a price for each call.
const (
	WebSearch  = "web_search"
	fileSearch = "file_search"
	webFetch   = "web_fetch"
)

// standard are the providers' words for no tier, speed or region in particular.
var standard = []string{"", "auto", "default", "standard", "standard_only", "on_demand", "unspecified", "global", "not_available"}

// TierOf joins a request's service tier, speed and region, as in "fast+us".
// It returns "" if all are standard.
func TierOf(words ...string) string {
	var special []string
	for _, word := range words {
		word = strings.ToLower(word)
		if !slices.Contains(standard, word) && !slices.Contains(special, word) {
			special = append(special, word)
		}
	}
	return strings.Join(special, "+")
}

// Name returns the name under which a model is priced in a tier.
func Name(model, tier string) string { return strings.TrimSuffix(model+"+"+tier, "+") }

// callsSuffix tells a tool from a model among the names that have no price.
const callsSuffix = " calls"

// Quote returns the US dollars for what has a price in one request, and the names of
// what has none. A tier without a price counts at the standard rates.
func (t Table) Quote(model string, tokens Tokens, extras Extras) (usd float64, unpriced []string) {
	p, found := t.find(Name(model, extras.Tier))
	if !found {
		unpriced = append(unpriced, Name(model, extras.Tier))
		p, _ = t.find(model)
	}
	usd = p.of(tokens)
	for _, tool := range slices.Sorted(maps.Keys(extras.Tools)) {
		fee, known := toolFee(model, tool, float64(extras.Tools[tool]))
		usd += fee
		if !known {
			unpriced = append(unpriced, tool+callsSuffix)
		}
	}
	return Round(usd), unpriced
}
