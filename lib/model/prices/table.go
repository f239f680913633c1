package prices

import "strings"

// Date is when the table was last compared with its source: the vendors' list prices,
// as the npm package @earendil-works/pi-ai 1.11.0 had them.
const Date = "2026-12-21"

// table has a model on each line: its name, then US dollars for a million tokens of
// input, output, cache reads and cache writes. A cache price of 0 is that of input.
// After those may come a size of prompt, and the four prices above that size.
const table = `
claude-fable-5           10 50 1 12.5
claude-fable-5-1         10 50 0.25 12.5
claude-fable-5-2         8 40 0.2 10
claude-haiku-4-5         1 5 0.1 1.25
claude-haiku-5-5         0.1 0.5 0.01 0.125  100000 0.5 2.5 0.05 0.625
claude-opus-4-5          5 25 0.5 6.25
claude-opus-4-6          5 25 0.5 6.25
claude-opus-4-7          5 25 0.5 6.25
claude-opus-4-8          5 25 0.5 6.25
claude-opus-5            5 25 0.5 6.25
claude-opus-5-5          4 20 0.2 5
claude-opus-5-6          4 20 0.2 5
claude-sonnet-4-6        3 15 0.3 3.75
claude-sonnet-5          2 10 0.2 2.5
claude-sonnet-5-5        2 10 0.1 2.5
claude-sonnet-5-6        2 10 0.1 2.5
gpt-4.1                  2 8 0.5 0
gpt-4.1-mini             0.4 1.6 0.1 0
gpt-4o                   2.5 10 1.25 0
gpt-4o-mini              0.15 0.6 0.075 0
gpt-5.1                  1.25 10 0.125 0
gpt-5.2                  1.75 14 0.175 0
gpt-5.2-pro              21 168 0 0
gpt-5.3-codex            1.75 14 0.175 0
gpt-5.4                  2.5 15 0.25 0  272000 5 22.5 0.5 0
gpt-5.4-mini             0.75 4.5 0.075 0
gpt-5.4-nano             0.2 1.25 0.02 0
gpt-5.4-pro              30 180 0 0  272000 60 270 0 0
gpt-5.5                  5 30 0.5 0  272000 10 45 1 0
gpt-5.5-pro              30 180 0 0  272000 60 270 0 0
gpt-5.6-luna             0.2 1.2 0.02 0.25  272000 0.4 1.8 0.04 0.5
gpt-5.6-sol              4 20 0.4 5  272000 8 30 0.8 10
gpt-5.6-terra            2 12 0.2 2.5  272000 4 18 0.4 5
gpt-6-astra              10 50 1 12.5  272000 20 75 2 25
gpt-6-luna               0.1 0.5 0.01 0.125  272000 0.2 0.75 0.02 0.25
gpt-6-sol                2 10 0.2 2.5  272000 4 15 0.4 5
gpt-6.1-sol              2 10 0.1 2.5  272000 4 15 0.2 5
gpt-6.1-terra            1 5 0.05 1.25  272000 2 7.5 0.1 2.5
gpt-6.2-astra            8 40 0.4 10  272000 16 60 0.8 20
gpt-6.2-sol              2 10 0.1 2.5  272000 4 15 0.2 5
gpt-6.3-astra            8 40 0.4 10  272000 16 60 0.8 20
gemini-2.5-flash         0.3 2.5 0.03 0
gemini-2.5-flash-lite    0.1 0.4 0.01 0
gemini-2.5-pro           1.5 7.5 0.15 0
gemini-3-flash-preview   0.5 3 0.05 0
gemini-3.1-flash-lite    0.25 1.5 0.025 0
gemini-3.1-pro-preview   2 12 0.2 0  200000 4 18 0.4 0
gemini-3.5-flash         1.5 9 0.15 0
gemini-3.5-flash-lite    0.3 2.5 0.03 0
gemini-3.6-flash         1.5 7.5 0.15 0
gemini-3.7-flash         1.5 7.5 0.15 0
gemini-3.8-flash         1.5 7.5 0.15 0
gemini-4-argon           4 20 0.2 0
gemini-4-carbon          4 20 0.2 0
gemini-4-hydrogen        1.5 7.5 0.075 0
gemini-4-neon            3 15 0.15 0
deepseek-flash           0.3 1.2 0.006 0
deepseek-v4-pro          1.32 3.96 0.044 0
mimo-v2.6-flash          0.14 0.28 0.0028 0
mimo-v2.6-pro            0.435 0.87 0.0036 0
`

// tiers has on each line the names of a tier, what it multiplies the prices by, and the
// models for which that is known. OpenAI's are from the npm package
// @pydantic/genai-prices 0.1.13, and Anthropic's from its pages on fast mode.
const tiers = `
fast           2      claude-opus-4-8 claude-opus-5 claude-opus-5-5
priority,fast  1.667  gpt-4o-mini
priority,fast  1.7    gpt-4o
priority,fast  1.75   gpt-4.1 gpt-4.1-mini
priority,fast  2      gpt-5.1 gpt-5.2 gpt-5.3-codex gpt-5.4 gpt-5.4-mini gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra
priority,fast  2      gpt-6-astra gpt-6-luna gpt-6-sol gpt-6.1-sol
priority,fast  2.5    gpt-5.5
flex           0.5    gpt-5.1 gpt-5.2 gpt-5.4 gpt-5.4-mini gpt-5.4-nano gpt-5.4-pro gpt-5.5 gpt-5.5-pro
flex           0.5    gpt-5.6-luna gpt-5.6-sol gpt-5.6-terra gpt-6-astra gpt-6-luna gpt-6-sol gpt-6.1-sol
`

// usOnlyFactor is for Anthropic's inference in the United States alone.
const usOnlyFactor = 1.1

// toolFee returns the US dollars for one request's calls of a tool, before any free
// allowance. The others are billed by a container's time or an image's size, which
// no answer shows.
func toolFee(model, tool string, calls float64) (usd float64, known bool) {
	model = undecorated(strings.ToLower(model))
	is := func(family string) bool { return strings.HasPrefix(model, family) }
	switch {
	case tool == WebSearch && (is("claude-") || is("gpt-")):
		return 0.01 * calls, true
	case tool == WebSearch && is("gemini-2"):
		return 0.035, true // however many queries
	case tool == WebSearch && is("gemini-"):
		return 0.014 * calls, true
	case tool == fileSearch && is("gpt-"):
		return 0.0025 * calls, true
	case tool == webFetch && is("claude-"):
		return 0, true
	}
	return 0, false
}
