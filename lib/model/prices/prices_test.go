package prices

import (
	"strings"
	"testing"
)

func TestCost(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	table, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		model  string
		tokens Tokens
		wanted string
	}{
		{"claude-opus-4-5-20251101", Tokens{Input: 1e6, Output: 1e6, CacheRead: 1e6, CacheWrite: 1e6}, "$36.75"},
		{"anthropic/claude-opus-4.5", Tokens{CacheWrite: 1e6, HourCacheWrite: 1e6}, "$10.00"},
		{"Claude-Opus-4-5[1m]", Tokens{Output: 1}, "$0.0001"},
		{"gpt-5.5", Tokens{Input: 200_000, Output: 100_000}, "$4.00"},
		{"gpt-5.5", Tokens{Input: 200_000, CacheRead: 100_000}, "$2.10"},
		{"gpt-5.5", Tokens{CacheWrite: 100_000}, "$0.50"},
		{"gpt-5.5-turbo", Tokens{Input: 1}, "unknown"},
	} {
		if got := Dollars(table.Cost(c.model, c.tokens, Extras{})); got != c.wanted {
			t.Errorf("%s %+v costs %s, not %s", c.model, c.tokens, got, c.wanted)
		}
	}
	for name, price := range table {
		if price.input <= 0 || price.output <= 0 || price.longPrompt > 0 && price.long.input < price.input {
			t.Errorf("%s has the price %+v", name, price)
		}
	}
}

func TestTiersAndToolsArePricedOrNamed(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	table, _ := Load()
	table["gpt-5.5+scale"] = price{rates: rates{output: 7}}
	for _, c := range []struct {
		model    string
		extras   Extras
		usd      float64
		unpriced string
	}{
		{"gpt-5.5", Extras{Tier: TierOf("default", "", "global")}, 30, ""},
		{"gpt-5.5-2026-04-23", Extras{Tier: TierOf("priority")}, 75, ""},
		{"gpt-5.5", Extras{Tier: "flex"}, 15, ""},
		{"gpt-5.5", Extras{Tier: "scale"}, 7, ""},
		{"gpt-5.5", Extras{Tier: "ultrafast"}, 30, "gpt-5.5+ultrafast"},
		{"claude-opus-5", Extras{Tier: TierOf("standard", "fast", "us")}, 55, ""},
		{"claude-opus-5", Extras{Tools: map[string]int64{"web_search": 3, "web_fetch": 2}}, 25.03, ""},
		{"gemini-2.5-flash", Extras{Tools: map[string]int64{"web_search": 3}}, 2.535, ""},
		{"gemini-3.5-flash", Extras{Tools: map[string]int64{"web_search": 3}}, 9.042, ""},
		{"gpt-5.5", Extras{Tools: map[string]int64{"file_search": 4, "code_interpreter": 1}}, 30.01, "code_interpreter calls"},
	} {
		usd, unpriced := table.Quote(c.model, Tokens{Output: 1e6}, c.extras)
		if usd != c.usd || strings.Join(unpriced, ",") != c.unpriced || (table.Cost(c.model, Tokens{}, c.extras) == nil) != (c.unpriced != "") {
			t.Errorf("%s %+v costs %v, without %q", c.model, c.extras, usd, unpriced)
		}
	}
}
